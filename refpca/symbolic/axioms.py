"""The axioms of the shipped proofs, each as a schema. A proof gets only what an instance gives.

Each but induction says that something exists, so the variables that name it must be new.
"""

from collections.abc import Callable, Collection, Mapping
from inspect import signature

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import (
    Expr,
    Meaningless,
    Statement,
    eye,
    least_sizes,
    ones,
    variables,
)
from refpca.symbolic.kernel.functions import descending
from refpca.symbolic.kernel.gradients import gradient

AXIOMS = {
    "spectral": (
        "a real symmetric matrix has an orthonormal basis of eigenvectors, in any order "
        "(proved in Coq)"
    ),
    "lagrange": (
        "a maximum of a quadratic form over the unit vectors that are orthogonal to some "
        "orthonormal ones is a stationary point of the Lagrangian (proved in Coq)"
    ),
    "uniform": (
        "the pieces of a stick that is cut at uniform points are uniform on the simplex. Sorting "
        "and an invertible linear map keep them uniform, and on the simplex each coordinate has "
        "the mean 1/p"
    ),
    "induction": (
        "what holds at the start, and passes from each step to the next, holds at every step"
    ),
}
_Provided = tuple[list[Expr], list[Statement], list[Statement]]
"""The new variables, what must be proved first, and what is then given."""


class Failure(Exception):
    """A step of a shipped proof does not check."""


def _orthonormal(axes: Expr) -> Statement:
    return axes.T @ axes == eye(axes.dims[1])


def _symmetry(C: Expr) -> list[Statement]:
    """What must be proved of C, unless it is declared symmetric."""
    return [] if C.op == "symbol" and C.data[1] else [C == C.T]


def _spectral(
    C: Expr, Q: Expr, values: Expr, others: Expr | None = None, rest: Expr | None = None
) -> _Provided:
    """With `others`, the basis comes in two parts, whose sizes add up to that of C."""
    identity, premises = eye(C.dims[0]), _symmetry(C)
    if others is None or rest is None:
        if Q.dims != C.dims:
            raise Meaningless("the basis must be square")
        given = [C @ Q == Q @ f.diag(values), f.spectral_sum(Q, values) == C, _orthonormal(Q)]
        return [Q, values], premises, [*given, Q @ Q.T == identity, descending(values)]
    widths = {Q.dims[1], others.dims[1]} - {C.dims[0]}
    if (
        len(widths) < 2
        or not all(str(own).isidentifier() for own in widths)
        or widths & least_sizes(C).keys()
    ):
        raise Meaningless("each part needs a new size of its own")
    whole = f.spectral_sum(Q, values) + f.spectral_sum(others, rest) == C
    given = [whole, _orthonormal(Q), _orthonormal(others), Q.T @ others == 0]
    return [Q, values, others, rest], premises, [*given, Q @ Q.T + others @ others.T == identity]


def _lagrange(
    C: Expr, a: Expr, lam: Expr, V: Expr | None = None, mu: Expr | None = None
) -> _Provided:
    """The theorem is about the `a` at which the maximum is reached."""
    held = [] if V is None or mu is None else [V, mu]
    if a.op != "symbol" or a.data[0] in variables(C, *held):
        raise Meaningless("the form and the constraints must not depend on a")
    lagrangian = f.lagrangian(C, a, lam, *held)
    given = [gradient(lagrangian, a) == 0, gradient(lagrangian, lam) == 0]
    return [lam, *held[1:]], _symmetry(C) + list(map(_orthonormal, held[:1])), given


def _uniform(lengths: Expr, weights: Expr, mean: Expr) -> _Provided:
    """The sorted pieces are `lengths` times gaps >= 0, and `mean` is the mean of the gaps."""
    size = lengths.dims[0]
    if lengths.op != "transpose" or lengths.args[0].op != "lower":
        raise Meaningless("each sorted piece is the sum of the gaps from its place on")
    premises = [weights > 0, weights == lengths.T @ ones(size)]
    return [mean], premises, [weights.multiply_elementwise(mean) == 1 / lengths.shape[0]]


_SCHEMAS: dict[str, Callable[..., _Provided]] = {
    "spectral": _spectral,
    "lagrange": _lagrange,
    "uniform": _uniform,
}


def instance_of_axiom(
    name: str, parts: Mapping[str, Expr], used: Collection[str]
) -> tuple[list[Statement], list[Statement]]:
    """The premises and the conclusions. `used` has the proof's variables and sizes so far."""
    try:
        signature(schema := _SCHEMAS[name]).bind(**parts)
        new, premises, given = schema(**parts)
    except (KeyError, TypeError, Meaningless) as error:
        raise Failure(f"this is no instance of the {name} axiom: {error}") from None
    names = [own.data[0] for own in new if own.op == "symbol" and not own.data[1]]
    sizes = {parts[own].dims[1] for own in ("Q", "others")} if "others" in parts else set()
    taken = {*used, *variables(*(own for own in parts.values() if not any(own is v for v in new)))}
    if len(set(names)) < len(new) or taken & {*names, *sizes}:
        raise Failure(f"what the {name} axiom provides must be named by new variables")
    return premises, given
