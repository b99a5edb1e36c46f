"""The language in which the shipped proofs are written, and the checking of one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from refpca.formulas import Dense
from refpca.output.document import Block, Heading, Paragraph
from refpca.symbolic.audit import instance_formula
from refpca.symbolic.deadline import OutOfTime, time_limit
from refpca.symbolic.kernel.evaluation import Undefined
from refpca.symbolic.kernel.expressions import Expr, Statement, least_sizes
from refpca.symbolic.kernel.rules import Rejected, Unsupported
from refpca.symbolic.language.printing import conditions, formula_of, text_of
from refpca.symbolic.search.prover import NotFound, Prover
from refpca.symbolic.search.refuter import instances

AXIOMS = {
    "spectral": (
        "a real symmetric matrix has an orthonormal basis of eigenvectors, in any order "
        "(proved in Coq)"
    ),
    "lagrange": (
        "a maximum under constraints with independent gradients is a stationary point of "
        "the Lagrangian (proved in Coq for a quadratic form on the unit sphere, as it is used here)"
    ),
    "spacings": (
        "if a unit stick is cut at p - 1 uniform points, the j-th longest piece exceeds the next "
        "by 1/(jp) on average"
    ),
    "induction": (
        "what holds at the start, and passes from each step to the next, holds at every step"
    ),
}
# Values for the sizes n and p; any other size takes the third.
WITNESS_SIZES = ((2, 1, 1), (3, 2, 1), (2, 3, 2))
_SECONDS = 60


class Failure(Exception):
    pass


@dataclass
class Step:
    kind: str
    """assume, axiom, cite, show, counterexample, check or part."""
    statement: Statement | None = None
    note: str = ""
    options: dict[str, Any] = field(default_factory=dict)


class Script:
    """Records the steps of a proof; `Result` checks them."""

    def __init__(self) -> None:
        self.steps: list[Step] = []

    def part(self, note: str = "") -> None:
        """Start again with no assumptions."""
        self.steps.append(Step("part", None, note))

    def cite(self, theorem: "Entry") -> None:
        """Start from the assumptions and conclusions of another proof's last part."""
        self.steps.append(Step("cite", None, theorem.id, {"entry": theorem}))

    def assume(self, *statements: Statement) -> list[Statement]:
        self.steps += [Step("assume", statement) for statement in statements]
        return list(statements)

    def axiom(self, name: str, *statements: Statement) -> list[Statement]:
        """Assume what a named axiom provides."""
        self.steps += [Step("axiom", statement, name) for statement in statements or [None]]
        return list(statements)

    def example(self, **values: Any) -> None:
        """Values that help to find an instance of this part's assumptions."""
        self.steps.append(Step("example", None, "", values))

    def show(
        self,
        statement: Statement,
        note: str = "",
        squares: Sequence[Expr] = (),
        using: Sequence[Statement] | None = None,
    ) -> Statement:
        self.steps.append(Step("show", statement, note, {"squares": squares, "using": using}))
        return statement

    def counterexample(
        self, note: str, statement: Statement, given: Sequence[Statement] = (), **values: Any
    ) -> None:
        """These values meet `given`, and make the statement false."""
        self.steps.append(
            Step("counterexample", statement, note, {"given": given, "values": values})
        )

    def check(self, note: str, test: Callable[[], object]) -> None:
        """An exact computation on fixed numbers, which must come out true."""
        self.steps.append(Step("check", None, note, {"test": test}))

    def induct(
        self,
        claim: Callable[..., Statement],
        start: Sequence[Any],
        state: Sequence[Expr],
        following: Sequence[Expr],
        given: Sequence[Statement] = (),
    ) -> None:
        """Prove claim(*state) at every step of a recurrence, from its two obligations."""
        self.part("At the start:")
        self.show(claim(*start))
        self.part("From one step to the next:")
        self.axiom("induction")
        self.assume(*given, claim(*state))
        self.show(claim(*following))


def undefined(compute: Callable[[], object]) -> Callable[[], bool]:
    """A test that the computation divides by zero."""

    def test() -> bool:
        with suppress(ZeroDivisionError):
            compute()
            return False
        return True

    return test


@dataclass(eq=False)
class Entry:
    """One shipped theorem."""

    id: str
    statement: str
    write: Callable[[Script], None]
    status: str = "holds"
    """holds, conditional (a condition is shown to be needed) or corrected (false as printed)."""
    limits: str = ""
    """What the words say that the steps do not prove."""

    def steps(self) -> list[Step]:
        script = Script()
        self.write(script)
        return script.steps

    @cached_property
    def result(self) -> "Result":
        return Result(self)


