"""A failing case as a file: written for a bug report, and read to run it again."""

import json
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from refpca.checking.answer import PARTS
from refpca.checking.builder import expected_of
from refpca.checking.cases import Case, exact_json
from refpca.checking.runner import Outcome
from refpca.data.cells import FLOAT_TYPES
from refpca.data.floats import shortest
from refpca.errors import InputError
from refpca.output.printable import FORMAT_VERSION

_MOST_CELLS_SHOWN, _MOST_ENTRIES_SHOWN = 60, 40


def _short(cell: Any, dtype: str) -> str:
    """In the fewest digits that name it in its type."""
    return str(shortest(float(cell), dtype)) if isinstance(cell, Decimal) else json.dumps(cell)


def table_text(case: Case) -> str | None:
    """The rows as a nested list, or else the cells that are not 0, if they are few."""
    if case.cells <= _MOST_CELLS_SHOWN:
        rows = (", ".join(_short(x, case.dtype) for x in row) for row in case.block * case.repeat)
        return f"[{', '.join(f'[{row}]' for row in rows)}]"
    filled = [(i, j, x) for i, row in enumerate(case.block) for j, x in enumerate(row) if x]
    if len(filled) > _MOST_ENTRIES_SHOWN or case.repeat > 1:
        return None
    return "zeros but for " + ", ".join(f"X[{i},{j}]={_short(x, case.dtype)}" for i, j, x in filled)


def described(case: Case) -> str:
    """What is asked, in one line that a person can retype."""
    options = {key: own for key, own in case.options.items() if key != "problem"}
    parts = [f"{case.problem} of {case.record['n']} x {case.record['p']} {case.dtype}"]
    parts += filter(None, [table_text(case)])
    parts += [f"k = {case.k}", *(f"{key} = {exact_json(own)}" for key, own in options.items())]
    return ", ".join(parts)


def failure_lines(outcome: Outcome, implementation: str, replay: str) -> Iterator[str]:
    """`replay` is the command that sends the case again."""
    case, reply = outcome.case, outcome.reply
    parts = {
        "format_version": FORMAT_VERSION,
        "implementation": implementation,
        "hunts": case.record["hunts"],
        "case": described(case),
        "reproduce": replay,
        "result": case.result,
        "verdict": outcome.verdict.fields(),
        "expected": expected_of(case),
        "reply_line": reply and json.dumps(reply, default=str),
    }
    yield "{"
    yield from (f' "{key}": {exact_json(value)},' for key, value in parts.items())
    yield f' "request": {case.request()}'
    yield "}"


def read_failure(text: str, name: str) -> Case:
    try:
        report = json.loads(text, parse_float=Decimal)
        request = report["request"]
        rows = request["data"]
        # A file that names no result has one that only its id tells.
        guessed = "invalid" if request["id"].startswith("invalid/") else "valid"
        size = {"n": len(rows), "p": max(map(len, rows), default=0)}
        case = Case({**request, **size, "hunts": "", "result": report.get("result", guessed)})
        if case.dtype in FLOAT_TYPES and case.problem in PARTS and case.k > 0:
            if case.result == "invalid" or case.posed():
                return case
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    raise InputError(f"{name} holds no valid request; give a file that check or fuzz wrote")
