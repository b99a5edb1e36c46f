"""Tables whose cells need not be rational: SymPy's constants, complex numbers and intervals."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property
from itertools import chain, combinations_with_replacement, product
from math import isfinite
from numbers import Complex, Real
from typing import Any, NamedTuple

from refpca.data.cells import dyadic, ratio
from refpca.data.floats import reading_floats, stored_bits
from refpca.data.table import Data, Table, cell_chunks, column_names, is_dask, no_rows, unwrapped
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import floor_scaled, magnitude, power_of_two
from refpca.engine.bounds.rounding import Unsettled
from refpca.engine.integers.product import largest
from refpca.engine.tuning import MOST_CANCELLED_BITS
from refpca.errors import CellError, InputError

_PROBE_BITS = 64
_INTERVALS = {"ivmpf", "arb"}
_COMPLEX = {"ivmpc", "acb", "mpc", "ExactComplex"}


class Range(NamedTuple):
    low: Fraction
    high: Fraction


Part = Any
"""A cell's real or imaginary part: a Fraction, a float, a Range or one of SymPy's constants."""


@cache
def _is_complex(kind: type) -> bool:
    return kind.__name__ in _COMPLEX or (issubclass(kind, Complex) and not issubclass(kind, Real))


@cache
def _is_symbolic(kind: type) -> bool:
    return hasattr(kind, "as_real_imag") and not getattr(kind, "is_Number", True)


def _cell_types(data: Data) -> set[type]:
    """Of a table that can be read twice. No cell is looked at if a dtype tells."""
    data = unwrapped(data)
    if is_dask(data) or isinstance(data, Iterator):
        return set()
    dtypes = [data.dtype] if hasattr(data, "dtype") else getattr(data, "dtypes", None)
    if dtypes is not None and "O" not in (codes := {getattr(own, "kind", "") for own in dtypes}):
        return {complex} if "c" in codes else set()
    if not (isinstance(data, list | tuple) or hasattr(data, "tolist") or dtypes is not None):
        return set()
    if isinstance(data, list | tuple) and any(isinstance(row, Iterator) for row in data):
        return set()
    return set(map(type, chain.from_iterable(chain.from_iterable(cell_chunks(data)))))


def is_function(data: Data) -> bool:
    return callable(data) and not hasattr(data, "__getitem__")


def is_general(data: Data) -> bool:
    """Whether it takes `Entries` to read it, and not a `Table`."""
    return is_function(data) or any(
        _is_complex(kind) or _is_symbolic(kind) or kind.__name__ in _INTERVALS
        for kind in _cell_types(data)
    )


def _from_raw(ends: Sequence[Any]) -> Range:
    if any(exponent and not mantissa for _, mantissa, exponent, _ in ends):
        raise InputError("the interval is not finite; give a finite one")
    return Range(*(Fraction(*dyadic(int(-m if s else m), int(e))) for s, m, e, _ in ends))


def _part(value: Any) -> Part:
    if type(value) is float and isfinite(value):  # a Table reads these faster than Fractions
        return value
    kind: type = type(value)
    if kind.__name__ == "ivmpf":
        return _from_raw(value._mpi_)
    if kind.__name__ == "arb":
        if not value.is_finite():
            raise InputError("the ball is not finite; give a finite one")
        middle, radius = (
            Fraction(*dyadic(*map(int, own.man_exp()))) for own in (value.mid(), value.rad())
        )
        return Range(middle - radius, middle + radius)
    return value if _is_symbolic(kind) else Fraction(*ratio(value))


def _parts(cell: Any, is_computed: bool) -> tuple[Part, ...]:
    """One part for a real cell, and two for a complex one."""
    kind: type = type(cell)
    if is_computed and isinstance(cell, tuple) and len(cell) == 2:
        return (Range(*sorted(Fraction(*ratio(end)) for end in cell)),)
    if is_computed and (kind.__name__ in ("mpf", "mpc") or isinstance(cell, float | complex)):
        raise InputError("a rounded number bounds nothing; return an interval, or (low, high)")
    if _is_complex(kind):
        return _part(cell.real), _part(cell.imag)
    if _is_symbolic(kind):
        from sympy import I

        if cell.free_symbols:
            raise InputError(f"{cell} holds a variable; substitute a value for it")
        if cell.has(I):
            return tuple(map(_part, cell.as_real_imag()))
    return (_part(cell),)


def _read(data: Data, is_computed: bool) -> list[list[tuple[Part, ...]]]:
    rows: list[list[tuple[Part, ...]]] = []
    for i, row in enumerate(row for chunk in cell_chunks(data) for row in chunk):
        rows.append([])
        for j, cell in enumerate(row):
            try:
                rows[i].append(_parts(cell, is_computed))
            except InputError as error:
                raise CellError(str(error), i, j) from None
    if not rows:
        raise no_rows()
    return rows


class Entries:
    """Each row holds `step` numbers per cell: 1, or 2 for its real and imaginary parts."""

    def __init__(self, data: Data) -> None:
        self._function: Callable[[int], Data] | None = data if is_function(data) else None
        self._cells = _read(data(_PROBE_BITS), True) if self._function else _read(data, False)
        self.height, self.width = len(self._cells), len(self._cells[0])
        self.names = None if self._function else column_names(data)
        self.step = max(len(cell) for row in self._cells for cell in row)
        kinds = {type(part) for row in self._cells for cell in row for part in cell}
        self.is_exact = not self._function and kinds <= {Fraction, float}
        self.is_uncertain = not self._function and Range in kinds
        self._stored_bits = None if self._function else stored_bits(data)
        self._is_symbolic = bool(kinds - {Fraction, float, Range})
        if self.is_uncertain and (self._is_symbolic or self.step > 1):
            raise InputError("intervals go only with real rational cells; make each an interval")
        self.is_hermitian = False
        """If so, each enclosure checks that no cell differs from its mirror image's conjugate."""
        self._finest: tuple[int, Enclosure] | None = None
        if self._is_symbolic and not self._function:
            self._check_constants()

    def _check_constants(self) -> None:
        for bits in (_PROBE_BITS, MOST_CANCELLED_BITS):
            try:
                self._ranges(bits, is_last_try=bits > _PROBE_BITS)
                return
            except Unsettled:
                continue

    def _flat(self, rows: Sequence[Sequence[tuple[Part, ...]]]) -> list[list[Part]]:
        padding = (Fraction(0),) * self.step
        return [[part for cell in row for part in (cell + padding)[: self.step]] for row in rows]

    def _ranges(
        self, bits: int, is_last_try: bool = False, blurs: bool = False
    ) -> list[list[Range]]:
        from refpca.data.constants import Evaluator

        cells, evaluate = self._cells, None
        if self._function:
            cells = _read(self._function(bits), True)
            longest = max(len(cell) for row in cells for cell in row)
            if (len(cells), len(cells[0])) != (self.height, self.width) or longest > self.step:
                raise InputError("the function's shape or type changes; return the same each time")
        known: dict[Part, Range] = {}
        rows = self._flat(cells)
        for i, row in enumerate(rows):
            for j, part in enumerate(row):
                if isinstance(part, Fraction | float | Range):
                    row[j] = part if isinstance(part, Range) else Range(*[Fraction(part)] * 2)
                    continue
                try:
                    evaluate = evaluate or Evaluator(bits, blurs)
                    row[j] = known[part] = known.get(part) or _from_raw(evaluate(part))
                except InputError as error:
                    raise CellError(str(error), i, j // self.step) from None
                except Unsettled:
                    if not is_last_try:
                        raise
                    problem = f"{part} is not seen to be finite and real; simplify or correct it"
                    raise CellError(problem, i, j // self.step) from None
        return rows

    def enclose(self, bits: int) -> Enclosure:
        """Rational cells are given exactly. For others it may raise Unsettled."""
        finest = self._finest
        if finest is None or (finest[0] < bits and not self.is_exact):
            finest = self._finest = bits, self._enclose(bits)
        return finest[1] if self.is_exact else finest[1].trimmed(bits)

    def _check_mirror(self, ends: Callable[[int, int], Sequence[Any]]) -> None:
        if not self.is_hermitian:
            return
        step, places = self.step, combinations_with_replacement(range(self.width), 2)
        for (i, j), part in product(places, range(step)):
            (low, high), (least, most) = ends(i, step * j + part), ends(j, step * i + part)
            least, most = (-most, -least) if part else (least, most)
            if low > most or least > high:
                raise InputError(
                    f"the matrix is not {'Hermitian' if step > 1 else 'symmetric'} at entry ({i}, "
                    f"{j}), counting from 0; correct that, or if it is only rounding, pass "
                    "symmetrize=True"
                )

    def _enclose(self, bits: int) -> Enclosure:
        if self.is_exact:
            exact = Table.from_cells(zip(*self._flat(self._cells), strict=True)).enclosure()
            self._check_mirror(lambda i, j: (exact.rows[i][j],) * 2)
            return exact
        ranges = self._ranges(bits)
        self._check_mirror(lambda i, j: ranges[i][j])
        ends = (end for row in ranges for own in row for end in own if end)
        places = bits - max(map(magnitude, ends), default=0)
        lows = [[floor_scaled(own.low, places) for own in row] for row in ranges]
        radius = max(
            -floor_scaled(-own.high, places) - low
            for row, row_lows in zip(ranges, lows, strict=True)
            for own, low in zip(row, row_lows, strict=True)
        )
        return Enclosure(lows, radius, power_of_two(-places))

    @cached_property
    def rounding(self) -> Fraction | None:
        """If floats in the cells look rounded, how far that can move a part of a cell."""
        if not (bits := self._stored_bits):
            return None
        if self.is_exact:
            cells = self.enclose(bits)
            return largest(cells.rows) * cells.unit * power_of_two(-bits)
        try:
            ranges = [own for row in self._ranges(2 * bits, blurs=True) for own in row]
        except Unsettled:
            raise InputError(
                "a cell's value hangs on a float's rounding; give it exactly"
            ) from None
        return max(max(own.high - own.low, abs(own.low) * power_of_two(-bits)) for own in ranges)

    def middles_and_radii(self) -> tuple[list[list[Fraction]], list[list[Fraction]]]:
        ranges = self._ranges(0)
        middles = [[(own.low + own.high) / 2 for own in row] for row in ranges]
        return middles, [[(own.high - own.low) / 2 for own in row] for row in ranges]


def as_given(data: Data, floats: str) -> Data:
    """`Entries` if it needs them, and otherwise rows that a `Table` can read."""
    read = reading_floats(data, floats)
    return Entries(data if is_function(data) else read) if is_general(data) else read
