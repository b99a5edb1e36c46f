"""How a file spells its numbers: the decimal mark, and any marks between thousands."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from refpca.errors import CellError
from refpca.exact.numbers import looks_numeric

_SPACES = " '\u00a0\u202f\u2009\u2019"
_OTHER_MARK = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(
        rf"[+\-\u2212]?[1-9][0-9]{{0,2}}([{other}{_SPACES}])[0-9]{{3}}(?:\1[0-9]{{3}})*"
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, other in _OTHER_MARK.items()
}
_NEEDS_WORK = {".": re.compile(f"[,{_SPACES}]"), ",": re.compile(f"[.,{_SPACES}]")}
_GROUP_MARKS = re.compile(f"[.{_SPACES}]")
_UNIT = re.compile(r"[($€£¥%)]")


def _with_point(cell: str, mark: str) -> str | None:
    """The cell with a decimal point and no grouping, if it is a number with this decimal mark."""
    if grouped := _GROUPED[mark].fullmatch(cell):
        cell = cell.replace(grouped[1], "")
    if _OTHER_MARK[mark] in cell:
        return None
    cell = cell.replace(",", ".")
    return cell if looks_numeric(cell) else None


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    cell = cell.strip()
    return looks_numeric(cell) or any(_with_point(cell, mark) for mark in ".,")


def is_measurement(cell: str) -> bool:
    """Whether the cell is a number, perhaps dressed as money or a percentage, or infinite."""
    return is_number(_UNIT.sub("", cell)) or cell.strip().lower().lstrip("+-") == "inf"


@dataclass(frozen=True)
class Spelling:
    mark: str = "."
    certain: bool = False
    """Whether the mark is known, so that the other one can only separate thousands."""
    doubts_point: bool = False

    @classmethod
    def infer(cls, cells: Iterable[str], delimiter: str | None) -> "Spelling":
        """Go by the cells that make sense with one mark only."""
        votes = dict.fromkeys(".,", 0)
        for cell in cells:
            if "," in cell or "." in cell:
                readable = [mark for mark in ".," if _with_point(cell.strip(), mark)]
                if len(readable) == 1:
                    votes[readable[0]] += 1
        if not any(votes.values()):
            # Semicolons are the habit of places where 1.234 means 1234.
            return cls(doubts_point=delimiter == ";")
        return cls(max(votes, key=votes.__getitem__), certain=True)

    def plain(self, cells: Sequence[str]) -> Sequence[str]:
        """A column with decimal points and no grouping. Cells that are no numbers pass through."""
        text = "".join(cells)
        if not _NEEDS_WORK["," if self.doubts_point else self.mark].search(text):
            return cells
        if self.mark == "," and not _GROUP_MARKS.search(text):
            return [cell.replace(",", ".") for cell in cells]
        return [self._plain(cell.strip(), row) for row, cell in enumerate(cells)]

    def _plain(self, cell: str, row: int) -> str:
        if not _NEEDS_WORK[","].search(cell):
            return cell
        own = _with_point(cell, self.mark)
        if own and self.certain:
            return own
        other = _with_point(cell, _OTHER_MARK[self.mark])
        if own and other and own != other and ("," in cell or self.doubts_point):
            raise CellError(
                f"{cell!r} could be {own} or {other}; name the decimal mark with "
                "--decimal . or --decimal ,",
                row,
            )
        if other and not own:
            raise CellError(
                f"{cell!r} does not use {self.mark!r} as its decimal mark, as the file is taken "
                "to; correct the cell, or name the mark with --decimal",
                row,
            )
        return own or cell
