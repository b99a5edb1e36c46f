"""What the algorithms share: working precision, random starts, stopping and history."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from decimal import Decimal, localcontext
from itertools import islice
from random import Random

from refpca import formulas as f
from refpca.data.table import Data
from refpca.engine.bounds.rounded import decimal_context
from refpca.errors import InputError
from refpca.formulas import Dense, to_decimal
from refpca.progress import track

MAX_STEPS = 2000
# Beyond twice the digits that are wanted: where to stop, and how many to work with.
_STOPPING_DIGITS, _GUARD_DIGITS = 6, 24


@dataclass(frozen=True)
class Step:
    """The state after one sweep: the vectors being improved, and the objective."""

    vectors: tuple[Dense, ...]
    objective: Decimal


@dataclass(frozen=True)
class Component:
    """One unit axis, its variance or singular value, and how it was reached."""

    axis: Dense
    value: Decimal
    history: tuple[Step, ...]
    converged: bool


@dataclass(frozen=True)
class Iteration:
    tolerance: Decimal
    max_steps: int
    random: Random

    def read(self, data: Data) -> Dense:
        return Dense.exact(data).applyfunc(to_decimal)

    def start(self, size: int, earlier: Sequence[Dense] = ()) -> Dense:
        """A fresh random unit vector. A reused one may be orthogonal to all that is left."""
        drawn = Dense.column(Decimal(self.random.randint(-(10**9), 10**9)) for _ in range(size))
        return unit(orthogonalised(drawn, earlier))

    def is_negligible(self, square: Decimal, scale: Decimal) -> bool:
        return square <= self.tolerance * scale

    def run(self, steps: Iterator[Step], scale: Decimal) -> tuple[tuple[Step, ...], bool]:
        """Take steps until the objective, or its relative change, is small.

        This is a heuristic: near a saddle point the objective is also almost still.
        """
        history: list[Step] = []
        for step in track(islice(steps, self.max_steps), "iterating"):
            history.append(step)
            if self.is_negligible(step.objective, scale):
                return tuple(history), True
            if len(history) > 1:
                change = f.relative_decrease(history[-2].objective, step.objective)
                if abs(change) <= self.tolerance:
                    return tuple(history), True
        return tuple(history), False


def working_precision(digits: int) -> AbstractContextManager[object]:
    """An objective is flat at its optimum, so it needs twice the digits wanted of the vectors."""
    return localcontext(decimal_context(2 * digits + _GUARD_DIGITS))


@contextmanager
def iterating(digits: int, seed: int, max_steps: int) -> Iterator[Iteration]:
    if digits < 1 or max_steps < 1:
        raise InputError("digits and max_steps must be at least 1")
    with working_precision(digits):
        yield Iteration(Decimal(10) ** (-2 * digits - _STOPPING_DIGITS), max_steps, Random(seed))


def norm(vector: Dense) -> Decimal:
    square: Decimal = f.squared_norm(vector)
    return square.sqrt()


def unit(vector: Dense) -> Dense:
    return vector / norm(vector)


def orthogonalised(vector: Dense, earlier: Sequence[Dense]) -> Dense:
    """Remove the parts along earlier unit axes, which rounding would otherwise let back in."""
    for axis in earlier:
        vector = vector - axis * f.dot(axis, vector)
    return vector


def component_count(count: int | None, most: int) -> int:
    if count is not None and not 0 <= count <= most:
        raise InputError(f"count must be from 0 to {most}")
    return most if count is None else count
