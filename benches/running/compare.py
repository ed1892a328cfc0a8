"""Time the declared recurrences beside NumPy and scikit-learn, all on one thread.

usage: python3 benches/running/compare.py
"""

import json
import statistics
import subprocess
import sys
import time
import warnings
from collections import deque
from collections.abc import Callable

import numpy as np
from methods import Logistic, gradient_descent, svrg_epoch
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

RIDGE = 1e-4


def median_seconds(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def saga_gradients_per_second(loss: Logistic) -> float:
    """From the difference between a long and a short fit, so that setting up does not count."""
    samples = len(loss.labels)

    def fit(epochs: int) -> float:
        model = LogisticRegression(solver="saga", C=1 / (RIDGE * samples), tol=0, max_iter=epochs, fit_intercept=False)
        seconds = median_seconds(lambda: model.fit(loss.rows, loss.labels), 7)
        assert model.n_iter_[0] == epochs
        return seconds

    with warnings.catch_warnings(action="ignore"):
        return 20 * samples / (fit(25) - fit(5))


def row(title: str, ours: float, peer: str, theirs: float, wanted: float) -> bool:
    print(f"{title}: verify {ours:,.0f}, {peer} {theirs:,.0f}: {ours / theirs:.1f}x (wanted {wanted:g}x)")
    return ours >= wanted * theirs


def main() -> int:
    output = subprocess.run(["cargo", "bench", "--bench", "running"], check=True, stdout=subprocess.PIPE, text=True)
    ours = json.loads(output.stdout.splitlines()[-1])
    samples, inner = ours["samples"], ours["inner_steps"]
    narrow, wide = Logistic.draw(samples, 50, RIDGE), Logistic.draw(samples, 1000, RIDGE)
    draws = np.random.default_rng(1).integers(samples, size=inner).tolist()
    with threadpool_limits(1):
        epoch = median_seconds(lambda: deque(svrg_epoch(narrow, np.zeros(50), 0.1, draws), maxlen=1), 7)
        saga = saga_gradients_per_second(narrow)
        descent = gradient_descent(wide, np.zeros(1000), 1.0)
        step = median_seconds(lambda: next(descent), 41)
    # An epoch takes one full gradient, and two component gradients at each inner step.
    gradients = (samples + 2 * inner) / ours["svrg_epoch"]
    met = [
        row("SVRG, inner steps a second", inner / ours["svrg_epoch"], "NumPy", inner / epoch, 20),
        row("SVRG, component gradients a second", gradients, "scikit-learn's SAGA", saga, 2),
        row("gradient descent, steps a second", 1 / ours["gd_step"], "NumPy", 1 / step, 1),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
