"""What the tactics share: a prover, some instances to try a guess on, and the use of a rule."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from refpca.symbolic.deadline import OutOfTime, check_time, share_of_time
from refpca.symbolic.kernel.evaluation import Instance
from refpca.symbolic.kernel.expressions import (
    Expr,
    Meaningless,
    Statement,
    nodes,
    sides_of,
    variables,
)
from refpca.symbolic.kernel.functions import Substitution, loose_positions
from refpca.symbolic.kernel.laws import LAWS, Law
from refpca.symbolic.kernel.numbers import Undefined
from refpca.symbolic.kernel.polynomials import Poly
from refpca.symbolic.kernel.rules import Rejected, Unsupported, instance_of
from refpca.symbolic.kernel.sizes import Dim
from refpca.symbolic.search.certificates import NotFound
from refpca.symbolic.search.prover import Lemma, Prover, Step

FAILURES = (NotFound, Rejected, Unsupported, Meaningless)
_SHARE_PER_TRY = 0.5
_DEEPEST = 12


def statements_of(rule: Law | Lemma) -> list[Statement]:
    """Its premises, and then its conclusions."""
    if isinstance(rule, Law):
        return [*rule.premises, *rule.conclusions]
    return [*rule.theorem.assumptions, rule.theorem.statement]


def substitution_for(rule: Law | Lemma, given: dict[str, Expr | Dim]) -> Substitution:
    """Sizes follow from the shapes of the values, or are given."""
    values = {name: value for name, value in given.items() if isinstance(value, Expr)}
    sizes = {name: value for name, value in given.items() if not isinstance(value, Expr)}
    for name, variable in variables(*sides_of(statements_of(rule))).items():
        if name in values:
            pairs = zip(variable.dims, values[name].dims, strict=True)
            sizes |= {own: dim for own, dim in pairs if isinstance(own, str)}
    return Substitution(values, sizes)


class Context:
    def __init__(
        self,
        prover: Prover,
        witnesses: Sequence[Instance],
        strategy: Callable[["Context", Statement], bool],
    ) -> None:
        self.prover, self.kernel, self.witnesses = prover, prover.kernel, witnesses
        self.stated = [step.statement for step in prover.steps if step not in prover.hidden]
        self.roots = sides_of(step.statement for step in prover.steps)
        self.inverses: list[tuple[Expr, Expr]] = []
        """Square matrices, each with another that is known to undo it on both sides."""
        self.is_hasty = False
        """Whether a step gets only the quickest try."""
        self._strategy = strategy
        self._seen: set[object] = set()
        self._open: list[object] = []

    def form(self, expr: Expr) -> object:
        return self.prover.form(expr == 0 * expr)

    def poly(self, expr: Expr) -> Poly:
        """All its entries added up, to see which atoms it holds."""
        return Poly(
            (m, abs(c))
            for *_, own in self.kernel.entries(expr, False)
            for m, c in own.terms.items()
        )

    def is_new(self, purpose: str, *exprs: Expr) -> bool:
        """True only the first time."""
        key = purpose, *map(self.form, exprs)
        return key not in self._seen and not self._seen.add(key)  # type: ignore[func-returns-value]

    def distinct(self, exprs: Iterator[Expr] | Sequence[Expr]) -> list[Expr]:
        found: dict[object, Expr] = {}
        for expr in exprs:
            with suppress(*FAILURES):
                if not loose_positions(expr):
                    found.setdefault(self.form(expr), expr)
        return list(found.values())

    def calls(self, op: str, *roots: Expr) -> list[Expr]:
        """The arguments of that function in the problem, and in these."""
        return self.distinct([own.args[0] for own in nodes(*self.roots, *roots) if own.op == op])

    def is_plausible(self, statement: Statement) -> bool:
        """False if it fails at a witness, which spares a search that could only fail."""
        for witness in self.witnesses:
            with suppress(Undefined):
                if not witness.holds(statement):
                    return False
        return True

    def is_known(self, statement: Statement) -> bool:
        with suppress(*FAILURES):
            return self.kernel.is_derived(statement)
        return False

    def attempt(self, action: Callable[[], object], share: float = _SHARE_PER_TRY) -> bool:
        try:
            with share_of_time(share):
                return bool(action())
        except FAILURES:
            return False
        except OutOfTime:
            check_time()
            return False

    def establish(self, statement: Statement, share: float = _SHARE_PER_TRY) -> bool:
        """Try to prove a step on the way. It can add no condition."""

        def action() -> bool:
            self.prover.allow_slices(*statement.sides)
            if self.kernel.is_derived(statement):
                return True
            form = self.prover.form(statement)
            if form in self._open or len(self._open) > _DEEPEST or not self.is_plausible(statement):
                return False
            self._open.append(form)
            try:
                return self._strategy(self, statement)
            finally:
                self._open.pop()

        return self.attempt(action, share)

    def apply(
        self, rule: str | Law | Lemma, share: float = _SHARE_PER_TRY, **given: Expr | Dim
    ) -> list[Step]:
        """The conclusions of an instance, or nothing if a premise cannot be proved."""
        own, added = LAWS[rule] if isinstance(rule, str) else rule, list[Step]()

        def action() -> bool:
            substitution = substitution_for(own, given)
            premises, conclusions = instance_of(
                own if isinstance(own, Law) else own.theorem, substitution
            )
            if not all(map(self.is_plausible, premises)) or not all(
                self.establish(s, 1) for s in premises
            ):
                return False
            self.prover.allow_slices(*sides_of(conclusions))
            added.extend(self.prover.apply(own, substitution))
            return True

        self.attempt(action, share)
        return added
