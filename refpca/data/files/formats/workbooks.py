"""Reads a worksheet. A stored double is read as the shortest decimal that names it."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from refpca.data.files.formats.arrays import readable_as
from refpca.data.files.records import Contents, Opener, Record, Typed, as_text, chosen_part
from refpca.errors import InputError
from refpca.extras import require

Cells = dict[tuple[int, int], Any]
"""What is filled, by row and column from 1. A lone cell far away then costs nothing."""

_NOT_CALCULATED = "open the workbook in a spreadsheet program and save it, or paste values"


def _text(value: Any) -> str:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return Typed(str(value).removesuffix(".0")) if is_number else as_text(value)


def _contents(cells: Cells, sheet: str) -> Contents:
    rows: dict[int, dict[int, str]] = {}
    left = min((column for _, column in cells), default=1)
    for (row, column), value in cells.items():
        rows.setdefault(row, {})[column - left] = _text(value)
    # A lone cell is a title or a stray, and does not widen the table.
    width = 1 + max((max(row) for row in rows.values() if len(row) > 1), default=0)

    def records() -> Iterator[Record]:
        for number, row in sorted(rows.items()):
            yield number, [row.get(j, "") for j in range(max(width, max(row) + 1))]

    return Contents(records, part=f"sheet {sheet}")


def _chosen(names: Sequence[str], visible: Sequence[str], wanted: str | None) -> str:
    return chosen_part(names if wanted else visible[:1], wanted, "worksheet")


def _xlsx_cells(opener: Opener, wanted: str | None, values: bool) -> tuple[str, Cells]:
    openpyxl = require("openpyxl", "xlsx")
    with opener() as file, closing(openpyxl.load_workbook(file, True, data_only=values)) as book:
        visible = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
        sheet = book[_chosen(book.sheetnames, visible, wanted)]
        if sheet not in book.worksheets:
            raise InputError(f"sheet {sheet.title!r} is a chart; choose another with --sheet")
        sheet.reset_dimensions()  # some programs record the wrong ones
        return sheet.title, {
            (cell.row, cell.column): (cell.value, cell.data_type)
            for row in sheet.iter_rows()
            for cell in row
            if cell.value is not None or cell.data_type == "str"  # a formula that gave ""
        }


def read_xlsx(opener: Opener, wanted: str | None) -> Contents:
    with readable_as("spreadsheet"), warnings.catch_warnings(action="ignore"):
        sheet, cells = _xlsx_cells(opener, wanted, values=False)
        if formulas := [place for place, (_, kind) in cells.items() if kind == "f"]:
            _, cells = _xlsx_cells(opener, wanted, values=True)
    for row, column in formulas:
        if (row, column) not in cells:
            raise InputError(
                f"row {row}, column {column}: a formula has no value; {_NOT_CALCULATED}"
            )
    # Programs that write formulas without calculating them store 0.
    if len(formulas) > 1 and all(cells[place][0] == 0 for place in formulas):
        raise InputError(f"every formula has the stored value 0; {_NOT_CALCULATED}")
    filled = {place: value for place, (value, _) in cells.items() if value not in (None, "")}
    return _contents(filled, sheet)


def read_other_workbook(opener: Opener, wanted: str | None) -> Contents:
    """For .xls, .xlsb and .ods."""
    calamine = require("python_calamine", "xlsx")
    with readable_as("spreadsheet"), opener() as file:
        book = calamine.CalamineWorkbook.from_filelike(file)
        shown = calamine.SheetTypeEnum.WorkSheet, calamine.SheetVisibleEnum.Visible
        visible = [s.name for s in book.sheets_metadata if (s.typ, s.visible) == shown]
        name = _chosen(book.sheet_names, visible, wanted)
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        rows = enumerate(sheet.to_python(preserve_errors=True), (sheet.start or (0, 0))[0] + 1)
    cells = {
        (i, j): value.value if isinstance(value, calamine.CellError) else value
        for i, row in rows
        for j, value in enumerate(row, 1)
        if value != ""
    }
    return _contents(cells, name)
