"""The report: one HTML document that needs nothing else, shown with a few tools or downloaded without them."""

import base64
import hashlib
from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.urls import path
from django.utils import timezone, translation
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from annotator.coding.blindness import blind_since
from annotator.findings import background
from annotator.findings.facts import Facts
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress, silent
from annotator.screening.results import newest_result
from annotator.studies.access import READERS
from annotator.studies.models import Member
from annotator.web import downloads
from annotator.web import findings_analyses_section as further
from annotator.web import findings_result_sections as results
from annotator.web import findings_screening_section as screening
from annotator.web import findings_study_sections as about
from annotator.web.access import Request, for_members
from annotator.web.findings_document import assemble
from annotator.web.findings_methods import paragraph
from annotator.web.forms import number_in
from annotator.web.middleware import POLICY

TOOLS = "<!-- tools -->"  # users' text is escaped, so it cannot hold this


def _style() -> str:
    return render_to_string("findings/report.css")


def document(member: Member, progress: Progress = silent) -> str:
    progress(0.1, _("Reading the answers"))
    facts, screened = Facts(member), newest_result(member)
    progress(0.6, _("Writing the report"))
    analyses, reviews = further.finished(member), further.joint_reviews(member)
    coding = [
        (_("Data"), about.data(facts)),
        (_("Alignment and segmentation"), about.segmentation(facts)),
        (_("Codebook"), about.codebook(facts)),
        (_("Who coded what"), about.coders(facts)),
        (_("Reliability"), results.reliability(facts)),
        (_("Detectors"), results.detectors(facts)),
        (_("Rates"), results.code_rates(facts)),
        (_("Transitions"), results.code_transitions(facts)),
    ]
    uncoded = screened and not facts.book.codes  # a screening study need not be coded
    methods = ["" if uncoded else paragraph(facts), further.methods(analyses, reviews), screening.methods(screened)]
    sections = [
        (_("Methods"), methods),
        *([] if uncoded else coding),
        (_("Analyses"), further.section(member, analyses, reviews)),
        (_("Screening"), screening.section(screened)),
        (_("Versions and seeds"), about.versions(facts)),
    ]
    context = {
        "study": member.study,
        "language": translation.get_language(),
        "today": timezone.localdate(),
        "warnings": _warnings(facts),
        "sections": assemble(sections),
        "style": _style(),
        "tools": mark_safe(TOOLS),
    }
    return render_to_string("findings/report.html", context)


def _warnings(facts: Facts) -> list[str]:
    found = []
    if facts.study.is_demo:
        found.append(
            _(
                "This demo is invented. A language model wrote its speech, logs and answers, "
                "so its figures say nothing about accuracy."
            )
        )
    if blind_since(facts.member):
        found.append(_("This report leaves out an open round and its segments, because its reader is coding in it."))
    elif any(round.is_open for round in facts.rounds):
        found.append(_("A round is still open, so these figures may yet change."))
    return found


def report_job(job: Job, progress: Progress) -> dict[str, Any]:
    return {"document": document(background.begin(job), progress)}


@for_members(READERS)
def report(request: Request, member: Member) -> HttpResponse:
    if not background.is_large(member.study):
        return _reply(request, member, document(member))
    job = background.jobs_of(member, report_job).filter(pk=number_in(request, "job") or 0).first()
    if job is None:
        return redirect(f"{request.path}?job={background.start(member, report_job, _('Writing the report')).pk}")
    if job.state != Job.State.DONE:
        return render(request, "findings/waiting.html", {"member": member, "job": job, "report": True})
    return _reply(request, member, job.result["document"])


def _reply(request: Request, member: Member, html: str) -> HttpResponse:
    if "download" in request.GET:
        return downloads.file(f"{member.study} report.html", html.replace(TOOLS, ""), "text/html; charset=utf-8")
    tools = render_to_string("findings/report_tools.html", {"member": member}, request)
    digest = base64.b64encode(hashlib.sha256(_style().encode()).digest()).decode()
    policy = f"{POLICY}; style-src 'sha256-{digest}'"
    return HttpResponse(html.replace(TOOLS, tools), headers={"Content-Security-Policy": policy})


urlpatterns = [path("findings/report/", report, name="findings-report")]
