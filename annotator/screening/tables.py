"""An analysis in words and as flat records, for downloads, the command and the report."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

Figures = dict[str, Any]
LEVEL = 0.05

EMBEDDINGS = {"sbert": gettext_lazy("Sentence encoder"), "tfidf": gettext_lazy("TF-IDF")}
CLASSIFIERS = {
    "logistic_regression": gettext_lazy("Logistic regression"),
    "lda": gettext_lazy("Linear discriminant"),
    "qda": gettext_lazy("Quadratic discriminant"),
    "naive_bayes": gettext_lazy("Naive Bayes"),
    "svc": gettext_lazy("Linear SVC"),
    "random_forest": gettext_lazy("Random forest"),
    "knn": gettext_lazy("Nearest neighbours"),
}
REASONS = {
    "small_group": gettext_lazy("Each group needs more participants in training than there are items."),
    "constant": gettext_lazy("The similarities do not vary enough to learn from."),
}
TERMS = {
    "words": gettext_lazy("Terms are words, in lower case."),
    "korean-nouns": gettext_lazy("Terms are Korean nouns, found by Kiwi."),
    "korean-words": gettext_lazy(
        "Terms are whole words with their particles, because the Korean tokenizer is not installed. "
        "To count nouns, install CodeAloud's extra “korean” and run the analysis again."
    ),
}


def why_untested(figures: Figures) -> str:
    """Why there is no headline, or nothing."""
    if figures["headline"]:
        return ""
    if figures["classifiers"]:
        return str(REASONS["constant"])
    message = _(
        "The classifiers need at least %(least)s participants with responses in each group. There are %(cases)s with "
        "the outcome to detect and %(others)s with another."
    )
    return message % {"least": figures["folds"], "cases": figures["cases"], "others": figures["others"]}


def verdict(figures: Figures) -> str:
    if not figures["headline"]:
        return _("The screen cannot be tested yet.")
    if (p := figures["headline"]["f1"]["p"]) is None:
        return _("All five folds reach the same F1, so it cannot be tested against flagging everyone.")
    if p < LEVEL:
        return _("The screen does better than flagging everyone.")
    return _("The screen is not shown to do better than flagging everyone.")


def setting(candidate: Figures) -> str:
    return f"{candidate['parameter']} = {candidate['setting']:.3g}" if candidate["parameter"] else ""


def model_name(candidate: Figures) -> str:
    parts = (EMBEDDINGS[candidate["embedding"]], CLASSIFIERS[candidate["classifier"]], setting(candidate))
    return ", ".join(str(part) for part in parts if part)


def classifier_records(figures: Figures, with_headline: bool = False) -> Iterator[Figures]:
    """Plain keys are tuned inside the folds. Those that begin with `paper_` are the best setting on the test folds."""
    overall = {"embedding": "any", "classifier": "any", "tuned": figures["headline"], "paper": figures["paper"]}
    for row in [overall] * bool(with_headline and figures["headline"]) + figures["classifiers"]:
        yield {
            "embedding": row["embedding"],
            "classifier": row["classifier"],
            "n": figures["cases"] + figures["others"],
            "cases": figures["cases"],
            "baseline_f1": figures["baseline_f1"],
            **_tested(row["tuned"]),
            **{f"paper_{key}": value for key, value in _tested(row["paper"]).items()},
            "grouped_by": "participant",
            "seed": figures["seed"],
            "reason": str(REASONS.get(row.get("reason", ""), "")) or None,
        }


def _tested(found: Figures | None) -> Figures:
    f1 = found["f1"] if found else {}
    record = {"f1": f1.get("mean"), **{f"f1_{key}": f1.get(key) for key in ("se", "low", "high")}}
    record |= {key: f1.get(key) for key in ("t", "df", "p")}
    for name in ("recall", "precision", "auc"):
        values = found[name] if found else {}
        record |= {name: values.get("value"), f"{name}_low": values.get("low"), f"{name}_high": values.get("high")}
    chosen = [
        " ".join(filter(None, [one["embedding"], one["classifier"], setting(one)]))
        for one in (found["chosen"] if found else [])
    ]
    return record | {"chosen": "; ".join(chosen if len(set(chosen)) > 1 else chosen[:1]) or None}


def group_records(figures: Figures) -> Iterator[Figures]:
    """Per embedding the participants' means, and then each item."""
    for embedding, groups in sorted(figures["groups"].items()):
        for item, found in [(None, groups["overall"]), *zip(figures["items"], groups["items"], strict=True)]:
            welch, ranks = found["welch"], found["mann_whitney"]
            yield {
                "embedding": embedding,
                "level": "participant mean" if item is None else "item",
                "item": item,
                **{
                    f"{side}_{key}": value for side in ("cases", "others") for key, value in sorted(found[side].items())
                },
                "difference": found["difference"],
                **{f"difference_{end}": welch[end] for end in ("low", "high")},
                **{f"welch_{key}": welch.get(key) for key in ("t", "df", "p", "p_holm")},
                **{f"mann_whitney_{key}": ranks.get(key) for key in ("u", "p", "p_holm", "method")},
            }


def histogram_records(figures: Figures) -> Iterator[Figures]:
    for embedding, groups in sorted(figures["groups"].items()):
        edges, cases, others = (groups["histogram"][key] for key in ("edges", "cases", "others"))
        for row in zip(edges, edges[1:], cases, others, strict=False):
            yield {"embedding": embedding, **dict(zip(("from", "to", "cases", "others"), row, strict=True))}


def participant_records(figures: Figures, people: Iterable[Figures]) -> Iterator[Figures]:
    """A missing response has a blank similarity."""
    blank = [None] * len(figures["items"])
    for person in people:
        kind = None if person.get("score") is None else "held out" if person["held_out"] else "new"
        yield {
            "participant": person["name"],
            "outcome": person["outcome"],
            "responses": answered(person),
            "screen_score": person.get("score"),
            "screen_flag": person.get("flagged"),
            "screen_kind": kind,
            **{f"mean_{embedding}": mean(person.get(embedding, blank)) for embedding in EMBEDDINGS},
            **{
                f"{embedding}_{item}": value
                for embedding in EMBEDDINGS
                for item, value in zip(figures["items"], person.get(embedding, blank), strict=True)
            },
        }


def answered(person: Figures) -> int | None:
    """Unknown for someone whom the analysis has not seen."""
    return sum(value is not None for value in person["tfidf"]) if "tfidf" in person else None


def mean(values: Iterable[float | None]) -> float | None:
    given = [value for value in values if value is not None]
    return sum(given) / len(given) if given else None


def repeated(figures: Figures) -> str:
    if not (n := figures.get("repeated")):
        return ""
    return ngettext(
        "%(n)s response is a frequent short text or a usual placeholder, and was counted as what was said.",
        "%(n)s responses are frequent short texts or usual placeholders, and were counted as what was said.",
        n,
    ) % {"n": n}
