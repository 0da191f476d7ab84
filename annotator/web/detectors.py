"""The detectors' figures, each code's learning curve, accepting a detector, and the choice of encoder."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from annotator.codebooks.book import current_book
from annotator.coding.blindness import blind_since
from annotator.corpus.models import Segment
from annotator.detectors import active, advice, runs, scores, vectors
from annotator.detectors.models import Run
from annotator.jobs import queueing
from annotator.jobs.models import Job
from annotator.studies.access import LEADS, READERS
from annotator.studies.models import Member
from annotator.web import detectors_curves, detectors_loans, detectors_rounds
from annotator.web.access import Request, for_members
from annotator.web.forms import posted, refusals_into

BLOCKS = {
    "meaning": gettext_lazy("Meaning"),
    "phrasing": gettext_lazy("Phrasing"),
    "characters": gettext_lazy("Parts of words"),
    "words": gettext_lazy("Words and word pairs"),
    "previous": gettext_lazy("The previous segment"),
    "next": gettext_lazy("The next segment"),
    "length": gettext_lazy("Length"),
    "turn": gettext_lazy("Turn-taking"),
    "speaker": gettext_lazy("Speaker role and shown attributes"),
    "log": gettext_lazy("The log"),
    "timing": gettext_lazy("Timing"),
    "likeness": gettext_lazy("Likeness to hint and problem"),
}


class EncoderForm(forms.Form):
    encoder = forms.CharField(
        label=gettext_lazy("Encoder"),
        max_length=300,
        required=False,
        help_text=gettext_lazy(
            "The name of a sentence-transformers model, or a folder on the server that holds one. Leave it empty for "
            "the default, which reads about 50 languages. A model is downloaded once; your text stays on the server. "
            "Where outside models are switched on, outside:text-embedding-3-small names a model of that server."
        ),
    )


@for_members(READERS)
def overview(request: Request, member: Member) -> HttpResponse:
    study, run = member.study, runs.latest_run(member)
    job = _current_job(member, queueing.RETRAIN)
    if request.htmx and run and job and job.pending and request.GET.get("run") == str(run.number):
        return HttpResponse(status=204)
    standings = advice.standings(member, run) if run else []
    context = {
        "run": run,
        "job": job,
        "nearly_current": job and job.pending and run and _only_labels_changed(job, run),
        "standings": standings,
        "verdict": run and advice.verdict(standings, run),
        "unknown_sampling": any(s.figures and s.figures["n"] and s.figures["sampling"] == "unknown" for s in standings),
        "blocks": _blocks(run) if run else [],
        "blind": blind_since(member),
        "has_codes": bool(current_book(study).codes),
        "has_segments": Segment.objects.live(study).exists(),
        "last_round": active.last_round(study),
    }
    return render(request, "detectors/overview.html", context)


def _current_job(member: Member, task: str) -> Job | None:
    """The job that is under way, or the last one if it failed and no run has been made since."""
    jobs = member.study.jobs.filter(task=task).order_by("id")
    job = jobs.filter(state=Job.State.RUNNING).first() or jobs.last()
    if job is None or job.pending:
        return job
    made_good = Run.objects.filter(study=member.study, created__gt=job.heartbeat or job.created).exists()
    return None if job.state == Job.State.DONE or made_good else job


def _only_labels_changed(job: Job, run: Run) -> bool:
    """Then the next run is seconds away, and the page takes it in without a progress bar."""
    same = (run.segments, run.encoder) == (Segment.objects.live(run.study).count(), vectors.encoder_name(run.study))
    return same and queueing.worker_is_up(job.queue)


def _blocks(run: Run) -> list[tuple[Any, float]]:
    total = sum(run.weights.values())
    return [(BLOCKS[name], weight / total) for name, weight in sorted(run.weights.items(), key=lambda pair: -pair[1])]


@for_members(READERS)
def code_page(request: Request, member: Member, code: int) -> HttpResponse:
    if code not in [each.id for each in current_book(member.study).codes]:
        raise Http404
    if (run := runs.latest_run(member)) is None:
        return redirect("detectors", member.study_id)
    standing = next(found for found in advice.standings(member, run) if found.code.id == code)
    context = {
        "run": run,
        "standing": standing,
        "figures": standing.figures,
        "curves": detectors_curves.learning_curves(standing, member.study.kappa_target),
        "job": _current_job(member, runs.DRAW_CURVE),
        "sees_scores": scores.may_see_scores(member),
    }
    return render(request, "detectors/code.html", context)


@for_members(LEADS)
@require_POST
def accept(request: Request, member: Member, code: int) -> HttpResponse:
    get_object_or_404(member.study.codes, pk=code)
    if "withdraw" in request.POST:
        scores.withdraw(member.study, code)
        messages.success(request, _("The export no longer has predictions for this code."))
    else:
        number = request.POST.get("run", "")
        scores.accept(member, code, int(number) if number.isdecimal() and len(number) < 10 else 0)
        messages.success(request, _("Accepted. The export now has its predictions, in a column of their own."))
    return redirect("detector", member.study_id, code)


@for_members(LEADS)
@require_POST
def retrain(request: Request, member: Member) -> HttpResponse:
    queueing.request_retraining(member.study_id)
    return redirect("detectors", member.study_id)


@for_members(LEADS)
def encoder(request: Request, member: Member) -> HttpResponse:
    form = EncoderForm(posted(request), initial={"encoder": vectors.encoder_name(member.study)})
    if form.is_valid():
        with refusals_into(form):
            vectors.choose_encoder(member.study, form.cleaned_data["encoder"])
            return redirect("detectors", member.study_id)
    intro = _(
        "The encoder turns text into the numbers that detectors learn from. After a change every segment is read "
        "again. Your labels stay as they are."
    )
    context = {"form": form, "title": _("Choose the encoder"), "intro": intro, "verb": _("Save and retrain")}
    return render(request, "parts/form_page.html", context)


urlpatterns = [
    path("detectors/", overview, name="detectors"),
    path("detectors/retrain/", retrain, name="detectors-retrain"),
    path("detectors/encoder/", encoder, name="detectors-encoder"),
    path("detectors/codes/<int:code>/", code_page, name="detector"),
    path("detectors/codes/<int:code>/accept/", accept, name="detector-accept"),
    *detectors_rounds.urlpatterns,
    *detectors_loans.urlpatterns,
]
