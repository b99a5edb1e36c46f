"""Checks one shipped proof step by step, and says what it rests on."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from refpca.formulas import Dense
from refpca.output.document import Block, Formula, Heading, Paragraph
from refpca.symbolic.axioms import Failure, instance_of_axiom
from refpca.symbolic.deadline import OutOfTime, time_limit
from refpca.symbolic.kernel.evaluation import Instance
from refpca.symbolic.kernel.expressions import (
    Expr,
    Statement,
    least_sizes,
    nodes,
    ones,
    sides_of,
    variables,
)
from refpca.symbolic.kernel.laws import LAWS
from refpca.symbolic.kernel.numbers import Undefined
from refpca.symbolic.kernel.rules import Rejected, Unsupported
from refpca.symbolic.language.conditions import conditions
from refpca.symbolic.language.mathematics import formula_of
from refpca.symbolic.language.printing import text_of
from refpca.symbolic.search import tactics
from refpca.symbolic.search.certificates import NotFound
from refpca.symbolic.search.prover import Lemma, Prover
from refpca.symbolic.search.refuter import instances
from refpca.symbolic.showing import Proof, instance_formula, joined, name_blocks, without_repeats

if TYPE_CHECKING:
    from refpca.symbolic.proof_language import Entry, Instruction

# Values for the sizes n and p; any other size takes the third.
_REPLAY_SIZES = ((2, 1, 1), (3, 2, 1), (2, 3, 2))
_ROOMY_SIZES = {"n": 2, "p": 2, "m": 2, "k": 1}  # for slices that fit none of those
_SECONDS = 60
# Each try at an instance has its own seed, and the later ones are larger.
_STEP_TRIES, _TRIES_FOR_LAWS, _WITNESSES_FOR_LAWS = range(8, 12), range(8, 60), 4
_COUNTEREXAMPLE_TRIES, _PART_TRIES = range(40), range(600)
_OPS_WITH_LAWS = ("inverse", "det", "rank", "root", "sqrt")


class Result:
    """The outcome of checking an entry. Nothing is stored from earlier runs."""

    def __init__(self, entry: "Entry", witnesses: bool = True, seconds: float = _SECONDS) -> None:
        self.entry, self.witnesses = entry, witnesses
        self.axioms: dict[str, None] = {}
        self.conditions: dict[Formula, None] = {}
        self.sizes: dict[str, None] = {}
        self.lemmas: list[Lemma] = []
        self.error: str | None = None
        self._is_general = self._rests_on_numbers = False
        self._details: list[Callable[[], Iterable[Block]]] = []
        self._roots: list[Expr] = []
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
        """Numbers may refute a claim or show that a condition is needed, but prove no theorem."""
        if not self._is_general:
            return "fixed instances"
        return "partial" if self.entry.limits or self._rests_on_numbers else "all sizes"

    def _start(self, prover: Prover, example: Mapping[str, Dense]) -> None:
        self.prover, self.example = prover, dict(example)
        self._just_used: list[Statement] = []
        # What a cited proof brings with it has been checked already.
        self._first_derivation, self._first_step = len(prover.derivations), len(prover.steps)
        self._shown, self._numbers = len(prover.steps), dict[Any, int]()

    def _say(self, *blocks: Block) -> None:
        self._details.append(lambda: blocks)

    def _tell_steps(self, note: str = "", only_needed: bool = False) -> None:
        """The prover's new steps; the note goes with the last. Writing them out can wait."""
        prover, numbers, new = self.prover, self._numbers, self.prover.steps[self._shown :]
        first, self._shown = self._first_step, len(prover.steps)

        def blocks() -> Iterator[Block]:
            proof = Proof(prover, numbers)
            for step in new:
                for own in proof.needed_for(step) if step is new[-1] or not only_needed else ():
                    if own not in numbers and prover.steps.index(own) >= first:
                        yield from proof.blocks(
                            own, note if own is new[-1] or own.reason == "assumed" else ""
                        )

        self._details.append(blocks)
        self._roots += sides_of(step.statement for step in new[-1 if only_needed else 0 :])

    def _take(self, step: "Instruction") -> None:
        statement, note, options = step.statement, step.note, step.options
        if step.kind in ("part", "cite"):
            self._finish()
            self._start(Prover(), {})
        match step.kind:
            case "part":
                self._say(Paragraph(note or "Afresh:"))
            case "cite":
                cited: Result = options["entry"].result
                if not cited.ok:
                    raise Failure(f"it cites {note}, which failed")
                self._start(cited.prover.fork(), cited.example)
                self.axioms.update(cited.axioms)
                self._say(
                    Paragraph(
                        f"Take the setting and the conclusions of {note}: {cited.entry.statement}"
                    )
                )
            case "example":
                self.example.update({name: _exact(value) for name, value in options.items()})
            case "check" | "cross-check":
                if not options["test"]():
                    raise Failure(f"not so: {note}")
                self._rests_on_numbers |= step.kind == "check" and self.entry.status == "holds"
                self._say(Paragraph(f"Computed exactly: {note}"))
            case "axiom":
                self._axiom(note, **options)
            case "rule":
                self._use(**options)
            case "assume" | "induction":
                assert statement is not None
                if step.kind == "induction":
                    self._induction(**options)
                self.prover.assume(statement)
                self._tell_steps(
                    "By the induction axiom, suppose that:" * (step.kind == "induction")
                )
            case "show":
                assert statement is not None
                self._show(statement, **options)
                self._tell_steps(note, only_needed=True)
            case "counterexample":
                assert statement is not None
                self._say(Paragraph(note), formula_of(statement))
                self._roots += statement.sides
                self._counterexample(statement, **options)

    def _axiom(self, name: str, statements: Sequence[Statement], parts: Mapping[str, Expr]) -> None:
        roots = sides_of(step.statement for step in self.prover.steps)
        used = {*variables(*roots), *least_sizes(*roots)}
        premises, provided = instance_of_axiom(name, parts, used)
        for premise in premises:
            self._show(premise)
        self._tell_steps(only_needed=True)
        texts = set(map(text_of, provided))
        for statement in statements or provided:
            if text_of(statement) not in texts:
                raise Failure(f"the {name} axiom does not give {text_of(statement)}")
            self.prover.assume(statement)
        self.axioms[name] = None
        setting = f"Let the maximum be reached at {text_of(parts['a'])}. " if "a" in parts else ""
        self._tell_steps(f"{setting}By the {name} axiom:")

    def _induction(self, state: Sequence[Expr], given: Sequence[Statement]) -> None:
        names = [own.data[0] for own in state if own.op == "symbol"]
        if len(set(names)) < len(state) or variables(*sides_of(given)).keys() & set(names):
            raise Failure("the state of an induction must be variables of which nothing is assumed")
        self.axioms["induction"] = None

    def _instances(self, roots: Sequence[Expr], tries: range) -> Iterator[Instance]:
        return instances(self.prover.assumptions, roots, tries, self.example)

    def _use(self, rule: "str | Entry", given: Mapping[str, Any]) -> None:
        for own in given.values():
            value = own if isinstance(own, Expr) else ones(own)
            self.prover.state(value == value)
        start = len(self.prover.steps)
        context = tactics.context_of(self.prover, [], lambda _: ())
        rules = [LAWS[rule]] if isinstance(rule, str) else rule.lemmas
        if not (rules and all(context.apply(own, 1, **given) for own in rules)):
            raise Failure(
                f"the premises of {rule if isinstance(rule, str) else rule.id} are not proved"
            )
        self._just_used += [step.statement for step in self.prover.steps[start:]]
        self._tell_steps()

    def _show(
        self,
        statement: Statement,
        squares: Sequence[Expr] = (),
        using: Sequence[Statement] | None = None,
        is_lemma: bool = False,
        by_spectrum: bool = False,
    ) -> None:
        using, self._just_used = None if using is None else [*using, *self._just_used], []
        # A false step is best reported as such, and a failing search is slow.
        witnesses = list(self._instances(statement.sides, _STEP_TRIES))
        for instance in witnesses:
            with suppress(Undefined):
                if not instance.holds(statement):
                    raise Failure(
                        f"{text_of(statement)} is false at {instance_formula(instance).text}"
                    )
        has_laws = any(own.op in _OPS_WITH_LAWS for own in nodes(*statement.sides))
        try:
            if using is None and (by_spectrum or has_laws or statement.relation.isalpha()):
                more = instances(self.prover.assumptions, statement.sides, _TRIES_FOR_LAWS)
                witnesses += islice(more, _WITNESSES_FOR_LAWS)
                theorem = tactics.prove(self.prover, statement, witnesses, lambda _: (), squares)
                self.prover.levels = {}
            else:
                theorem = self.prover.prove(statement, squares, using)
        except NotFound:
            raise Failure(f"no certificate for {text_of(statement)}") from None
        self.conditions.update(
            dict.fromkeys(conditions(*sides_of([*self.prover.assumptions, statement])))
        )
        is_trivial = text_of(statement.left) == text_of(statement.right) or not (
            variables(*statement.sides) or least_sizes(*statement.sides)
        )
        self._is_general |= not is_trivial
        if is_lemma:
            self.lemmas.append(Lemma(self.entry.id, self.entry.statement, theorem))

    def _counterexample(
        self, statement: Statement, given: Sequence[Statement], values: Mapping[str, Any]
    ) -> None:
        fixed = {name: _exact(value) for name, value in values.items()}
        for instance in instances(given, statement.sides, _COUNTEREXAMPLE_TRIES, fixed):
            with suppress(Undefined):
                if not instance.holds(statement):
                    self._say(instance_formula(instance, statement))
                    return
        raise Failure(f"not a counterexample to {text_of(statement)}")

    def _finish(self) -> None:
        """A part needs an instance of its assumptions, and SymPy's agreement."""
        prover = self.prover
        shown = [
            step.statement for step in prover.steps[self._first_step :] if step.reason == "algebra"
        ]
        if not shown or not self.witnesses:
            return
        sides = sides_of(step.statement for step in prover.steps)
        for instance in self._instances(sides, _PART_TRIES):
            with suppress(Undefined):
                if not all(map(instance.holds, shown)):
                    raise Failure("an instance of the assumptions breaks a conclusion")
                break
        else:
            raise Failure("no instance of the assumptions was found")
        self._replay(least_sizes(*sides))

    def _replay(self, least: Mapping[str, int]) -> None:
        usual = [self._is_replayed(least, {"n": n, "p": p}, other) for n, p, other in _REPLAY_SIZES]
        if not (any(usual) or self._is_replayed(least, _ROOMY_SIZES, 1)):
            raise Failure("SymPy could replay it at none of its sizes")

    def _is_replayed(self, least: Mapping[str, int], named: Mapping[str, int], other: int) -> bool:
        """False if a slice does not fit these sizes."""
        from refpca.symbolic.search.witness import Replay

        names = filter(str.isidentifier, least)
        sizes = {name: max(least[name], named.get(name, other)) for name in names}
        try:
            if not Replay(self.prover, sizes).confirms(self._first_derivation, self._first_step):
                raise Failure(f"SymPy disagrees at the sizes {sizes}")
        except Undefined:
            return False
        told = ", ".join(f"{name}={size}" for name, size in sorted(sizes.items()))
        self.sizes[told or "scalars"] = None
        return True

    @cached_property
    def _steps_shown(self) -> list[Block]:
        return list(without_repeats(block for blocks in self._details for block in blocks()))

    def fields(self) -> dict[str, Any]:
        entry = self.entry
        return {
            "id": entry.id,
            "ok": self.ok,
            "statement": entry.statement,
            "status": entry.status,
            "scope": self.scope,
            "axioms": list(self.axioms),
            "conditions": [own.text for own in self.conditions],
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
        if entry.status == "corrected":
            facts.append("The usual wording is false; this is the correction.")
        if entry.limits:
            facts.append(f"Not proved: {entry.limits}.")
        yield Paragraph(" ".join(facts))
        if self.error:
            yield Paragraph(f"Error: {self.error}.")
        if with_steps:
            yield from name_blocks(self._roots)
            yield from self._steps_shown
            if self.conditions:
                yield from (Paragraph("Throughout, provided that:"), joined(list(self.conditions)))
            if self.sizes:
                yield Paragraph(
                    f"SymPy confirms each step on symbolic entries at: {'; '.join(self.sizes)}."
                )


def _exact(value: Any) -> Dense:
    return Dense.exact(value if isinstance(value, list | tuple | Dense) else [value])
