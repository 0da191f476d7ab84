"""The report on a screening study: figures of groups, and nothing of any one participant."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from annotator.screening import tables
from annotator.screening.results import Figures, Screening
from annotator.web import screening_charts
from annotator.web.findings_document import Figure, Part, Table, undefined
from annotator.web.tags import count, figure, with_interval


def methods(found: Screening | None) -> str:
    if found is None:
        return ""
    figures = found.figures
    sizes = {name: count(figures[name]) for name in ("participants", "responses", "missing", "cases", "others")}
    sentences = [
        _(
            "For screening, %(responses)s responses of %(participants)s participants (%(missing)s were missing) were "
            "compared with their stimuli by cosine similarity, of TF-IDF vectors and of embeddings from %(encoder)s."
        )
        % (sizes | {"encoder": figures["encoder"]})
    ]
    if repeated := tables.repeated(figures):
        sentences.append(repeated)
    if figures["groups"]:
        sentence = _(
            "The %(cases)s participants with the outcome to detect were compared with %(others)s others by two-sided "
            "Welch and Mann-Whitney tests: overall on one mean per participant, and per item with Holm's correction."
        )
        sentences.append(sentence % sizes)
    if headline := figures["headline"]:
        sentence = _(
            "In stratified five-fold cross-validation, with the similarity, classifier and setting chosen inside each "
            "fold, F1 [95%% interval] was %(f1)s, against %(baseline)s for flagging everyone."
        )
        sentences.append(sentence % {"f1": _f1(headline), "baseline": figure(figures["baseline_f1"])})
    return " ".join(sentences)


def section(found: Screening | None) -> Iterator[Part]:
    if found is None:
        return
    figures = found.figures
    yield _("This is a research screen and not a diagnosis. No decision about a person should rest on it.")
    if found.stale:
        yield _("The study has changed since this analysis.")
    yield f"{tables.verdict(figures)} {tables.why_untested(figures)}".strip()
    if figures["classifiers"]:
        yield _classifiers(figures)
    for embedding, groups in figures["groups"].items():
        header = [_("Item"), found.cases, found.others, _("Difference [95% interval]"), _("Welch's p")]
        named = [(_("Overall"), groups["overall"]), *zip(figures["items"], groups["items"], strict=True)]
        title = _("The groups compared: %(name)s") % {"name": tables.EMBEDDINGS[embedding]}
        note = _("Mean similarity ± standard error. In brackets after p: corrected for the number of items.")
        yield Table(title, [*header, _("Mann-Whitney p")], [[name, *_compared(row)] for name, row in named], note)
        yield Figure(screening_charts.items(found, embedding))


def _classifiers(figures: Figures) -> Table:
    rows = []
    for record in tables.classifier_records(figures, with_headline=True):
        name = _("Chosen inside each fold")
        if record["classifier"] in tables.CLASSIFIERS:
            name = f"{tables.EMBEDDINGS[record['embedding']]}, {tables.CLASSIFIERS[record['classifier']]}"
        if record["reason"]:
            rows.append([name, undefined(record["reason"]), *[""] * 5])
            continue
        f1, *others = (
            with_interval(record[key], record[f"{key}_low"], record[f"{key}_high"])
            for key in ("f1", "recall", "precision", "auc")
        )
        rows.append([name, f1, _p(record["p"]), *others, figure(record["paper_f1"])])
    header = [_("Classifier"), "F1", "p", _("Recall"), _("Precision"), _("AUC"), _("F1, the paper's way")]
    note = _(
        "n = %(n)s participants, seed %(seed)s. Tuned inside the folds, with 95%% intervals. p is the one-tailed test "
        "against flagging everyone (F1 = %(baseline)s); folds share training data, so it tends to be too small. The "
        "paper's way takes the setting that does best on the test folds, which flatters."
    ) % {
        "n": count(figures["cases"] + figures["others"]),
        "seed": figures["seed"],
        "baseline": figure(figures["baseline_f1"]),
    }
    return Table(_("The seven classifiers"), header, rows, note)


def _f1(tested: Figures) -> str:
    return with_interval(tested["f1"]["mean"], tested["f1"]["low"], tested["f1"]["high"])


def _p(value: float | None) -> str:
    return f"<\xa0{figure(0.001, 3)}" if value is not None and value < 0.001 else figure(value, 3)


def _compared(row: Figures) -> list[str]:
    means = [
        f"{figure(side['mean'], 3)} ± {figure(side['se'], 3)}\nn = {count(side['n'])}"
        for side in (row["cases"], row["others"])
    ]
    tests = [
        _p(test["p"]) + (f" ({_p(test['p_holm'])})" if test.get("p_holm") is not None else "")
        for test in (row["welch"], row["mann_whitney"])
    ]
    return [*means, with_interval(row["difference"], row["welch"]["low"], row["welch"]["high"], 3), *tests]
