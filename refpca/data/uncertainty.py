"""How far each cell may be from what was written down."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from numbers import Integral
from typing import Any

from refpca.data.cells import exact, tidy
from refpca.data.entries import Entries
from refpca.data.floats import reading_floats, reading_numbers
from refpca.data.table import (
    Data,
    Table,
    TableSource,
    cell_chunks,
    check_aligned,
    column_names,
    is_listing,
    whole_table,
)
from refpca.errors import CellError, InputError

LAST_DIGIT = "last-digit"


def _is_last_digit(uncertainty: Any) -> bool:
    return isinstance(uncertainty, str) and uncertainty == LAST_DIGIT


def _half_of_last_digit(cell: Any) -> Fraction:
    if isinstance(cell, str | Decimal | Integral):
        try:
            exponent = Decimal(tidy(str(cell)).replace("d", "e")).as_tuple().exponent
            return Fraction(10) ** int(exponent) / 2
        except (InvalidOperation, ValueError):
            pass
    raise InputError(f"{cell!r} has no last digit; give the uncertainty as numbers")


def _radii(uncertainty: Any, cells: Sequence[Sequence[Any]], table: Table, floats: str) -> Table:
    if _is_last_digit(uncertainty):
        return whole_table([list(map(_half_of_last_digit, row)) for row in cells])
    if getattr(uncertainty, "ndim", 1) == 1 and is_listing(uncertainty):
        uncertainty = list(reading_numbers(uncertainty, floats))
    if not is_listing(uncertainty):
        uncertainty = [exact(reading_numbers(uncertainty, floats), "uncertainty")] * table.width
    if isinstance(uncertainty, list) and not any(map(is_listing, uncertainty)):
        row = [exact(own, f"uncertainty[{j}]") for j, own in enumerate(uncertainty)]
        uncertainty = [row] * table.height
    try:
        radii = whole_table(reading_floats(uncertainty, floats))
    except CellError as error:
        raise InputError(f"uncertainty, {error}") from None
    if (radii.height, radii.width) != (table.height, table.width):
        raise InputError(
            f"give as uncertainty one number, one for each of the {table.width} columns, one for "
            f'each cell, or "{LAST_DIGIT}"'
        )
    if min(map(min, radii.columns)) < 0:
        raise InputError("an uncertainty is negative; give 0 or more")
    return radii


def middles_and_radii(
    data: Data, uncertainty: Any, floats: str
) -> tuple[Table, Table, Table | None]:
    """Of `Entries` that are intervals, or of a rational table. And a file's weights, if any."""
    if isinstance(data, Entries):
        if uncertainty is not None or not data.is_uncertain:
            raise InputError(
                "uncertainty= takes real rational cells; give each cell as an interval"
            )
        middles, radii = map(whole_table, data.middles_and_radii())
        return replace(middles, names=data.names), radii, None
    is_table = getattr(uncertainty, "ndim", 1) == 2
    check_aligned(uncertainty, data, "index" if is_table else "columns", "uncertainty")
    check_aligned(uncertainty, data, "columns", "uncertainty", along="columns")
    if isinstance(data, TableSource):
        table, weights = data.rows_and_weights()
        cells = data.texts() if _is_last_digit(uncertainty) else []
    else:
        # A float's last digit is that of the decimal which it was read from.
        rows = reading_floats(data, "decimal" if _is_last_digit(uncertainty) else "exact")
        cells = [row for chunk in cell_chunks(rows) for row in chunk]
        table, weights = whole_table(cells), None
    return (
        replace(table, names=column_names(data)),
        _radii(uncertainty, cells, table, floats),
        weights,
    )
