"""Where the study stands, and the one next step."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path, reverse

from annotator.corpus.models import Session
from annotator.detectors.runs import latest_run
from annotator.jobs.models import Job
from annotator.screening.models import Participant
from annotator.studies.access import EVERYONE
from annotator.studies.models import Member
from annotator.web.access import Request, for_members
from annotator.web.rounds import round_rows
from annotator.workflows.next_step import Standing, next_step


@for_members(EVERYONE)
def overview(request: Request, member: Member) -> HttpResponse:
    standing = Standing(member)
    step = next_step(standing)
    address = step.page and reverse(step.page, args=list(filter(None, [member.study_id, step.round])))
    context = {
        "member": member,
        "standing": standing,
        "step": step,
        "address": f"{address}?{step.query}" if step.query else address,
        "sessions": Session.objects.live(member.study),
        "participants": Participant.objects.live(member.study),
        "run": latest_run(member),
        "rows": round_rows(member, 3),
        "jobs": member.study.jobs.filter(state__in=[Job.State.QUEUED, Job.State.RUNNING]).exclude(title=""),
    }
    return render(request, "studies/overview.html", context)


urlpatterns = [path("", overview, name="overview")]
