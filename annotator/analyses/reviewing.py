"""Tagging errors with themes: each tagger alone, then all together. Every write of a review is here."""

import random
from collections.abc import Collection, Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from annotator import bulk
from annotator.analyses.errors import Error
from annotator.analyses.models import Analysis, Case, Review, Tagger, Tagging, Task, Theme
from annotator.coding.blindness import blind_since, hidden_assignments
from annotator.coding.models import Round
from annotator.corpus.models import Segment
from annotator.errors import Refusal
from annotator.studies.models import Member, Role

MOST_CASES = 5000


@transaction.atomic
def open_review(
    analysis: Analysis, errors: Sequence[Error], own_threshold: bool, taggers: Sequence[Member], size: int, title: str
) -> Review:
    """Of these errors, all or a random `size`, in random order so that stopping early leaves a fair sample."""
    present = set(Segment.objects.filter(study=analysis.study).values_list("id", flat=True))
    errors = [error for error in errors if error.segment in present]
    if not errors or not taggers or analysis.as_of is None:
        raise Refusal(_("Tagging needs at least one error and one person."))
    drawn = random.sample(errors, min(size, len(errors), MOST_CASES))
    review = analysis.study.reviews.create(
        title=title, own_threshold=own_threshold, errors=len(errors), as_of=analysis.as_of
    )
    Tagger.objects.bulk_create(Tagger(review=review, member=member) for member in taggers)
    trials = [{name: trial[name] for name in Task.TRIAL} for trial in (analysis.result or {})["trials"]]
    tasks = {
        trial: review.tasks.create(number=number, **trials[trial]).pk
        for number, trial in enumerate(sorted({error.trial for error in drawn}), 1)
    }
    rows = ((number, tasks[error.trial], *error[1:]) for number, error in enumerate(drawn, 1))
    bulk.insert(Case, ["number", "task_id", "segment_id", "code", "label", "score"], rows, review_id=review.pk)
    return review


def reviews_of(member: Member) -> QuerySet[Review]:
    reviews = member.study.reviews.order_by("-id")
    return reviews.filter(taggers__member=member) if member.role == Role.CODER else reviews


def is_blind(member: Member) -> bool:
    """A case shows a score and a label. A lead may see those once they finish their round, a coder once it closes."""
    if member.role == Role.CODER:
        return Round.objects.filter(state=Round.State.OPEN, seats__member=member).exists()
    return blind_since(member) is not None


def refuse_while_blind(member: Member) -> None:
    if is_blind(member):
        raise Refusal(_("Errors show scores and labels, so they are hidden from you while you code in an open round."))


def cases_for(review: Review, member: Member) -> QuerySet[Case]:
    """For a coder, those in their languages that no open round is asking about."""
    refuse_while_blind(member)
    cases = review.cases.all()
    if member.role == Role.CODER:
        cases = cases.exclude(segment__in=hidden_assignments(member).values("segment"))
        if member.languages:
            cases = cases.filter(segment__session__language__in=[*member.languages, ""])
    return cases


def themes_for(review: Review, member: Member) -> QuerySet[Theme]:
    return review.themes.filter(merged_into=None) if review.together else review.themes.filter(member=member)


def may_tag(review: Review, member: Member) -> bool:
    place = review.taggers.filter(member=member).first()
    return (member.is_lead or place is not None) if review.together else place is not None and not place.finished


def _locked(review: Review) -> Review:
    return Review.objects.select_for_update().get(pk=review.pk)


@transaction.atomic
def tag(
    case: Case,
    member: Member,
    themes: Collection[int],
    new_theme: str = "",
    note: str = "",
    example: bool = False,
    joint: bool = False,
    seen: int | None = None,
) -> Tagging:
    """`joint` and `seen` are the stage and the tagging that were on screen. If either is past, it is kept as late."""
    review = _locked(case.review)
    takes_part = review.taggers.filter(member=member).exists() or (member.is_lead and joint)
    if not takes_part or (joint and not review.together):
        raise Refusal(_("You are not tagging these errors."))
    known = review.themes.all() if review.together else themes_for(review, member)
    chosen = set(known.filter(pk__in=themes).values_list("id", flat=True))
    if name := " ".join(new_theme.split()):
        same = (theme for theme in themes_for(review, member) if theme.name.casefold() == name.casefold())
        chosen.add((next(same, None) or review.themes.create(member=member, name=name)).pk)
    said = {"member": member, "joint": joint, "themes": sorted(chosen), "note": note, "example": example}
    latest = current(case, member, joint)
    if latest and all(getattr(latest, field) == value for field, value in said.items()):
        return latest
    late = joint != review.together or not may_tag(review, member) or seen != (latest and latest.pk)
    return case.taggings.create(**said, late=late)


def current(case: Case, member: Member, joint: bool) -> Tagging | None:
    return case.taggings.filter(Q() if joint else Q(member=member), joint=joint, late=False).last()


@transaction.atomic
def finish(review: Review, member: Member) -> None:
    """Locks the member's own tags. The last to finish brings everyone together."""
    _locked(review).taggers.filter(member=member).update(finished=True)
    if not review.taggers.filter(finished=False, member__active=True).exists():
        come_together(review)


@transaction.atomic
def come_together(review: Review) -> None:
    """Everyone sees everyone's themes and tags from now on. Themes of the same name become one."""
    if not _locked(review).together:
        Review.objects.filter(pk=review.pk).update(together=True)
        first: dict[str, Theme] = {}
        for theme in review.themes.all():
            if (kept := first.setdefault(theme.name.casefold(), theme)) != theme:
                review.themes.filter(pk=theme.pk).update(merged_into=kept)


@transaction.atomic
def change_theme(theme: Theme, member: Member, name: str, description: str, into: Theme | None = None) -> None:
    """A merge is a mapping, so tags keep the theme that they were given and it can be taken back."""
    review = _locked(theme.review)
    if not may_tag(review, member) or not (review.together or (theme.member == member and into is None)):
        raise Refusal(_("You cannot change this theme now."))
    if into and not review.themes.filter(pk=into.pk, merged_into=None).exclude(pk=theme.pk).exists():
        raise Refusal(_("That theme has been merged into another. Choose again."))
    review.themes.filter(pk=theme.pk).update(name=name, description=description, merged_into=into)
    if into:
        review.themes.filter(merged_into=theme).update(merged_into=into)


@transaction.atomic
def delete_review(review: Review) -> None:
    if Tagging.objects.filter(case__review=_locked(review)).exists() or review.themes.exists():
        raise Refusal(_("People have tagged these errors, so the list stays."))
    review.delete()
