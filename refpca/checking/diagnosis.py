"""Looks for the convention or fault behind a failure. One is named only if the answer then fits."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from itertools import accumulate, product
from operator import add, mul, sub
from typing import TypeVar

from refpca.checking.answer import Answer, Decomposition, Vector
from refpca.checking.grading.arithmetic import Arithmetic
from refpca.checking.grading.measures import PERCENT, all_within, columns_of, dots
from refpca.checking.grading.pca import eigenvalue_measure, measures
from refpca.checking.grading.truth import Problem, Tolerance, Truth
from refpca.data.cells import as_stored
from refpca.data.table import whole_table
from refpca.errors import InputError
from refpca.formulas import to_decimal

Findings = dict[str, str]
"""Codes, each with a sentence."""
Reading = tuple[Findings, Answer]
Laid = TypeVar("Laid", Answer, Decomposition)
ROUNDED_AGAIN_UP_TO = 20_000  # cells
_NOISE_MARGIN = 16  # how far below one column's noise an error may fall by chance
_FAR_FROM_ORIGIN = 100  # the mean's square over the largest variance, before X'X cancels
_SINGLE_DIGITS, _SINGLE_DECADES = 7, 37  # what a float32 always holds
_SAMPLED = 8  # rows and columns of the components, in which to look for float32 numbers
_CUT_DIGITS = range(3, 14)  # fewer may be exact, and more are a double's own
_SINGLE, _DOUBLE = Arithmetic.of("float32"), Arithmetic.of("float64")
_IN_DOUBLE = {"double-precision": "part of the work, or the answer, passed through float64"}
_IN_SINGLE = {"single-precision": "the work was done in float32"}
LEAKS = ((_DOUBLE, _IN_DOUBLE), (_SINGLE, _IN_SINGLE))
LAYOUTS = {
    "transposed": "the vectors are columns, not rows",
    "ascending": "the vectors and their values come smallest first",
}


def layouts(answer: Laid) -> Iterator[tuple[Findings, Laid]]:
    """The answer as it stands, and in each other layout."""
    for flip, back in product((False, True), repeat=2):
        laid_out = answer.transposed() if flip else answer
        codes = ["transposed"] * flip + ["ascending"] * back
        yield {code: LAYOUTS[code] for code in codes}, laid_out.reversed() if back else laid_out


def _fits(answer: Answer, truth: Truth, tolerance: Tolerance) -> bool:
    return all_within(lambda: measures(answer, truth, tolerance))


def _value_readings(answer: Answer, truth: Truth, tolerance: Tolerance) -> Iterator[Reading]:
    yield {}, answer
    # Where every eigenvalue is noise, any reading that shrinks them would fit.
    if not (values := answer.eigenvalues) or truth.eigenvalue(0) <= tolerance.value:
        return

    def mapped(change: Callable[[Decimal], Decimal]) -> Answer:
        return replace(answer, eigenvalues=list(map(change, values)))

    n = truth.total_weight
    for name, divisor in (
        ("n", n),
        ("n - 1", n - 1),
        ("1", 1),
        ("p", truth.p),
        ("p - 1", truth.p - 1),
    ):
        if divisor > 0 and divisor != truth.exact_divisor:
            factor = to_decimal(divisor / truth.exact_divisor)
            yield {"divisor": f"variances are divided by {name}"}, mapped(factor.__mul__)
    squares = mapped(lambda x: x * abs(x) / truth.divisor)
    yield {"singular-values": "the eigenvalues are singular values"}, squares
    yield (
        {"standard-deviations": "the eigenvalues are their square roots"},
        mapped(lambda x: x * abs(x)),
    )


def _share_readings(answer: Answer, truth: Truth) -> Iterator[Reading]:
    yield {}, answer
    if (shares := answer.explained_variance_ratio) and truth.trace:
        kept = sum(map(truth.eigenvalue, range(len(shares)))) / truth.trace
        for code, sentence, factor in (
            ("share-of-kept", "shares are of the kept variance, not of the whole", kept),
            ("percent", "shares are percentages", Decimal("0.01")),
        ):
            yield (
                {code: sentence},
                replace(answer, explained_variance_ratio=[x * factor for x in shares]),
            )


def _readings(answer: Answer, truth: Truth, tolerance: Tolerance) -> Iterator[Reading]:
    """Every combination of conventions under which at least the eigenvalues fit."""
    for found, laid_out in layouts(answer):
        for about_values, valued in _value_readings(laid_out, truth, tolerance):
            if eigenvalue_measure(valued.eigenvalues or [], truth, tolerance).ratio > 1:
                continue
            lengths = {"scaled-loadings": "each component is multiplied by its standard deviation"}
            unscaled = [
                replace(valued, components=a.with_unit_loadings().components)
                for a in (valued, laid_out)
            ]
            others = [(lengths, a) for a in unscaled if truth.eigenvalue(0) > tolerance.value]
            for about_lengths, axes in (({}, valued), *others):
                for about_shares, whole in _share_readings(axes, truth):
                    yield {**found, **about_values, **about_lengths, **about_shares}, whole


def _other_problems(truth: Truth) -> Iterator[tuple[Findings, Problem, Fraction | None]]:
    """Other analyses that may have been done, each with the ddof of its scales."""
    problem, own = truth.problem, truth.conventions.scale_ddof
    if problem.center:
        yield {"not-centred": "the mean was not subtracted"}, replace(problem, center=False), own
    for ddof, name in ((Fraction(1), "n - 1"), (Fraction(0), "n")):
        if problem.scale is True:
            yield {"scale-divisor": f"scales are divided by {name}"}, problem, ddof
        elif not problem.scale:
            yield {"standardised": "the columns were scaled"}, replace(problem, scale=True), ddof
    if problem.scale:
        yield {"not-scaled": "the columns were not scaled"}, replace(problem, scale=False), own
    if problem.table and problem.weights:
        yield {"weights-ignored": "the weights were ignored"}, problem.on(problem.table, None), own
    if problem.whiten:
        yield {"not-whitened": "the scores were not whitened"}, replace(problem, whiten=False), own


def _truths(truth: Truth) -> Iterator[tuple[Findings, Truth]]:
    yield {}, truth
    if truth.conventions.sign:
        free = replace(truth.conventions, sign=None)
        yield {"sign": "the signs follow another rule"}, truth.under(free)
    for found, problem, scale_ddof in _other_problems(truth):
        try:
            yield found, Truth(problem, replace(truth.conventions, scale_ddof=scale_ddof))
        except InputError:
            continue


def _is_weak(truth: Truth, tolerance: Tolerance) -> bool:
    return tolerance.value > PERCENT * truth.eigenvalue(0)


def _length(value: Decimal) -> int:
    """The digits that the number was written with, even if it is now a double."""
    return len(Decimal(f"{value:.15g}").normalize().as_tuple().digits)


def _is_single(value: Decimal) -> bool:
    """Whether it is a float32 number, written as such or as a double."""
    if not value or abs(value.adjusted()) > _SINGLE_DECADES:
        return not value
    nearest = to_decimal(as_stored(Fraction(value), "float32"))
    return abs(value - nearest) <= abs(value).scaleb(-15) or Decimal(f"{nearest:.9g}") == value


def _was_single_precision(answer: Answer, truth: Truth) -> bool:
    if truth.problem.arithmetic.bits <= _SINGLE.bits:
        return False
    corner = (row[:_SAMPLED] for row in (answer.components or [])[:_SAMPLED])
    entries = [x for row in corner for x in row if abs(x) not in (0, 1)]
    evidence = entries or answer.eigenvalues or []
    is_telling = (
        sum(_length(x) > _SINGLE_DIGITS for x in evidence) > 1
    )  # one may be short by chance
    if is_telling and all(map(_is_single, evidence)):
        return _fits(answer, truth, Tolerance.of(truth, _SINGLE))
    problem = truth.problem
    if problem.table is None or truth.n * truth.p > ROUNDED_AGAIN_UP_TO:
        return False
    try:  # or the data were rounded to float32 and then analysed well
        table = whole_table(problem.table, "float32")
    except InputError:
        return False
    rounded = Truth(problem.on(table, problem.weights), truth.conventions)
    return rounded.trace > 0 and _fits(answer, rounded, Tolerance.of(rounded))


def _printed_digits(answer: Answer, truth: Truth) -> int | None:
    """How many digits the components have, if they are few and account for the error."""
    entries = [x for row in answer.components or [] for x in row if abs(x) not in (0, 1)]
    digits = max(map(_length, entries), default=0)
    if digits not in _CUT_DIGITS:
        return None
    lenient = replace(truth.conventions, rtol=truth.p * Decimal(10) ** (1 - digits))
    other = truth.under(lenient)
    return digits if _fits(answer, other, Tolerance.of(other)) else None


def _shows_cancellation(answer: Answer, truth: Truth, tolerance: Tolerance) -> bool:
    """Forming X'X before centring adds noise near u ||m||^2, unevenly, to the eigenvalues."""
    pairs = [(x, truth.eigenvalue(i)) for i, x in enumerate(answer.eigenvalues or [])]
    if (
        not pairs
        or truth.squared_offset < _FAR_FROM_ORIGIN * truth.eigenvalue(0) / truth.mass_ratio
    ):
        return False
    error = max(abs(x - true) for x, true in pairs)
    noise = truth.problem.arithmetic.u * truth.squared_offset * truth.mass_ratio
    # That noise has either sign. A solver that centres and then stops early only falls short.
    values = [x for x, _ in pairs]
    excesses = accumulate(x - true - tolerance.value for x, true in pairs)
    if max(excesses) <= 0 < min(values):
        least = noise / 4
    elif any(2 * abs(x - true) > true for x, true in pairs):
        least = Decimal(0)  # an eigenvalue is wrecked
    else:
        least = noise / (_NOISE_MARGIN * truth.p)
    if error <= max(least, tolerance.value / 8) or values != sorted(values, reverse=True):
        return False
    # One factor on all the eigenvalues is a slip of another kind.
    first, first_true = pairs[0]
    unevenness = max(abs(x * first_true - true * first) for x, true in pairs)
    if len(pairs) > 1 and first and unevenness <= tolerance.value * first_true:
        return False
    return _fits(answer, truth, Tolerance.of(truth, one_pass=True))


