"""Training a study's detectors and publishing their scores as a run."""

import hashlib
from importlib.metadata import version
from typing import Any

import numpy as np
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from annotator.detectors import runs
from annotator.detectors.curves import request_curve
from annotator.detectors.evaluation import SEED, Sample, several_groups
from annotator.detectors.material import Material, digest
from annotator.detectors.models import Run
from annotator.detectors.vectors import Embedder
from annotator.jobs.models import Job
from annotator.jobs.progress import Progress, part, silent
from annotator.studies.models import Study
from modeling import encoder, selection, training
from modeling.features import Features


def retrain(job: Job, progress: Progress) -> None:
    train(job.study, progress)


def train(study: Study, progress: Progress = silent, force: bool = False) -> Run | None:
    """The run for the study as it stands, made only if something changed. None without segments or codes."""
    previous = runs.newest_run(study)
    material = Material(study)
    if not material.labels.size:
        return None
    run = Run(study=study, number=previous.number + 1 if previous else 1, created=timezone.now())
    embedder, sample = Embedder.of(study, progress), Sample(material)
    _describe(run, material, sample, embedder)
    if previous and previous.fingerprint == run.fingerprint and not force:
        return previous
    arrays = _fit(run, material, sample, embedder, progress)
    run.file.name = runs.write(runs.folder_of(study), run.number, arrays)
    try:
        with transaction.atomic():
            run.save()
    except IntegrityError:  # another worker published first, perhaps from older labels
        return train(study, progress)
    runs.prune(study, run.number)
    request_curve(run)
    return run


def _describe(run: Run, material: Material, sample: Sample, embedder: Embedder) -> None:
    study, coded = material.study, training.coded_rows(material.labels)
    run.encoder, run.revision, run.seed = embedder.name, embedder.revision, SEED
    run.codes = [runs.identity(code) for code in material.book.codes]
    run.segments, run.coded, run.groups = len(material.ids), len(coded), len(np.unique(material.groups[coded]))
    run.settings = {
        "codealoud": version("codealoud"),
        "depths": encoder.DEPTHS,
        "folds": training.FOLDS,
        "hide_outcomes": study.hide_outcomes,
        "shown_attributes": study.shown_attributes,
        "scales": [[scale.columns, scale.ordered] for scale in material.scales],
    }
    arrays = [material.ids, material.groups, material.labels, material.disputed, material.applicable, sample.weights]
    inputs = [material.corpus_digest, material.guides, [hashlib.blake2b(a.tobytes()).hexdigest() for a in arrays]]
    run.fingerprint = digest(run.encoder, run.revision, run.seed, run.codes, run.settings, inputs)


def _fit(run: Run, material: Material, sample: Sample, embedder: Embedder, progress: Progress) -> dict[str, Any]:
    """Fills in the run's results, and returns the arrays for its file."""
    labels, step = material.labels, _("Training")
    features, space = material.features(embedder, part(progress, 0, 0.7))
    arrays = {"ids": material.ids, "labels": labels.astype(np.float16), "applicable": material.applicable}
    arrays |= _for_selection(material, features, embedder)
    outcome, run.weights = training.Outcome.empty(labels.shape), {}
    if training.trainable(labels).any():
        detector, outcome = training.train(
            features, labels, material.groups, material.scales, SEED, lambda i, n: progress(0.7 + 0.25 * i / n, step)
        )
        run.weights = detector.weights
        arrays |= {f"detector/{name}": values for name, values in detector.to_arrays().items()}
        arrays |= {f"space/{name}": values for name, values in space.items()}
    else:
        outcome.folds[:] = 0  # so that the figures still count the labels there are
    run.figures = sample.figures(outcome, grouped=several_groups(material, training.coded_rows(labels)))
    if run.trained:
        for figures, threshold in zip(run.figures, detector.thresholds.tolist(), strict=True):
            figures["threshold"] = threshold
    outcome.scores[~material.applicable] = np.nan
    return arrays | {"scores": outcome.scores, "predicted": outcome.predicted, "folds": outcome.folds.astype(np.int8)}


def _for_selection(material: Material, features: Features, embedder: Embedder) -> dict[str, np.ndarray]:
    """What the pages need to choose a round without an encoder."""
    meaning = features.blocks["meaning"]
    owners, texts = zip(*material.guides, strict=True)
    guides = embedder.layers(texts)[:, 1].astype(np.float32)
    resemblance = selection.resemblance(meaning, guides, np.array(owners), len(material.book.codes))
    return {
        "resemblance": resemblance.astype(np.float16),
        "sketches": selection.sketch(meaning),
        "groups": material.groups.astype(np.int32),
        "languages": np.unique(features.languages, return_inverse=True)[1].astype(np.int16),
    }
