"""Makes cases of a user's own table."""

from collections.abc import Iterator
from typing import Any

from refpca.analysis.covariance import symmetric_entries
from refpca.checking.cases import Case
from refpca.checking.fuzzing.drafts import Draft, sparse_hint
from refpca.checking.selection import Selection
from refpca.data.table import Table
from refpca.errors import InputError

_LEADING = 2
_NEW_ROWS = 3


def cases_of(table: Table, name: str, selection: Selection) -> Iterator[Case]:
    """All its components and the first two, and each option that is asked for and well posed."""
    if selection.problem == "eigh":
        symmetric_entries(table, None)
    rows, side = table.fractions(), min(table.height, table.width)
    variants: dict[str, tuple[int, dict[str, Any]]] = {"": (side, {})}
    if selection.problem == "pca":
        few = min(side, _LEADING)
        new = [[2 * x for x in row] for row in rows[:_NEW_ROWS]]
        variants |= {"-two": (few, {})} if few < side else {}
        variants |= {"-scaled": (side, {"scale": True}), "-whitened": (few, {"whiten": True})}
        variants |= {"-new-rows": (few, {"new_rows": new})}
    hint = sparse_hint(rows)
    for dtype in selection.dtypes:
        for suffix, (k, options) in variants.items():
            draft = Draft(selection.problem, dtype, rows, k, options | hint)
            label = f"data/{name}{suffix}" + f"-{dtype}" * (len(selection.dtypes) > 1)
            if case := draft.case(label, selection):
                yield case
            elif not suffix:
                raise InputError(
                    f"{name} cannot be sent: it has one row, overflows {dtype} or leaves no "
                    "component under --max-k; give another table or other options"
                )
