"""Agreement of any number of coders, from counts of shape (units, categories). None means undefined."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def fleiss_kappa(counts: ArrayLike) -> float | None:
    """Fleiss (1971). It needs the same number of answers, two or more, for every unit."""
    units = np.asarray(counts, dtype=float)
    raters = units.sum(1)
    if not len(units) or raters[0] < 2 or (raters != raters[0]).any() or np.count_nonzero(units.sum(0)) < 2:
        return None
    observed = (units * (units - 1)).sum(1).mean() / (raters[0] * (raters[0] - 1))
    chance = ((units.sum(0) / units.sum()) ** 2).sum()
    return float((observed - chance) / (1 - chance))


def krippendorff_alpha(counts: ArrayLike, distance: NDArray[np.float64] | None = None) -> float | None:
    """Krippendorff (2011), nominal unless a `distance` between categories is given. Lone answers are left out."""
    units = _pairable(counts)
    totals, distance = units.sum(0), 1 - np.eye(units.shape[1]) if distance is None else distance
    if not (expected := totals @ distance @ totals):
        return None
    observed = (((units @ distance) * units).sum(1) / (units.sum(1) - 1)).sum()
    return float(1 - (totals.sum() - 1) * observed / expected)


def ordinal_distance(counts: ArrayLike) -> NDArray[np.float64]:
    totals = _pairable(counts).sum(0)
    midranks = totals.cumsum() - totals / 2
    return np.subtract.outer(midranks, midranks) ** 2


def _pairable(counts: ArrayLike) -> NDArray[np.float64]:
    units = np.asarray(counts, dtype=float)
    return units[units.sum(1) >= 2]
