"""Agreement in plain words."""

from collections.abc import Collection

from django.utils.text import get_text_list
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from annotator.codebooks.book import Book
from annotator.coding.models import Purpose, Round
from annotator.corpus.models import Session
from annotator.reliability.computing import Figures
from annotator.reliability.figures import HEADLINE, by_language
from annotator.reliability.verdicts import Verdict
from annotator.studies.models import Study

LISTED = 4


def _names(labels: Collection[str]) -> str:
    shown = list(labels)
    if len(shown) > LISTED:
        shown[LISTED - 1 :] = [_("%(n)s more codes") % {"n": len(shown) - LISTED + 1}]
    return str(get_text_list(list(shown), _("and")))


def verdict_sentence(figures: Figures, book: Book) -> str:
    codes = list(zip(book.codes, figures["codes"], strict=True))
    missed, few, provisional = (
        [code.label for code, found in codes if found["verdict"] == verdict]
        for verdict in (Verdict.NOT_MET, Verdict.TOO_FEW, Verdict.PROVISIONAL)
    )
    sentences = [
        (ngettext("%(codes)s misses the target.", "%(codes)s miss the target.", len(missed)), missed),
        (ngettext("%(codes)s needs more cases.", "%(codes)s need more cases.", len(few)), few),
    ]
    if missed or few:
        return " ".join(sentence % {"codes": _names(labels)} for sentence, labels in sentences if labels)
    if provisional:
        return _("Every code reaches the target, but for %(codes)s that could be luck.") % {
            "codes": _names(provisional)
        }
    return _("Every code meets the target.")


def confusion_sentence(figures: Figures, book: Book) -> str:
    """Which code was chosen in place of which, for the worst code where there is such a pattern."""
    labels = {code.id: code.label for code in book.codes}
    confused = [found for found in figures["codes"] if found["instead"] and found["instead"][0][1] > 1]
    if not confused:
        return ""
    worst = max(confused, key=lambda found: (found["verdict"] == Verdict.NOT_MET, found["instead"][0][1]))
    other, times = worst["instead"][0]
    return _("In %(times)s of the %(total)s disagreements on %(code)s, another coder chose %(other)s instead.") % {
        "times": times,
        "total": len(worst["disputed"]),
        "code": labels[worst["id"]],
        "other": labels[other],
    }


def unchecked_languages(study: Study) -> list[str]:
    """Agreement in one language says nothing of another. These have never been coded twice in an ordinary sample."""
    closed = Round.objects.live(study).filter(state=Round.State.CLOSED, purpose__in=(*HEADLINE, Purpose.CODING))
    checked = {language for round in closed for language, figures in by_language(round).items() if figures["n"]}
    return [language for language in Session.objects.live(study).languages() if language not in checked]
