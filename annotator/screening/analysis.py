"""The whole analysis of some responses, for the page and the command alike. It loads scikit-learn."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext as _

from annotator.detectors.vectors import Embedder
from annotator.errors import Refusal
from annotator.formats.responses import Responses, placeholders
from annotator.jobs.progress import Progress, part, silent
from annotator.screening import texts
from modeling import comparison, screening, similarity
from modeling.classifiers import CLASSIFIERS, THRESHOLD
from modeling.comparison import Figures
from modeling.screening import Similarities

SEED = 0
BINS = 20  # from 0 to 1


class Measured(NamedTuple):
    participants: list[str]  # those with a response, by name, so that the order of a file's rows moves no fold
    similarities: Similarities
    method: Figures


class Analysis(NamedTuple):
    figures: Figures
    people: dict[str, Figures]  # by name


def measure(responses: Responses, embedder: Embedder, progress: Progress = silent) -> Measured:
    """Reads no outcome."""
    names, items = sorted(name for name, said in responses.said.items() if said), list(responses.stimuli)
    if not names:
        raise Refusal(_("There are no responses to analyse."))
    given = np.array([[item in responses.said[name] for item in items] for name in names])
    rows, stimuli = np.nonzero(given)
    said = [responses.said[names[row]][items[item]] for row, item in zip(rows, stimuli, strict=True)]
    every, pairs = [*responses.stimuli.values(), *said], (stimuli, len(items) + np.arange(len(said)))
    terms, kind = texts.terms(every)
    by_terms, vocabulary = similarity.tfidf_cosines(terms, *pairs)
    by_meaning = similarity.cosines(embedder.sentences(every, progress), *pairs)
    found = {name: np.full(given.shape, np.nan) for name in ("tfidf", "sbert")}
    found["tfidf"][given], found["sbert"][given] = by_terms, by_meaning
    method = {"terms": kind, "vocabulary": vocabulary, "encoder": embedder.name, "revision": embedder.revision}
    return Measured(names, found, method)


def analyse(
    responses: Responses, target: str, embedder: Embedder, progress: Progress = silent, seed: int = SEED
) -> Analysis:
    """The cases are those with the `target` outcome. Without one, there are only similarities."""
    names, similarities, method = measure(responses, embedder, part(progress, 0, 0.5))
    outcomes = np.array([responses.outcomes.get(name, "") if target else "" for name in names])
    known = outcomes != ""
    truth, labelled = outcomes[known] == target, {name: values[known] for name, values in similarities.items()}
    missing = int(np.isnan(similarities["tfidf"]).sum())
    figures: Figures = method | {
        "items": list(responses.stimuli),
        "participants": len(names),
        "without_responses": len(responses.said) - len(names),
        "cases": int(truth.sum()),
        "others": int((~truth).sum()),
        "without_outcome": int((~known).sum()),
        "responses": similarities["tfidf"].size - missing,
        "missing": missing,
        "repeated": placeholders(responses).total(),
        "seed": seed,
        "folds": screening.FOLDS,
        "versions": {name: version(name) for name in ("scikit-learn", "scipy", "sentence-transformers")},
        "groups": {name: _groups(values, truth) for name, values in labelled.items() if 0 < truth.sum() < len(truth)},
        "classifiers": [],
    }
    figures |= dict.fromkeys(("baseline_f1", "headline", "paper", "model"))
    scores = np.full(len(names), np.nan)
    if min(figures["cases"], figures["others"]) >= screening.FOLDS:
        progress(0.5, _("Testing the classifiers"))
        trial = screening.cross_validate(labelled, truth, seed, part(progress, 0.5, 1))
        rows = [_tested(trial, embedding, name) for embedding in similarities for name in CLASSIFIERS]
        figures |= {"baseline_f1": trial.baseline, "classifiers": rows}
        if len(usable := trial.usable()):
            model, overall = trial.candidates[trial.best(usable)], _tested(trial)
            figures |= {"headline": overall["tuned"], "paper": overall["paper"], "model": model._asdict()}
            scores[known], values = trial.held_out(trial.tuned(usable)), similarities[model.embedding]
            if not known.all():
                scores[~known] = screening.score_new(model, values[known], truth, values[~known], seed)
    people = {
        name: {embedding: _listed(values[row]) for embedding, values in similarities.items()}
        | {"score": score, "flagged": None if score is None else score > THRESHOLD, "held_out": bool(known[row])}
        for row, (name, score) in enumerate(zip(names, _listed(scores), strict=True))
    }
    return Analysis(figures, people)


def _groups(values: np.ndarray, truth: np.ndarray) -> Figures:
    edges = np.arange(min(0, np.floor(BINS * np.nanmin(values))), BINS + 1) / BINS
    counts = {
        name: np.histogram(np.minimum(values[side][~np.isnan(values[side])], 1), edges)[0].tolist()
        for name, side in (("cases", truth), ("others", ~truth))
    }
    return {
        "overall": comparison.compare_overall(values, truth),
        "items": comparison.compare_items(values, truth),
        "histogram": {"edges": edges.tolist(), **counts},
    }


def _tested(trial: screening.Trial, embedding: str = "", classifier: str = "") -> Figures:
    row: Figures = {"embedding": embedding, "classifier": classifier, "tuned": None, "paper": None, "reason": None}
    if not len(among := trial.usable(embedding, classifier)):
        return row | {"reason": "small_group" if classifier == "qda" and len(trial.usable(embedding)) else "constant"}
    best = np.full(screening.FOLDS, trial.best(among))
    return row | {"tuned": trial.figures(trial.tuned(among)), "paper": trial.figures(best)}


def _listed(values: Sequence[float] | np.ndarray) -> list[float | None]:
    return [None if np.isnan(value) else float(value) for value in values]
