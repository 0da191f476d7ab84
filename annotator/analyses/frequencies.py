"""How often each code occurs and how long segments are, slice by slice."""

from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np
from django.utils.translation import gettext as _

from annotator.analyses.scope import Scope
from annotator.detectors.evaluation import SEED
from annotator.errors import Refusal
from annotator.findings import tally
from annotator.jobs.progress import Progress
from modeling.evaluation import rate
from modeling.rates import sample_weights
from modeling.resampling import GroupBootstrap, group_interval


def compute(scope: Scope, progress: Progress) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """A row for all sessions, for each key alone and for their combinations."""
    material, keys = scope.material, scope.options.by
    words = np.array([word_count(item.text) for item in material.corpus.items])
    shares, scope.sample.weights = _sampled(scope)
    chosen = [subset for size in range(len(keys) + 1) for subset in combinations(keys, size)]
    slices = [(name, rows) for subset in chosen for name, rows in scope.slices(subset, scope.rows) if len(rows)]
    found = []
    for number, (name, rows) in enumerate(slices):
        progress(number / len(slices), _("Counting"))
        sizes = {"sessions": scope.sessions[rows], "groups": material.groups[rows], "segments": rows}
        counts = {key: len(np.unique(values)) for key, values in sizes.items()}
        codes = _rates(scope, shares, rows)
        found.append({"slice": name, **counts, "words": _spread(words[rows]), "codes": codes})
    own = {"words": words[scope.rows], "shares": shares[scope.rows]}
    return scope.about() | {"rows": found}, scope.arrays(scope.rows) | own


def word_count(text: str) -> int:
    """What stands between spaces and holds a letter or digit, so not the stroke that joins utterances."""
    return sum(any(map(str.isalnum, token)) for token in text.split())


def _sampled(scope: Scope) -> tuple[np.ndarray, np.ndarray]:
    """Shares and weights as Findings has them. Where other labels stand in for a sample, those weigh alike."""
    found, weights = tally.count(scope.member), scope.sample.weights.astype(float)
    if not np.array_equal(found.sessions, scope.sessions) or found.shares.shape != weights.shape:
        raise Refusal(_("The study changed during the analysis. Run it again."))
    for code in np.flatnonzero(scope.sample.is_random):
        own = found.applicable[:, code]
        weights[own, code] = sample_weights(*(each[own, code] for each in (found.shares, found.drawn, found.chances)))
    return found.shares.astype(float), weights


def _spread(words: np.ndarray) -> dict[str, float | None]:
    deviation = float(words.std(ddof=1)) if len(words) > 1 else None
    return {"mean": float(words.mean()), "sd": deviation, "median": float(np.median(words))}


def _rates(scope: Scope, shares: np.ndarray, rows: np.ndarray) -> list[dict[str, Any]]:
    material, weights = scope.material, scope.sample.weights
    sampled = ~np.isnan(shares[rows]) & (weights[rows] > 0)
    bootstrap = GroupBootstrap(material.groups[rows[sampled.any(1)]], SEED)
    found = []
    for code in range(shares.shape[1]):
        own, labels = rows[sampled[:, code]], material.labels[rows, code]
        values = shares[own, code], weights[own, code]
        found.append(
            {
                "present": int((labels == 1).sum()),
                "labelled": int((~np.isnan(labels)).sum()),
                "disputed": int(material.disputed[rows, code].sum()),
                "n": len(own),
                "rate": asdict(rate(*values)),
                "grouped": group_interval(bootstrap.means(*values, material.groups[own]), len(bootstrap.names)),
            }
        )
    return found
