"""Grades a PCA: its eigenvalues, components, shares and mean, and how many were kept."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import accumulate, pairwise, takewhile

from refpca import formulas
from refpca.analysis.retention import Rule
from refpca.checking.answer import Answer, Malformed, Vector
from refpca.checking.grading.measures import (
    PERCENT,
    Measure,
    check_unit_size,
    columns_of,
    digits_measure,
    orthonormality,
    over,
    residual,
    sign_measures,
    worst,
)
from refpca.checking.grading.scores import (
    lone_score_measures,
    new_row_measures,
    score_measures,
    variance,
)
from refpca.checking.grading.truth import Tolerance, Truth
from refpca.formulas import to_decimal


def eigenvalue_measure(values: Vector, truth: Truth, tolerance: Tolerance) -> Measure:
    ratios = (over(x - truth.eigenvalue(i), tolerance.value) for i, x in enumerate(values))
    return worst("eigenvalues", ratios)


def _lost_variance(values: Vector, truth: Truth, tolerance: Tolerance) -> Iterator[Measure]:
    """An error in the mean can only add variance, so a large E does not excuse the loss of half."""
    if tolerance.value > PERCENT * truth.eigenvalue(0):
        losses = (max(Decimal(0), truth.eigenvalue(i) / 2 - x) for i, x in enumerate(values))
        yield worst("lost variance", (over(loss, tolerance.loss) for loss in losses))


def variances_in(answer: Answer, truth: Truth) -> Vector:
    """The eigenvalues, or else those that another part of the answer implies."""
    if answer.eigenvalues is not None:
        return answer.eigenvalues
    if answer.singular_values is not None:
        return [x * abs(x) / truth.divisor for x in answer.singular_values]
    if answer.explained_variance_ratio is not None:
        return [share * truth.trace for share in answer.explained_variance_ratio]
    if answer.scores and len(answer.scores) == truth.n and not truth.problem.whiten:
        return [variance(column, truth) for column in columns_of(answer.scores)]
    return []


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
    check_unit_size(components, truth.p, "components")
    count = len(components)
    while (
        count and not any(components[count - 1]) and truth.eigenvalue(count - 1) <= tolerance.value
    ):
        count -= 1
    if count > truth.p:
        raise Malformed("the components are not orthonormal")
    return components[:count]


def _component_measures(
    axes: list[Vector], truth: Truth, tolerance: Tolerance
) -> Iterator[Measure]:
    if not axes:
        return
    errors = map(residual, truth.images(axes), map(truth.eigenvalue, range(len(axes))), axes)
    yield worst("residuals", (over(error, tolerance.value) for error in errors))
    yield orthonormality("orthonormality", axes, tolerance.orthogonality)
    yield from sign_measures(axes, truth.conventions.sign, tolerance.orthogonality)


def mean_tolerances(truth: Truth, tolerance: Tolerance) -> Vector:
    unit = truth.factor / truth.mass_ratio
    pairs = zip(truth.mean, truth.covariance.variances, strict=True)
    floor = truth.problem.arithmetic.underflow
    return [tolerance.mean * (m * m + to_decimal(v) * unit).sqrt() + floor for m, v in pairs]


def _summary_measures(answer: Answer, truth: Truth, tolerance: Tolerance) -> Iterator[Measure]:
    if answer.mean is not None:
        if len(answer.mean) != truth.p:
            raise Malformed(f"the mean must have {truth.p} entries")
        triples = zip(answer.mean, truth.mean, mean_tolerances(truth, tolerance), strict=True)
        yield worst("mean", (over(x - m, allowed) for x, m, allowed in triples), "column")
    if answer.singular_values is not None:
        errors = (
            x * abs(x) / truth.divisor - truth.eigenvalue(i)
            for i, x in enumerate(answer.singular_values)
        )
        yield worst("singular values", (over(error, tolerance.value) for error in errors))
    if answer.explained_variance_ratio is not None:
        most = 1 + max(PERCENT, 8 * truth.problem.arithmetic.u)
        if any(abs(share) > most for share in answer.explained_variance_ratio):
            raise Malformed("a share of the variance is above 1")
        if sum(answer.explained_variance_ratio) > most + truth.conventions.rtol * truth.p:
            raise Malformed("the shares of the variance add up to more than 1")
        own = answer.eigenvalues or answer.singular_values  # rounding may have made some variance
        has_variance = truth.trace or (any(own) if own else tolerance.value)
        if not has_variance and any(answer.explained_variance_ratio):
            raise Malformed("there is no variance to share; give 0, NaN or null")
        shares = enumerate(answer.explained_variance_ratio)
        errors = (x * truth.trace - truth.eigenvalue(i) for i, x in shares)
        yield worst("shares", (over(error, (truth.p + 1) * tolerance.value) for error in errors))


def _check_lengths(answer: Answer, truth: Truth, tolerance: Tolerance) -> None:
    """The parts may differ in length only by components without variance."""
    parts = (
        answer.eigenvalues,
        answer.components,
        answer.singular_values,
        answer.explained_variance_ratio,
    )
    lengths = [len(part) for part in parts if part is not None]
    lengths += [
        len(rows[0]) for rows in (answer.scores, answer.transformed, answer.new_scores) if rows
    ]
    if min(lengths) < max(lengths) and truth.eigenvalue(min(lengths)) > tolerance.value:
        raise Malformed(
            f"one part of the answer has {min(lengths)} components and another {max(lengths)}"
        )


def measures(answer: Answer, truth: Truth, tolerance: Tolerance) -> Iterator[Measure]:
    """Each error that can be measured, the cheap ones first. Raises Malformed if incomplete."""
    yield from _summary_measures(answer, truth, tolerance)
    variances = variances_in(answer, truth)
    has_variances = answer.eigenvalues is not None or variances
    if not has_variances and answer.components is None and answer.scores is None:
        raise Malformed("the answer has neither eigenvalues nor components nor scores")
    if truth.problem.whiten and answer.scores is None:
        raise Malformed("whitening needs scores in the answer")
    _check_lengths(answer, truth, tolerance)
    if has_variances:
        _check_count("eigenvalues", len(variances), truth, tolerance)
    if answer.eigenvalues is not None:
        yield eigenvalue_measure(answer.eigenvalues, truth, tolerance)
        yield from _lost_variance(answer.eigenvalues, truth, tolerance)
    if digits := truth.conventions.min_digits:
        if not has_variances:
            raise Malformed("correct digits are demanded, but the answer has no eigenvalues")
        owed = 0 if truth.problem.keep else truth.problem.k or 1
        yield digits_measure(variances, truth.eigenvalue, owed, digits)
    given = {"scores": answer.scores, "transformed": answer.transformed}
    scored = {name: scores for name, scores in given.items() if scores is not None}
    if answer.components is None:
        if answer.new_scores is not None or truth.problem.new_rows:
            raise Malformed("new rows cannot be graded without the components")
        if scored and truth.conventions.sign:
            raise Malformed("a sign rule is demanded, but the answer has no components")
        for name, scores in scored.items():
            _check_count(f"columns of {name}", len(scores[0]) if scores else 0, truth, tolerance)
            yield from lone_score_measures(name, scores, truth, tolerance)
        return
    axes = _axes(answer.components, truth, tolerance)
    _check_count("components", len(answer.components), truth, tolerance)
    yield from _component_measures(axes, truth, tolerance)
    for name, scores in scored.items():
        yield from score_measures(name, scores, axes, truth, tolerance)
    yield from new_row_measures(answer, axes, truth, tolerance)


def notes(count: int, has_scores: bool, truth: Truth, tolerance: Tolerance) -> Iterator[str]:
    """What limits the meaning of a verdict on `count` components."""
    if truth.eigenvalue(0) and tolerance.value > PERCENT * truth.eigenvalue(0):
        yield "weak: the tolerance exceeds 1% of the largest eigenvalue; go by the correct digits"
        return
    if has_scores and tolerance.score > PERCENT * truth.eigenvalue(0).sqrt() > 0:
        yield "weak: the tolerance for scores exceeds 1% of their largest standard deviation"
    values = [truth.eigenvalue(i) for i in range(min(count + 1, truth.p))]
    if any(a > tolerance.value >= a - b for a, b in pairwise(values)):
        yield "tie: some eigenvalues are equal at this precision, so only their subspace is judged"
    if truth.problem.keep is not None and len(allowed_counts(truth, tolerance)) > 1:
        yield "threshold: rounding may put the rule on either side, and both are accepted"
