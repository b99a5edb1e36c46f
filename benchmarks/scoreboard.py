"""Runs every bundled adapter that is installed, and writes the scoreboard page.

python benchmarks/scoreboard.py > docs/scoreboard.md
"""

import sys
from collections import Counter

from refpca.checking.adapters import ADAPTERS
from refpca.checking.cases import all_cases
from refpca.checking.suite import Report, run_suite
from refpca.checking.verdict import Verdict
from refpca.errors import InputError
from refpca.messages import listing
from refpca.output.document import Grid
from refpca.output.render import markdown_lines

INTRODUCTION = """\
# Scoreboard

How real implementations fare on the [conformance vectors](checking.md), with default settings.
`python benchmarks/scoreboard.py > docs/scoreboard.md` writes this page. Each adapter runs every
case that it has the features for.

Conventions are declared by each adapter and cost nothing: the divisor, the layout and the signs.
A cell gives passes over cases run, followed by what the others were:

| Mark | Meaning |
| --- | --- |
| F | a fault: an answer outside the tolerance |
| A | outside the tolerance, from a solver that is approximate by design |
| R | a well-posed case was refused with an error; often a documented limit |
| I | an input with no answer was answered; leaving out rows with NaN, say, may be by design |
| X | no reply |
"""


def mark(verdict: Verdict) -> str:
    if verdict.verdict == "fail":
        if verdict.id.startswith("invalid/"):
            return "I"
        return "A" if verdict.approximate and "whitened" not in verdict.message else "F"
    return {"pass": "", "refused": "R"}.get(verdict.verdict, "X")


def cell(verdicts: list[Verdict]) -> str:
    marks = Counter(mark(verdict) for verdict in verdicts if verdict.verdict != "skipped")
    others = "".join(f" {count}{name}" for name, count in sorted(marks.items()) if name)
    return f"{marks['']}/{marks.total()}{others}" if marks else ""


def print_table(grid: Grid) -> None:
    print("", *markdown_lines([grid]), sep="\n")


def main() -> None:
    reports = {}
    for name, adapter in ADAPTERS.items():
        try:
            reports[name] = report = Report(adapter.version(), {})
        except InputError as error:
            print(f"{name}: {error}", file=sys.stderr)
            continue
        dtypes = ["float64", "float32"][: 1 + adapter.has_float32]
        run_suite(
            adapter.command, all_cases(), report, adapter.conventions, dtypes, adapter.features, 120
        )
    print(INTRODUCTION, "## In all", sep="\n")
    rows = [
        (name, r.implementation, ", ".join(r.sign_rules) or "none", cell(r.verdicts))
        for name, r in reports.items()
    ]
    print_table(Grid(["adapter", "version", "sign rule seen", "result"], rows, 3))
    print("\n## By family")
    for is_sklearn in (True, False):
        chosen = {
            n: r.families() for n, r in reports.items() if n.startswith("sklearn") == is_sklearn
        }
        families = sorted({case.family for case in all_cases()})
        body = [
            [family, *(cell(found[family]) for found in chosen.values())] for family in families
        ]
        print_table(Grid(["family", *chosen], body))
    print("\n## The faults")
    faults: dict[tuple[str, str], list[str]] = {}
    for name, report in reports.items():
        for verdict in report.verdicts:
            if mark(verdict) == "F":
                cause = ", ".join(verdict.findings) or verdict.message.partition(" off by")[0]
                cause = "an axis is left out" if cause.startswith("only") else cause
                faults.setdefault((name, cause), []).append(verdict.id)
    listed = [[*key, listing(ids, 3)] for key, ids in faults.items()]
    print_table(Grid(["adapter", "diagnosis, or what was wrong", "cases"], listed, 3))


if __name__ == "__main__":
    main()
