"""Agreement of two coders, from their table of counts: the first coder in rows, categories in the same order.

For a yes-or-no code the table starts with the both-absent cell. None means undefined.
"""

from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Weights = Literal["linear", "quadratic"] | None
Interval = tuple[float, float]
Z = 1.959963984540054
DRAWS = 20_000


def _credit(size: int, weights: Weights) -> NDArray[np.float64]:
    """How far each cell counts as agreement."""
    if weights is None:
        return np.eye(size)
    distance = np.abs(np.subtract.outer(np.arange(size), np.arange(size))) / max(size - 1, 1)
    return 1 - (distance if weights == "linear" else distance**2)


def _shares(table: ArrayLike) -> tuple[NDArray[np.float64], float]:
    counts = np.asarray(table, dtype=float)
    return counts / (counts.sum() or 1), float(counts.sum())


def cohen_kappa(table: ArrayLike, weights: Weights = None) -> float | None:
    """Cohen (1960, 1968). Undefined when both coders use one and the same category throughout."""
    counts = np.asarray(table, dtype=float)
    penalty = 1 - _credit(len(counts), weights)
    expected = counts.sum(1) @ penalty @ counts.sum(0)  # in counts, so that a kappa of .7 is not 0.6999…
    return float((expected - counts.sum() * (penalty * counts).sum()) / expected) if expected else None


def kappa_se(table: ArrayLike, weights: Weights = None) -> float | None:
    """The standard error of Fleiss, Cohen and Everitt (1969)."""
    if (kappa := cohen_kappa(table, weights)) is None:
        return None
    shares, n = _shares(table)
    credit, rows, columns = _credit(len(shares), weights), shares.sum(1), shares.sum(0)
    chance = rows @ credit @ columns
    influence = credit - np.add.outer(credit @ columns, rows @ credit) * (1 - kappa)
    variance = (shares * (influence - (shares * influence).sum()) ** 2).sum()
    return float(np.sqrt(variance / n) / (1 - chance))


def wald_interval(estimate: float | None, se: float | None) -> Interval | None:
    return None if estimate is None or se is None else (max(estimate - Z * se, -1), min(estimate + Z * se, 1))


def posterior_interval(table: ArrayLike) -> Interval | None:
    """The 95% Dirichlet posterior interval of kappa, which keeps its coverage in small samples and for rare codes."""
    if (kappa := cohen_kappa(table)) is None:
        return None
    counts = np.asarray(table)
    low, high = _posterior_quantiles(min(_in_standard_order(counts), _in_standard_order(counts.T)))
    return min(low, kappa), max(high, kappa)


def _in_standard_order(counts: NDArray[np.float64]) -> tuple[tuple[float, ...], ...]:
    """So that the seeded draws do not depend on which coder or category comes first."""
    order = sorted(range(len(counts)), key=lambda i: (counts[i, i], sorted(counts[i]), sorted(counts[:, i])))
    return tuple(map(tuple, counts[np.ix_(order, order)].tolist()))


@lru_cache(maxsize=4096)
def _posterior_quantiles(counts: tuple[tuple[float, ...], ...]) -> Interval:
    size = len(counts)
    # One pseudo-count over the diagonal and one over the rest. Half in every cell would swamp a large table.
    concentration = np.array(counts) + np.where(np.eye(size), 1 / size, 1 / (size * size - size))
    rng, kappas = np.random.default_rng(0), []
    for _ in range(10):  # in parts, which keeps a table of many codes small in memory
        cells = rng.dirichlet(concentration.ravel(), DRAWS // 10).reshape(-1, size, size)
        chance = np.einsum("di,di->d", np.einsum("dij->di", cells), np.einsum("dij->dj", cells))
        kappas.append((np.einsum("dii->d", cells) - chance) / (1 - chance))
    low, high = np.quantile(kappas, [0.025, 0.975])
    return float(low), float(high)


def percent_agreement(table: ArrayLike) -> float | None:
    shares, n = _shares(table)
    return float(np.trace(shares)) if n else None


def specific_agreement(table: ArrayLike, category: int = 1) -> float | None:
    """Positive agreement, by default: of the times that a coder chose the code, the share that the other did too."""
    counts = np.asarray(table)
    chosen = counts[category].sum() + counts[:, category].sum()
    return float(2 * counts[category, category] / chosen) if chosen else None


def gwet_ac1(table: ArrayLike) -> tuple[float, float] | None:
    """Gwet's (2008) AC1 and its standard error."""
    shares, n = _shares(table)
    size = len(shares)
    if not n or size < 2:
        return None
    prevalence = (shares.sum(0) + shares.sum(1)) / 2
    chance = (prevalence * (1 - prevalence)).sum() / (size - 1)
    ac1 = (np.trace(shares) - chance) / (1 - chance)
    influence = np.eye(size) - 2 * (1 - ac1) * (1 - np.add.outer(prevalence, prevalence) / 2) / (size - 1)
    variance = (shares * (influence - (shares * influence).sum()) ** 2).sum()
    return float(ac1), float(np.sqrt(variance / n) / (1 - chance))


def expected_table(n: int, prevalence: float, kappa: float) -> NDArray[np.float64]:
    """The counts that two coders with this kappa give on average."""
    one_only = prevalence * (1 - prevalence) * (1 - kappa)
    return n * np.array([[1 - prevalence - one_only, one_only], [one_only, prevalence - one_only]])
