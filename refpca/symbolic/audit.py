"""Proves or refutes the claims in a file, link by link."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from refpca.formulas import Dense, exact_text
from refpca.output.document import Block, Formula, Heading, Paragraph
from refpca.output.printable import FORMAT_VERSION, Printable
from refpca.output.render import text_lines
from refpca.progress import track
from refpca.symbolic.deadline import OutOfTime, share_of_time, time_limit
from refpca.symbolic.kernel.evaluation import Instance
from refpca.symbolic.kernel.expressions import Expr, Statement, nodes, sides_of, variables
from refpca.symbolic.kernel.gradients import SYMMETRIC_READINGS
from refpca.symbolic.kernel.numbers import Undefined
from refpca.symbolic.kernel.rules import Rejected, Theorem, Unsupported
from refpca.symbolic.language.conditions import adds_no_condition, conditions, rests_on
from refpca.symbolic.language.labels import is_labelled
from refpca.symbolic.language.mathematics import formula_of
from refpca.symbolic.language.printing import text_of
from refpca.symbolic.language.reader import Claim, read_claims
from refpca.symbolic.language.ties import ambiguity
from refpca.symbolic.resemblance import has_form
from refpca.symbolic.search import spectra, tactics
from refpca.symbolic.search.certificates import NotFound
from refpca.symbolic.search.prover import Prover
from refpca.symbolic.search.refuter import instances
from refpca.symbolic.showing import Proof, instance_formula, joined, name_blocks, without_repeats

Known = Sequence[tuple[str, Statement, bool]]
"""Statements that a claim may resemble, each with its theorem's id and whether it holds there."""

_FIRST_TRIES, _ALL_TRIES = 150, 1500
_FIRST_INSTANCES, _WITNESSES_KEPT = 25, 5
# Shares of a claim's time: to judge it, and to find the theorems that it resembles.
_JUDGING, _MATCHING = 0.95, 0.04
# Shares of what is left: for a first look for a counterexample, and then for a proof.
_FIRST_LOOK, _PROVING = 0.15, 0.75
_RANKS = ("refuted", "undecided", "proved")


def worst(verdicts: Sequence[str]) -> str:
    return min(verdicts, key=_RANKS.index)


def _plain(value: Dense, expr: Expr) -> Any:
    rows = [list(map(exact_text, row)) for row in value.rows]
    return rows[0][0] if expr.is_scalar else rows


def _has_literal_size(roots: Sequence[Expr]) -> bool:
    dims = (dim for own in nodes(*roots) for dim in (*own.dims, getattr(own.data, "dim", 1)))
    return any(type(dim) is int and dim > 1 for dim in dims)


def instance_fields(instance: Instance, roots: Sequence[Expr]) -> dict[str, Any]:
    values = {name: _plain(instance.values[name], v) for name, v in variables(*roots).items()}
    return {"sizes": dict(instance.sizes), "values": values}


