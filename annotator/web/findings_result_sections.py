"""The report's sections of figures. They format what the agreement, detector and findings pages' functions give."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from annotator.codebooks.book import Book
from annotator.coding.models import Purpose, Round
from annotator.findings import rates, transitions
from annotator.findings.facts import Facts
from annotator.findings.slices import ATTRIBUTE, title_of
from annotator.reliability import summary, tables
from annotator.reliability.computing import Figures
from annotator.reliability.figures import ALL, book_of, by_language, figures_of, poolable
from annotator.reliability.verdicts import Verdict
from annotator.studies.languages import language_name
from annotator.web import findings_charts as charts
from annotator.web.findings_document import Figure, Part, Table, undefined
from annotator.web.findings_methods import listed
from annotator.web.findings_study_sections import sampling
from annotator.web.tags import count, figure, percent, with_interval

MOST_PARTS = 8  # values of an attribute, up to which its rates are printed
FEWEST_SEGMENTS = 10  # for a table of agreement
MOST_COLUMNS = 7  # codes in one table of transitions, so that it fits a page


def reliability(facts: Facts) -> Iterator[Part]:
    if not facts.attempts:
        yield _("No closed round has segments that two coders coded.")
        return
    yield _("Every attempt is listed, with the independent answers as they stood when its round closed.")
    names = dict(facts.study.members.values_list("id", "name"))
    for round in facts.attempts:
        found = by_language(round)
        title = f"{round} · {round.get_purpose_display()}"
        if found[ALL]["n"] < FEWEST_SEGMENTS and round not in [headline.round for headline in facts.headlines]:
            yield _("%(title)s: too few segments with two coders for a table (n = %(n)s).") % {
                "title": title,
                "n": found[ALL]["n"],
            }
            continue
        yield from _agreement(title, round, found[ALL], names)
        for code in [code for code in found if code != ALL and found[code]["n"] >= FEWEST_SEGMENTS] * (len(found) > 2):
            yield from _agreement(f"{title} · {language_name(code)}", round, found[code], names)
    if facts.headlines and len(pooled := poolable(facts.headlines[0].round)) > 1:
        title = _("Rounds %(numbers)s together") % {"numbers": listed(str(each.number) for each in pooled)}
        yield from _agreement(title, pooled[-1], figures_of(pooled), names)
    for code in summary.unchecked_languages(facts.study):
        yield _("Nobody has coded %(language)s twice, and agreement in another language says nothing of it.") % {
            "language": language_name(code)
        }


def _agreement(title: str, round: Round, figures: Figures, names: dict[int, str]) -> Iterator[Table]:
    book, judged = book_of(round), round.purpose != Purpose.ACTIVE
    many, rows = any(found["pairs"][1:] for found in figures["codes"]), []
    for code, found in zip(book.codes, figures["codes"], strict=True):
        pair, why = found["weakest"], tables.why_undefined(found["weakest"])
        row = [code.label, "0", undefined(why), "", ""]
        if pair:
            (neither, only_b), (only_a, both) = pair["table"]
            kappa = undefined(why) if why else with_interval(pair["kappa"], pair["low"], pair["high"])
            cells = " · ".join(map(count, (both, only_a, only_b, neither)))
            row = [code.label, count(pair["n"]), kappa, cells, percent(pair["percent"])]
        row.append(f"{names[pair['a']]}, {names[pair['b']]}" if pair else "")
        row += [f"{figure(found['alpha'])} (n = {count(found['n'])})"] * many
        rows.append(row + [str(Verdict(found["verdict"]).label)] * judged)
    header = [_("Code"), "n", _("Cohen's κ [95% interval]"), _("Both · A · B · neither"), _("Equal answers")]
    header += [_("Weakest pair"), _("All coders, α")] if many else [_("Coders A, B")]
    note = _("Sampling: %(sampling)s. Codebook version %(number)s. Target: κ ≥ %(target)s.") % {
        "sampling": sampling(round),
        "number": book.number,
        "target": figure(round.target),
    }
    if not judged:
        note = _(
            "These segments were chosen for being hard, so agreement on them is lower. "
            "Do not report it as the study's reliability."
        )
    yield Table(title, header + [_("Verdict")] * judged, rows, note)
    header = [_("Dimension"), _("Coders"), "n", _("Cohen's κ [95% interval]"), _("Quadratic weights [Wald interval]")]
    yield Table(_("%(title)s: whole dimensions") % {"title": title}, header, list(_dimensions(book, figures, names)))


def _dimensions(book: Book, figures: Figures, names: dict[int, str]) -> Iterator[list[str]]:
    titles = {dimension.id: dimension.title for dimension in book.dimensions}
    for found in figures["dimensions"]:
        for pair in found["pairs"]:
            kappa, weighted = with_interval(pair["kappa"], pair["low"], pair["high"]), ""
            if pair["kappa"] is None:
                kappa = _("undefined: both coders chose one code throughout")
            elif quadratic := pair.get("weighted", {}).get("quadratic"):
                weighted = with_interval(quadratic["kappa"], *(quadratic["wald"] or (None, None)))
            yield [titles[found["id"]], f"{names[pair['a']]}, {names[pair['b']]}", count(pair["n"]), kappa, weighted]


def detectors(facts: Facts) -> Iterator[Part]:
    if not (facts.run and facts.standings):
        yield _("No detector has been trained yet.")
        return
    rows = []
    for each in facts.standings:
        status = [each.advice.title]
        if each.acceptance:
            status.append(_("Predictions accepted from run %(number)s") % {"number": each.acceptance.run.number})
        tested, figures = "", [undefined(each.reason or each.advice.text), "", ""]
        if found := each.figures:
            tested = _("%(cases)s of %(n)s") % {"cases": count(found["cases"]), "n": count(found["n"])}
            if found["disputed"]:
                tested += "\n" + _("disputes left out: %(n)s") % {"n": count(found["disputed"])}
            if found["n"] and found["sampling"] == "unknown":
                tested += "\n" + _("unknown sampling")
            for code in found["untested_languages"]:
                tested += "\n" + _("too few in %(language)s") % {"language": language_name(code)}
            if not found["reason"]:
                figures = [with_interval(**found[name]) for name in ("auc", "precision", "kappa")]
        rows.append([each.code.label, tested, *figures, "\n".join(status)])
    header = [_("Code"), _("Cases of the tested"), _("AUC"), _("Average precision"), _("κ with the labels"), _("State")]
    note = _(
        "Run %(number)s, trained on %(coded)s segments of %(groups)s groups. Cross-validated with each group kept "
        "whole and everything tuned inside the folds. AUC is averaged over folds. 95%% intervals in brackets."
    ) % {"number": facts.run.number, "coded": count(facts.run.coded), "groups": count(facts.run.groups)}
    yield Table(_("Evaluation of the detectors"), header, rows, note)


def _rate_cells(found: rates.CodeRates, estimated: bool) -> list[str]:
    if not estimated:
        return [count(found.segments), count(found.coded.n), count(found.disputed), charts.written(found.coded)]
    reach = count(found.segments)
    if found.is_partial:
        reach = _("%(cases)s of %(n)s") % {"cases": count(found.sample.reached), "n": reach}
    return [reach, count(found.sample.n), charts.written(found.sample), charts.written(found.corrected)]


def code_rates(facts: Facts) -> Iterator[Part]:
    if not facts.coded:
        return
    estimated, slices = rates.is_estimated(facts.rates), facts.slices
    header = [_("Code"), _("Segments"), _("Coded"), _("Disputed"), _("Rate [95% interval]")]
    note = _("The 95% intervals allow for the differences between groups.")
    if estimated:
        header[2:] = [_("In the sample"), _("Sample alone [95% interval]"), _("Corrected [95% interval]")]
        note = _("Corrected rates add the detectors' scores. The intervals are for the segments of this corpus.")
    elif not rates.is_complete(facts.rates):
        note += " " + _("These rates describe only the segments that happen to be coded.")
    rows = [[each.code.label, *_rate_cells(each, estimated)] for each in facts.rates]
    yield Table(_("Code rates"), header, rows, note)
    yield Figure(charts.overall_chart(facts.rates))
    for way, name in slices.ways.items():
        if (way == "language" or way.startswith(ATTRIBUTE)) and 1 < len(slices.values(way)) <= MOST_PARTS:
            rows = [
                [title_of(way, value), each.code.label, *_rate_cells(each, estimated)]
                for value, own in slices.parts(way)
                for each in rates.rates(facts.tally, facts.book, slices.groups, own)
            ]
            yield Table(_("Code rates: %(name)s") % {"name": name}, [name, *header], rows, note)


def code_transitions(facts: Facts) -> Iterator[Part]:
    found, codes = transitions.transitions(facts.tally, facts.book, facts.slices.groups), facts.book.codes
    note = _(
        "From %(used)s pairs of neighbouring segments within a session; %(left)s pairs with an unlabelled side are "
        "left out. The 95%% intervals allow for the differences between groups."
    ) % {"used": count(found.used), "left": count(found.left_out)}
    if not rates.is_complete(facts.rates):
        note += " " + _("The table describes only the stretches that happen to be coded.")
    title = _("How often the next segment has the column's code, after a segment with the row's")
    for start in range(0, len(codes) if found.used else 0, MOST_COLUMNS):
        some = slice(start, start + MOST_COLUMNS)
        rows = [[code.label, *map(_step, steps[some])] for code, steps in found.steps]
        yield Table(title, [_("Code"), *(code.label for code in codes[some])], rows, note)


def _step(step: transitions.Step) -> str:
    return _("no such pair") if step.rate.value is None else f"{charts.written(step.rate, 0)}\n{charts.out_of(step)}"
