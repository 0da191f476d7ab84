"""Which figures an agreement page is asked for."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from django.http import Http404
from django.utils.translation import gettext as _

from annotator.codebooks.book import Book
from annotator.coding.blindness import may_see_answers
from annotator.coding.models import Round
from annotator.corpus.models import Session
from annotator.errors import Refusal
from annotator.reliability import figures
from annotator.reliability.computing import Figures
from annotator.studies.models import Member
from annotator.web.access import Request
from annotator.web.forms import number_in

MOST_VALUES = 30  # an attribute with more is an identifier, not a way to slice the study


@dataclass
class Selection:
    round: Round
    pooled: bool
    language: str
    attribute: str  # "name=value", or blank

    @cached_property
    def rounds(self) -> list[Round]:
        return figures.poolable(self.round) if self.pooled else [self.round]

    @cached_property
    def book(self) -> Book:
        return figures.book_of(self.round)

    @cached_property
    def figures(self) -> Figures:
        name, _equals, value = self.attribute.partition("=")
        return figures.figures_of(self.rounds, self.language, (name, value) if self.attribute else None)


def visible_rounds(member: Member) -> list[Round]:
    return [
        round for round in Round.objects.live(member.study).select_related("version") if may_see_answers(member, round)
    ]


def attribute_choices(member: Member) -> list[str]:
    """Viewers get only the attributes that the lead has shown: the others may hold a diagnosis."""
    values: dict[str, set[str]] = defaultdict(set)
    for attributes in Session.objects.live(member.study).exclude(attributes={}).values_list("attributes", flat=True):
        for name, value in attributes.items():
            if member.is_lead or name in member.study.shown_attributes:
                values[name].add(f"{name}={value}")
    return sorted(choice for found in values.values() if len(found) <= MOST_VALUES for choice in found)


def selected(request: Request, member: Member) -> Selection | None:
    """By default the round of the weakest headline. None while there is no round to show."""
    rounds = Round.objects.live(member.study)
    if number := number_in(request, "round"):
        if (round := rounds.filter(number=number).first()) is None:
            raise Http404
        if not may_see_answers(member, round):
            raise Refusal(_("You code in this round, so its figures stay hidden until you have finished."))
    elif headline := figures.weakest_headline(member.study):
        round = headline.round
    elif (round := next(reversed(visible_rounds(member)), None)) is None:
        return None
    attribute = request.GET.get("attribute", "")
    if attribute and attribute not in attribute_choices(member):
        raise Http404
    return Selection(round, "pooled" in request.GET, request.GET.get("language") or figures.ALL, attribute)
