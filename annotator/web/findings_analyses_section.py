"""The report on saved analyses and error themes, from the functions behind their pages."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.utils.timezone import localdate
from django.utils.translation import gettext as _

from annotator.analyses import reviewing, saved
from annotator.analyses.models import Analysis, Kind, Review
from annotator.analyses.themes import Tally
from annotator.studies.models import Member
from annotator.web import analyses_tables
from annotator.web.findings_document import Part, Table, undefined
from annotator.web.findings_methods import listed
from annotator.web.tags import count, percent, with_interval


def finished(member: Member) -> list[Analysis]:
    return list(saved.visible(member).filter(as_of__isnull=False).order_by("id"))


def joint_reviews(member: Member) -> list[Review]:
    """Until the taggers come together, themes are each one's own."""
    return [] if reviewing.is_blind(member) else list(reviewing.reviews_of(member).filter(together=True).reverse())


def methods(analyses: list[Analysis], reviews: list[Review]) -> str:
    sentences = []
    if analyses:
        titles = listed(dict.fromkeys(each.title for each in analyses))
        sentences.append(_("Further analyses were: %(titles)s.") % {"titles": titles})
    if reviews:
        sentences.append(_("Errors of the models were tagged with themes."))
    return " ".join(sentences)


def section(member: Member, analyses: list[Analysis], reviews: list[Review]) -> Iterator[Part]:
    for analysis in analyses:
        shown = analyses_tables.context(analysis)
        yield from (_frequencies if analysis.kind == Kind.FREQUENCIES else _aucs)(analysis, shown)
    for review in reviews:
        tally = Tally(review, member, reviewing.cases_for(review, member))
        rows = [
            [each.theme.name, count(len(each.cases)), ", ".join(f"{name}: {count(n)}" for name, n in each.by_code)]
            for each in tally.counts()
        ]
        header = [_("Theme"), _("Of %(n)s") % {"n": count(tally.decided)}, _("Where")]
        note = _(
            "An error counts once it is settled, or if all who tagged it agree. It can have several themes or none."
        )
        yield Table(f"{_('Error themes')} · {review.title}", header, rows, note)


def _note(analysis: Analysis, shown: Mapping[str, Any], first: str) -> str:
    basis = _("Labels of %(date)s.") % {"date": localdate(analysis.as_of).isoformat()}
    only = (f"{key}: {', '.join(values)}." for key, values in shown["only"])
    unknown = [_("The tested labels include some of unknown sampling.")] * shown["unknown_sampling"]
    return " ".join([first, basis, *only, *unknown])


def _frequencies(analysis: Analysis, shown: Mapping[str, Any]) -> Iterator[Table]:
    rows = [
        [name, code.label, count(cell["n"]), _share(cell)]
        for name, row in shown["rows"]
        for code, cell in zip(shown["codes"], row["codes"], strict=True)
    ]
    header = [_("Slice"), _("Code"), "n", _("Rate [95% interval]")]
    yield Table(
        analysis.title, header, rows, _note(analysis, shown, _("The 95% intervals treat segments as independent."))
    )


def _share(cell: Mapping[str, Any]) -> str:
    if not cell["n"]:
        return undefined(_("no coded random sample"))
    return "{} [{}–{}]".format(*(percent(cell["rate"][key], 1) for key in ("value", "low", "high")))


def _aucs(analysis: Analysis, shown: Mapping[str, Any]) -> Iterator[Table]:
    """A transfer's matrices, one per code, stand under each other in one table."""
    tables, transfer = shown["tables"], analysis.kind == Kind.TRANSFER
    if not tables:
        return
    header = [_("Code"), *tables[0].columns]
    if transfer:
        header[1:] = [_("Trained on"), *(_("Tested on %(column)s") % {"column": name} for name in header[1:])]
    rows = [
        [*([table.code.label] if table.code else []), getattr(name, "label", name), *map(_auc, cells)]
        for table in tables
        for name, cells in table.rows
    ]
    first = _("AUC on unseen groups, with DeLong's 95% interval and the cases of the tested segments.")
    yield Table(analysis.title, header, rows, _note(analysis, shown, first))


def _auc(cell: Mapping[str, Any]) -> str:
    if cell.get("why"):
        return undefined(cell["why"])
    auc = cell["auc"]
    lines = [with_interval(auc["value"], auc.get("low"), auc.get("high"), 3)]
    if cell.get("n"):
        lines.append(_("%(cases)s of %(n)s") % {"cases": count(cell["cases"]), "n": count(cell["n"])})
    if cell.get("disputed"):
        lines.append(_("disputes left out: %(n)s") % {"n": count(cell["disputed"])})
    return "\n".join(lines)
