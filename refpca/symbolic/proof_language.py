"""The language in which the shipped proofs are written."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from refpca.symbolic.deadline import unlimited
from refpca.symbolic.kernel.expressions import (
    Expr,
    Statement,
)
from refpca.symbolic.proof_checking import Result
from refpca.symbolic.search.prover import Lemma

__all__ = ["Entry", "Result", "Script", "undefined"]


@dataclass
class Instruction:
    kind: str
    """assume, axiom, rule, cite, show, example, counterexample, check, cross-check or part."""
    statement: Statement | None = None
    note: str = ""
    options: dict[str, Any] = field(default_factory=dict)


class Script:
    """Records the steps of a proof; `Result` checks them."""

    def __init__(self) -> None:
        self.steps: list[Instruction] = []

    def part(self, note: str = "") -> None:
        """Start again with no assumptions."""
        self.steps.append(Instruction("part", None, note))

    def cite(self, theorem: "Entry") -> None:
        """Start from the assumptions and conclusions of another proof's last part."""
        self.steps.append(Instruction("cite", None, theorem.id, {"entry": theorem}))

    def assume(self, *statements: Statement) -> list[Statement]:
        self.steps += [Instruction("assume", statement) for statement in statements]
        return list(statements)

    def axiom(self, name: str, *statements: Statement, **parts: Expr) -> list[Statement]:
        """Take the instance of an axiom that `parts` give, or only these of its statements."""
        self.steps.append(
            Instruction("axiom", None, name, {"statements": statements, "parts": parts})
        )
        return list(statements)

    def use(self, rule: "str | Entry", **given: Any) -> None:
        """Take an instance of one of the kernel's laws, or of another proof's lemmas."""
        self.steps.append(Instruction("rule", None, "", {"rule": rule, "given": given}))

    def example(self, **values: Any) -> None:
        """Values that help to find an instance of this part's assumptions."""
        self.steps.append(Instruction("example", None, "", values))

    def show(
        self,
        statement: Statement,
        note: str = "",
        squares: Sequence[Expr] = (),
        using: Sequence[Statement] | None = None,
        is_lemma: bool = False,
        by_spectrum: bool = False,
    ) -> Statement:
        """`using` narrows the search to those statements, and to what `use` has just given.

        A lemma serves other proofs and `audit`. `by_spectrum` writes matrices by their axes.
        """
        options = {
            "squares": squares,
            "using": using,
            "is_lemma": is_lemma,
            "by_spectrum": by_spectrum,
        }
        self.steps.append(Instruction("show", statement, note, options))
        return statement

    def counterexample(
        self, note: str, statement: Statement, given: Sequence[Statement] = (), **values: Any
    ) -> None:
        """These values meet `given`, and make the statement false."""
        self.steps.append(
            Instruction("counterexample", statement, note, {"given": given, "values": values})
        )

    def check(self, note: str, test: Callable[[], object]) -> None:
        """An exact computation on fixed numbers, which must come out true."""
        self.steps.append(Instruction("check", None, note, {"test": test}))

    def cross_check(self, note: str, test: Callable[[], object]) -> None:
        """As `check`, but only a second opinion on what the steps prove."""
        self.steps.append(Instruction("cross-check", None, note, {"test": test}))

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
        self.assume(*given)
        self.show(claim(*start))
        self.part("From one step to the next:")
        self.assume(*given)
        self.steps.append(
            Instruction("induction", claim(*state), "", {"state": state, "given": given})
        )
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

    def steps(self) -> list[Instruction]:
        script = Script()
        self.write(script)
        return script.steps

    @cached_property
    def result(self) -> "Result":
        return Result(self)

    @cached_property
    def lemmas(self) -> list[Lemma]:
        """Checked by the kernel alone, which is quick."""
        with unlimited():
            checked = vars(self).get("result") or Result(self, witnesses=False)
        return checked.lemmas if checked.ok else []
