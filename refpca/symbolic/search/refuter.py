"""Builds small exact instances of some assumptions. Untrusted: `evaluation` rechecks each one.

Variables are filled in one at a time. Each is drawn from a stock that favours orthonormal
frames, eigenpairs and ties, or else solved for, if the assumptions are linear in it.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product
from operator import sub
from random import Random

from refpca import formulas as f
from refpca.formulas import Dense
from refpca.symbolic.kernel.evaluation import Instance
from refpca.symbolic.kernel.expressions import (
    Expr,
    Statement,
    least_sizes,
    nodes,
    sides_of,
    variables,
)
from refpca.symbolic.kernel.functions import FUNCTIONS, loose_positions, side_conditions
from refpca.symbolic.kernel.numbers import Undefined
from refpca.symbolic.language.labels import is_labelled
from refpca.symbolic.search.linear import Span

_SMALL = [Fraction(x) for x in (-3, -2, -1, -1, 0, 1, 1, 2, 2, 3)]
_ODD = [
    Fraction(1, 2),
    Fraction(-1, 2),
    Fraction(1, 10),
    Fraction(-1, 10),
    Fraction(9, 10),
    Fraction(3, 5),
    Fraction(4, 5),
    Fraction(7),
    Fraction(-20),
    Fraction(50),
]
_MOST_UNKNOWNS = 150
_LARGEST_SIZE, _LARGEST_WITH_VARIABLES, _LARGEST_SUM = 60, 30, 6
_SIZES_FROM_TRY = {0: (1, 2, 2), 8: (1, 2, 2, 3, 3), 60: (1, 2, 2, 2, 3, 3, 3, 4, 5, 5, 6)}
_DRAWS, _SOLVING_DRAWS = 8, (1, 4, 7)  # for one variable, and those at which to solve for it
_HALVES = ((1, 1, -1, -1, 0), (1, -1, 1, -1, 0), (1, -1, -1, 1, 0))


class _Stock:
    """Values that share, for each size, one orthogonal matrix and one list of scales."""

    def __init__(self, random: Random, literals: list[Fraction]) -> None:
        self.random, self.literals = random, literals
        self.frame, self.scales = cache(self._frame), cache(self._scales)
        self.next_column: dict[int, int] = {}
        self.is_aligned = random.random() < 0.5
        """Whether orthonormal variables take their columns in turn from the shared frame."""
        self._taken: dict[int, int] = {}

    def _frame(self, size: int) -> Dense:
        """Reflections, then signs and an order: both determinants occur."""
        random, Q = self.random, Dense.column([Fraction(1)]).eye(size)
        for _ in range(random.choice((0, 1, 1, 2)) if size < 16 else 0):
            v = Dense.column(Fraction(random.choice((-2, -1, 1, 1, 2))) for _ in range(size))
            Q = Q - Q @ v @ v.T * (2 / f.squared_norm(v))
        columns = random.sample(Q.T.rows, size)
        return Dense.of(
            [sign * x for x in column] for column in columns for sign in [random.choice((1, -1))]
        ).T

    def _scales(self, size: int) -> list[Fraction]:
        return sorted((Fraction(self.random.randint(1, 3)) for _ in range(size)), reverse=True)

    def _columns(self, height: int, width: int) -> Dense:
        """Orthonormal if there is room; usually the columns after those last handed out."""
        random = self.random
        start = random.choice(
            (self.next_column.get(height, 0),) * 3 + (0, random.randrange(height))
        )
        self.next_column[height] = start + width
        frame = self.frame(height) if random.random() < 0.75 else self._frame(height)
        return Dense.of(frame.T.rows[(start + j) % height] for j in range(width)).T

    def next_columns(self, height: int, width: int) -> Dense:
        start = self._taken.get(height, 0)
        self._taken[height] = start + width
        if start + width > height:
            return self._columns(height, width)
        return Dense(self.frame(height).T.rows[start : start + width]).T

    def _table(self, height: int, width: int) -> Dense:
        """Centred rows whose principal axes are the shared frame's."""
        contrasts = (
            _HALVES
            if height == 5
            else [[1] * k + [-k] + [0] * (height - k - 1) for k in range(1, height)]
        )
        columns = [
            [scale * x for x in (contrasts[j] if j < len(contrasts) else [0] * height)]
            for j, scale in enumerate(self.scales(width))
        ]
        return Dense.of(columns).T @ self.frame(width).T

    def plain(self, height: int, width: int) -> Dense:
        pool = self.random.choice(
            (_SMALL, _SMALL, _SMALL, _SMALL[5:], _SMALL + _ODD, self.literals)
        )
        return Dense.of([self.random.choice(pool) for _ in range(width)] for _ in range(height))

    def structured(self, height: int, width: int, is_data: bool) -> Dense:
        kind = self.random.randrange(6)
        if min(height, width) > 1 and self.random.random() < 0.1:
            rank = self.random.randrange(1, min(height, width))
            return self.plain(height, rank) @ self.plain(rank, width)
        if is_data and width > 1 and self.random.random() < 0.7:
            return self._table(height, width)
        if width == 1 and self.random.random() < 0.15:
            return self.plain(height, 1) * 0
        if kind < 2:
            return (
                self._columns(height, width) if height >= width else self._columns(width, height).T
            )
        if width == 1 and kind < 5:
            power = self.random.choice((1, 2, -1))
            return Dense.column(scale**power for scale in self.scales(height))
        if kind == 2:
            return self._table(height, width)
        if kind == 3 and height == width:
            pool = self.random.choice(((0, 1), (1, -1), (0, 1, 4), (1, 2, 3)))
            values = Dense.column(Fraction(self.random.choice(pool)) for _ in range(height))
            spectral: Dense = f.spectral_sum(self.frame(height), values)
            return spectral
        if kind == 4:
            k = min(height, width)
            U, V = (Dense(self.frame(size).T.rows[:k]).T for size in (height, width))
            expansion: Dense = f.svd_expansion(U, Dense.column(self.scales(k)), V)
            return expansion
        return self.plain(height, width).applyfunc(
            abs if self.random.random() < 0.7 else lambda x: Fraction(x > 0)
        )


