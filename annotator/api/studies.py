"""Studies, their members and codebooks, and their background work."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.base import Endpoint, JobSerializer, StudyEndpoint, valid
from annotator.codebooks.book import current_book
from annotator.jobs.queueing import RETRAIN, request_retraining
from annotator.studies import team
from annotator.studies.access import EVERYONE, LEADS
from annotator.studies.models import Member


class StudySerializer(serializers.Serializer):
    id = serializers.IntegerField(source="study_id", read_only=True)
    name = serializers.CharField(source="study.name", max_length=120)
    role = serializers.CharField(read_only=True, help_text="Yours.")
    member = serializers.IntegerField(source="id", read_only=True, help_text="Your id among its members.")


class Studies(ListModelMixin, Endpoint):
    access = "signed in"
    serializer_class = StudySerializer

    def get_queryset(self) -> QuerySet[Member]:
        return Member.objects.filter(user=self.request.user.pk, active=True).select_related("study")

    def get(self, request: Request) -> Response:
        """The studies that you are in."""
        return self.list(request)

    def post(self, request: Request) -> Response:
        """Create a study, with you as its lead."""
        study = team.create_study(valid(StudySerializer, request.data)["study"]["name"], request.user)
        return Response(StudySerializer(study.members.get()).data, 201)


class MemberSerializer(serializers.ModelSerializer):
    class Meta:
        model = Member
        fields = ["id", "name", "role", "languages", "active", "imported"]


class Members(StudyEndpoint):
    access = LEADS

    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, **address: Any) -> Response:
        """The study's members."""
        page = self.paginate_queryset(self.member.study.members.all())
        return self.get_paginated_response(MemberSerializer(page, many=True).data)


class CodeSerializer(serializers.Serializer):
    name = serializers.CharField()
    wording = serializers.DictField(help_text="By language: label, definition and rules.")


class DimensionSerializer(serializers.Serializer):
    titles = serializers.DictField()
    kind = serializers.CharField(help_text="any, one or ordered")
    roles = serializers.ListField(child=serializers.CharField())
    codes = CodeSerializer(many=True)


class CodebookSerializer(serializers.Serializer):
    version = serializers.IntegerField(source="number")
    dimensions = DimensionSerializer(many=True)


class Codebook(StudyEndpoint):
    access = EVERYONE

    @extend_schema(responses=CodebookSerializer)
    def get(self, request: Request, **address: Any) -> Response:
        """The current codebook."""
        return Response(CodebookSerializer(current_book(self.member.study)).data)


class Training(StudyEndpoint):
    access = LEADS

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, **address: Any) -> Response:
        """Retrain the detectors, if anything has changed."""
        request_retraining(self.member.study_id)
        return Response(JobSerializer(self.member.study.jobs.filter(task=RETRAIN).latest("id")).data, 202)


class JobState(StudyEndpoint):
    access = LEADS

    @extend_schema(responses=JobSerializer)
    def get(self, request: Request, study: int, job: int) -> Response:
        """Ask until `state` is done, failed or cancelled."""
        return Response(JobSerializer(get_object_or_404(self.member.study.jobs, pk=job)).data)
