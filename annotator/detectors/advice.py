"""Where each code's detector stands, and what to do about it, in plain words."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from annotator.codebooks.book import BookCode, current_book
from annotator.coding.blindness import blind_since
from annotator.detectors import runs, scores
from annotator.detectors.models import Acceptance, Curve, Run
from annotator.reliability.figures import latest_kappas
from annotator.studies.languages import language_name
from annotator.studies.models import Member

LEAST_CASES = 10  # present and absent, among the tested labels
LEAST_FOR_A_PLATEAU = 300  # labels; below this a flat curve is more likely noise
LEAST_GAIN = 0.02  # in average precision, from the last doubling of the labels

REASONS = {
    "no_labels": gettext_lazy("No labels yet."),
    "no_cases": gettext_lazy("None of the tested segments has this code."),
    "only_cases": gettext_lazy("Every tested segment has this code."),
    "untrained": gettext_lazy("The training labels need this code both present and absent."),
    "one_group": gettext_lazy("Testing needs labels from at least two groups."),
    "one_class_per_fold": gettext_lazy("No test fold has this code both present and absent."),
    "no_sample": gettext_lazy("None of its labels comes from a random sample."),
}


@dataclass(frozen=True)
class Advice:
    key: str
    tone: str  # the stylesheet's good, warn, bad or muted
    title: str
    text: str


@dataclass(frozen=True)
class Standing:
    code: BookCode
    figures: dict[str, Any] | None
    curve: list[dict[str, Any]]
    coders: tuple[float | None, float | None, float | None, int] | None  # kappa, low, high, n
    acceptance: Acceptance | None
    advice: Advice

    @property
    def reason(self) -> str:
        return str(REASONS.get(self.figures["reason"], "")) if self.figures else ""


def standings(member: Member, run: Run) -> list[Standing]:
    study, book = member.study, current_book(member.study)
    curves = Curve.objects.filter(study=study, encoder=run.encoder)
    curve = (curves.filter(created__lt=since) if (since := blind_since(member)) else curves).last()
    on_curve = runs.columns_of(book, curve.codes if curve else [])
    kappas, accepted = latest_kappas(study), scores.accepted(study, book)
    found = []
    for place, (code, column) in enumerate(zip(book.codes, runs.columns_of(book, run.codes), strict=True)):
        figures = None if column is None else run.figures[column]
        points = curve.points[on_curve[place]] if curve and on_curve[place] is not None else []
        points, coders = [point for point in points if not point["reason"]], kappas.get(code.id)
        advice = advise(figures, points, coders[0] if coders else None, study.kappa_target)
        found.append(Standing(code, figures, points, coders, accepted[place][0] if place in accepted else None, advice))
    return found


def verdict(standings: list[Standing], run: Run) -> tuple[str, str]:
    """The page's opening: a headline, and what the next round would do."""
    if not run.trained:
        text = _(
            "Until there are labels, a round takes the segments that resemble the codebook's definitions and examples."
        )
        return _("No detector has been trained yet."), text
    ready = sum(standing.advice.key == "ready" for standing in standings)
    if ready == len(standings):
        return _("Every detector is good enough to accept."), _(
            "Open a code to accept its detector for the uncoded rest."
        )
    headline = ngettext(
        "%(ready)s of %(total)s detectors is good enough to accept.",
        "%(ready)s of %(total)s detectors are good enough to accept.",
        ready,
    )
    text = _(
        "An active round asks about the most uncertain segments. A fifth is drawn at random, to test the detectors."
    )
    return headline % {"ready": ready, "total": len(standings)} if ready else _(
        "No detector is ready to accept yet."
    ), text


def advise(figures: dict[str, Any] | None, curve: list[dict[str, Any]], coders: float | None, target: float) -> Advice:
    if figures is None:
        return Advice("waiting", "muted", _("Waiting"), _("The code is new or has changed. The next run takes it in."))
    if not figures["present"]:
        text = _("No segment has been given this code yet. Its definition and examples guide the search for cases.")
        return Advice("untrained", "muted", _("Needs a first case"), text)
    if not figures["absent"]:
        text = _("Every coded segment has this code. The detector also needs segments without it.")
        return Advice("untrained", "muted", _("Needs a counter-example"), text)
    if figures["reason"]:
        return Advice("untested", "muted", _("Not tested yet"), str(REASONS[figures["reason"]]))
    if min(figures["cases"], figures["n"] - figures["cases"]) < LEAST_CASES:
        text = _(
            "Judging it takes ten tested segments with the code and ten without. Likely cases teach the detector "
            "fastest, but only randomly drawn segments can test it."
        )
        return Advice("few", "warn", _("Too few cases"), text)
    if figures["untested_languages"] and figures["kappa"]["value"] >= target:
        text = _("It reaches your target, but has hardly been tested in: %(languages)s. Code a random sample there.")
        languages = ", ".join(map(language_name, figures["untested_languages"]))
        return Advice("language", "warn", _("Untested in a language"), text % {"languages": languages})
    return _by_kappa(figures["kappa"], target) or _by_curve(curve, coders is not None and coders < target)


def _by_kappa(kappa: dict[str, float], target: float) -> Advice | None:
    if kappa["low"] >= target:
        text = _("The whole interval of its kappa with the labels clears your target. You can stop coding this code.")
        return Advice("ready", "good", _("Good enough to accept"), text)
    if kappa["value"] >= target:
        text = _("Its kappa reaches your target, but the interval does not. More randomly drawn labels will settle it.")
        return Advice("close", "warn", _("Probably good enough"), text)
    return None


def _by_curve(curve: list[dict[str, Any]], coders_disagree: bool) -> Advice:
    if coders_disagree:
        text = _(
            "The coders miss the target among themselves, and a detector learns from them. Sharpen the definition."
        )
        return Advice("codebook", "bad", _("Coders disagree"), text)
    if len(curve) > 1 and curve[-1]["size"] >= LEAST_FOR_A_PLATEAU and curve[-1]["cases"] >= 3 * LEAST_CASES:
        if curve[-1]["precision"]["value"] - curve[-2]["precision"]["value"] < LEAST_GAIN:
            text = _(
                "It misses your target, and the last doubling of the labels gained little. Check the doubtful "
                "labels, try another encoder, or code the rest by hand."
            )
            return Advice("plateau", "bad", _("Levelling off"), text)
        return Advice("rising", "warn", _("Keep coding"), _("It misses your target, but more labels still improve it."))
    return Advice(
        "rising", "warn", _("Keep coding"), _("It misses your target so far, and has had few labels to learn from.")
    )
