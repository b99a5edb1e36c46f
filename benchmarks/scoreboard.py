"""Runs every bundled adapter that is installed, and writes the scoreboard page.

python benchmarks/scoreboard.py > docs/scoreboard.md
"""

import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from refpca.checking.adapters import ADAPTERS, Adapter
from refpca.checking.builder import expected_of
from refpca.checking.cases import Case
from refpca.checking.conventions import Conventions
from refpca.checking.failures import table_text
from refpca.checking.fuzzing.hunt import generated
from refpca.checking.fuzzing.shrinking import shrink
from refpca.checking.report import Report
from refpca.checking.runner import Command, Outcome, Runner
from refpca.checking.selection import Selection, select
from refpca.checking.verdict import Verdict
from refpca.errors import InputError
from refpca.messages import listing
from refpca.output.document import Grid
from refpca.output.render import markdown_lines

FUZZ_CASES, SHRINK_SECONDS, TIMEOUT_SECONDS = 1000, 8, 120
MOST_CELLS_SHRUNK = 5000
VISIBLE_RATIO = 1000
"""An error of fewer tolerances is counted, but is too small to lead the page."""
VISIBLE_DIGITS = 2
FIFTY_DIGITS = 166

INTRODUCTION = f"""\
# Scoreboard

How real implementations fare on the [conformance vectors](checking.md) and on {FUZZ_CASES:,}
generated cases, with default settings. `python benchmarks/scoreboard.py > docs/scoreboard.md`
writes this page.

The cases are built to be hard, and most of these libraries are accurate on ordinary data. A
convention costs nothing: each adapter declares its divisor, its layout and its largest k. A solver
that is approximate by design is counted apart, and so is a refusal. The versions are in the last
table; a later one may differ, and so may the wrong digits on another machine. One fault can account
for many cases: most of RSpectra's come from asking for every component.

## The faults

Each is the shrunk form of a failing case, and a fault that a library's solvers share is shown once.
Eigenvalues are given with the divisor n - 1, whatever the library uses.
`refpca check --adapter NAME --features --dtype all --only ID` runs the vector
that it came from, and `refpca fuzz` with those options starts on the generated cases."""

MARKS = """\
## The counts

A cell gives passes over cases run, followed by what the others were:

| Mark | Meaning |
| --- | --- |
| F | a fault: an answer outside the [tolerance](tolerances.md) |
| A | outside the tolerance, from a solver that is approximate by design |
| R | a well-posed case was refused with an error; often a documented limit |
| I | an input with no answer was answered; leaving out rows with NaN, say, may be by design |
| X | no reply |"""


def mark(verdict: Verdict) -> str:
    if verdict.verdict == "fail":
        if verdict.id.startswith("invalid/"):
            return "I"
        return "A" if verdict.approximate and "whitened" not in verdict.message else "F"
    return {"pass": "", "refused": "R"}.get(verdict.verdict, "X")


def cell(outcomes: list[Outcome]) -> str:
    marks = Counter(mark(outcome.verdict) for outcome in outcomes)
    others = "".join(f" {count}{name}" for name, count in sorted(marks.items()) if name)
    return f"{marks['']}/{marks.total()}{others}" if marks else ""


def cause(verdict: Verdict) -> str:
    if "whitened" in verdict.message:
        return "whitened variance is not 1"
    if "invented-variance" in verdict.findings:
        return "variance invented in a constant column"
    is_wrong = any(
        digits is not None and digits < VISIBLE_DIGITS for digits in verdict.correct_digits
    )
    if is_wrong or verdict.message.startswith(("eigenvalues", "singular values", "only")):
        return "wrong values" if is_wrong else "inaccurate values"
    if verdict.message.startswith(("residuals", "orthonormality", "a row of components")):
        return "wrong vectors"
    return ""


def rows_text(case: Case) -> str:
    """Equal rows are given once, with their number."""
    counts = Counter(map(tuple, case.block))
    if (
        case.repeat == 1
        and len(counts) < len(case.block) / 2
        and len(counts) * case.record["p"] < 40
    ):
        texts = ((table_text(case.changed(data=[row], n=1)), n) for row, n in counts.items())
        return "the rows " + ", ".join(
            f"`{str(text)[1:-1]}`" + f" {n} times" * (n > 1) for text, n in texts
        )
    text, shape = table_text(case), f"{case.record['n']} x {case.record['p']}"
    return (
        f"`{text}`"
        if text and text.startswith("[")
        else f"a table of {shape}{f', {text}' * bool(text)}"
    )


def numbers(values: list[float] | list[str]) -> str:
    return listing([f"{float(value):.6g}" for value in values], 4)


@dataclass
class Entry:
    name: str
    problem: str
    version: str
    vectors: list[Outcome]
    fuzzed: list[Outcome]
    faults: dict[str, str]


