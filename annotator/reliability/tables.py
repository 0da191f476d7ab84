"""Agreement as rows, for the command and for downloads."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from annotator.coding.models import Draw, Purpose, Round
from annotator.reliability.computing import Figures
from annotator.reliability.figures import book_of

COLUMNS = [
    *("round", "purpose", "code", "coder_a", "coder_b", "n", "kappa", "low", "high", "undefined_because"),
    *("both", "only_a", "only_b", "neither", "left_out", "percent_agreement", "positive_agreement"),
    *("wald_low", "wald_high", "ac1", "target", "verdict", "codebook_version", "sampling", "closed"),
]


def why_undefined(pair: Figures | None) -> str:
    if pair is None:
        return _("no segment has two answers for it")
    if pair["kappa"] is not None:
        return ""
    return _("neither coder used it") if pair["table"][0][0] else _("both coders used it on every segment")


def sampling(round: Round) -> str:
    if round.purpose in (Purpose.ACTIVE, Purpose.PRACTICE):
        return "chosen"
    return "random" if Draw.objects.filter(round=round).exists() else "unknown"


def pair_rows(rounds: list[Round], figures: Figures) -> Iterator[dict[str, Any]]:
    """A row per code and pair of coders."""
    last, book = rounds[-1], book_of(rounds[-1])
    names = dict(last.study.members.values_list("id", "name"))
    first_columns = [last.number if len(rounds) == 1 else "+".join(str(each.number) for each in rounds), last.purpose]
    last_columns = [book.number, sampling(last), not last.is_open]
    for code, found in zip(book.codes, figures["codes"], strict=True):
        for pair in found["pairs"]:
            (neither, only_b), (only_a, both) = pair["table"]
            values = [
                *(*first_columns, code.name, names[pair["a"]], names[pair["b"]], pair["n"]),
                *(pair["kappa"], pair["low"], pair["high"], why_undefined(pair)),
                *(both, only_a, only_b, neither, pair["left_out"], pair["percent"], pair["positive"]),
                *(*(pair["wald"] or (None, None)), pair["ac1"], last.target, pair["verdict"], *last_columns),
            ]
            yield dict(zip(COLUMNS, values, strict=True))
