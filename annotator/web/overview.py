"""Where the study stands, and the one next step."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator.studies.access import EVERYONE
from annotator.studies.models import Member
from annotator.web.access import Request, for_members


@for_members(EVERYONE)
def overview(request: Request, member: Member) -> HttpResponse:
    return render(request, "base.html", {"member": member})


urlpatterns = [path("", overview, name="overview")]
