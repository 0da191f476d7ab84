"""Choosing the rule, the events that cut, action categories and task contexts, with a preview."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any, NamedTuple

from django.db.models import Count
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotator.corpus import describing
from annotator.corpus.material import CONTEXT_FIELDS, context_value
from annotator.corpus.models import Rule, Segmenting, Session
from annotator.errors import Refusal
from annotator.studies.access import LEADS
from annotator.studies.models import Member, Study
from annotator.web.access import Request, for_members
from annotator.web.confirming import accepted, confirming
from annotator.web.tokens import token
from annotator.workflows import resegmenting

MOST_VALUES = 500
LENGTHS = {0: "0", 1: "1–3", 4: "4–10", 11: "11–25", 26: "26–50", 51: "51–100", 101: "101–250", 251: "251+"}


class Value(NamedTuple):
    text: str
    token: str
    events: int


class Log:
    """The commonest actions, actors and values of one context column, from a single pass over the events."""

    def __init__(self, study: Study, column: str) -> None:
        events = describing.study_log(study).annotate(value=context_value(column))
        self._kinds = list(events.values_list("action", "actor", "value", "by_tutor").annotate(events=Count("id")))
        self.actions, self.actors, self.contexts = map(self._commonest, range(3))
        self.by_tutor = sum(events for *_values, by_tutor, events in self._kinds if by_tutor)

    def _commonest(self, place: int) -> list[Value]:
        counts: Counter[str] = Counter()
        for kind in self._kinds:
            if kind[place] is not None:
                counts[kind[place]] += kind[-1]
        common = sorted(counts, key=lambda text: (-counts[text], text))[:MOST_VALUES]
        return [Value(text, token(text), counts[text]) for text in common]


def _contexts(values: Sequence[Value], segmenting: Segmenting, column: str) -> dict[str, Any]:
    named = segmenting.contexts if column == segmenting.context_column else {}
    return {"contexts": [(value, named.get(value.text, value.text)) for value in values if value.text]}


def _columns(study: Study) -> dict[str, str]:
    own = dict(zip(CONTEXT_FIELDS, [_("Context"), _("Problem"), _("Action"), _("Input")], strict=True))
    return own | {name: name for name in describing.log_columns(study) if name not in own}


def _column(study: Study, sent: QueryDict) -> str:
    column = sent.get("context_column", CONTEXT_FIELDS[0])
    if column not in CONTEXT_FIELDS and column not in _columns(study):
        raise Refusal(_("The logs have no such column."))
    return column


def _typed(sent: QueryDict, field: str, values: Sequence[Value]) -> dict[str, str]:
    """Only values that were on the page: one that an import has brought since keeps its default."""
    return {v.text: str(sent[f"{field}-{v.token}"]).strip() for v in values if f"{field}-{v.token}" in sent}


def _passive(sent: QueryDict, field: str, values: Sequence[Value], before: list[str]) -> list[str]:
    listed, cutting = set(sent.getlist(field)), set(sent.getlist(f"cutting-{field}"))
    offered = {value.text: value.token in cutting for value in values if value.token in listed}
    return sorted(text for text, cuts in (dict.fromkeys(before, False) | offered).items() if not cuts)


def _plan(study: Study, sent: QueryDict) -> resegmenting.Plan:
    if sent.get("rule") not in Rule.values:
        raise Refusal(_("Choose a rule."))
    before, column = Segmenting.of(study), _column(study, sent)
    log = Log(study, column)
    categories = before.categories | _typed(sent, "category", log.actions)
    contexts = before.contexts if column == before.context_column else {}
    contexts = contexts | _typed(sent, "context", log.contexts)
    settings = {
        "rule": sent["rule"],
        "passive_actions": _passive(sent, "action", log.actions, before.passive_actions),
        "passive_actors": _passive(sent, "actor", log.actors, before.passive_actors),
        "tutor_cuts": "tutor_cuts" in sent,
        "categories": {action: category for action, category in categories.items() if category},
        "context_column": column,
        "contexts": {value: context for value, context in contexts.items() if context != value},
    }
    return resegmenting.Plan(settings, cut_coded_sheets="cut_coded_sheets" in sent)


@for_members(LEADS)
@confirming
def segmenting_page(request: Request, member: Member) -> HttpResponse:
    study = member.study
    if request.method == "POST":
        plan = _plan(study, request.POST)
        resegmenting.check(study, plan, accepted(request))
        job = resegmenting.request_resegmenting(member, plan, accepted(request), request.path)
        return redirect("job", study.pk, job.pk)
    segmenting, sessions = Segmenting.of(study), Session.objects.live(study)
    log = Log(study, segmenting.context_column)
    explanations = [
        _("Joins the utterances that start between two consecutive events."),
        _("A run of events in one task context, with all that is said meanwhile."),
        _("Joins consecutive utterances of one speaker."),
        _("Every utterance is a segment."),
    ]
    context = {
        "segmenting": segmenting,
        "rules": zip(Rule, explanations, strict=True),
        "actions": [(value, segmenting.categories.get(value.text, "")) for value in log.actions],
        "actors": log.actors,
        "by_tutor": log.by_tutor,
        "columns": _columns(study).items(),
        "any_sessions": sessions.exists(),
        "coded_sheets": sessions.filter(by_row=True).exists(),
        "most": MOST_VALUES,
    }
    context |= _contexts(log.contexts, segmenting, segmenting.context_column)
    return render(request, "data/segmenting.html", context)


@for_members(LEADS)
def context_values(request: Request, member: Member) -> HttpResponse:
    column = _column(member.study, request.GET)
    context = _contexts(Log(member.study, column).contexts, Segmenting.of(member.study), column)
    response = render(request, "data/contexts.html", context)
    response["HX-Trigger-After-Swap"] = "contexts-listed"
    return response


@for_members(LEADS)
@require_POST
def preview(request: Request, member: Member) -> HttpResponse:
    plan = _plan(member.study, request.POST)
    impact, rule = resegmenting.preview(member.study, plan), plan.settings["rule"]
    edges = list(LENGTHS)
    bins = Counter(edges[bisect_right(edges, words) - 1] for words in impact.words)
    context = {
        "impact": impact,
        "note": resegmenting.fallback_note(rule, impact),
        "no_contexts": rule == Rule.TASK_CONTEXT and not impact.rules[rule],
        "words": impact.words and (median(impact.words), max(impact.words)),
        "seconds": impact.seconds and (median(impact.seconds), max(impact.seconds)),
        "bars": [(label, bins[edge], bins[edge] / max(bins.values(), default=1)) for edge, label in LENGTHS.items()],
    }
    return render(request, "data/segmenting_preview.html", context)


urlpatterns = [
    path("data/segmenting/", segmenting_page, name="segmenting"),
    path("data/segmenting/contexts/", context_values, name="segmenting-contexts"),
    path("data/segmenting/preview/", preview, name="segmenting-preview"),
]
