"""Hold the trajectories that `verify run` writes against NumPy, on the same data and draws.

usage: python3 benches/running/agree.py [PATH_TO_VERIFY]
"""

import csv
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from methods import Array, Logistic, fista, gradient_descent, svrg_epoch

HERE = Path(__file__).parent
TOLERANCE = 1e-10
RIDGE, INNER, EPOCHS, STEPS = 0.01, 100, 5, 200

Table = dict[str, list[Array]]


def trajectory(program: str, method: str, loss: Logistic, iterations: int, values: dict[str, float]) -> Table:
    """The rows of each name, in the order written."""
    with tempfile.TemporaryDirectory() as folder:
        data, output = Path(folder, "data.csv"), Path(folder, "trajectory.csv")
        np.savetxt(data, np.column_stack([loss.rows, loss.labels]), delimiter=",")
        command = [program, "run", str(HERE / f"{method}.txt"), f"--data={data}", f"--trajectory={output}"]
        settings = [f"--set={name}={value}" for name, value in values.items()]
        subprocess.run([*command, f"--iterations={iterations}", *settings], check=True, stdout=subprocess.DEVNULL)
        table: Table = defaultdict(list)
        for name, _, _, *cells in list(csv.reader(output.read_text().splitlines()))[1:]:
            table[name].append(np.array([float(cell) for cell in cells if cell]))
        return table


def report(method: str, ours: list[Array], theirs: Iterable[Array]) -> bool:
    worst = max(float(np.linalg.norm(one - other)) for one, other in zip(ours, theirs, strict=False))
    travelled = float(np.linalg.norm(ours[-1] - ours[0]))
    print(f"{method}: {len(ours)} iterates, which travel {travelled:.2f} and differ by at most {worst:.1e}")
    return worst <= TOLERANCE < travelled


def main() -> int:
    program = sys.argv[1] if len(sys.argv) > 1 else "target/release/verify"
    loss, plain = Logistic.draw(200, 20, RIDGE), Logistic.draw(200, 20, 0.0)

    run = trajectory(program, "gd", loss, STEPS, {"mu": RIDGE, "eta": 2})
    agree = report("gradient descent", run["x"], gradient_descent(loss, run["x"][0], 2))

    run = trajectory(program, "fista", plain, STEPS, {"L": 0.5, "lambda": 0.02})
    agree &= report("FISTA", run["x"], fista(plain, run["x"][0], 2, 0.02))

    run = trajectory(program, "svrg", loss, EPOCHS, {"mu": RIDGE, "eta": 0.25, "m": INNER})
    draws, iterates = [int(draw[0]) - 1 for draw in run["i"]], [run["w"][0]]
    for first in range(0, EPOCHS * (INNER + 1), INNER + 1):
        iterates.extend(list(svrg_epoch(loss, iterates[-1], 0.25, draws[first : first + INNER])))
    agree &= report("SVRG", run["x"], iterates[1:])
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
