"""The theorems, a module per topic. They speak of the very functions in `refpca.formulas`."""

from difflib import get_close_matches

from refpca.errors import InputError
from refpca.progress import track
from refpca.symbolic.audit import Audit, audit_claims
from refpca.symbolic.proof_language import Entry, Result

from . import (
    diagnostics,
    distortion,
    eigenvectors,
    engine,
    extremes,
    nets,
    optimality,
    problem,
    retention,
    scaling,
    singular,
    tensors,
    variance,
    weights,
)

_TOPICS = (
    extremes,
    optimality,
    problem,
    eigenvectors,
    singular,
    tensors,
    variance,
    retention,
    scaling,
    weights,
    distortion,
    diagnostics,
    nets,
    engine,
)
THEOREMS = {e.id: e for topic in _TOPICS for e in vars(topic).values() if isinstance(e, Entry)}


def prove(*ids: str) -> list[Result]:
    """Recheck the theorems with these ids, or all of them."""
    for wanted in ids:
        if wanted not in THEOREMS:
            words = wanted.lower().replace("_", "-")
            mentions = [
                name for name, e in THEOREMS.items() if words in f"{name} {e.statement}".lower()
            ]
            near = ", ".join(mentions[:5] or get_close_matches(wanted, THEOREMS, 5, cutoff=0.4))
            raise InputError(
                f"there is no theorem {wanted!r}; try "
                f"{near or 'refpca prove, which lists them all'}"
            )
    return [THEOREMS[name].result for name in track(ids or list(THEOREMS), "proving")]


def audit(claims: str, timeout: float = 10.0, name: str = "claims") -> Audit:
    """Prove or refute each claim in the text of a claim file, within `timeout` seconds each."""
    known = [
        (entry.id, step.statement, step.kind == "show")
        for entry in THEOREMS.values()
        for step in entry.steps()
        if step.statement is not None and step.kind in ("show", "counterexample")
    ]
    return audit_claims(claims, name, timeout, known, lambda theorem: THEOREMS[theorem].lemmas)
