"""Proves or refutes the claims in a file, link by link."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import permutations
from random import Random
from typing import Any

from refpca.formulas import Dense, exact_text
from refpca.output.document import Block, Formula, Heading, Paragraph
from refpca.output.latex import latex_text
from refpca.output.printable import FORMAT_VERSION, Printable
from refpca.progress import track
from refpca.symbolic.deadline import OutOfTime, time_limit
from refpca.symbolic.kernel.evaluation import Instance, Undefined
from refpca.symbolic.kernel.expressions import Expr, Statement, least_sizes, nodes, variables
from refpca.symbolic.kernel.rules import Rejected, Theorem, Unsupported
from refpca.symbolic.language.printing import conditions, formula_of, text_of, value_text
from refpca.symbolic.language.reader import Claim, read_claims
from refpca.symbolic.language.ties import ambiguity
from refpca.symbolic.search.prover import NotFound, Prover
from refpca.symbolic.search.refuter import instances

Library = Sequence[tuple[str, Statement, bool]]
"""Statements that a claim may resemble, each with its theorem's id and whether it holds there."""

_FIRST_TRIES, _ALL_TRIES = 40, 1500
_RANKS = ("refuted", "undecided", "proved")


def worst(verdicts: Sequence[str]) -> str:
    return min(verdicts, key=_RANKS.index)


def _plain(value: Dense, expr: Expr) -> Any:
    return (
        exact_text(value[0, 0])
        if expr.is_scalar
        else [list(map(exact_text, row)) for row in value.rows]
    )


def instance_fields(instance: Instance, roots: Sequence[Expr]) -> dict[str, Any]:
    values = {name: _plain(instance.values[name], v) for name, v in variables(*roots).items()}
    return {"sizes": dict(instance.sizes), "values": values}


def instance_formula(instance: Instance, statement: Statement | None = None) -> Formula:
    """The sizes, the variables, and the values of a statement's two sides."""
    lines = [", ".join(f"{name} = {size}" for name, size in instance.sizes.items())] * bool(
        instance.sizes
    )
    lines += [f"{name} = {value_text(value)}" for name, value in sorted(instance.values.items())]
    if statement is not None:
        lines.append(f"left side  = {value_text(instance.value(statement.left))}")
        lines.append(f"right side = {value_text(instance.value(statement.right))}")
    rows = " \\\\ ".join(f"\\texttt{{{latex_text(line)}}}" for line in lines)
    return Formula("\n".join(lines), f"\\begin{{array}}{{l}} {rows} \\end{{array}}")


@dataclass
class Link:
    statement: Statement
    assumptions: tuple[Statement, ...]
    theorem: Theorem | None = None
    counterexample: Instance | None = None
    witness: Instance | None = None
    tested: int = 0
    obstacle: str = "the search for a certificate found none"
    matches: list[str] = field(default_factory=list)
    ambiguity: str | None = None

    @property
    def verdict(self) -> str:
        return "refuted" if self.counterexample else "proved" if self.theorem else "undecided"

    @property
    def roots(self) -> list[Expr]:
        return [side for s in (*self.assumptions, self.statement) for side in (s.left, s.right)]

    @property
    def conditions(self) -> list[str]:
        return conditions(*(self.theorem.defined if self.theorem else self.roots))

    @property
    def message(self) -> str | None:
        if self.ambiguity:
            return self.ambiguity
        if self.verdict == "proved" and not self.witness:
            return (
                "No witness: no instance of the assumptions and conditions was found. If they "
                "contradict each other, this proof says nothing."
            )
        if self.verdict != "undecided":
            return None
        if not self.tested:
            return (
                "No instance was found at which the assumptions hold and no divisor is 0, "
                f"and {self.obstacle}. Check the assumptions, or state them as simple equalities."
            )
        hint = (
            ""
            if self.statement.relation == "=="
            else ", or name what is squared, as in claim(a >= b, squares=[x - y])"
        )
        return (
            f"It held on all {self.tested} exact instances of the assumptions that were built, and "
            f"{self.obstacle}. Split it into a chain of smaller steps, or claim a lemma "
            f"first{hint}."
        )

    def fields(self) -> dict[str, Any]:
        statement, example = self.statement, None
        if found := self.counterexample:
            sides = {
                key: _plain(found.value(side), side)
                for key, side in (("left", statement.left), ("right", statement.right))
            }
            example = {**instance_fields(found, self.roots), **sides}
        return {
            "statement": text_of(statement),
            "verdict": self.verdict,
            "conditions": self.conditions,
            "counterexample": example,
            "witness": self.witness and instance_fields(self.witness, self.roots),
            "message": self.message,
            "matches": self.matches,
        }

    def refute(self, tries: range) -> None:
        for instance in instances(self.assumptions, self.roots, tries):
            with suppress(Undefined):
                holds = instance.holds(self.statement)
                self.witness, self.tested = self.witness or instance, self.tested + 1
                if not holds:
                    self.counterexample = instance
                if not holds or self.theorem:
                    return

    def prove(self, squares: Sequence[Expr], lemmas: Sequence["Link"], seconds: float) -> None:
        own = set(self.conditions)
        usable = [
            lemma.statement for lemma in lemmas if lemma.theorem and set(lemma.conditions) <= own
        ]
        literal = any(
            type(dim) is int and dim > 1
            for e in nodes(*self.roots)
            for dim in (*e.dims, getattr(e.data, "dim", 1))
        )
        passes: list[tuple[list[Statement], bool]]
        passes = [([], False)] + [(usable, False)] * bool(usable) + [([], True)] * literal
        for earlier, expand in passes:
            try:
                with time_limit(seconds / len(passes)):
                    prover = Prover(expand)
                    for statement in (*self.assumptions, *earlier):
                        prover.assume(statement)
                    self.theorem = prover.prove(self.statement, squares)
                return
            except (NotFound, Rejected):
                continue
            except OutOfTime:
                self.obstacle = "the search for a certificate ran out of time (see --timeout)"
            except Unsupported as reason:
                self.obstacle = f"no proof was tried, since {reason}"


