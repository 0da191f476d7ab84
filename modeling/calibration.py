"""From held-out ridge outputs to probabilities and a threshold."""

import numpy as np
from scipy.special import expit, logit

LEAST_SLOPE = 0.05  # a flat or negative slope would erase or turn over the ranking


def fit_sigmoid(outputs: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Slope and intercept of Platt's sigmoid, with a weak prior that keeps them sane on a handful of cases."""
    rate = (truth.sum() + 0.5) / (len(truth) + 1)
    if not 0 < truth.sum() < len(truth) or outputs.std() < 1e-7:
        return 1.0, float(logit(rate))
    centre, spread = outputs.mean(), outputs.std()
    design = np.column_stack([(outputs - centre) / spread, np.ones(len(truth))]).astype(float)
    prior, precision = np.array([1.0, logit(rate)]), np.array([1.0, 0.05])
    fitted = prior.copy()
    for _ in range(30):
        scores = expit(design @ fitted)
        gradient = design.T @ (truth - scores) - precision * (fitted - prior)
        step = np.linalg.solve((design.T * scores * (1 - scores)) @ design + np.diag(precision), gradient)
        fitted += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-4:
            break
    slope = max(fitted[0], LEAST_SLOPE) / spread
    return float(slope), float(fitted[1] - slope * centre)


def best_threshold(scores: np.ndarray, truth: np.ndarray) -> float:
    """The cut with the highest kappa. Labels are averaged with their scores, so one lucky case cannot place it."""
    if not 0 < truth.sum() < len(truth):
        return 0.5
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    found = np.cumsum((truth[order] + ranked) / 2) / len(truth)
    flagged, rate = np.arange(1, len(truth) + 1) / len(truth), found[-1]
    kappas = 2 * (found - flagged * rate) / (flagged + rate - 2 * flagged * rate)
    # A weak detector's kappa peaks where it flags half of everything, however rare the code.
    cut = int(np.argmax(kappas[: min(len(truth) - 1, int(2 * truth.sum()))]))
    return float(ranked[cut] + ranked[cut + 1]) / 2