@dataclass
class Link:
    statement: Statement
    assumptions: tuple[Statement, ...]
    theorem: Theorem | None = None
    counterexample: Instance | None = None
    tested: list[Instance] = field(default_factory=list)
    """The instances of the assumptions at which it was tried."""
    prover: Prover | None = None
    obstacle: str = "the search for a certificate found none"
    matches: list[str] = field(default_factory=list)
    ambiguity: str | None = None
    reading: str | None = None
    """Of a gradient by a symmetric matrix."""

    @property
    def witness(self) -> Instance | None:
        return self.tested[0] if self.tested else None

    @property
    def verdict(self) -> str:
        return "refuted" if self.counterexample else "proved" if self.theorem else "undecided"

    @property
    def roots(self) -> list[Expr]:
        return sides_of((*self.assumptions, self.statement))

    @property
    def conditions(self) -> list[Formula]:
        """A proof can use no others: each step and each lemma is held to these."""
        return conditions(*self.roots)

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
        hint = ", or name what is squared, as in claim(a >= b, squares=[x - y])"
        return (
            f"It held on all {len(self.tested)} exact instances of the assumptions that were "
            f"built, and {self.obstacle}. Split it into a chain of smaller steps, or claim a lemma "
            f"first{'' if self.statement.relation == '==' else hint}."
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
            "conditions": [own.text for own in self.conditions],
            "proof": list(text_lines(self.proof_blocks())) if self.theorem else None,
            "gradient": self.reading,
            "counterexample": example,
            "witness": self.witness and instance_fields(self.witness, self.roots),
            "message": self.message,
            "matches": self.matches,
        }

    def refute(self, tries: range, enough: int) -> None:
        for instance in instances(self.assumptions, self.roots, tries):
            instance = Instance(instance.sizes, instance.values)  # only these come from the search
            with suppress(Undefined):
                if not all(map(instance.holds, self.assumptions)):
                    continue
                holds = instance.holds(self.statement)
                self.tested.append(instance)
                if not holds:
                    self.counterexample = instance
                if not holds or len(self.tested) >= enough:
                    return

    def prove(
        self, squares: Sequence[Expr], lemmas: Sequence["Link"], library: spectra.Library
    ) -> None:
        proved = (own for own in lemmas if own.theorem and own.reading in (None, self.reading))
        usable = [own.statement for own in proved if adds_no_condition(own.statement, self.roots)]
        # Alone; then with the lemmas; then entry by entry, if a size is a number.
        passes: list[tuple[list[Statement], bool]] = [([], False)]
        if usable:
            passes.append((usable, False))
        if _has_literal_size(self.roots):
            passes.append(([], True))
        # The larger an instance, the fewer false guesses hold at it by chance.
        by_size = sorted(self.tested, key=lambda own: sorted(own.sizes.values()))
        witnesses = by_size[-_WITNESSES_KEPT:]
        for done, (earlier, expand) in enumerate(passes):
            try:
                with share_of_time(1 / (len(passes) - done)):
                    prover = Prover(expand)
                    for statement in (*self.assumptions, *earlier):
                        prover.assume(statement)
                    theorem = tactics.prove(prover, self.statement, witnesses, library, squares)
                if rests_on(theorem, self.statement, (*self.assumptions, *earlier)):
                    self.theorem, self.prover = theorem, prover
                    return
            except (NotFound, Rejected):
                continue
            except OutOfTime:
                self.obstacle = "the search for a certificate ran out of time (see --timeout)"
            except Unsupported as reason:
                self.obstacle = f"no proof was tried, since {reason}"

    def proof_blocks(self) -> Iterator[Block]:
        assert self.prover is not None
        proof, last = Proof(self.prover), self.prover.step_of(self.statement)
        steps = proof.needed_for(last) if last else []
        yield from name_blocks(sides_of([self.statement, *(step.statement for step in steps)]))
        for step in steps:
            is_earlier = step.reason == "assumed" and not any(
                step.statement is own for own in self.assumptions
            )
            yield from proof.blocks(step, "Proved above:" * is_earlier)
        if not steps:
            yield Paragraph("Written out entry by entry, this needs no step.")

    def blocks(self) -> Iterator[Block]:
        yield formula_of(self.statement)
        if self.reading:
            yield Paragraph(f"The gradient by a symmetric matrix S is read as {self.reading}.")
        if self.conditions and self.verdict != "undecided":
            yield from (
                Paragraph("Provided that:" if self.theorem else "It is defined where:"),
                joined(self.conditions),
            )
        if self.counterexample:
            yield Paragraph("A counterexample, which meets every assumption:")
            yield instance_formula(self.counterexample, self.statement)
            norms = (own.data[1][0] for own in nodes(*self.roots) if is_labelled(own, "norm"))
            if any(1 not in own.dims for own in norms):
                yield Paragraph("The norm of a matrix is read as the Frobenius norm.")
        elif self.theorem:
            yield Paragraph("Proof.")
            yield from without_repeats(self.proof_blocks())
        if self.message:
            yield Paragraph(self.message)
        if self.matches:
            yield Paragraph(
                f"Assumptions apart, it has the form of {'; '.join(self.matches)}. See 'refpca "
                "prove'."
            )


