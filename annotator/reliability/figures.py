"""A round's agreement: frozen once the round is closed, and computed on the spot before that."""

from collections.abc import Sequence
from math import inf
from typing import Any, NamedTuple

from django.db import transaction

from annotator.codebooks.book import Book, current_book
from annotator.coding.models import Purpose, Round
from annotator.corpus.models import Session
from annotator.reliability.computing import Figures, compute, drift
from annotator.reliability.models import FrozenAgreement
from annotator.reliability.units import units_of
from annotator.reliability.verdicts import Verdict
from annotator.studies.models import Study

ALL = "*"
# Rounds that say how well coders agree on ordinary segments. Practice comes too early and active rounds are too hard.
HEADLINE = (Purpose.RELIABILITY, Purpose.IMPORTED)


def book_of(round: Round) -> Book:
    return current_book(round.study) if round.is_open else Book(round.version)


def by_language(round: Round) -> dict[str, Figures]:
    """The figures of each language that the round's shared segments are in, and of all of them under `ALL`."""
    if frozen := FrozenAgreement.objects.filter(round=round).first():
        return frozen.by_language
    book = book_of(round)
    units = units_of([round], book)
    whole = compute(units, book, round.target) | {
        "drift": drift(units, book) if round.purpose == Purpose.CODING else []
    }
    languages = sorted({unit.language for unit in units})
    figures = {ALL: whole} | {
        code: compute([unit for unit in units if unit.language == code], book, round.target) if languages[1:] else whole
        for code in languages
    }
    if round.is_open:
        return figures
    FrozenAgreement.objects.bulk_create([FrozenAgreement(round=round, by_language=figures)], ignore_conflicts=True)
    return by_language(round)


def freeze_on_close(round: Round, **signal: Any) -> None:
    """After the commit, so that no coder waits for it. Should it not happen, the first reader freezes the round."""
    transaction.on_commit(lambda: by_language(round), robust=True)


def figures_of(rounds: Sequence[Round], language: str = ALL, attribute: tuple[str, str] | None = None) -> Figures:
    """The figures of one round, or of the rounds that `poolable` gives, for all or part of their segments."""
    book, target = book_of(rounds[-1]), rounds[-1].target
    if len(rounds) == 1 and attribute is None:
        return by_language(rounds[0]).get(language) or compute([], book, target)
    units = [unit for unit in units_of(rounds, book) if language in (ALL, unit.language)]
    if attribute:
        sessions = Session.objects.filter(study_id=rounds[0].study_id).values_list("id", "attributes")
        chosen = {session for session, attributes in sessions if str(attributes.get(attribute[0])) == attribute[1]}
        units = [unit for unit in units if unit.session in chosen]
    return compute(units, book, target)


def poolable(round: Round) -> list[Round]:
    """A reliability round with the earlier ones under the same codebook and target: further draws of one attempt."""
    if round.purpose != Purpose.RELIABILITY or round.is_open:
        return [round]
    same = {"purpose": round.purpose, "version": round.version_id, "target": round.target, "state": round.state}
    return list(Round.objects.live(round.study).filter(number__lte=round.number, **same))


class Headline(NamedTuple):
    round: Round
    languages: list[str]
    figures: Figures


def headlines(study: Study) -> list[Headline]:
    """What says how reliable the coding is: for each language its latest closed round, the newest first."""
    closed = Round.objects.live(study).filter(state=Round.State.CLOSED, purpose__in=HEADLINE).order_by("-number")
    found, measured = list[Headline](), {ALL}
    for round in closed:
        figures = by_language(round)
        spoken = sorted(language for language in figures if language != ALL and figures[language]["n"])
        if spoken and measured.isdisjoint(spoken):
            found.append(Headline(round, spoken, figures[ALL]))
        else:
            found += [Headline(round, [language], figures[language]) for language in spoken if language not in measured]
        measured.update(spoken)
    return found


def weakest_headline(study: Study) -> Headline | None:
    """Good agreement in one language must not hide a miss in another."""

    def misses(headline: Headline) -> int:
        return sum(code["verdict"] == Verdict.NOT_MET for code in headline.figures["codes"])

    return max(headlines(study), key=misses, default=None)


def latest_kappas(study: Study) -> dict[int, tuple[float, float, float, int]]:
    """Per code whose meaning still holds: kappa, its interval and n, of the headlines' weakest pair."""
    since = {code.id: code.meaning_since for code in current_book(study).codes}
    kappas: dict[int, tuple[float, float, float, int]] = {}
    for round, _languages, figures in headlines(study):
        for code in figures["codes"]:
            pair = code["weakest"]
            if pair and pair["kappa"] is not None and since.get(code["id"], inf) <= round.version.number:
                own = pair["kappa"], pair["low"], pair["high"], pair["n"]
                kappas[code["id"]] = min(own, kappas.get(code["id"], own))
    return kappas
