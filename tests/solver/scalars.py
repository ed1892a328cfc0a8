#!/usr/bin/env python3
"""Holds the verdicts on seeded scalar steps against Z3: `scalars.py VERIFY [CASES [SEED]]`.

A step is false for Z3 when some values meet its assumptions and make it false or undefined.
"""

import json
import operator
import random
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import z3

RELATIONS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt, "=": operator.eq}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
BOUNDS = [(">", "0"), (">", "0"), (">=", "0"), (">=", "1"), ("<=", "1"), ("<", "2"), ("<=", "a"), (">", "c")]
# Z3's own count of work, so that the tally is the same on every machine.
Z3_WORK = 300_000

Term = tuple[str, Any]


@dataclass
class Builder:
    """Writes each term twice: as text, and for Z3."""

    rng: random.Random
    defined: list[Any] = field(default_factory=list)
    roots: list[Any] = field(default_factory=list)

    def leaf(self, text: str) -> Term:
        return (text, z3.Real(text)) if text.isalpha() else (f"({text})", z3.RealVal(text))

    def term(self, depth: int) -> Term:
        if depth == 0 or self.rng.random() < 0.2:
            return self.leaf(self.rng.choice(["a", "a", "b", "b", "c", "1", "2", "1/2"]))
        kind = self.rng.choice(["+", "+", "+", "-", "*", "*", "/", "/", "^", "^", "sqrt", "abs", "min", "max"])
        text, value = self.term(depth - 1)
        if kind == "^":
            return f"({text}^2)", value * value
        if kind == "abs":
            return f"abs({text})", z3.If(value >= 0, value, -value)
        if kind == "sqrt":
            root = z3.FreshReal()
            self.defined.append(value >= 0)
            self.roots.append(z3.Implies(value >= 0, z3.And(root >= 0, root * root == value)))
            return f"sqrt({text})", root
        other, second = self.term(depth - 1)
        if kind == "/":
            self.defined.append(second != 0)
            return f"({text}/{other})", value / second
        if kind in ARITHMETIC:
            return f"({text} {kind} {other})", ARITHMETIC[kind](value, second)
        return f"{kind}({text}, {other})", z3.If((value <= second) == (kind == "min"), value, second)


def case(rng: random.Random) -> tuple[str, str]:
    """A section with one step, and Z3's verdict on it."""
    builder, solver, lines = Builder(rng), z3.SolverFor("QF_NRA"), ["section"]
    solver.set("rlimit", Z3_WORK)
    for name in "aabbc":
        relation, bound = rng.choice(BOUNDS)
        if bound != name and rng.random() < 0.8:
            lines.append(f"assume {name} {relation} {bound}")
            solver.add(RELATIONS[relation](z3.Real(name), builder.leaf(bound)[1]))
    if solver.check() != z3.sat:
        return case(rng)
    (left, low), (right, high) = builder.term(2), builder.term(3)
    relation = rng.choice(["<=", "<=", "<=", "<=", "<", "="])
    solver.add(*builder.roots, z3.Not(z3.And(*builder.defined, RELATIONS[relation](low, high))))
    verdict = {"sat": "refuted", "unsat": "proved"}.get(str(solver.check()), "unknown")
    return "\n".join([*lines, f"lemma: {left} {relation} {right}", "end\n"]), verdict


def main() -> int:
    program, count, seed = (sys.argv[1:] + ["200", "0"][len(sys.argv) - 2 :])[:3]
    rng = random.Random(int(seed))
    cases: dict[str, str] = {}
    while len(cases) < int(count):
        text, verdict = case(rng)
        # Most random steps are plainly false, and would crowd out the rest.
        if verdict != "refuted" or rng.random() < 0.2:
            cases[text] = verdict
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scalars.txt"
        path.write_text("real a, b, c\n" + "".join(cases))
        command = [program, "--json", "--no-run", str(path)]
        steps = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["steps"]
    tally: Counter[tuple[str, str]] = Counter()
    for (text, theirs), step in zip(cases.items(), steps, strict=True):
        tally[step["verdict"], theirs] += 1
        if theirs not in (step["verdict"], "unknown"):
            print(f"# verify: {step['verdict']}, Z3: {theirs}\n{text}")
    for (ours, theirs), times in sorted(tally.items()):
        print(f"# verify {ours:8} Z3 {theirs:8} {times}")
    return int(tally["proved", "refuted"] + tally["refuted", "proved"] > 0)


if __name__ == "__main__":
    sys.exit(main())
