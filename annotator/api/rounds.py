"""Rounds, answering, and agreement."""

from typing import Any
from uuid import uuid4

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import StudyEndpoint, key, valid
from annotator.api.data import SegmentSerializer
from annotator.codebooks.book import Book, book_in_use
from annotator.coding import planning, rounds
from annotator.coding.answers import Draft, save_answer
from annotator.coding.blindness import may_see_answers
from annotator.coding.models import Answer, Round
from annotator.corpus.models import Segment
from annotator.corpus.timeline import shown_name
from annotator.detectors import active
from annotator.errors import Refusal
from annotator.reliability.figures import ALL, figures_of
from annotator.reliability.tables import pair_rows
from annotator.studies.access import CODERS, LEADS, READERS
from annotator.studies.team import coders_of


class RoundSerializer(serializers.ModelSerializer):
    class Meta:
        model = Round
        fields = ["number", "purpose", "state", "language", "target", "opened", "closed"]


class OpeningSerializer(serializers.Serializer):
    purpose = serializers.ChoiceField([*planning.OPENERS, "active"])
    coders = serializers.ListField(child=key(), allow_empty=False, max_length=500, help_text="Members' ids.")
    size = key(required=False, help_text="For a coding round, leave it out to take all that are uncoded.")
    language = serializers.CharField(required=False, max_length=8)
    in_order = serializers.BooleanField(required=False)
    double_share = serializers.FloatField(required=False, min_value=0, max_value=1)


class Rounds(StudyEndpoint):
    access = LEADS

    @extend_schema(responses=RoundSerializer(many=True))
    def get(self, request: Request, **address: Any) -> Response:
        """The study's rounds."""
        page = self.paginate_queryset(Round.objects.live(self.member.study))
        return self.get_paginated_response(RoundSerializer(page, many=True).data)

    @extend_schema(request=OpeningSerializer, responses={201: RoundSerializer})
    def post(self, request: Request, **address: Any) -> Response:
        """Open a round."""
        study, options = self.member.study, valid(OpeningSerializer, request.data)
        purpose, wanted = options.pop("purpose"), set(options.pop("coders"))
        if len(coders := list(coders_of(study).filter(pk__in=wanted))) < len(wanted):
            raise Refusal(_("One of the coders is no active coder or lead of this study."))
        if unused := set(options) - set(planning.OPTIONS.get(purpose, ["size"])):
            raise serializers.ValidationError({name: [f"A {purpose} round does not take this."] for name in unused})
        if purpose in ("practice", "reliability") and "size" not in options:
            raise serializers.ValidationError({"size": [f"A {purpose} round needs a size."]})
        if purpose == "active":
            plan = active.plan_round(study, coders, min(options.get("size", active.DEFAULT_SIZE), active.LARGEST))
            opened = active.open_active_round(plan, active.last_round(study))
        else:
            opened = planning.OPENERS[purpose](study, coders, **options)
        return Response(RoundSerializer(opened).data, 201)


class RoundEndpoint(StudyEndpoint):
    @property
    def round(self) -> Round:
        return get_object_or_404(Round.objects.live(self.member.study), number=self.kwargs["round"])


class Close(RoundEndpoint):
    access = LEADS

    @extend_schema(request=None, responses=RoundSerializer)
    def post(self, request: Request, **address: Any) -> Response:
        """Close the round now, which locks its answers and freezes its figures."""
        rounds.close(self.round)
        return Response(RoundSerializer(self.round).data)


class Agreement(RoundEndpoint):
    access = READERS

    class Query(serializers.Serializer):
        language = serializers.CharField(default=ALL, max_length=8)

    @extend_schema(parameters=[Query], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, **address: Any) -> Response:
        """Under `results`, a row per code and pair, as `codealoud agreement --json` prints them."""
        if not may_see_answers(self.member, round := self.round):
            raise Refusal(_("You code in this round, so its figures stay hidden until you have finished."))
        figures = figures_of([round], valid(self.Query, request.query_params)["language"])
        return Response({"results": list(pair_rows([round], figures))})


class AssignedSerializer(SegmentSerializer):
    """Without the exports' id, which is made from the session's name."""

    id = None
    session = serializers.SerializerMethodField()

    class Meta(SegmentSerializer.Meta):
        fields = [name for name in SegmentSerializer.Meta.fields if name != "id"]

    def get_session(self, segment: Segment) -> str:
        return shown_name(self.context["study"], segment.session)


class AssignmentSerializer(serializers.Serializer):
    segment = AssignedSerializer()
    text_revision = serializers.IntegerField(source="segment.text_revision")
    answer = serializers.UUIDField(source="answer.client_id", default=None, help_text="What a new answer replaces.")


class AnswerSerializer(serializers.Serializer):
    segment = key(help_text="The segment's `key`.")
    codes = serializers.ListField(child=serializers.CharField(), help_text="Names. Empty: no code applies.")
    version = key(required=False, help_text="Of the codebook that you coded by; by default the current one.")
    state = serializers.ChoiceField(Answer.State.values, default=Answer.State.CODED.value)
    client_id = serializers.UUIDField(default=uuid4, help_text="Sending the same id again stores nothing twice.")
    replaces = serializers.UUIDField(default=None, allow_null=True)
    text_revision = key(required=False)
    skip_reason = serializers.CharField(default="", allow_blank=True, max_length=10_000)
    note = serializers.CharField(default="", allow_blank=True, max_length=10_000)
    flagged = serializers.BooleanField(default=False)


class ReceiptSerializer(serializers.Serializer):
    client_id = serializers.UUIDField()
    conflict = serializers.CharField(help_text="Empty if the answer counts; else stale or late, and it is only kept.")


class Answers(RoundEndpoint):
    access = CODERS

    @extend_schema(responses=AssignmentSerializer(many=True))
    def get(self, request: Request, **address: Any) -> Response:
        """Your own segments in this round."""
        own = self.round.assignments.wanted().filter(member=self.member).order_by("position")
        page = self.paginate_queryset(own.select_related("segment__session", "answer"))
        return self.get_paginated_response(
            AssignmentSerializer(page, many=True, context={"study": self.member.study}).data
        )

    @extend_schema(request=AnswerSerializer, responses={201: ReceiptSerializer})
    def post(self, request: Request, **address: Any) -> Response:
        """Save your answer to one of them."""
        round, study, data = self.round, self.member.study, valid(AnswerSerializer, request.data)
        assignment = get_object_or_404(round.assignments, member=self.member, segment=data.pop("segment"))
        book = book_in_use(study)
        if (number := data.pop("version", book.number)) != book.number:
            book = Book(get_object_or_404(study.versions, number=number))
        ids = {code.name: code.id for code in book.codes}
        if unknown := [name for name in data["codes"] if name not in ids]:
            raise serializers.ValidationError({"codes": [f"There is no code named {unknown[0]}."]})
        data = {"text_revision": assignment.segment.text_revision} | data | {"codes": [ids[n] for n in data["codes"]]}
        return Response(ReceiptSerializer(save_answer(assignment, book, Draft(**data))).data, 201)


class Finish(RoundEndpoint):
    access = CODERS

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, **address: Any) -> Response:
        """Lock your answers. The round closes with its last coder."""
        rounds.finish(get_object_or_404(self.round.seats, member=self.member).round, self.member)
        return Response(status=204)