class Result:
    """The outcome of checking an entry. Nothing is stored from earlier runs."""

    def __init__(self, entry: Entry, witnesses: bool = True, seconds: float = _SECONDS) -> None:
        self.entry, self.witnesses = entry, witnesses
        self.axioms: dict[str, None] = {}
        self.conditions: dict[str, None] = {}
        self.sizes: dict[str, None] = {}
        self.proved = 0
        self.details: list[Block] = []
        self.error: str | None = None
        self._start(Prover(), {})
        try:
            with time_limit(seconds):
                for step in entry.steps():
                    self._take(step)
                self._finish()
        except (Failure, Rejected, Unsupported, OutOfTime) as failure:
            self.error = str(failure) or "out of time"

    @property
    def ok(self) -> bool:
        return self.error is None

    @property
    def scope(self) -> str:
        return "all sizes" if self.proved else "fixed instances"

    def _start(self, prover: Prover, example: Mapping[str, Dense]) -> None:
        self.prover, self.example = prover, dict(example)
        self._done = len(prover.derivations), len(prover.concluded)

    def _take(self, step: Step) -> None:
        statement, note = step.statement, step.note
        if step.kind in ("part", "cite"):
            self._finish()
            self._start(Prover(), {})
        if step.kind == "cite":
            cited: Result = step.options["entry"].result
            if not cited.ok:
                raise Failure(f"it cites {note}, which failed")
            self._start(cited.prover.fork(), cited.example)
            self.axioms.update(cited.axioms)
            note = f"Take the setting and the conclusions of {note}: {cited.entry.statement}"
        elif step.kind == "example":
            self.example.update({name: _exact(value) for name, value in step.options.items()})
        elif step.kind == "check":
            if not step.options["test"]():
                raise Failure(f"not so: {note}")
            note = f"Computed exactly: {note}"
        elif step.kind == "axiom":
            self.axioms[note] = None
            note = f"By the {note} axiom{':' if statement is not None else '.'}"
        elif step.kind == "assume":
            note = "Assume:"
        elif step.kind == "show":
            assert statement is not None
            self._show(statement, step.options)
            note = note or "Then:"
        if statement is not None and step.kind in ("assume", "axiom"):
            self.prover.assume(statement)
        latest = next(
            (block for block in reversed(self.details) if isinstance(block, Paragraph)), None
        )
        if note and Paragraph(note) != latest:
            self.details.append(Paragraph(note))
        if statement is not None:
            self.details.append(formula_of(statement))
            if step.kind == "counterexample":
                self._counterexample(statement, **step.options)

    def _show(self, statement: Statement, options: Mapping[str, Any]) -> None:
        # A false step is best reported as such, and a failing search is slow.
        sides = [statement.left, statement.right]
        for instance in instances(self.prover.assumptions, sides, range(8, 12), self.example):
            with suppress(Undefined):
                if not instance.holds(statement):
                    raise Failure(
                        f"{text_of(statement)} is false at {instance_formula(instance).text}"
                    )
        try:
            theorem = self.prover.prove(statement, **options)
        except NotFound:
            raise Failure(f"no certificate for {text_of(statement)}") from None
        self.conditions.update(dict.fromkeys(conditions(*theorem.defined)))
        self.proved += 1

    def _counterexample(
        self, statement: Statement, given: Sequence[Statement], values: Mapping[str, Any]
    ) -> None:
        fixed = {name: _exact(value) for name, value in values.items()}
        for instance in instances(given, [statement.left, statement.right], range(40), fixed):
            with suppress(Undefined):
                if not instance.holds(statement):
                    self.details.append(instance_formula(instance, statement))
                    return
        raise Failure(f"not a counterexample to {text_of(statement)}")

    def _finish(self) -> None:
        """A part needs an instance of its assumptions, and SymPy's agreement."""
        from refpca.symbolic.search.witness import Replay

        prover = self.prover
        shown = [statement for statement, *_ in prover.concluded[self._done[1] :]]
        if not shown or not self.witnesses:
            return
        sides = [
            side
            for s in (*prover.assumptions, *(s for s, *_ in prover.concluded))
            for side in (s.left, s.right)
        ]
        for instance in instances(prover.assumptions, sides, range(600), self.example):
            with suppress(Undefined):
                if not all(map(instance.holds, shown)):
                    raise Failure("an instance of the assumptions breaks a conclusion")
                break
        else:
            raise Failure("no instance of the assumptions was found")
        least = least_sizes(*sides)
        for n, p, other in WITNESS_SIZES:
            sizes = {
                name: max(low, {"n": n, "p": p}.get(name, other)) for name, low in least.items()
            }
            if not Replay(prover, sizes).confirms(*self._done):
                raise Failure(f"SymPy disagrees at the sizes {sizes}")
            self.sizes[
                ", ".join(f"{name}={size}" for name, size in sorted(sizes.items())) or "scalars"
            ] = None

    def fields(self) -> dict[str, Any]:
        entry = self.entry
        return {
            "id": entry.id,
            "ok": self.ok,
            "statement": entry.statement,
            "status": entry.status,
            "scope": self.scope,
            "axioms": list(self.axioms),
            "conditions": list(self.conditions),
            "sympy_sizes": list(self.sizes),
            "limits": entry.limits or None,
            "error": self.error,
        }

    def blocks(self, with_steps: bool) -> Iterator[Block]:
        entry = self.entry
        yield Heading(f"{entry.id}: {'ok' if self.ok else 'FAILED'}")
        facts = [
            entry.statement,
            f"Scope: {self.scope}.",
            f"Axioms: {', '.join(self.axioms) or 'none'}.",
        ]
        facts += ["The usual wording is false; this is the correction."] * (
            entry.status == "corrected"
        )
        facts += [f"Not proved: {entry.limits}."] * bool(entry.limits)
        yield Paragraph(" ".join(facts))
        if self.error:
            yield Paragraph(f"Error: {self.error}.")
        if with_steps:
            yield from self.details
            if self.conditions:
                yield Paragraph(f"Provided that {' and '.join(self.conditions)}.")
            if self.sizes:
                yield Paragraph(
                    f"SymPy confirms each step on symbolic entries at: {'; '.join(self.sizes)}."
                )


def _exact(value: Any) -> Dense:
    return Dense.exact(value if isinstance(value, list | tuple | Dense) else [value])
