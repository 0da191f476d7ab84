"""The Data page: a study's sessions, their speakers, and what coders and detectors may see of them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from annotator.corpus import describing, speakers
from annotator.corpus.material import Voice
from annotator.corpus.models import UNALIGNED, Segment, Session, Utterance
from annotator.errors import Refusal
from annotator.studies.access import LEADS
from annotator.studies.models import Member, Study
from annotator.web.access import Request, for_members
from annotator.web.confirming import accepted, confirming
from annotator.web.forms import posted, refusals_into
from annotator.web.tokens import token
from annotator.workflows import resegmenting

PER_PAGE = 50


class DescribeForm(forms.Form):
    what = forms.ChoiceField(
        label=gettext_lazy("Set"),
        choices=[
            ("language", gettext_lazy("Language")),
            ("group", gettext_lazy("Group")),
            ("attributes", gettext_lazy("Attribute")),
        ],
    )
    attribute = forms.CharField(label=gettext_lazy("Name of the attribute"), max_length=100, required=False)
    value = forms.CharField(label=gettext_lazy("Value"), max_length=describing.LONGEST, required=False)


class VoiceForm(forms.Form):
    known = forms.JSONField(widget=forms.HiddenInput)  # JSON, because browsers rewrite line breaks in plain values
    name = forms.CharField(max_length=200)
    role = forms.CharField(max_length=60, required=False)
    context_only = forms.BooleanField(required=False)


@for_members(LEADS)
def data(request: Request, member: Member) -> HttpResponse:
    everything = Session.objects.live(member.study)
    sessions = _matching(request, everything)
    form, ticked = DescribeForm(posted(request)), _ids(request.POST.getlist("session"))
    if form.is_valid():
        with refusals_into(form):
            chosen = sessions if "all" in request.POST else everything.filter(pk__in=ticked)
            values = form.cleaned_data
            count = describing.describe(member.study, chosen, values["what"], values["value"], values["attribute"])
            message = ngettext("%(count)s session was changed.", "%(count)s sessions were changed.", count)
            messages.success(request, message % {"count": count})
            return redirect(request.get_full_path())
    page = Paginator(sessions.select_related("recording").order_by("id"), PER_PAGE).get_page(request.GET.get("page"))
    rows = _with_counts(member.study, list(page))
    context = {
        "page": page,
        "rows": rows,
        "form": form,
        "ticked": ticked,
        "parts": describing.name_parts(rows[0]["session"].name) if rows else [],
        "total": everything.count(),
        "segments": Segment.objects.live(member.study).count(),
        "problems": everything.filter(alignment__in=UNALIGNED).count(),
    }
    return render(request, "data/sessions.html", context)


def _ids(values: list[str]) -> list[int]:
    return [int(value) for value in values if value.isdecimal() and len(value) < 18]


def _matching(request: Request, sessions: QuerySet[Session]) -> QuerySet[Session]:
    if words := request.GET.get("q", "").replace("\0", "").strip():
        sessions = sessions.filter(Q(name__icontains=words) | Q(group__icontains=words))
    return sessions.filter(alignment__in=UNALIGNED) if request.GET.get("problems") else sessions


def _with_counts(study: Study, sessions: list[Session]) -> list[dict[str, Any]]:
    tables: dict[str, QuerySet[Any]] = {
        "utterances": Utterance.objects.all(),
        "events": describing.study_log(study),
        "segments": Segment.objects.live(study),
    }
    counts = {
        name: dict(rows.filter(session__in=sessions).values_list("session_id").annotate(Count("id")))
        for name, rows in tables.items()
    }
    return [{"session": one} | {name: found.get(one.pk, 0) for name, found in counts.items()} for one in sessions]


@for_members(LEADS)
@confirming
def speakers_page(request: Request, member: Member, session: int | None = None) -> HttpResponse:
    sessions = Session.objects.live(member.study)
    only = get_object_or_404(sessions, pk=session) if session else None
    known = speakers.names(sessions.filter(pk=only.pk) if only else sessions)
    page = Paginator(list(known.values()), 2 * PER_PAGE).get_page(request.GET.get("page"))
    initial = [{"known": name.name, **name.voice._asdict()} for name in page]
    formset = forms.formset_factory(VoiceForm, extra=0)(posted(request), initial=initial)
    if formset.is_bound:
        if not formset.is_valid():
            raise Refusal(_("Every speaker needs a name. Nothing was changed."))
        wanted = {
            str(row["known"]): Voice._make(row[key] for key in Voice._fields) for row in formset.cleaned_data if row
        }
        plan = resegmenting.Plan(voices=list(speakers.revoiced(known, wanted).items()))
        if not plan.voices:
            messages.info(request, _("Nothing was changed."))
            return redirect(request.get_full_path())
        resegmenting.check(member.study, plan, accepted(request))
        job = resegmenting.request_resegmenting(member, plan, accepted(request), request.get_full_path())
        return redirect("job", member.study_id, job.pk)
    context = {"page": page, "formset": formset, "rows": list(zip(page, formset, strict=True)), "only": only}
    return render(request, "data/speakers.html", context)


@for_members(LEADS)
def shown(request: Request, member: Member) -> HttpResponse:
    study = member.study
    sources = [
        (_("Session attributes"), describing.attribute_names(study)),
        (_("Extra columns of transcripts"), describing.transcript_columns(study)),
        (_("Extra columns of logs"), describing.log_columns(study)),
    ]
    if request.method == "POST":
        ticked = request.POST.getlist("name")
        describing.show(study, [name for _title, names in sources for name in names if token(name) in ticked])
        messages.success(request, _("Saved."))
        return redirect("shown", study.pk)
    listed = [(title, {token(name): name for name in names}.items()) for title, names in sources if names]
    return render(request, "data/shown.html", {"sources": listed})


urlpatterns = [
    path("data/", data, name="data"),
    path("data/speakers/", speakers_page, name="speakers"),
    path("data/sessions/<int:session>/speakers/", speakers_page, name="session-speakers"),
    path("data/shown/", shown, name="shown"),
]
