"""Measures an answer's errors against the tolerances. Trusted: it alone says "pass".

Components are judged by their residuals ||Cv - lambda v|| and their orthonormality, never entry
by entry. A residual over the gap bounds the angle, so signs, ties and cuts through ties need
no special case.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, pairwise, takewhile

from refpca import formulas
from refpca.analysis.retention import Rule
from refpca.checking.answer import Answer, Malformed, Vector
from refpca.checking.truth import DIGITS, Tolerance, Truth, gram
from refpca.formulas import to_decimal

_ROWS_GRADED = 20_000  # of a repeated table
_PERCENT = Decimal("0.01")
INFINITE = Decimal("Infinity")


@dataclass(frozen=True)
class Measure:
    """One kind of error over its tolerance, at its worst. Up to 1 passes."""

    name: str
    ratio: Decimal
    place: str = ""


def _over(error: Decimal, tolerance: Decimal) -> Decimal:
    return abs(error) / tolerance if tolerance else INFINITE if error else Decimal(0)


def _worst(name: str, ratios: Iterable[Decimal], noun: str = "component") -> Measure:
    ratio, index = max(((r, -i) for i, r in enumerate(ratios)), default=(Decimal(0), 0))
    return Measure(name, ratio, f"{noun} {1 - index}")


def _norm(vector: Iterable[Decimal]) -> Decimal:
    return sum((x * x for x in vector), Decimal(0)).sqrt()


def eigenvalue_measure(values: Vector, truth: Truth, tolerance: Tolerance) -> Measure:
    ratios = (_over(x - truth.eigenvalue(i), tolerance.value) for i, x in enumerate(values))
    return _worst("eigenvalues", ratios)


def correct_digits(values: Vector, truth: Truth) -> list[float | None]:
    """Per eigenvalue; None for one that is exactly 0, which has no digits to get right."""
    errors = ((x - truth.eigenvalue(i), truth.eigenvalue(i)) for i, x in enumerate(values))
    return [
        float(round(min(max(-abs(error / true).log10(), Decimal(0)), Decimal(DIGITS)), 1))
        if true
        else None
        for error, true in errors
    ]


def allowed_counts(truth: Truth, tolerance: Tolerance) -> range:
    """What a retention rule may keep when each eigenvalue is uncertain by the tolerance."""
    rule, p = Rule.parse(truth.problem.keep), truth.p
    values = [truth.eigenvalue(i) for i in range(min(truth.n, p))]
    slack = 2 * p * tolerance.value
    if rule.share is not None:
        target = to_decimal(rule.share) * truth.trace
        margins = [target - total for total in accumulate(values[:-1], initial=Decimal(0))]
    else:
        stick = map(to_decimal, formulas.broken_stick_lengths(p))
        shares = [Decimal(1) / p] * p if rule.name == "kaiser" else stick
        margins = [x - share * truth.trace for x, share in zip(values, shares, strict=False)]
    fewest = len(list(takewhile(lambda margin: margin > slack, margins)))
    return range(fewest, len(list(takewhile(lambda margin: margin >= -slack, margins))) + 1)


def _check_count(name: str, count: int, truth: Truth, tolerance: Tolerance) -> None:
    if truth.problem.keep is not None:
        if count not in (allowed := allowed_counts(truth, tolerance)):
            right = " or ".join(map(str, allowed))
            raise Malformed(f"{count} {name} were kept, where the rule keeps {right}")
    elif count < (truth.problem.k or 1) and truth.eigenvalue(count) > tolerance.value:
        value = f"{truth.eigenvalue(count):.6g}"
        raise Malformed(f"only {count} {name}, though eigenvalue {count + 1} is {value}")
    elif count > max(truth.n, truth.p):
        raise Malformed(f"{count} {name} for a table with {truth.p} columns")


def _axes(components: list[Vector], truth: Truth, tolerance: Tolerance) -> list[Vector]:
    """The components, less any rows of zeros that pad out a null space."""
    if any(len(row) != truth.p for row in components):
        raise Malformed(f"each component must have {truth.p} entries, one per column")
    count = len(components)
    while (
        count and not any(components[count - 1]) and truth.eigenvalue(count - 1) <= tolerance.value
    ):
        count -= 1
    if any(abs(entry) > 2 for row in components for entry in row) or count > truth.p:
        raise Malformed("the components are not orthonormal")
    return components[:count]


def _component_measures(
    axes: list[Vector], truth: Truth, tolerance: Tolerance
) -> Iterator[Measure]:
    if not axes:
        return
    residuals = (
        _norm(y - truth.eigenvalue(i) * x for x, y in zip(axis, image, strict=True))
        for i, (axis, image) in enumerate(zip(axes, truth.images(axes), strict=True))
    )
    yield _worst("residuals", (_over(residual, tolerance.value) for residual in residuals))
    defects = (
        max(abs(x - (i == j)) for j, x in enumerate(row)) for i, row in enumerate(gram(axes))
    )
    yield _worst("orthonormality", (_over(defect, tolerance.orthogonality) for defect in defects))
    if rule := truth.conventions.sign:
        wrong = (not follows_sign_rule(axis, rule, tolerance) for axis in axes)
        yield _worst("signs", (INFINITE if flag else Decimal(0) for flag in wrong))


def follows_sign_rule(axis: Vector, rule: str, tolerance: Tolerance) -> bool:
    """Where rounding could decide the sign, either sign follows the rule."""
    lead = {"largest": max(axis) + min(axis), "first": axis[0], "sum": sum(axis)}[rule]
    return lead >= -tolerance.orthogonality


def _score_measures(
    name: str, scores: list[Vector], axes: list[Vector], truth: Truth, tolerance: Tolerance
) -> Iterator[Measure]:
    """Scores must be the projections on the answer's own axes."""
    if len(scores) != truth.n or len(scores[0]) < len(axes):
        raise Malformed(f"{name} must have {truth.n} rows, with an entry per component")
    if not axes:
        return
    step = 1 if truth.problem.repeat == 1 else truth.n // _ROWS_GRADED | 1
    rows = range(0, truth.n, step)
    ratios, variances = [], []
    for j, true in enumerate(truth.projections(axes, rows)):
        given, value, allowed = [scores[i][j] for i in rows], truth.eigenvalue(j), tolerance.score
        if truth.problem.whiten:
            # Where E swamps the eigenvalue the variance must still be 1, or 0 for a null axis.
            doubt = (
                min(
                    _PERCENT,
                    4 * (tolerance.value + allowed * (value * truth.mass_ratio).sqrt()) / value,
                )
                if value
                else _PERCENT
            )
            variances.append(_over(_variance(given, truth) - bool(value), doubt))
            given = [x * value.sqrt() for x in given]
            allowed += doubt * max(map(abs, true))
        ratios.append(_over(max(abs(x - y) for x, y in zip(given, true, strict=True)), allowed))
    yield _worst(name, ratios)
    if truth.problem.whiten:
        yield _worst(f"variance of whitened {name}", variances)


