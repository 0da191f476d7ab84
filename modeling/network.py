"""A small network with dropout and early stopping, which scikit-learn's lacks. torch is imported on first use.

With batches this small, autograd and an optimiser that walks over six tensors would cost more than the arithmetic.
So all parameters are views of one tensor, the gradients are written out, and Adam is one fused call.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import expit

MOST_EPOCHS = 100
PATIENCE = 10  # epochs without a better validation figure
SLOW_AFTER = 4  # such epochs, after which the learning rate is halved


@dataclass(frozen=True)
class Settings:
    units: tuple[int, int]
    dropout: float
    penalty: float  # times the sum of the squared parameters
    rate: float
    batch: int


class Network:
    """Two ReLU layers and one logistic output."""

    def __init__(self, width: int, settings: Settings, seed: int) -> None:
        import torch

        self.settings, self.random = settings, torch.Generator().manual_seed(seed)
        shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise([width, *settings.units, 1])]
        sizes = [rows * columns for rows, columns in shapes]
        self.parameters = torch.zeros(sum(sizes))
        self.parameters.grad = torch.zeros(sum(sizes))

        def layers(flat: Any) -> list[tuple[Any, Any]]:
            tables = [part.view(shape) for part, shape in zip(flat.split(sizes), shapes, strict=True)]
            return [(table[:-1], table[-1]) for table in tables]

        self.layers, self.gradients = layers(self.parameters), layers(self.parameters.grad)
        for weights, _bias in self.layers:
            torch.nn.init.xavier_uniform_(weights, generator=self.random)

    def scores(self, values: np.ndarray) -> np.ndarray:
        return expit(self._logits(values).astype(float))

    def _logits(self, values: np.ndarray) -> np.ndarray:
        import torch

        return self.forward(torch.from_numpy(values))[-1][:, 0].numpy()

    def forward(self, values: Any, masks: tuple[Any, ...] = ()) -> list[Any]:
        """What enters each layer, and last the logits. `masks` are dropout's factors for the hidden layers."""
        states = [values]
        for depth, (weights, bias) in enumerate(self.layers):
            states.append(bias.addmm(states[-1], weights))
            if depth < len(self.layers) - 1:
                states[-1].relu_()
                if masks:
                    states[-1].mul_(masks[depth])
        return states

    def backward(self, values: Any, truth: Any, weights: Any, masks: tuple[Any, ...]) -> None:
        """Set the gradient of the batch's mean weighted cross-entropy."""
        import torch

        states = self.forward(values, masks)
        error = states.pop().sigmoid_().sub_(truth).mul_(weights).div_(len(values))
        for depth in reversed(range(len(self.layers))):
            torch.mm(states[depth].T, error, out=self.gradients[depth][0])
            torch.sum(error, 0, out=self.gradients[depth][1])
            if depth:
                error = error.mm(self.layers[depth][0].T).mul_(states[depth].sign()).mul_(masks[depth - 1])

    def fit(self, values: np.ndarray, truth: np.ndarray, held_values: np.ndarray, held_truth: np.ndarray) -> float:
        """Train with balanced classes, and keep the epoch that does best on the held rows. Returns how well."""
        import torch

        settings = self.settings
        balance = len(truth) / (2 * np.where(truth, truth.sum(), (~truth).sum()))
        data = [torch.from_numpy(each.astype(np.float32)) for each in (values, truth[:, None], balance[:, None])]
        adam = torch.optim.Adam([self.parameters], settings.rate, weight_decay=2 * settings.penalty, fused=True)
        best, kept, waited = -np.inf, self.parameters.clone(), 0
        torch.set_flush_denormal(True)  # the weights of dead units decay into numbers that are many times slower
        try:
            for _epoch in range(MOST_EPOCHS):
                self._epoch(data, adam)
                quality, waited = _quality(self._logits(held_values), held_truth), waited + 1
                if quality > best:
                    best, kept, waited = quality, kept.copy_(self.parameters), 0
                elif waited == PATIENCE:
                    break
                elif waited % SLOW_AFTER == 0:
                    adam.param_groups[0]["lr"] /= 2
        finally:
            torch.set_flush_denormal(False)
        self.parameters.copy_(kept)
        return best

    def _epoch(self, data: list[Any], adam: Any) -> None:
        import torch

        size, stay = len(data[0]), 1 - self.settings.dropout
        order = torch.randperm(size, generator=self.random)
        masks = [(torch.rand(size, units, generator=self.random) < stay) / stay for units in self.settings.units]
        batches = (each.split(self.settings.batch) for each in (*(column[order] for column in data), *masks))
        for values, truth, weights, *dropped in zip(*batches, strict=True):
            self.backward(values, truth, weights, tuple(dropped))
            adam.step()


def _quality(logits: np.ndarray, truth: np.ndarray) -> float:
    """The AUC. With one class there is none, and the log likelihood stands in."""
    if truth.all() or not truth.any():
        return -float(np.logaddexp(0, np.where(truth, -logits, logits)).mean())
    others = np.sort(logits[~truth])
    passed = np.searchsorted(others, logits[truth], "left") + np.searchsorted(others, logits[truth], "right")
    return float(passed.mean() / (2 * len(others)))
