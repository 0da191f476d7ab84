"""A session's page, and correcting its utterances."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.corpus import corrections, timeline, transcribing
from annotator.corpus.models import Segment, Session, Utterance
from annotator.errors import Refusal
from annotator.studies.access import LEADS
from annotator.studies.models import Member
from annotator.web.access import Request, for_members
from annotator.web.confirming import accepted, confirming
from annotator.web.moments import MomentField
from annotator.web.recordings import TranscribeForm
from annotator.workflows.resegmenting import NeedsConfirmation, changing

LINES_PER_PAGE = 200


class UtteranceForm(forms.Form):
    seen = forms.IntegerField(widget=forms.HiddenInput)  # how many corrections there were when the page was opened
    speaker = forms.CharField(
        label=gettext_lazy("Speaker"), max_length=200, required=False, widget=forms.TextInput({"list": "speakers"})
    )


class CorrectionForm(UtteranceForm):
    text = forms.CharField(label=gettext_lazy("Words"), widget=forms.Textarea({"rows": 3, "dir": "auto"}))
    start = MomentField(label=gettext_lazy("Start"), required=False)
    end = MomentField(label=gettext_lazy("End"), required=False)
    field_order = ["text", "speaker", "start", "end"]


class SplitForm(UtteranceForm):
    at = forms.IntegerField(label=gettext_lazy("The second part begins with"), widget=forms.Select)
    moment = MomentField(
        label=gettext_lazy("Start"),
        required=False,
        help_text=gettext_lazy("Left empty, it is estimated from the words."),
    )
    field_order = ["at", "speaker", "moment"]


@for_members(LEADS)
def session_page(request: Request, member: Member, session: int) -> HttpResponse:
    found = get_object_or_404(Session.objects.live(member.study).select_related("recording"), pk=session)
    lines, number = timeline.whole(member.study, found), request.GET.get("page")
    if not number and (wanted := request.GET.get("utterance")):
        places = (n for n, line in enumerate(lines) if line.kind == "speech" and str(line.id) == wanted)
        number = str(next(places, 0) // LINES_PER_PAGE + 1)
    page = Paginator(lines, LINES_PER_PAGE).get_page(number)
    segments = Segment.objects.live(member.study).filter(session=found)
    owners: dict[tuple[str, int], tuple[int, str]] = {}
    for pk, name, said, done in segments.values_list("id", "source_id", "utterance_ids", "event_ids"):
        owners |= {("speech", one): (pk, name) for one in said} | {("event", one): (pk, name) for one in done}
    context = {
        "session": found,
        "page": page,
        "rows": [(line, owners.get((line.kind, line.id))) for line in page],
        "corrected": set(found.utterances.filter(corrections__isnull=False).values_list("id", flat=True)),
        "spoken": found.utterances.exists(),
        "job": transcribing.latest_jobs(member).get(found.pk),
        "transcribe": TranscribeForm(initial={"language": found.language}),
    }
    return render(request, "data/session.html", context)


@for_members(LEADS)
@confirming
def utterance_page(request: Request, member: Member, utterance: int) -> HttpResponse:
    visible = Utterance.objects.filter(session__in=Session.objects.live(member.study))
    said = get_object_or_404(visible.select_related("session", "speaker"), pk=utterance)
    history = list(said.corrections.select_related("member"))
    initial = {"seen": len(history), **corrections.wording(said)._asdict()}
    correct = CorrectionForm(request.POST if "text" in request.POST else None, initial=initial)
    split = SplitForm(request.POST if "at" in request.POST else None, initial=initial, auto_id="split_%s")
    split.fields["at"].widget.choices = [(at, said.text[at : at + 40]) for at in corrections.split_points(said.text)]
    form = split if split.is_bound else correct
    if form.is_valid():
        try:
            with changing(said.session, accepted(request)):
                changed = _change(member, said.pk, form)
        except NeedsConfirmation:
            raise
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("Saved."))
            return redirect(
                f"{reverse('session', args=[member.study_id, said.session_id])}?utterance={changed}#u{changed}"
            )
    context = {"said": said, "session": said.session, "correct": correct, "split": split, "history": history}
    return render(request, "data/utterance.html", context)


def _change(member: Member, utterance: int, form: UtteranceForm) -> int:
    said, values = get_object_or_404(Utterance, pk=utterance), form.cleaned_data
    if said.corrections.count() != values["seen"]:
        raise Refusal(_("This utterance was changed after you opened it. Open it again to see how it stands."))
    if isinstance(form, SplitForm):
        return corrections.split(member, said, values["at"], values["moment"], values["speaker"]).pk
    text = values["text"].replace("\r\n", "\n")
    corrections.correct(member, said, corrections.Wording(text, values["speaker"], values["start"], values["end"]))
    return said.pk


urlpatterns = [
    path("data/sessions/<int:session>/", session_page, name="session"),
    path("data/utterances/<int:utterance>/", utterance_page, name="utterance"),
]
