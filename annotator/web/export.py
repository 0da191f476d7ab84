"""Downloading the labelled data."""

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import path

from annotator.coding.blindness import hidden_segments
from annotator.studies.access import LEADS
from annotator.studies.models import Member
from annotator.web import downloads
from annotator.web.access import Request, for_members
from annotator.web.segments import SearchForm
from annotator.workflows.exporting.segments import SegmentTable


@for_members(LEADS)
def export(request: Request, member: Member) -> HttpResponse:
    form, hidden = SearchForm(member.study, request.GET), hidden_segments(member)
    context = {"form": form, "total": len(form.search().ids(member.study, hidden)), "hidden": len(hidden)}
    return render(request, "studies/export.html", context)


@for_members(LEADS)
def download(request: Request, member: Member) -> HttpResponseBase:
    table = SegmentTable(member.study, member, SearchForm(member.study, request.GET).search())
    return downloads.table(f"{member.study} segments", request.GET.get("format", ""), table.header, table.rows())


urlpatterns = [path("export/", export, name="export"), path("export/segments/", download, name="export-segments")]
