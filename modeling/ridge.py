"""Ridge regression over weighted blocks of features, and learning those weights from the labels."""

from collections.abc import Mapping

import numpy as np
from scipy import linalg

from modeling.features import Matrix

# Where each block starts before the labels have their say.
PRIOR_WEIGHTS = {
    "meaning": 0.7,
    "phrasing": 0.5,
    "characters": 0.5,
    "words": 0.5,
    "previous": 0.08,
    "next": 0.04,
    "length": 0.1,
    "turn": 0.05,
    "speaker": 0.15,
    "log": 0.15,
    "timing": 0.05,
    "likeness": 0.1,
}
PRIOR_NOISE = 2.0
PRIOR_STRENGTH = 5.0  # in degrees of freedom
# The evidence takes 0/1 labels for Gaussian and so trusts them too much. Ranking is best with more shrinkage.
EXTRA_SHRINKAGE = 4.0
PILOT_ROWS = 400
MOST_STEPS = 40
TOLERANCE = 0.02


def learn_weights(blocks: Mapping[str, Matrix], targets: np.ndarray, seed: int) -> dict[str, float]:
    """Each block's weight against a penalty of 1, by MacKay's evidence updates on a sample of the rows.

    `targets` is (rows, codes) with NaN where a label is unknown.
    """
    rows = np.sort(np.random.default_rng(seed).permutation(len(targets))[:PILOT_ROWS])
    kernels = {name: _kernel(block[rows]) for name, block in blocks.items() if block.shape[1]}
    names = [name for name, kernel in kernels.items() if kernel.trace() > 1e-3]
    stack = np.array([*(kernels[name] for name in names), np.eye(len(rows), dtype=np.float32)])
    prior = np.array([*(PRIOR_WEIGHTS[name] for name in names), PRIOR_NOISE])
    weights = prior = prior / prior.sum()
    known = np.ma.masked_invalid(targets[rows])
    known = known[:, known.std(0).filled(0) > 0]
    standard = ((known - known.mean(0)) / known.std(0)).filled(0).astype(np.float32)
    evidence = known.count() / len(rows)
    for _ in range(6 if evidence else 0):
        inverse = linalg.inv(np.tensordot(weights.astype(np.float32), stack, 1), check_finite=False, assume_a="pos")
        duals = inverse @ standard
        explained = weights * np.tensordot(stack, duals @ duals.T, 2)
        freedom = evidence * weights * np.tensordot(stack, inverse, 2)
        weights = (weights * explained + PRIOR_STRENGTH * prior * weights.sum()) / (freedom + PRIOR_STRENGTH)
    return dict(zip(names, (weights[:-1] / (weights[-1] * EXTRA_SHRINKAGE)).tolist(), strict=True))


def _kernel(block: Matrix) -> np.ndarray:
    """Inner products of the rows around their mean."""
    product = block @ block.T
    kernel = product if isinstance(product, np.ndarray) else product.toarray()
    means = kernel.mean(0)
    return kernel - means - means[:, None] + means.mean()


def solve(blocks: Mapping[str, Matrix], weights: Mapping[str, float], targets: np.ndarray) -> dict[str, np.ndarray]:
    """Coefficients per block, (columns, targets), with a free intercept that is left to the calibration.

    Conjugate gradients on the dual problem: time and memory are linear in the rows, and every column of `targets`
    leaves out its own NaN rows, so partial labels and inner folds are all solved in one pass.
    """
    known = (~np.isnan(targets)).astype(np.float32)
    counts = np.maximum(known.sum(0), 1)

    def centred(values: np.ndarray) -> np.ndarray:
        values = values * known
        return values - known * (values.sum(0) / counts)

    def coefficients(duals: np.ndarray) -> dict[str, np.ndarray]:
        return {name: np.float32(weight) * (blocks[name].T @ duals) for name, weight in weights.items()}

    residual = centred(np.nan_to_num(targets).astype(np.float32))
    duals, direction = np.zeros_like(residual), residual.copy()
    error = _dots(residual, residual)
    goal = error * TOLERANCE**2
    for _ in range(MOST_STEPS):
        if (error <= goal).all():
            break
        image = centred(predict(blocks, coefficients(direction), direction.shape)) + direction
        step = error / np.maximum(_dots(direction, image), 1e-20)
        duals += step * direction
        residual -= step * image
        error, before = _dots(residual, residual), error
        direction = residual + error / np.maximum(before, 1e-20) * direction
    return coefficients(duals)


def predict(blocks: Mapping[str, Matrix], coefficients: Mapping[str, np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    total = np.zeros(shape, np.float32)
    for name, values in coefficients.items():
        total += blocks[name] @ values
    return total


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)
