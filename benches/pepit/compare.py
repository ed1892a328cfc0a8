"""Print a Markdown table of PEPit's examples beside their restatements in examples/.

usage: python3 benches/pepit/compare.py [PATH_OF_VERIFY]
needs: pip install PEPit cvxpy clarabel

The first line of each restatement names PEPit's example and its arguments. PEPit is timed after its imports and
verify as a whole process; both get one thread, and the least CPU time of three runs counts.
"""

import importlib
import json
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
HEADER = re.compile(r"# PEPit: (\w+)\.(\w+)\((.*)\)")


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(work: Callable[[], T]) -> tuple[T, float]:
    runs = []
    for _ in range(3):
        start = cpu_seconds()
        result = work()
        runs.append(cpu_seconds() - start)
    return result, min(runs)


def argument(text: str) -> float | None:
    if text == "None":
        return None
    return int(text) if text.isdigit() else float(Fraction(text) if "/" in text else text)


def row(binary: str, file: Path) -> str:
    header = HEADER.match(file.read_text())
    if header is None:
        sys.exit(f"{file}: the first line must name a PEPit example")
    package, name, listed = header.groups()
    pairs = (pair.split("=") for pair in listed.split(", "))
    arguments = {key: argument(text) for key, text in pairs}
    example = getattr(importlib.import_module(f"PEPit.examples.{package}.{name}"), f"wc_{name}")
    (theirs, _), their_time = timed(lambda: example(**arguments, solver="CLARABEL", verbose=-1))
    command = [binary, "--json", "--no-run", str(file)]
    done, our_time = timed(lambda: subprocess.run(command, capture_output=True, text=True, check=False))
    (step,) = json.loads(done.stdout)["steps"]
    ours = step["holes"]["c"] if step["verdict"] == "proved" else step["verdict"]
    decimal = f"{float(Fraction(ours)):.7g}" if step["verdict"] == "proved" else ""
    shown = ours if len(ours) <= 24 else f"{len(ours) - 1} digits"
    cells = [file.stem, listed, f"{theirs:.7g}", decimal, shown, f"{their_time * 1e3:.0f}", f"{our_time * 1e3:.0f}"]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", RAYON_NUM_THREADS="1")
    binary = sys.argv[1] if len(sys.argv) > 1 else "target/release/verify"
    print("| example | arguments | PEPit | verify | as proved | PEPit, ms | verify, ms |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for file in sorted(Path(__file__).with_name("examples").glob("*.txt")):
        print(row(binary, file), flush=True)


if __name__ == "__main__":
    main()