def _with(instance: Instance, name: str, value: Dense) -> Instance:
    return Instance(instance.sizes, {**instance.values, name: value})


def _symmetrised(value: Dense) -> Dense:
    return Dense.of(
        [value[min(i, j), max(i, j)] for j in range(value.shape[1])] for i in range(value.shape[0])
    )


def _frame_in(statement: Statement) -> Expr | None:
    """The variable V, if this says that V'V is something."""
    left = statement.left
    if statement.relation == "==" and left.op == "matmul" and left.args[0].op == "transpose":
        if left.args[0].args[0] is left.args[1] and left.args[1].op == "symbol":
            return left.args[1]
    return None


def _beyond(value: Dense, statement: Statement, instance: Instance) -> Dense:
    """On the right side of a bound that does not depend on it."""
    side, is_strict = 1 if ">" in statement.relation else -1, "=" not in statement.relation
    try:
        return instance.value(statement.right) + value.applyfunc(
            lambda x: side * (abs(x) or Fraction(is_strict))
        )
    except Undefined:
        return value


def _adapted(
    value: Dense, variable: Expr, due: Sequence[Statement], instance: Instance, stock: _Stock
) -> Dense:
    """Changed so as to meet what is asked of the variable alone."""
    value = _symmetrised(value) if variable.data[1] else value
    for statement in due:
        left = statement.left
        if (
            statement.relation == "psd"
            and left.dims == variable.dims
            and _is_linear(statement, variable.data[0])
        ):
            root = value if stock.random.random() < 0.3 else stock.plain(*value.shape)
            with suppress(Undefined):  # as in psd(S), psd(S - T) or psd(T - S)
                rest = _with(instance, variable.data[0], value * 0).value(left)
                value = (root @ root.T - rest) * (
                    1 if left is variable else stock.random.choice((1, -1))
                )
        elif left is variable and statement.relation in (">", ">=", "<", "<="):
            if variable.data[0] not in variables(statement.right) and not satisfies(
                _with(instance, variable.data[0], value), [statement]
            ):
                value = _beyond(value, statement, instance)
        elif (
            _frame_in(statement) is variable
            and value.shape[0] >= value.shape[1]
            and stock.is_aligned
        ):
            value = stock.next_columns(*value.shape)
        elif left.op == "matmul" and left.args[0].op == "ones" and left.args[1] is variable:
            value = value / (f.total(value) or 1)  # probabilities
    if any(own.relation == "descending" and own.left is variable for own in due):
        value = Dense.column(sorted(value.entries, reverse=True))
    return value