def _invents_variance(answer: Answer, truth: Truth, tolerance: Tolerance) -> bool:
    """A constant column, once rounding is scaled up, is an axis of its own with variance near 1."""
    constant = [j for j, variance in enumerate(truth.covariance.variances) if not variance]
    if truth.problem.scale is not True or not answer.eigenvalues or not answer.components:
        return False
    pairs = list(zip(answer.eigenvalues, answer.components, strict=False))
    real = [
        (x, v) for x, v in pairs if len(v) == truth.p and 2 * sum(v[j] ** 2 for j in constant) < 1
    ]
    rest = Answer([x for x, _ in real], [v for _, v in real])
    shorter = Truth(
        replace(truth.problem, k=len(real), whiten=False, new_rows=None), truth.conventions
    )
    return 0 < len(real) < len(pairs) and _fits(rest, shorter, tolerance)


def _slips(answer: Answer, truth: Truth) -> Iterator[Reading]:
    """Mistakes in one part of an answer whose eigenvalues are right."""
    other = answer.reversed()
    back = replace(answer, components=other.components, scores=other.scores)
    yield {"unpaired": "the components are in the reverse order of their eigenvalues"}, back
    axes, problem = answer.components, truth.problem
    if answer.scores and axes and len(axes[0]) == truth.p and not problem.whiten:
        origin = [m / scale for m, scale in zip(truth.mean, truth.scales, strict=True)]
        offsets = [sum(map(mul, axis, origin)) for axis in axes]
        centred = [list(map(sub, row, offsets)) for row in answer.scores]
        sentence = "the scores are those of rows from which the mean was not subtracted"
        yield {"scores-not-centred": sentence}, replace(answer, scores=centred)


