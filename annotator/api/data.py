"""Importing, reading segments, and exporting."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import JobSerializer, StudyEndpoint, key, valid
from annotator.coding.blindness import hidden_segments
from annotator.coding.browsing import Search, State
from annotator.coding.labels import Labels
from annotator.corpus.models import Segment
from annotator.detectors.scores import Scores
from annotator.errors import Refusal
from annotator.formats.columns import ROLES
from annotator.formats.times import UNITS
from annotator.studies.access import LEADS
from annotator.web.export import reply
from annotator.web.segments import SearchForm
from annotator.workflows.exporting import files
from annotator.workflows.exporting.table import Form, Scope
from annotator.workflows.importing import drafts
from annotator.workflows.models import Import


class ImportSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(), allow_empty=False)
    language = serializers.CharField(required=False, max_length=40, help_text="Of sessions whose files name none.")
    codes = serializers.ListField(child=serializers.CharField(), required=False, help_text="Columns that hold codes.")
    columns = serializers.ListField(
        child=serializers.RegexField(f"^({'|'.join(ROLES)})=."), required=False, help_text="Each as ROLE=HEADER."
    )
    blank = serializers.ChoiceField(["absent", "uncoded"], required=False)
    time_unit = serializers.ChoiceField(list(UNITS), required=False)
    clock = serializers.ChoiceField(["minutes", "hours"], required=False)
    date_order = serializers.ChoiceField(["day-first", "month-first"], required=False)


class Imports(StudyEndpoint):
    access = LEADS
    parser_classes = [MultiPartParser]

    @extend_schema(request=ImportSerializer, responses={202: JobSerializer})
    def post(self, request: Request, **address: Any) -> Response:
        """Import all of the files or none. If the job fails, its `error` names the first problem."""
        options = valid(ImportSerializer, request.data)
        uploads, choices = options.pop("files"), {"language": options.pop("language", "")}
        options["columns"] = dict(pair.split("=", 1)[::-1] for pair in options.get("columns", []))
        draft = Import.objects.create(study=self.member.study, member=self.member, on_page=False, choices=choices)
        if remarks := drafts.add_files(draft, uploads):
            drafts.discard(draft)
            raise Refusal(remarks[0])
        draft.uploads.update(options=options)
        drafts.start_storing(draft, self.member)
        return Response(JobSerializer(draft.job).data, 202)


class SearchSerializer(serializers.Serializer):
    words = serializers.CharField(required=False)
    code = serializers.CharField(required=False, help_text="A code's name.")
    coder = key(required=False, help_text="A member's id.")
    state = serializers.ChoiceField(State.values, required=False)
    language = serializers.CharField(required=False)
    session = serializers.CharField(required=False)


class ExportSerializer(SearchSerializer):
    table = serializers.ChoiceField(list(files.TABLES), default="segments")
    format = serializers.ChoiceField(files.FORMATS, default="csv")
    form = serializers.ChoiceField(Form.values, default=Form.FULL.value)


class Searching(StudyEndpoint):
    access = LEADS

    def search(self, asked: dict[str, Any]) -> Search:
        if "code" in asked:
            asked["code"] = (
                self.member.study.codes.filter(name=asked["code"]).values_list("id", flat=True).first() or -1
            )
        return SearchForm(self.member.study, asked).search()


class SegmentSerializer(serializers.ModelSerializer):
    key = serializers.IntegerField(source="pk", help_text="What an answer refers to.")
    id = serializers.CharField(source="source_id", help_text="As in the exports.")
    session = serializers.CharField(source="session.name")
    language = serializers.CharField(source="session.language")

    class Meta:
        model = Segment
        fields = ["key", "id", "session", "language", "speaker", "start", "end", "text"]


class LabelSerializer(serializers.Serializer):
    value = serializers.IntegerField(allow_null=True)
    status = serializers.CharField()
    score = serializers.FloatField(allow_null=True, help_text="The detector's, and not a label.")


class LabelledSerializer(SegmentSerializer):
    codes = serializers.DictField(child=LabelSerializer(), read_only=True)

    class Meta(SegmentSerializer.Meta):
        fields = [*SegmentSerializer.Meta.fields, "codes"]


class Segments(Searching):
    @extend_schema(parameters=[SearchSerializer], responses=LabelledSerializer(many=True))
    def get(self, request: Request, **address: Any) -> Response:
        """Segments in session order, with their labels and scores."""
        study, hidden = self.member.study, hidden_segments(self.member)
        page = self.paginate_queryset(self.search(valid(SearchSerializer, request.query_params)).ids(study, hidden))
        found, labels = Segment.objects.select_related("session").in_bulk(page), Labels(study, page, hidden)
        rows, scores = SegmentSerializer([found[id] for id in page], many=True).data, Scores(study, self.member)
        for row in rows:
            coding = zip(labels.book.codes, labels[row["key"]], scores[row["key"]], strict=True)
            row["codes"] = {
                c.name: {"value": label.value, "status": label.status, "score": s} for c, label, s in coding
            }
        return self.get_paginated_response(rows)


class Export(Searching):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # `format` decides, whatever Accept says

    @extend_schema(parameters=[ExportSerializer], responses={(200, "*/*"): OpenApiTypes.BINARY})
    def get(self, request: Request, **address: Any) -> HttpResponseBase:
        """A file, as on the Export page."""
        asked = valid(ExportSerializer, request.query_params)
        scope = Scope(self.member.study, self.member, self.search(asked), asked["form"])
        return reply(scope, asked["table"], asked["format"])
