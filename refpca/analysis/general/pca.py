"""PCA where the matrix, the mean and the scales are known as intervals."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import accumulate, takewhile
from math import ceil
from typing import Any, NamedTuple, NoReturn

from refpca.analysis.base import matrix, number, optional_vector, vector
from refpca.analysis.covariance import Scale, Symmetrize, squared_scales, variable_names
from refpca.analysis.eigenpairs import RoundedGrid, RoundedVector, round_root
from refpca.analysis.general.matrices import Scaled, WeightedRows, conjugated, hermitian
from refpca.analysis.general.pairs import ZERO, IntervalPairs, PartialPairs, Quantity, not_negative
from refpca.analysis.general.results import GeneralResult, refuse
from refpca.analysis.options import Precision
from refpca.analysis.result import INDEFINITE, PCAResult
from refpca.analysis.retention import Rule, checked_share, reaching
from refpca.analysis.stored import StoredRounding
from refpca.data.cells import exact
from refpca.data.entries import Entries
from refpca.data.frames import matched
from refpca.data.table import Data, Table, cell_chunks, is_listing
from refpca.engine.bounds.derived import real_form
from refpca.engine.bounds.enclosure import Enclosure
from refpca.engine.bounds.interval import Interval
from refpca.engine.bounds.rounded import ComplexRow, Flipped, RoundedNumber
from refpca.engine.bounds.rounding import decade
from refpca.errors import InputError
from refpca.formulas import broken_stick_lengths

Counts = tuple[int, int]
"""The least and the most that a count can be."""


def _first_false(answers: Iterable[bool | None]) -> Counts:
    """How many answers may be true before the first that is false. None may be either."""
    before = list(takewhile(lambda answer: answer is not False, answers))
    return [*before, None].index(None), len(before)


class Problem(NamedTuple):
    variables: tuple[str, ...]
    n_observations: int | None
    divisor: Fraction | None
    is_scaled: bool


class IntervalPCA(GeneralResult, PCAResult):
    _pairs: IntervalPairs

    def _solve(self, pairs: IntervalPairs, problem: Problem, rule: Rule) -> list[str]:
        """Keep as many components as the rule may. Returns notices."""
        self._pairs, self._problem, size = pairs, problem, pairs.size
        self._sums: dict[int, list[Interval]] = {}
        rule.check(size)
        lowest = partial(pairs.value, size - 1)
        is_negative = problem.divisor is None and pairs.is_positive(lambda b: ZERO - lowest(b))
        self._is_indefinite = bool(is_negative)
        self._has_shares = not is_negative and bool(pairs.is_positive(self._total))
        least = most = min(problem.n_observations or size, size)
        if rule.count is not None:
            least = most = rule.count
        elif rule.share is not None:
            least, most = self._reaching(rule.share)
        elif rule.name:
            if rule.name != "kaiser":
                self._need_definite("the broken-stick rule")
            least, most = self._clearing(rule.name == "kaiser")
        pairs.keep(most)
        notices = [INDEFINITE] * self._is_indefinite
        if least < most:
            notices.append(f"the rule keeps {least} to {most} components; {most} are shown")
        return [*notices, *(pairs.cut_notices() if rule != Rule() else ())]

    @abstractmethod
    def _total(self, bits: int) -> Interval:
        """The trace."""

    @abstractmethod
    def _mean(self, column: int, bits: int) -> Interval: ...

    @abstractmethod
    def _square(self, column: int, bits: int) -> Interval:
        """Of the scale."""

    def _told(self, counts: Counts) -> Any:
        return counts[0] if counts[0] == counts[1] else counts

    def _clearing(self, is_kaiser: bool) -> Counts:
        def bar(length: Fraction, bits: int) -> Interval:
            return self._total(bits).times(length)

        size = self._pairs.size
        lengths = [Fraction(1, size)] * size if is_kaiser else [*broken_stick_lengths(size)]
        # The bars add up to the trace, so the last is never cleared after all the others.
        bars = enumerate(partial(bar, length) for length in lengths[:-1])
        return _first_false(self._pairs.exceeds(k, own) for k, own in bars)

    def _leading(self, count: int, bits: int) -> Interval:
        sums = self._sums.setdefault(bits, [ZERO])
        if len(sums) <= count:  # the list is replaced whole, as threads may share it
            more = (self._pairs.value(k, bits) for k in range(len(sums) - 1, count))
            sums = self._sums[bits] = [*sums[:-1], *accumulate(more, initial=sums[-1])]
        return sums[count]

    def _rest(self, count: int, bits: int) -> Interval:
        return not_negative(self._total(bits) - self._leading(count, bits))

    def _is_all(self, count: int) -> bool:
        """Whether all the later eigenvalues are known to be 0."""
        pairs = self._pairs
        return count == pairs.size or pairs.exceeds(count, lambda _: ZERO) is False

    def _reaching(self, share: Fraction) -> Counts:
        self._need_definite("a share of the variance")
        pairs = self._pairs

        def shortfall(count: int, bits: int) -> Interval:
            rest, leading = self._rest(count, bits), self._leading(count, bits)
            return rest.times(share) - leading.times(1 - share)

        def is_short(count: int) -> bool | None:
            if share == 1:
                return count < pairs.size and pairs.exceeds(count, lambda _: ZERO)
            return False if self._is_all(count) else pairs.is_positive(partial(shortfall, count))

        return _first_false(map(is_short, range(pairs.size)))

    def _fraction(self, part: Quantity, bits: int) -> Interval:
        return part(bits) * self._total(bits).reciprocal()

    def _share(self, terms: Quantity, bits: int) -> Interval:
        """Of a sum of some of the eigenvalues' own intervals."""
        return self._fraction(terms, bits)

    def _rounded_share(self, index: int) -> RoundedNumber:
        return self._pairs.scaled(index, lambda bits: self._total(bits).reciprocal())

    @matrix
    def loadings(self) -> RoundedGrid:
        """The components as unit columns, a row per variable."""
        return Flipped(self._pairs.components, self._pairs.size)

    @optional_vector
    def explained_variance_ratio(self) -> RoundedVector | None:
        """Shares of the whole variance; None if it may be 0, or an eigenvalue is negative."""
        shares = map(self._rounded_share, range(self._pairs.count))
        return tuple(shares) if self._has_shares else None

    @optional_vector
    def cumulative_variance_ratio(self) -> RoundedVector | None:
        def share(count: int, bits: int) -> Interval:
            if count == self._pairs.size:
                return Interval.point(1)
            return self._share(partial(self._leading, count), bits)

        counts = range(1, self._pairs.count + 1)
        shares = (self._pairs.in_places(partial(share, count)) for count in counts)
        return tuple(shares) if self._has_shares else None

    @number
    def relative_error(self) -> RoundedNumber | None:
        """The square root of the share of the variance that the kept components miss."""

        def root(bits: int) -> Interval:
            count = self._pairs.count
            if self._is_all(count):
                return ZERO
            return self._fraction(partial(self._rest, count), bits).sqrt(bits)

        return self._pairs.significant(root, zone=True) if self._has_shares else None

    @optional_vector
    def singular_values(self) -> RoundedVector | None:
        """sqrt(divisor * eigenvalue); None where there is no divisor."""
        if self.divisor is None:
            return None
        return tuple(self._pairs.root(k, self.divisor) for k in range(self._pairs.count))

    @vector
    def standard_deviations(self) -> RoundedVector:
        """sqrt(eigenvalue)."""
        self._need_definite("a standard deviation")
        return tuple(map(self._pairs.root, range(self._pairs.count)))

    @optional_vector
    def mean(self) -> Any:
        """None for a covariance matrix given without its rows."""
        pairs = self._pairs
        if self.divisor is None:
            return None
        parts = [pairs.significant(partial(self._mean, j)) for j in range(pairs.step * pairs.size)]
        return parts if pairs.step == 1 else ComplexRow(parts)

    @optional_vector
    def scale(self) -> RoundedVector | None:
        def rounded(column: int) -> RoundedNumber:
            if not (square := self._square(column, self._pairs.precision.bits)).width:
                return round_root(square.low, self.digits)
            return self._pairs.significant(lambda bits: self._square(column, bits).sqrt(bits))

        return tuple(map(rounded, range(self._pairs.size))) if self._problem.is_scaled else None

    @property
    def variables(self) -> tuple[str, ...]:
        return self._problem.variables

    @property
    def n_observations(self) -> int | None:
        return self._problem.n_observations

    @property
    def divisor(self) -> Fraction | None:
        return self._problem.divisor

    @cached_property
    def retained(self) -> dict[str, Any]:
        """What each rule keeps. A count that is not settled is given as (least, most)."""
        stick = None if self._is_indefinite else self._told(self._clearing(False))
        return {"kaiser": self._told(self._clearing(True)), "broken_stick": stick}

    def count_reaching(self, share: Any) -> Any:
        return self._told(self._reaching(checked_share(exact(share, "share"))))

    @property
    def _projection(self) -> NoReturn:  # type: ignore[override]
        refuse("this part of a result", "use the eigenvalues and components")

    _trace = _covariance = _projection

    def exact(self) -> NoReturn:
        refuse("a closed form", "use SymPy's eigenvals")