def _model_slips(answer: Answer, truth: Truth) -> Iterator[Reading]:
    """Mistakes in a fitted model's two maps."""
    table, axes, back = truth.problem.new_rows, answer.components, answer.new_reconstructed
    if not (table and axes and answer.new_scores) or len(axes[0]) != truth.p:
        return
    whiten = truth.problem.whiten
    roots = [truth.eigenvalue(j).sqrt() if whiten else Decimal(1) for j in range(len(axes))]
    if not all(roots):
        return
    means = [sum(column, Decimal(0)) / table.height for column in truth.projections(axes, table)]
    shifts = [mean / root for mean, root in zip(means, roots, strict=True)]
    moved = [list(map(add, row, shifts)) for row in answer.new_scores]
    yield (
        {"own-mean": "new rows are centred by their own mean, not by the fitted one"},
        replace(answer, new_scores=moved, new_reconstructed=None),
    )
    if not back or len(back[0]) != truth.p or len(answer.new_scores[0]) != len(axes):
        return
    yield (
        {"mean-not-restored": "the way back does not add the mean"},
        replace(answer, new_reconstructed=[list(map(add, row, truth.mean)) for row in back]),
    )
    if whiten and len(back) == len(answer.new_scores):
        lacking = [
            [x * (1 - r) for x, r in zip(row, roots, strict=True)] for row in answer.new_scores
        ]
        changes = ([*map(mul, row, truth.scales)] for row in dots(lacking, columns_of(axes)))
        mended: list[Vector] = [list(map(sub, *pair)) for pair in zip(back, changes, strict=True)]
        yield (
            {"whitening-not-undone": "the way back does not undo the whitening"},
            replace(answer, new_reconstructed=mended),
        )


def diagnose(answer: Answer, truth: Truth) -> Findings:
    """The fewest explanations that make the answer fit, or none."""
    truth = truth.under(replace(truth.conventions, min_digits=None))
    for about_problem, other in _truths(truth):
        tolerance = Tolerance.of(other)
        if about_problem and _is_weak(other, tolerance):
            continue  # nearly anything would fit
        tried: list[Answer] = []
        for found, reading in sorted(_readings(answer, other, tolerance), key=lambda r: len(r[0])):
            if reading not in tried and _fits(reading, other, tolerance):
                return {**about_problem, **found}
            tried.append(reading)
    tolerance = Tolerance.of(truth)
    for found, mended in (*_slips(answer, truth), *_model_slips(answer, truth)):
        if _fits(mended, truth, tolerance):
            return found
    if _invents_variance(answer, truth, tolerance):
        return {"invented-variance": "rounding noise in a constant column was scaled up"}
    if _was_single_precision(answer, truth):
        return _IN_SINGLE
    if truth.problem.arithmetic.bits > _DOUBLE.bits:
        leaky = Arithmetic(None, _DOUBLE.bits)
        if _fits(answer, truth, Tolerance.of(truth, leaky)):
            return _IN_DOUBLE
    if digits := _printed_digits(answer, truth):
        return {
            "rounded": f"the numbers are cut to about {digits} digits; print more, or give --rtol"
        }
    if _shows_cancellation(answer, truth, tolerance):
        return {"cancellation": "the error fits X'X being formed before centring"}
    return {}
