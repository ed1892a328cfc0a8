"""Gradient descent, FISTA and SVRG on logistic regression, written directly in NumPy."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass
class Logistic:
    """The mean of log(1 + exp(-label <row, x>)), plus ridge/2 times the squared norm of x."""

    rows: Array
    labels: Array
    ridge: float

    @classmethod
    def draw(cls, samples: int, dimension: int, ridge: float) -> "Logistic":
        random = np.random.default_rng(0)
        rows = np.sqrt(12 / dimension) * (random.random((samples, dimension)) - 0.5)
        return cls(rows, np.sign(rows.sum(axis=1) + random.random(samples) - 0.5), ridge)

    def gradient(self, x: Array) -> Array:
        weights = -self.labels / (1 + np.exp(self.labels * (self.rows @ x)))
        total: Array = weights @ self.rows / len(self.labels) + self.ridge * x
        return total

    def component_gradient(self, sample: int, x: Array) -> Array:
        row, label = self.rows[sample], self.labels[sample]
        total: Array = -label / (1 + np.exp(label * (row @ x))) * row + self.ridge * x
        return total


def gradient_descent(loss: Logistic, x: Array, step: float) -> Iterator[Array]:
    while True:
        yield x
        x = x - step * loss.gradient(x)


def fista(loss: Logistic, x: Array, step: float, penalty: float) -> Iterator[Array]:
    ahead, weight = x, 1.0
    while True:
        yield x
        moved = ahead - step * loss.gradient(ahead)
        following = moved * max(0.0, 1 - step * penalty / float(np.linalg.norm(moved)))
        next_weight = (1 + np.sqrt(1 + 4 * weight**2)) / 2
        ahead = following + (weight - 1) / next_weight * (following - x)
        x, weight = following, next_weight


def svrg_epoch(loss: Logistic, snapshot: Array, step: float, draws: Iterable[int]) -> Iterator[Array]:
    """The inner iterates, from the snapshot to the last."""
    x, full = snapshot, loss.gradient(snapshot)
    yield x
    for sample in draws:
        x = x - step * (loss.component_gradient(sample, x) - loss.component_gradient(sample, snapshot) + full)
        yield x