def _variance(column: Sequence[Decimal], truth: Truth) -> Decimal:
    weights = truth.problem.weights
    masses = (
        [to_decimal(row[0]) for row in weights.fractions()]
        if weights
        else [Decimal(1)] * len(column)
    )
    return sum(w * x * x for w, x in zip(masses, column, strict=True)) / truth.divisor


def _summary_measures(answer: Answer, truth: Truth, tolerance: Tolerance) -> Iterator[Measure]:
    if answer.mean is not None:
        if len(answer.mean) != truth.p:
            raise Malformed(f"the mean must have {truth.p} entries")
        spreads = (
            to_decimal(v) * truth.divisor * truth.factor / to_decimal(truth.total_weight)
            for v in truth.covariance.variances
        )
        triples = zip(answer.mean, truth.mean, spreads, strict=True)
        relative = (truth.n + 4) * tolerance.u + truth.conventions.rtol
        yield _worst(
            "mean", (_over(x - m, relative * (m * m + v).sqrt()) for x, m, v in triples), "column"
        )
    if answer.singular_values is not None:
        errors = (
            x * abs(x) / truth.divisor - truth.eigenvalue(i)
            for i, x in enumerate(answer.singular_values)
        )
        yield _worst("singular values", (_over(error, tolerance.value) for error in errors))
    if answer.explained_variance_ratio is not None:
        if any(abs(share) > 1 + _PERCENT for share in answer.explained_variance_ratio):
            raise Malformed("a share of the variance is above 1")
        if sum(answer.explained_variance_ratio) > 1 + _PERCENT + truth.conventions.rtol * truth.p:
            raise Malformed("the shares of the variance add up to more than 1")
        if not (truth.trace or any(answer.eigenvalues or ())) and any(
            answer.explained_variance_ratio
        ):
            raise Malformed("there is no variance to share; give 0, NaN or null")
        shares = enumerate(answer.explained_variance_ratio)
        errors = (x * truth.trace - truth.eigenvalue(i) for i, x in shares)
        yield _worst("shares", (_over(error, (truth.p + 1) * tolerance.value) for error in errors))


