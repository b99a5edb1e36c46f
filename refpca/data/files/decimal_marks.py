"""How a file spells its numbers: the decimal mark, marks between thousands, and % or money."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache

from refpca.data.cells import as_stored, is_missing, looks_numeric
from refpca.data.files.records import Typed
from refpca.errors import CellError, InputError

_SPACES = " '\u00a0\u202f\u2009\u2019"
_OTHER_MARK = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(
        rf"[+\-\u2212]?[1-9][0-9]{{0,2}}([{other}{_SPACES}])"
        rf"(?:[0-9]{{3}}(?:\1[0-9]{{3}})*|(?<=,)(?:[0-9]{{2}},)+[0-9]{{3}})"  # also lakhs
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, other in _OTHER_MARK.items()
}
_UNITS = "%$€£¥₹₽₴₩"
_NEEDS_WORK = {".": f",{_SPACES}", ",": f".,{_SPACES}"}
_GROUP_MARKS = re.compile(f"[.{_SPACES}]")
_HAS_UNIT = re.compile(f"[{_UNITS}]")
_PLAIN_DECIMAL = re.compile(r"[+\-\u2212]?[0-9]*\.?[0-9]*")
_WITH_UNIT = re.compile(
    rf"(?P<sign>[+\-\u2212]?)(?P<before>[{_UNITS}]?)\s*(?P<number>[^{_UNITS}]*?)"
    rf"\s*(?P<after>[{_UNITS}]?)"
)
is_usual_number = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?(?:[eE][+-]?[0-9]+)?").fullmatch
"""Nearly every cell is one, so asking this first spares a wide file the other tests."""
_NUMERIC_CODE = re.compile(r"-?[0-9]{1,30}(?:[.,][0-9]{1,30})?(?:[eE][+-]?[0-9]{1,2})?")
# Excel's guard against conversion, NumPy's repr, and the minus that SAP writes last.
_WRAPPED = re.compile(r'="(.*)"|(?:np|numpy)\.(?:float|u?int)[0-9]+\((.*)\)|([0-9][0-9.,]*)-')


def _bare(cell: str) -> str:
    if not (match := _WRAPPED.fullmatch(cell.strip())):
        return cell
    if match[3] is None:
        inner = match[1] or match[2] or ""
        return inner if is_missing(inner) or is_measurement(inner) else cell
    # Without decimals, 3- may be a grade or an open range.
    return f"-{match[3]}" if is_number(match[3]) and not match[3].isdigit() else cell


def bare_numbers(cells: list[str]) -> list[str]:
    """A row with ="1.5", np.float64(1.5) and 1.5- written as plain numbers."""
    text = "\n".join(cells) + "\n"
    if "-\n" in text or "- " in text or '="' in text or "(" in text:  # quicker than a pattern
        return list(map(_bare, cells))
    return cells


def _with_point(cell: str, mark: str) -> str | None:
    """The cell with a decimal point and no grouping, if it is a number with this decimal mark."""
    if grouped := _GROUPED[mark].fullmatch(cell):
        cell = cell.replace(grouped[1], "")
    if _OTHER_MARK[mark] in cell:
        return None
    cell = cell.replace(",", ".")
    return cell if looks_numeric(cell) else None


def split_unit(cell: str) -> tuple[str, str]:
    """The number and its percent or currency sign, if it has one. Accountants write ($5) for -5."""
    cell = cell.strip()
    if len(cell) > 100 or not _HAS_UNIT.search(cell):
        return cell, ""
    parts = _WITH_UNIT.fullmatch(re.sub(r"^(\W?)\s*\((.*)\)$", r"-\1\2", cell))
    if not parts or bool(parts["before"]) == bool(parts["after"]):
        return cell, ""
    return parts["sign"] + parts["number"], parts["before"] or parts["after"]


def is_number(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    cell = cell.strip()
    if cell[:1].isalpha():
        return False
    return looks_numeric(cell) or any(_with_point(cell, mark) for mark in ".,")


def is_measurement(cell: str) -> bool:
    """Whether the cell is meant as a number: also money, a percentage, (5) or infinity."""
    if is_usual_number(cell):
        return True
    number = split_unit(cell)[0].strip("()")
    return is_number(number) or number.lower().lstrip("+-") == "inf"


def roughly(cell: str) -> float | None:
    """The cell's size, for comparing one row with others. It never enters a result."""
    number = split_unit(cell)[0]
    text = (_with_point(number, ".") or _with_point(number, ",") or "").replace("\u2212", "-")
    try:
        return float.fromhex(text) if "x" in text else float(text)
    except (ValueError, OverflowError):
        return None


