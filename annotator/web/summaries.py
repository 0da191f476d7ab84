"""Writing and checking the segments' summaries."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotator.corpus import timeline
from annotator.corpus.models import Segment
from annotator.errors import Refusal
from annotator.outside import consent
from annotator.studies.access import LEADS
from annotator.studies.models import Member, Study
from annotator.summaries import checking, prompts, writing
from annotator.summaries.models import READY, Summary
from annotator.web.access import Request, for_members
from annotator.web.forms import posted, refusals_into
from annotator.web.tokens import token

TRIAL = 5
LONGEST = 20_000


def _text(label: Any, rows: int, **options: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "dir": "auto"})
    return forms.CharField(label=label, max_length=LONGEST, widget=widget, **options)


class PromptForm(forms.Form):
    model = forms.CharField(
        label=gettext_lazy("Model"),
        max_length=200,
        help_text=gettext_lazy("A chat model, by the name that the outside server knows it by."),
    )
    text = _text(gettext_lazy("Prompt"), 4)

    def __init__(self, study: Study, data: QueryDict | None) -> None:
        prompt = prompts.prompt_of(study)
        super().__init__(data, initial={"model": prompt.model, "text": prompt.text})
        added = dict(prompt.by_context)
        self.contexts = {f"context-{token(name)}": name for name in [*prompts.task_contexts(study), *added]}
        for field, name in self.contexts.items():
            label = _("Added in the task context “%(context)s”") % {"context": name}
            self.fields[field] = _text(label, 2, required=False, initial=added.get(name, ""))

    def save(self, study: Study) -> None:
        data = self.cleaned_data
        prompts.save_prompt(study, data["model"], data["text"], {name: data[f] for f, name in self.contexts.items()})


class CheckForm(forms.Form):
    text = _text(gettext_lazy("Summary"), 9)
    text_revision = forms.IntegerField(widget=forms.HiddenInput)
    summary = forms.IntegerField(widget=forms.HiddenInput)


@for_members(LEADS)
def summaries(request: Request, member: Member) -> HttpResponse:
    study, form = member.study, PromptForm(member.study, posted(request))
    if form.is_valid():
        form.save(study)
        if "write" in request.POST:
            writing.start(member, TRIAL if request.POST["write"] == "trial" else None)
        else:
            messages.success(request, _("Saved."))
        return redirect("summaries", study.pk)
    listed = Summary.objects.live(study).select_related("segment__session", "member").annotate(ready=READY)
    first = Segment.objects.live(study).in_order().select_related("session").first()
    context = {
        "form": form,
        "endpoint": consent.allowed(study),
        "job": writing.latest_job(study),
        "counts": checking.counts(study),
        "next": checking.waiting(study).first(),
        "sample": first and prompts.material(study, first),
        "page": Paginator(listed.order_by(*checking.ORDER), 25).get_page(request.GET.get("page")),
    }
    return render(request, "summaries/summaries.html", context)


@for_members(LEADS)
def check(request: Request, member: Member, segment: int) -> HttpResponse:
    study, live = member.study, Summary.objects.live(member.study).annotate(ready=READY)
    summary = get_object_or_404(live.select_related("segment__session", "member"), segment=segment)
    shown = {"text": summary.text, "summary": summary.pk, "text_revision": summary.segment.text_revision}
    form, waiting = CheckForm(posted(request), initial=shown), checking.waiting(study)
    later = waiting.filter(segment__session=summary.segment.session_id, segment__position__gt=summary.segment.position)
    following = later.first() or waiting.filter(segment__session__gt=summary.segment.session_id).first()
    onwards = redirect("summary", study.pk, following.segment_id) if following else redirect("summaries", study.pk)
    form.fields["text"].required = "reject" not in request.POST
    if form.is_valid():
        with refusals_into(form):
            data = form.cleaned_data
            if data["summary"] != summary.pk:
                raise Refusal(_("This summary has been replaced since the page was opened. Look at it again."))
            if "reject" in request.POST:
                checking.reject(summary)
            else:
                checking.check(member, summary, data["text"], data["text_revision"])
            return onwards
    context = {
        "form": form,
        "summary": summary,
        "segment": summary.segment,
        "around": timeline.around(study, summary.segment, 4, 3),
        "waiting": waiting.count(),
        "onwards": onwards.url,
    }
    return render(request, "summaries/check.html", context)


urlpatterns = [
    path("data/summaries/", summaries, name="summaries"),
    path("data/summaries/<int:segment>/", check, name="summary"),
]
