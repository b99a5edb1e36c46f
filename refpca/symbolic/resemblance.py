"""Whether a claim has the form of a shipped statement. It is only a pointer, and proves nothing."""

from contextlib import suppress
from fractions import Fraction
from itertools import permutations
from random import Random

from refpca.formulas import Dense
from refpca.symbolic.kernel.evaluation import Instance
from refpca.symbolic.kernel.expressions import Statement, least_sizes, variables
from refpca.symbolic.kernel.numbers import Undefined

_VARIABLES = range(2, 7)  # every way to rename them is tried


def has_form(statement: Statement, known: Statement) -> bool:
    """Whether, with its variables renamed, it has the same two sides at a random point."""
    ours, theirs = (list(variables(s.left, s.right).values()) for s in (statement, known))
    if (
        len(ours) != len(theirs)
        or len(ours) not in _VARIABLES
        or not all(map(str.isidentifier, least_sizes(*statement.sides, *known.sides)))
        or (statement.relation == "==") != (known.relation == "==")
    ):
        return False
    random, own_sizes = Random(0), least_sizes(statement.left, statement.right)
    sizes = {name: max(least, 2 + k) for k, (name, least) in enumerate(own_sizes.items())}
    point = Instance(sizes, values := {})
    for v in ours:
        drawn = Dense.of(
            [Fraction(random.randint(1, 99)) for _ in range(point.size(v.dims[1]))]
            for _ in range(point.size(v.dims[0]))
        )
        values[v.data[0]] = drawn + drawn.T if v.data[1] else drawn
    for order in permutations(ours):
        dims = {
            (a, b)
            for x, y in zip(theirs, order, strict=True)
            for a, b in zip(x.dims, y.dims, strict=True)
        }
        if len(dict(dims)) == len(dims) and all(
            isinstance(a, str) == isinstance(b, str) for a, b in dims
        ):
            other = Instance(
                {a: point.size(b) for a, b in dims if isinstance(a, str)},
                {x.data[0]: values[y.data[0]] for x, y in zip(theirs, order, strict=True)},
            )
            with suppress(Undefined, KeyError):
                sides = [point.value(statement.left), point.value(statement.right)]
                if [other.value(known.left), other.value(known.right)] in (
                    sides,
                    sides[::-1],
                ) and any(sides[0].entries + sides[1].entries):
                    return True
    return False