def _judge(link: Link, claim: Claim, lemmas: Sequence[Link], seconds: float) -> None:
    link.ambiguity = ambiguity(link.statement, claim.assumptions, claim.gradients)
    if link.ambiguity:
        return
    with suppress(OutOfTime), time_limit(seconds / 5):
        link.refute(range(_FIRST_TRIES))
    if link.counterexample:
        return
    link.prove(claim.squares, lemmas, seconds * 0.55)
    if not (link.theorem and link.witness):
        with suppress(OutOfTime), time_limit(seconds * 0.25):
            link.refute(range(_FIRST_TRIES, _ALL_TRIES))


def _has_form(statement: Statement, known: Statement) -> bool:
    """Whether, with its variables renamed, it has the same two sides at a random point."""
    ours, theirs = (list(variables(s.left, s.right).values()) for s in (statement, known))
    if (
        len(ours) != len(theirs)
        or not 1 < len(ours) < 7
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


@dataclass(frozen=True, repr=False, eq=False)
class Audit(Printable):
    claims: tuple[tuple[int, list[Link]], ...]
    """Each claim's line, and its links."""

    @property
    def verdicts(self) -> list[str]:
        return [worst([link.verdict for link in links]) for _, links in self.claims]

    @property
    def is_settled(self) -> bool:
        """Whether every claim is proved, under assumptions that are seen to be possible."""
        return all(link.theorem and link.witness for _, links in self.claims for link in links)

    def to_dict(self) -> dict[str, Any]:
        claims = []
        for (line, links), verdict in zip(self.claims, self.verdicts, strict=True):
            fields = [link.fields() for link in links]
            deciding = next(own for own in fields if own["verdict"] == verdict)
            claims.append(
                {
                    "line": line,
                    "verdict": verdict,
                    "links": fields,
                    "first_broken_link": None
                    if verdict == "proved"
                    else fields.index(deciding) + 1,
                    "conditions": list(dict.fromkeys(c for link in links for c in link.conditions)),
                    "counterexample": deciding["counterexample"],
                    "witness": deciding["witness"] if all(link.witness for link in links) else None,
                    "message": deciding["message"]
                    or next(filter(None, (own["message"] for own in fields)), None),
                    "matches": [name for link in links for name in link.matches],
                }
            )
        return {"format_version": FORMAT_VERSION, "claims": claims}

    def blocks(self) -> Iterator[Block]:
        for (line, links), verdict in zip(self.claims, self.verdicts, strict=True):
            flagged = verdict == "proved" and not all(link.witness for link in links)
            yield Heading(f"Line {line}: {verdict}{', but with no witness' * flagged}")
            broken = next((link for link in links if link.counterexample), None)
            for number, link in enumerate(links, 1):
                if len(links) > 1:
                    yield Paragraph(
                        f"Link {number}: "
                        f"{link.verdict}{', the first that breaks' * (link is broken)}."
                    )
                yield formula_of(link.statement)
                if link.counterexample:
                    yield Paragraph("A counterexample, which meets every assumption:")
                    yield instance_formula(link.counterexample, link.statement)
                elif link.theorem and link.conditions:
                    yield Paragraph(f"Provided that {' and '.join(link.conditions)}.")
                if link.message:
                    yield Paragraph(link.message)
                if link.matches:
                    yield Paragraph(
                        f"Assumptions apart, it has the form of {'; '.join(link.matches)}. "
                        "See 'refpca prove'."
                    )
        yield Paragraph(
            ", ".join(f"{self.verdicts.count(name)} {name}" for name in reversed(_RANKS)) + "."
        )


def audit_claims(source: str, name: str, seconds: float, library: Library = ()) -> Audit:
    """`seconds` is the time limit of each claim. A proved link is a lemma for those after it."""
    judged: list[Link] = []
    claims = []
    for claim in track(read_claims(source, name), "auditing"):
        links = [Link(statement, claim.assumptions) for statement in claim.links]
        for link in links:
            share = seconds / len(links)
            _judge(link, claim, judged, share * 0.95)
            with suppress(OutOfTime), time_limit(share * 0.05):
                link.matches += dict.fromkeys(
                    title if holds else f"a refuted variant of {title}"
                    for title, known, holds in library
                    if (holds or not link.theorem) and _has_form(link.statement, known)
                )
            judged.append(link)
        claims.append((claim.line, links))
    return Audit(tuple(claims))