class GeneralPCA(IntervalPCA):
    """Of irrational or complex cells. A complex row is near the sum of scores times components."""

    _pairs: PartialPairs

    def __init__(
        self,
        scaled: Scaled,
        rows: WeightedRows | None,
        problem: Problem,
        precision: Precision,
        rule: Rule,
    ) -> None:
        self._scaled, self._fitted, self._rule = scaled, rows, rule
        self._means = lru_cache(rows.mean) if rows else None
        pairs = PartialPairs(scaled.matrix, precision, rule.count)
        notices = self._solve(pairs, problem, rule)
        self._start(pairs, "PCA", [*notices, *pairs.open_notices()])

    def _total(self, bits: int) -> Interval:
        return self._scaled.trace(bits)

    def _reaching(self, share: Fraction) -> Counts:
        pairs = self._pairs
        if not pairs.is_exact or self._is_indefinite:
            return super()._reaching(share)
        count = ceil(reaching(pairs.system, pairs.step * self._total(0).low, share) / pairs.step)
        return count, count

    def _mean(self, column: int, bits: int) -> Interval:
        assert self._means
        return self._means(bits).entry(0, column)

    def _square(self, column: int, bits: int) -> Interval:
        return self._scaled.squares(bits)[column]

    def certificate(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        if any(own is not None and own is not False for own in (*arguments, *options.values())):
            raise InputError(
                "this result holds its data, and no scores are certified; give nothing"
            )
        from refpca.analysis.general.certificates import of_pca

        return of_pca(self)

    def transform(self, rows: Data, whiten: bool = False, *, frame: bool = False) -> Any:
        """Scores, to `digits` digits of each component's standard deviation."""
        if frame:
            refuse("a frame of scores", "take them as rows")
        rows, order, width = matched(rows, self.variables)
        if order != list(range(width)):
            rows = [[row[j] for j in order] for chunk in cell_chunks(rows, width) for row in chunk]
        pairs, fitted, entries = self._pairs, self._fitted, Entries(self._read(rows))
        if entries.width != pairs.size or entries.step > pairs.step or entries.is_uncertain:
            raise InputError(f"give rows of {pairs.size} exact cells, of the kind that was fitted")
        entries.step, variances = pairs.step, [own.bounds()[0] for own in pairs.eigenvalues]
        if len(pairs.known) < pairs.count or (whiten and min(variances, default=1) <= 0):
            raise InputError("a component is withheld, or has no variance to whiten; keep fewer")

        def enclose(bits: int) -> Enclosure:
            cells = fitted.centred(entries, bits) if fitted else entries.enclose(bits)
            axes = pairs.axes(bits).scale_columns(self._scaled.factors(bits), bits)
            if whiten:
                axes = axes.scale_rows(pairs.inverse_roots(pairs.known, bits), bits)
            return conjugated(axes @ real_form(cells, pairs.step).T, pairs.step)

        def places(k: int) -> int:
            # A component without variance gets the places of the first that has some.
            candidates = (own for own in (pairs.eigenvalues[k], *pairs.eigenvalues) if own.mantissa)
            variance = next((Fraction(own.decimal()) for own in candidates), Fraction(1))
            return pairs.digits - 1 - (0 if whiten else decade(variance) // 2)

        scores = pairs.rounded_rows("the scores", enclose, entries.height, None, places)
        return self._matrix(Flipped(scores, entries.height))


def _scale_of(scale: Scale, names: Sequence[str]) -> bool | list[Fraction]:
    """True, False or the squares of the scales."""
    squares = squared_scales(scale, [Fraction(1)] * len(names), names)
    return squares if squares and is_listing(scale) else bool(squares)


def general_pca(
    entries: Entries,
    masses: Table,
    divisor: Fraction,
    center: bool,
    scale: Scale,
    precision: Precision,
    rule: Rule,
) -> GeneralPCA:
    names = variable_names(entries.names, entries.width)
    (whole,), (bottom,), squares = masses.columns, masses.denominators, _scale_of(scale, names)
    rows = WeightedRows(entries, whole, 1 / (bottom * divisor), center)
    scaled = Scaled(rows, entries, squares, names)
    problem = Problem(names, entries.height, divisor, bool(squares))
    result = GeneralPCA(scaled, rows, problem, precision, rule)
    # Scaling a column anew at most doubles its change.
    factor = 2 * scaled.largest_factor()
    stored = StoredRounding.of_cells(entries, factor**2 * sum(whole) * rows.unit)
    return result._with_rounding(stored, "the rank and any whitening")


def general_pca_from_covariance(
    entries: Entries, scale: Scale, symmetrize: Symmetrize, precision: Precision, rule: Rule
) -> GeneralPCA:
    covariance = hermitian(entries, symmetrize)
    names = variable_names(entries.names, entries.width)
    scaled = Scaled(covariance, entries, squares := _scale_of(scale, names), names)
    result = GeneralPCA(scaled, None, Problem(names, None, None, bool(squares)), precision, rule)
    factor = (3 if squares else 1) * scaled.largest_factor() ** 2  # three entries in a correlation
    stored = StoredRounding.of_entries(entries, factor)
    return result._with_rounding(stored, "signs, the rank and any whitening")