def _spellings(value: Decimal) -> list[str]:
    """Patterns for a number in fixed and scientific notation, with any closing zeros."""
    whole, _, fraction = f"{value:f}".partition(".")
    mantissa, _, exponent = f"{value:e}".partition("e")
    digit, _, decimals = mantissa.partition(".")

    def with_zeros(before: str, after: str) -> str:
        return f"{before}[.,]{after}0*" if (after := after.rstrip("0")) else f"{before}(?:[.,]0*)?"

    sign = "-" if exponent[0] == "-" else r"\+?"
    return [with_zeros(whole, fraction), f"{with_zeros(digit, decimals)}[eE]{sign}0*{exponent[1:]}"]


@cache
def code_pattern(codes: tuple[str, ...]) -> re.Pattern[str]:
    """Matches each code for a missing value. The code -200 is also -200.0, however it is stored."""
    spellings = [re.escape(code.strip()) for code in codes]
    for code in filter(_NUMERIC_CODE.fullmatch, codes):
        value = Decimal(code.replace(",", "."))
        spellings += _spellings(value)
        floats = {float(value)}
        with suppress(InputError):  # beyond float32
            floats.add(float(as_stored(Fraction(value), "float32")))
        for stored in floats:
            # As a binary file holds it, and as Python, C and numpy.savetxt print it in full.
            spellings.append(re.escape(stored.hex()))
            for text in (repr(stored), f"{stored:.17g}", f"{stored:.18e}"):
                spellings += _spellings(Decimal(text))
    return re.compile(rf"\s*(?:{'|'.join(dict.fromkeys(spellings))})\s*")


@dataclass(frozen=True)
class Spelling:
    mark: str = "."
    certain: bool = False
    """Whether the mark is known, so that the other one can only separate thousands."""
    doubts_point: bool = False

    @classmethod
    def infer(cls, cells: Iterable[str], delimiter: str | None) -> "Spelling":
        """Go by the text cells that make sense with one mark only."""
        votes = dict.fromkeys(".,", 0)
        for cell in cells:
            if ("," in cell or "." in cell) and not isinstance(cell, Typed):
                readable = [mark for mark in ".," if _with_point(split_unit(cell)[0], mark)]
                if len(readable) == 1:
                    votes[readable[0]] += 1
        if not any(votes.values()):
            # Semicolons are the habit of places where 1.234 means 1234.
            return cls(doubts_point=delimiter == ";")
        return cls(max(votes, key=votes.__getitem__), certain=True)

    def plain(self, cells: Sequence[str], unit: str) -> Sequence[str]:
        """A column with decimal points, and no grouping or unit. Other text passes through."""
        text = "".join(cells)
        if not unit and (text.isascii() or not _HAS_UNIT.search(text)):
            needs_work = _NEEDS_WORK["," if self.doubts_point else self.mark]
            if not any(sign in text for sign in f"%${needs_work}"):
                return cells
            if self.mark == "," and not _GROUP_MARKS.search(text) and not _HAS_UNIT.search(text):
                return [cell.replace(",", ".") for cell in cells]
        return [self._without_unit(cell, unit, row) for row, cell in enumerate(cells)]

    def _without_unit(self, cell: str, unit: str, row: int) -> str:
        number, own = split_unit(cell)
        if is_missing(number) and not own:
            return cell
        number = cell if isinstance(cell, Typed) else self._with_point(number, row)
        if not looks_numeric(number):
            return cell
        # Among prices a bare number is a price, but among percentages 30 is 0.3 or 30.
        if own != unit and (own or (unit == "%" and roughly(number) != 0)):
            raise CellError(
                f"{cell!r} is not written like the cells above it, which have "
                f"{unit or 'no unit'}; write the whole column one way",
                row,
            )
        if own == "%":
            return number + "e-2" if _PLAIN_DECIMAL.fullmatch(number) else cell
        return number

    def _with_point(self, cell: str, row: int) -> str:
        if set(cell).isdisjoint(_NEEDS_WORK[","]):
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
