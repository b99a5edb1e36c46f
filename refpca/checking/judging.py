"""From a reply to a verdict."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from refpca.checking.answer import PARTS, Answer, Decomposition, Malformed, Vector
from refpca.checking.cases import Case
from refpca.checking.conventions import SIGN_RULES, Conventions
from refpca.checking.diagnosis import Laid, diagnose
from refpca.checking.grading.arithmetic import Arithmetic, bits_of
from refpca.checking.grading.decompositions import MatrixProblem, MatrixTruth, matrix_measures
from refpca.checking.grading.measures import PERCENT, Measure, correct_digits, follows_sign_rule
from refpca.checking.grading.pca import measures, notes, variances_in
from refpca.checking.grading.truth import Problem, Tolerance, Truth
from refpca.checking.matrix_diagnosis import diagnose_matrix
from refpca.checking.verdict import Verdict, json_ratio
from refpca.errors import InputError

_TOLD_FIRST = {"eigenvalues": 2, "singular values": 1, "correct digits": -1}
_OWED = {
    "pca": (
        ("components", "scores"),
        ("eigenvalues", "explained_variance_ratio", "singular_values", "scores"),
    ),
    "eigh": (("eigenvalues",), ("eigenvectors",)),
    "svd": (("singular_values",), ("u",), ("vt",)),
}
"""A reply to a case holds at least one key of each group."""
_DIGITS_OF_A_DOUBLE = 21  # as C's %.20e writes one
_DOUBLE_BITS = Arithmetic.of("float64").bits
_REFUSAL_KEPT = 300  # characters


def refuses(reply: Mapping[str, Any]) -> bool:
    has_values = "eigenvalues" in reply or "singular_values" in reply
    return bool(reply.get("error")) or (reply.get("error") is not None and not has_values)


def check_demands(conventions: Conventions, arithmetic: Arithmetic) -> None:
    if (digits := conventions.min_digits) and digits > arithmetic.digits:
        raise InputError(
            f"{digits} correct digits are asked of an answer that is graded at {arithmetic.bits} "
            f"bits; give precision={bits_of(digits + 2)} (--precision) or more"
        )


def judge(
    name: str,
    reply: Mapping[str, Any],
    problem: Problem | MatrixProblem,
    conventions: Conventions,
    explain: bool = True,
) -> Verdict:
    """Without `explain`, a failure gets no diagnosis, which saves time."""
    check_demands(conventions, problem.arithmetic)
    if refuses(reply):
        return Verdict(name, "refused", " ".join(str(reply["error"]).split())[:_REFUSAL_KEPT])
    parts = PARTS["pca" if isinstance(problem, Problem) else problem.kind]
    start = Verdict(
        name,
        "fail",
        approximate=reply.get("approximate") is True,
        ungraded=tuple(sorted(map(str, set(reply) - {*parts, "id", "error", "approximate"}))),
        arithmetic=problem.arithmetic,
        parts=tuple(key for key in parts if key in reply),
    )
    with problem.arithmetic.working():
        try:
            if isinstance(problem, Problem):
                return _judge_pca(start, reply, Truth(problem, conventions), explain)
            return _judge_matrix(start, reply, MatrixTruth(problem, conventions), explain)
        except Malformed as fault:
            return replace(start, message=str(fault))


def _laid_out(answer: Laid, conventions: Conventions) -> Laid:
    answer = answer.transposed() if conventions.vectors_in_columns else answer
    return answer.reversed() if conventions.ascending else answer


def _judge_pca(start: Verdict, reply: Mapping[str, Any], truth: Truth, explain: bool) -> Verdict:
    answer = _laid_out(Answer.read(reply, bool(truth.trace)), truth.conventions)
    answer = answer.with_unit_loadings() if truth.conventions.times_deviation else answer
    tolerance, arithmetic = Tolerance.of(truth), truth.problem.arithmetic
    values, axes = variances_in(answer, truth)[: truth.p], answer.components or []
    remarks = [
        *notes(max(len(values), len(axes)), bool(answer.scores), truth, tolerance),
        *_negative_notes(values, tolerance.value),
        *_length_notes(answer.eigenvalues or answer.singular_values or [], arithmetic),
    ]
    digits = correct_digits(values, truth.eigenvalue, arithmetic.true_digits)
    verdict = _measured(
        replace(start, correct_digits=digits, notes=tuple(remarks)),
        lambda: measures(answer, truth, tolerance),
    )
    if not verdict.is_bad:
        return _with_signs(verdict, axes, truth.conventions.sign, tolerance.orthogonality)
    findings = diagnose(answer, truth) if explain else {}
    if verdict.approximate:
        findings.pop("cancellation", None)  # the solver's own error would fit that bound too
    return replace(verdict, findings=findings)


def _judge_matrix(
    start: Verdict, reply: Mapping[str, Any], truth: MatrixTruth, explain: bool
) -> Verdict:
    answer = _laid_out(Decomposition.read(reply, truth.problem.kind), truth.conventions)
    values, arithmetic = (answer.values or [])[: truth.size], truth.problem.arithmetic
    allowed, orthogonality = truth.tolerances()
    remarks = list(_length_notes(values, arithmetic))
    if allowed > PERCENT * truth.norm > 0:
        remarks.append("weak: the tolerance exceeds 1% of the norm; go by the correct digits")
    digits = correct_digits(values, truth.value, arithmetic.true_digits)
    verdict = _measured(
        replace(start, correct_digits=digits, notes=tuple(remarks)),
        lambda: matrix_measures(answer, truth),
    )
    if not verdict.is_bad:
        return _with_signs(verdict, answer.right or [], truth.conventions.sign, orthogonality)
    return replace(verdict, findings=diagnose_matrix(answer, truth) if explain else {})


def _measured(start: Verdict, measure: Callable[[], Iterable[Measure]]) -> Verdict:
    try:
        found = tuple(measure())
    except Malformed as fault:
        return replace(start, message=str(fault), notes=())
    failed = [own for own in found if not own.ratio <= 1]
    if not failed:
        return replace(start, verdict="pass", measures=found)
    worst = max(failed, key=lambda own: (_TOLD_FIRST.get(own.name, 0), own.ratio))
    message = f"{worst.name} off by {json_ratio(worst.ratio):.2g} times the tolerance"
    if worst.name == "correct digits":
        message = f"too few correct digits at {worst.place}"
    return replace(start, message=message, measures=found)


def _with_signs(verdict: Verdict, axes: list[Vector], rule: str | None, slack: Decimal) -> Verdict:
    followed = (r for r in SIGN_RULES if all(follows_sign_rule(axis, r, slack) for axis in axes))
    verdict = replace(verdict, sign_rules=tuple(followed))
    if rule and any(follows_sign_rule([-x for x in axis], rule, slack) for axis in axes):
        tied = "sign: the entries that decide a sign are tied, so both signs are accepted"
        return replace(verdict, notes=(*verdict.notes, tied))
    return verdict


def _negative_notes(variances: Vector, allowed: Decimal) -> Iterator[str]:
    if variances and -allowed <= (least := min(variances)) < 0:
        yield (
            f"negative: variance {variances.index(least) + 1} is {least:.2g}, which rounding "
            "explains, but its square root would be NaN"
        )


def _length_notes(values: Vector, arithmetic: Arithmetic) -> Iterator[str]:
    """A double that is written out in full has many digits, and claims none of them."""
    lengths = (len(x.as_tuple().digits) for x in values if x != Decimal(float(x)))
    most = max(lengths, default=0)
    if arithmetic.dtype and arithmetic.bits <= _DOUBLE_BITS and most > _DIGITS_OF_A_DOUBLE:
        yield (
            f"precision: the answer is written with {most} digits, and only about "
            f"{arithmetic.digits} were graded; --precision {bits_of(most)} grades them all"
        )


def judge_case(
    case: Case, reply: Mapping[str, Any], conventions: Conventions, explain: bool = True
) -> Verdict:
    refused = refuses(reply)
    if refused and case.result != "valid":
        return Verdict(case.id, "pass", "refused, as it may be")
    if case.result == "invalid":
        return Verdict(case.id, "fail", "answered an input that has no answer")
    owed = [*_OWED[case.problem], *[("new_reconstructed",)] * ("new_rows" in case.options)]
    if not refused and (absent := [keys[0] for keys in owed if not set(keys) & set(reply)]):
        return Verdict(case.id, "fail", f"the reply has no {' and no '.join(absent)}")
    return judge(case.id, reply, case.posed(), conventions, explain)