def _definition(name: str, due: Sequence[Statement], instance: Instance) -> Dense | None:
    """The variable's value, if an equality gives it outright."""
    for statement in (own for own in due if own.relation == "=="):
        for side, other in (statement.sides, statement.sides[::-1]):
            if side.op == "symbol" and side.data[0] == name and name not in variables(other):
                with suppress(Undefined):
                    return instance.value(other)
    return None


def satisfies(instance: Instance, statements: Sequence[Statement]) -> bool:
    try:
        return all(map(instance.holds, statements))
    except Undefined:
        return False


def _solved(
    instance: Instance, variable: Expr, due: Sequence[Statement], start: Dense
) -> Dense | None:
    """`start`, moved so as to meet the equalities if they are linear in the variable."""
    (name, symmetric), (height, width) = variable.data, start.shape
    differences = [s.normalised()[0] for s in due if s.relation == "=="]

    def misfit(value: Dense) -> list[Fraction]:
        trial = _with(instance, name, value)
        return [x for difference in differences for x in trial.value(difference).entries]

    places = [(i, j) for i, j in product(range(height), range(width)) if not symmetric or i <= j]
    if len(places) > _MOST_UNKNOWNS:
        return None
    steps = [
        Dense.of(
            [Fraction((r, c) == (i, j) or (symmetric and (c, r) == (i, j))) for c in range(width)]
            for r in range(height)
        )
        for i, j in places
    ]
    span: Span[int] = Span(lambda row: row)
    try:
        base = misfit(start)
        for number, step in enumerate(steps):
            changes = map(sub, misfit(start + step), base)
            span.add(number, {k: change for k, change in enumerate(changes) if change})
    except Undefined:
        return None
    rest, combination = span.reduced({k: -b for k, b in enumerate(base) if b})
    return None if rest else sum((steps[k] * factor for k, factor in combination.items()), start)


def _is_linear(statement: Statement, name: str) -> bool:
    degrees: dict[int, int] = {}
    for expr in nodes(statement.left, statement.right):
        parts = [degrees[id(arg)] for arg in expr.args] or [
            expr.op == "symbol" and expr.data[0] == name
        ]
        degree = sum(parts) if expr.op in ("matmul", "times") else max(parts)
        degrees[id(expr)] = 2 * degree if expr.op in ("reciprocal", *FUNCTIONS) else degree
    # The slope of a quadratic is linear, though the tree of a gradient does not show it.
    return max(degrees.values()) <= 1 + any(
        is_labelled(e, "grad") for e in nodes(statement.left, statement.right)
    )


def _build(
    sizes: Mapping[str, int],
    unknowns: Mapping[str, Expr],
    needs: Sequence[tuple[Statement, set[str]]],
    nonlinear: Sequence[set[str]],
    fixed: Mapping[str, Dense],
    stock: _Stock,
) -> Instance | None:
    random, values = stock.random, dict(fixed)
    instance = Instance(sizes, values)
    jumble = random.choice((0.5, 3))

    hard = set().union(*nonlinear)
    outright = {
        side.data[0]
        for statement, _ in needs
        if statement.relation == "==" and random.random() < 0.8
        for side, other in (statement.sides, statement.sides[::-1])
        if side.op == "symbol" and other.op != "symbol" and variables(other).keys() - {side.data[0]}
    }

    def rank(name: str) -> float:
        """Variables that cannot be solved for come first, then small ones."""
        alone = any(names == {name} for _, names in needs)
        bulk = sum(dim != 1 for dim in unknowns[name].dims) + unknowns[name].data[1]
        if name in outright:
            return 9 + random.random()
        return float(random.random() * jumble + (-9 if alone else -4 if name in hard else bulk))

    for name in sorted(sorted(unknowns.keys() - fixed.keys()), key=rank):
        variable = unknowns[name]
        height, width = map(instance.size, variable.dims)
        due = [s for s, names in needs if name in names and names <= {name, *values}]
        linked = set().union(*(names for s, names in needs if s.relation == "==" and s in due))
        is_data = name in hard and not any(names == {name} for _, names in needs)
        partners = sorted(linked - hard - fixed.keys())
        defined = _definition(name, due, instance)
        for attempt in range(_DRAWS if due and not defined else 1):
            structured = random.random() < (0.8 if due or name in hard else 0.5 if needs else 0.15)
            value = (
                stock.structured(height, width, is_data)
                if structured
                else stock.plain(height, width)
            )
            trial = {**values, name: defined or _adapted(value, variable, due, instance, stock)}
            closed = due
            # Solve for this variable, or for an earlier one again.
            if partners and attempt in _SOLVING_DRAWS:
                other = name if attempt == 1 and name in partners else random.choice(partners)
                closed = [s for s, names in needs if {name, other} & names and names <= set(trial)]
                solved = _solved(Instance(sizes, trial), unknowns[other], closed, trial[other])
                trial[other] = solved or trial[other]
            if satisfies(Instance(sizes, trial), closed):
                values.update(trial)
                break
        else:
            return None
    return instance