def reproducer(first: Outcome, small: Outcome, conventions: Conventions) -> str:
    case, reply, expected = small.case, small.reply or {}, expected_of(small.case) or {}
    key = "singular_values" if case.problem == "svd" else "eigenvalues"
    n, p = case.record["n"], case.record["p"]
    factor = float(conventions.divisor(n, p) / (n - 1)) if case.problem == "pca" else 1
    given = [float("nan" if x in (None, "NA") else x) * factor for x in reply.get(key, [])]
    got, true = numbers(given[: case.k]), numbers(expected[key])
    options = [
        case.dtype,
        f"k = {case.k}",
        *(key for key in case.options if key in ("scale", "whiten")),
    ]
    is_about_values = got != true and not cause(small.verdict).startswith(
        ("wrong vectors", "whitened")
    )
    wrong = f"it gives {got}, for {true}" if is_about_values else small.verdict.message
    return f"On {rows_text(case)} ({', '.join(options)}): {wrong}. From `{first.case.id}`."


def faults_of(
    outcomes: list[Outcome], runner: Runner, selection: Selection
) -> Iterator[tuple[str, str]]:
    by_cause: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        is_visible = (outcome.verdict.error_over_tolerance or VISIBLE_RATIO) >= VISIBLE_RATIO
        if (
            mark(outcome.verdict) == "F"
            and cause(outcome.verdict)
            and (is_visible or "whitened" in outcome.verdict.message)
        ):
            by_cause.setdefault(cause(outcome.verdict), []).append(outcome)
    for name, own in by_cause.items():
        # A vector has a lasting id, and the grossest error makes the plainest example.
        first = max(
            own,
            key=lambda o: (
                o.case.cells <= MOST_CELLS_SHRUNK,
                o.case.family != "fuzz",
                o.verdict.error_over_tolerance or 0,
            ),
        )
        small = shrink(first, runner, selection, SHRINK_SECONDS, cause)
        yield name, reproducer(first, small, runner.conventions)


def score(name: str, adapter: Adapter, problem: str) -> Entry:
    version, dtypes = adapter.version(), adapter.dtypes
    precision = FIFTY_DIGITS if adapter.has_any_precision else None
    selection = Selection(problem, dtypes, adapter.features, precision, adapter.max_k)
    conventions = adapter.conventions if problem == "pca" else Conventions()
    with Command(adapter.command, TIMEOUT_SECONDS) as command:
        runner = Runner(command, conventions)
        cases = [case for case in select([], problem) if not selection.why_skipped(case)]
        vectors = [runner.run(selection.adapted(case)) for case in cases]
        fuzzed = [runner.run(case) for case in islice(generated(1, selection), FUZZ_CASES)]
        faults = dict(faults_of(vectors + fuzzed, runner, selection))
    return Entry(
        name, problem, version + f", {precision} bits" * bool(precision), vectors, fuzzed, faults
    )


def print_table(grid: Grid) -> None:
    print("", *markdown_lines([grid]), sep="\n")


def families_failed(entry: Entry) -> str:
    failed = Counter(o.case.family for o in entry.vectors if mark(o.verdict) == "F")
    return ", ".join(f"{family} {count}" for family, count in failed.most_common())


def sign_rule(entry: Entry) -> str:
    return ", ".join(Report("", {}, [o.verdict for o in entry.vectors]).sign_rules) or "none"


def print_faults(entries: list[Entry]) -> None:
    shown = set()
    print()
    for entry in entries:
        for kind, text in entry.faults.items():
            is_lesser = kind == "inaccurate values" and "wrong values" in entry.faults
            key = (
                entry.version,
                kind,
                entry.name.endswith(("sparse", "incremental")) and "values" in kind and entry.name,
            )
            if key not in shown and not is_lesser:
                shown.add(key)
                problem = f" `--problem {entry.problem}`" * (entry.problem != "pca")
                print(f"- **`{entry.name}`{problem}: {kind}.** {text}")


def main() -> None:
    entries, absent = [], []
    for name, adapter in ADAPTERS.items():
        try:
            entries += [score(name, adapter, problem) for problem in adapter.problems]
        except InputError as error:
            absent.append(f"{name} ({error})")
        print(name, file=sys.stderr)
    print(INTRODUCTION)
    print_faults(entries)
    print("", MARKS, sep="\n")
    rows = [
        (
            e.name,
            e.problem,
            e.version,
            sign_rule(e),
            families_failed(e),
            cell(e.vectors),
            cell(e.fuzzed),
        )
        for e in sorted(entries, key=lambda entry: entry.problem != "pca")
    ]
    header = [
        "adapter",
        "problem",
        "version",
        "sign rule seen",
        "faults by family",
        "vectors",
        "generated",
    ]
    print_table(Grid(header, rows, 5))
    if absent:
        print(f"\nNot run: {'; '.join(absent)}.")


if __name__ == "__main__":
    main()
