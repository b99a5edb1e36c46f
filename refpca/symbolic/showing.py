"""Writes out a proof: the names, the assumptions, and each step that the conclusion rests on."""

import inspect
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from operator import add, mul

from refpca import formulas
from refpca.output.document import Block, Formula, Paragraph
from refpca.symbolic.kernel.evaluation import Instance
from refpca.symbolic.kernel.expressions import (
    Expr,
    Meaningless,
    Statement,
    lift,
    matrix,
    nodes,
    variables,
)
from refpca.symbolic.kernel.functions import sumsq
from refpca.symbolic.kernel.laws import Law
from refpca.symbolic.kernel.polynomials import Index, Poly
from refpca.symbolic.kernel.rules import Term
from refpca.symbolic.language.builtins import OUTCOME, is_random
from refpca.symbolic.language.conditions import condition_formula, is_plain
from refpca.symbolic.language.labels import is_labelled
from refpca.symbolic.language.mathematics import formula_of, gathered, latex_of, value_latex
from refpca.symbolic.language.printing import text_of, value_text
from refpca.symbolic.search.prover import Derivation, Lemma, Prover, Step

_GLOSSARY = {
    "worst": "worst(S) is a vector x with x'Sx < 0, if there is one",
    "null": "null(A) is a vector x with Ax = 0 that is not 0, if there is one",
    "lower": "lower(p), or L, has 1 on and below its diagonal, and so forms partial sums",
    "step": "positives(v), or [v > 0], has 1 where v is positive and otherwise 0",
}
_PLAIN = ("squared_norm", "dot", "diag", "total", "positives", "reciprocals")
_AS_FORMULA = {"cov": "covariance", "center": "center", "mean": "mean"}


def joined(lines: Sequence[Formula]) -> Formula:
    return Formula("\n".join(own.text for own in lines), gathered([own.latex for own in lines]))


def instance_formula(instance: Instance, statement: Statement | None = None) -> Formula:
    """The sizes, the variables, and the values of a statement's sides."""
    sizes = instance.sizes.items()
    lines = [
        Formula(
            ", ".join(f"{name} = {size}" for name, size in sizes),
            r",\quad ".join(f"{latex_of(name)} = {size}" for name, size in sizes),
        )
    ] * bool(sizes)
    values = [(name, latex_of(name), value) for name, value in sorted(instance.values.items())]
    if statement is not None:
        titles = ["matrix"] if statement.relation.isalpha() else ["left side ", "right side"]
        sides = zip(titles, statement.sides, strict=False)
        values += [
            (title, f"\\text{{{title.strip()}}}", instance.value(side)) for title, side in sides
        ]
    return joined(
        [
            *lines,
            *(Formula(f"{a} = {value_text(x)}", f"{b} = {value_latex(x)}") for a, b, x in values),
        ]
    )


def _declaration(name: str, variable: Expr) -> Formula:
    (height, width), shown = variable.dims, latex_of(name)
    if width == OUTCOME.dim:
        return Formula(
            f"{name}: random, of size {height}",
            f"{shown} \\text{{ random in }} \\mathbf{{R}}^{{{latex_of(height)}}}",
        )
    if variable.is_scalar:
        return Formula(f"{name}: scalar", f"{shown} \\in \\mathbf{{R}}")
    dims = [height] if width == 1 else [height, width]
    kind, power = ", symmetric" * variable.data[1], r" \times ".join(map(latex_of, dims))
    text = f"vector of {height}" if width == 1 else f"{height} x {width}{kind}"
    return Formula(
        f"{name}: {text}",
        f"{shown} \\in \\mathbf{{R}}^{{{power}}}" + f"\\text{{{kind}}}" * bool(kind),
    )


def _definition(label: Expr) -> Statement | None:
    """An abbreviation, or a formula in terms of its own parameters."""
    name, arguments, options = label.data
    if any(isinstance(own, Expr) and is_random(own) for own in arguments):
        return None
    if name == "=":
        return Statement(label, "==", label.args[0])
    function = getattr(formulas, _AS_FORMULA.get(name, name), None)
    if (
        name in _PLAIN
        or not hasattr(function, "__wrapped__")
        or label.args[0].op == "sum"
        or (name == "cov" and len(arguments) > 1)
    ):
        return None
    assert function is not None
    names = inspect.signature(function).parameters
    generic = [
        matrix(own, *value.dims) if isinstance(value, Expr) else value
        for own, value in zip(names, arguments, strict=False)
    ]
    with suppress(Meaningless):
        body = function(*generic, **options).args[0]
        return Statement(body.labelled(name, generic, options), "==", body)
    return None


def _visible(roots: Iterable[Expr]) -> Iterator[Expr]:
    """The parts that are printed, and not those behind a label."""
    seen, waiting = set(), list(roots)[::-1]
    while waiting:
        if id(expr := waiting.pop()) not in seen:
            seen.add(id(expr))
            yield expr
            shown = expr.data[1] if expr.op == "label" else expr.args
            waiting += [own for own in reversed(shown) if isinstance(own, Expr)]


def name_blocks(roots: Sequence[Expr]) -> Iterator[Block]:
    """The variables, and the definition of each name that these use."""
    lines = [
        _declaration(name, own)
        for name, own in sorted(variables(*roots).items())
        if own.dims[0] != OUTCOME.dim
    ]
    definitions: dict[str, Statement] = {}
    waiting = list(roots)
    while waiting:
        for expr in _visible([waiting.pop(0)]):
            if expr.op != "label":
                continue
            key = str(expr.data[1][0] if is_labelled(expr, "=") else expr.data[0])
            if key not in definitions and (found := _definition(expr)) is not None:
                definitions[key] = found
                waiting.append(found.right)
    lines += [
        Formula(f"{text_of(own.left)} = {text_of(own.right)}", latex_of(own))
        for own in definitions.values()
    ]
    if lines:
        yield from (Paragraph("With:"), joined(lines))
    ops = {own.op for own in nodes(*roots)}
    if words := [text for op, text in _GLOSSARY.items() if op in ops]:
        yield Paragraph(f"Here {'; '.join(words)}.")
    if any(own.dims[0] == OUTCOME.dim for own in variables(*roots).values()):
        yield Paragraph(
            "Pr holds the probabilities of Ω outcomes, and a random vector has a column for each. "
            "Some such distribution matches all the moments that a claim names."
        )