def _judge(link: Link, claim: Claim, lemmas: Sequence[Link], library: spectra.Library) -> None:
    link.ambiguity = ambiguity(link.statement, claim.assumptions, claim.gradients)
    if link.ambiguity:
        return
    with suppress(OutOfTime), share_of_time(_FIRST_LOOK):
        link.refute(range(_FIRST_TRIES), _FIRST_INSTANCES)
    if link.counterexample:
        return
    with share_of_time(_PROVING):
        link.prove(claim.squares, lemmas, library)
    if not (link.theorem and link.witness):
        with suppress(OutOfTime):
            link.refute(range(_FIRST_INSTANCES, _ALL_TRIES), 1 if link.theorem else _ALL_TRIES)


def _links(
    claim: Claim, reading: str, lemmas: Sequence[Link], library: spectra.Library
) -> list[Link]:
    links: list[Link] = []
    for done, statement in enumerate(claim.links):
        link = Link(statement, claim.assumptions)
        inside = set(map(id, nodes(*link.roots)))
        if any(own.variable.data[1] and id(own.value) in inside for own in claim.gradients):
            link.reading = SYMMETRIC_READINGS[reading]
        with share_of_time(1 / (len(claim.links) - done) ** 0.5):
            _judge(link, claim, [*lemmas, *links], library)
        links.append(link)
    return links


def _judged(
    readings: dict[str, Claim], lemmas: Sequence[Link], library: spectra.Library
) -> list[Link]:
    """Books differ on a gradient by a symmetric matrix, so every reading must be refuted."""
    refuted = []
    for reading, claim in readings.items():
        links = _links(claim, reading, lemmas, library)
        if not any(link.reading and link.counterexample for link in links):
            return links
        refuted.append(links)
    return refuted[0]


def _claim_fields(line: int, links: Sequence[Link], verdict: str) -> dict[str, Any]:
    """The first link that has the claim's verdict speaks for it."""
    fields = [link.fields() for link in links]
    place = [link.verdict for link in links].index(verdict)
    deciding = fields[place]
    return {
        "line": line,
        "verdict": verdict,
        "links": fields,
        "first_broken_link": None if verdict == "proved" else place + 1,
        "conditions": list(dict.fromkeys(text for own in fields for text in own["conditions"])),
        "counterexample": deciding["counterexample"],
        "witness": deciding["witness"] if all(link.witness for link in links) else None,
        "message": next((own["message"] for own in (deciding, *fields) if own["message"]), None),
        "matches": [name for link in links for name in link.matches],
    }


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
        pairs = zip(self.claims, self.verdicts, strict=True)
        claims = [_claim_fields(line, links, verdict) for (line, links), verdict in pairs]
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
                yield from link.blocks()
        yield Paragraph(
            ", ".join(f"{self.verdicts.count(name)} {name}" for name in reversed(_RANKS)) + "."
        )


def audit_claims(
    source: str, name: str, seconds: float, known: Known, library: spectra.Library
) -> Audit:
    """`seconds` is the time limit of each claim. A proved link is a lemma for those after it."""
    judged: list[Link] = []
    claims = []
    read = {reading: read_claims(source, name, reading) for reading in SYMMETRIC_READINGS}
    for alike in track(list(zip(*read.values(), strict=True)), "auditing"):
        with time_limit(seconds * _JUDGING):
            links = _judged(dict(zip(read, alike, strict=True)), judged, library)
        judged += links
        for link in links:
            with suppress(OutOfTime), time_limit(seconds * _MATCHING / len(links)):
                link.matches += dict.fromkeys(
                    title if holds else f"a refuted variant of {title}"
                    for title, statement, holds in known
                    if (holds or not link.theorem) and has_form(link.statement, statement)
                )
        claims.append((alike[0].line, links))
    return Audit(tuple(claims))