def _check_lengths(answer: Answer, truth: Truth, tolerance: Tolerance) -> None:
    """The parts may differ in length only by components without variance."""
    parts = (
        answer.eigenvalues,
        answer.components,
        answer.singular_values,
        answer.explained_variance_ratio,
    )
    lengths = [len(part) for part in parts if part is not None]
    lengths += [len(rows[0]) for rows in (answer.scores, answer.transformed) if rows]
    if min(lengths) < max(lengths) and truth.eigenvalue(min(lengths)) > tolerance.value:
        raise Malformed(
            f"one part of the answer has {min(lengths)} components and another {max(lengths)}"
        )


def measures(answer: Answer, truth: Truth, tolerance: Tolerance) -> list[Measure]:
    """Every error that the answer lets us measure. Raises Malformed if it is incomplete."""
    found = list(_summary_measures(answer, truth, tolerance))
    if answer.eigenvalues is None and answer.components is None:
        raise Malformed("the answer has neither eigenvalues nor components")
    if truth.problem.whiten and answer.scores is None:
        raise Malformed("whitening needs scores in the answer")
    _check_lengths(answer, truth, tolerance)
    if answer.eigenvalues is not None:
        _check_count("eigenvalues", len(answer.eigenvalues), truth, tolerance)
        found.append(eigenvalue_measure(answer.eigenvalues, truth, tolerance))
    if answer.components is None:
        if answer.scores or answer.transformed:
            raise Malformed("scores cannot be graded without their components")
        return found
    axes = _axes(answer.components, truth, tolerance)
    _check_count("components", len(answer.components), truth, tolerance)
    found += _component_measures(axes, truth, tolerance)
    for name, scores in (("scores", answer.scores), ("transformed", answer.transformed)):
        if scores is not None:
            found += _score_measures(name, scores, axes, truth, tolerance)
    return found


def notes(count: int, has_scores: bool, truth: Truth, tolerance: Tolerance) -> Iterator[str]:
    """What limits the meaning of a verdict on `count` components."""
    if truth.eigenvalue(0) and tolerance.value > _PERCENT * truth.eigenvalue(0):
        yield "weak: the tolerance exceeds 1% of the largest eigenvalue; go by the correct digits"
        return
    if has_scores and tolerance.score > _PERCENT * truth.eigenvalue(0).sqrt() > 0:
        yield "weak: the tolerance for scores exceeds 1% of their largest standard deviation"
    values = [truth.eigenvalue(i) for i in range(min(count + 1, truth.p))]
    if any(a > tolerance.value >= a - b for a, b in pairwise(values)):
        yield "tie: some eigenvalues are equal at this precision, so only their subspace is judged"
    if truth.problem.keep is not None and len(allowed_counts(truth, tolerance)) > 1:
        yield "threshold: rounding may put the rule on either side, and both are accepted"