class Proof:
    """The steps of a prover, numbered as they are shown."""

    def __init__(self, prover: Prover, numbers: dict[Step, int] | None = None) -> None:
        self._prover = prover
        self._owners = {number: step for step in prover.steps for number, *_ in step.facts}
        self._derivations = {own.number: own for own in prover.derivations}
        self.numbers = {} if numbers is None else numbers

    def _inner(self, step: Step) -> tuple[list[Step], list[Derivation]]:
        """The steps that a certificate uses, and its own derivations, the last first."""
        waiting, used, own = [number for number, *_ in step.facts], dict[Step, None](), {}
        while waiting:
            number = waiting.pop(0)
            if self._owners.get(number, step) is not step:
                used[self._owners[number]] = None
            elif number in self._derivations and number not in own:
                own[number] = self._derivations[number]
                waiting += [k for term in own[number].terms for k, _ in term.uses]
        return list(used), list(own.values())

    def grounds(self, step: Step) -> Sequence[Step]:
        return self._inner(step)[0] if step.reason == "algebra" else step.premises

    def needed_for(self, last: Step) -> list[Step]:
        needed = {last}
        for step in reversed(self._prover.steps):
            if step in needed:
                needed.update(self.grounds(step))
        return [
            own
            for own in self._prover.steps
            if own in needed and (own is last or not is_plain(own.statement))
        ]

    def _summand(self, term: Term, outer: Sequence[Index]) -> Expr:
        reifier, facts = self._prover.reifier, self._prover.kernel.facts
        weights = [
            facts[k].poly.renamed(dict(zip(facts[k].free, at, strict=True))) for k, at in term.uses
        ]
        looped = sorted({i for poly in weights for i in poly.free()} - set(outer))
        inside = [i for i in term.multiplier.free() if i in term.summed and i not in looped]
        looped += [i for i in term.summed if i not in looped and i not in inside[-2:]]
        places = {index: reifier.position(index, k) for k, index in enumerate((*outer, *looped))}
        parts = [reifier.expr(poly, (), places) for poly in weights]
        if term.multiplier.terms != Poly.of().terms:
            root = reifier.expr(term.multiplier, inside[-2:], places)
            parts.append(root**2 if root.is_scalar else sumsq(root))
        value = reduce(mul, parts) if parts else lift(1)
        for index in reversed(looped):
            value = Expr("sum", value.dims, value, data=places[index])
        if term.weight == 1:
            return value
        return lift(term.weight) * value if parts else lift(term.weight)

    def squares(self, step: Step) -> Iterator[tuple[Derivation, Expr]]:
        """Each sum of squares in its certificate, without the multiples of equalities."""
        facts = self._prover.kernel.facts
        for own in self._inner(step)[1] if step.reason == "algebra" else ():
            signed = [
                term for term in own.terms if all(facts[k].relation != "==" for k, _ in term.uses)
            ]
            is_rescaling = len(signed) == 1 and any(
                k in self._derivations and k not in self._owners for k, _ in signed[0].uses[:1]
            )
            is_a_sum = all(
                t.multiplier.terms == Poly.of().terms and len(t.uses) < 2 and not t.summed
                for t in signed
            )
            if not is_a_sum and not is_rescaling:
                outer = () if own.by_norm else facts[own.number].free
                yield own, reduce(add, (self._summand(term, outer) for term in signed))

    def _reason(self, step: Step) -> str:
        cited = [self.numbers[own] for own in self.grounds(step) if own in self.numbers]
        given = f", from {', '.join(f'({number})' for number in sorted(set(cited)))}" * bool(cited)
        if isinstance(rule := step.reason, Law):
            return f"By the law {rule.name} ({rule.sentence}){given}:"
        if isinstance(rule, Lemma):
            return (
                f"By the theorem {rule.name}{given}:"
                if rule.name
                else f"Since {rule.sentence}{given}:"
            )
        return {"assumed": "Assume:", "defined": "Provided that:"}.get(rule, f"By algebra{given}:")

    def blocks(self, step: Step, note: str = "") -> Iterator[Block]:
        self.numbers[step] = number = len(self.numbers) + 1
        yield Paragraph(
            f"{note} {self._reason(step)}".strip()
            if step.reason == "algebra"
            else note or self._reason(step)
        )
        shown = (
            condition_formula(step.statement)
            if step.reason == "defined"
            else formula_of(step.statement)
        )
        yield Formula(f"({number})  {shown.text}", f"{shown.latex} \\tag{{{number}}}")
        for position, (own, total) in enumerate(self.squares(step)):
            if not position:
                subject = "minus the square of the difference" if own.by_norm else "the difference"
                is_direct = any(own.number == k for k, *_ in step.facts)
                yield Paragraph(
                    f"since {subject}{'' if is_direct else ', with its denominators cleared,'} "
                    "equals"
                )
            else:
                yield Paragraph("and a denominator has its sign from")
            yield formula_of(total)


def without_repeats(blocks: Iterable[Block]) -> Iterator[Block]:
    """One "Assume:" serves a run of assumptions."""
    latest = None
    for block in blocks:
        if block != latest:
            yield block
        latest = block if isinstance(block, Paragraph) else latest