def _size_choices(attempt: int, large: Sequence[int] | None) -> Sequence[int]:
    """Later tries are larger, and one in ten takes the large numbers that the statements name."""
    if large is not None and attempt > 20 and attempt % 10 == 9:
        return 1, 2, *large
    return _SIZES_FROM_TRY[max(start for start in _SIZES_FROM_TRY if start <= attempt)]


def instances(
    assumptions: Sequence[Statement],
    mentioned: Sequence[Expr],
    tries: range,
    fixed: Mapping[str, Dense] | None = None,
) -> Iterator[Instance]:
    """Instances that meet every assumption, small ones first. Each try has its own seed."""
    roots = [*sides_of(assumptions), *mentioned]
    unknowns, least = variables(*roots), least_sizes(*roots)
    fixed = {name: value for name, value in (fixed or {}).items() if name in unknowns}
    given = {
        dim: size
        for name, value in fixed.items()
        for dim, size in zip(unknowns[name].dims, value.shape, strict=True)
        if str(dim).isidentifier()
    }
    defined = (own for own in side_conditions(*roots) if not loose_positions(own.left))
    needs = [(s, set(variables(*s.sides))) for s in (*assumptions, *defined)]
    limits = [s for s, names in needs if not names]
    zeros = [
        s.left
        for s in assumptions
        if s.relation == "==" and not variables(s.right) and len(variables(s.left)) == 2
    ]
    paired = [
        V for V in filter(None, map(_frame_in, assumptions)) if V.data[0] in variables(*zeros)
    ]
    nonlinear = [
        {name for name in names if s.relation == "==" and not _is_linear(s, name)}
        for s, names in needs
    ]
    # What is false often fails at or beside a number that the statements mention.
    numbers = {e.data for e in nodes(*roots) if e.op == "number"}
    literals = (
        sorted({s * x + step for x in numbers for step in (-1, 0, 1) for s in (1, -1)}) + _ODD
    )
    most = _LARGEST_WITH_VARIABLES if unknowns else _LARGEST_SIZE
    large = [int(x) for x in literals if x.denominator == 1 and 6 < x <= most]
    for attempt in tries:
        random = Random(attempt)
        choices = _size_choices(attempt, None if fixed else large)
        sizes = {
            name: given.get(name) or max(low, random.choice(choices))
            for name, low in sorted(least.items())
            if name.isidentifier()
        }
        if attempt % 2:  # make room for frames that are orthogonal to each other
            for height in sizes.keys() - given.keys():
                widths = [sizes.get(str(V.dims[1]), 1) for V in paired if V.dims[0] == height]
                if widths:
                    sizes[height] = min(sum(widths), _LARGEST_SUM) + (attempt % 4 == 3)
        layout = Instance(sizes, {})
        if any(layout.count(dim) < low for dim, low in least.items()) or not satisfies(
            layout, limits
        ):
            continue
        instance = _build(sizes, unknowns, needs, nonlinear, fixed, _Stock(random, literals))
        if instance and satisfies(instance, assumptions):
            yield instance
