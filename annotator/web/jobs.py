"""Following and cancelling background work."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.jobs import queueing
from annotator.jobs.models import Job
from annotator.studies.access import LEADS, READERS
from annotator.studies.models import Member
from annotator.web.access import Request, for_members
from annotator.web.middleware import back
from annotator.web.tags import job_status


@for_members(LEADS)
def job_page(request: Request, member: Member, job: int) -> HttpResponse:
    found = get_object_or_404(member.study.jobs, pk=job)
    if found.state == Job.State.DONE and "url" in found.result:
        if "message" in found.result:
            messages.success(request, found.result["message"])
        return redirect(found.result["url"])
    return render(request, "jobs/job.html", {"job": found})


@for_members(READERS)
def status(request: Request, member: Member, job: int) -> HttpResponse:
    found = get_object_or_404(member.study.jobs, pk=job)
    return render(request, "jobs/status.html", job_status(found)) if found.pending else HttpResponseClientRefresh()


@for_members(LEADS)
@require_POST
def cancel(request: Request, member: Member, job: int) -> HttpResponse:
    queueing.cancel(get_object_or_404(member.study.jobs, pk=job))
    return redirect(back(request))


urlpatterns = [
    path("jobs/<int:job>/", job_page, name="job"),
    path("jobs/<int:job>/status/", status, name="job-status"),
    path("jobs/<int:job>/cancel/", cancel, name="job-cancel"),
]
