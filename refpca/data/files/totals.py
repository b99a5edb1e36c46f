"""Finds the rows that sum up others, which would be analysed as observations."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from math import isfinite, prod, sqrt
from statistics import mean, median, pstdev, stdev, variance

from refpca.data.files.decimal_marks import roughly
from refpca.data.moments import Moments
from refpca.data.table import Table

_TOTALS = r"totals?|totaux|totale|sums?|somme|summe|gesamt|insgesamt|suma|итого|всего|разом"
_MEANS = r"mean|average|moyenne|mittelwert|durchschnitt|promedio|gemiddelde|среднее"
UNASSIGNED_READS = re.compile(  # as HTSeq and STAR list them among the genes
    r"__(?:no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)"
    r"|N_(?:unmapped|multimapping|noFeature|ambiguous)"
)
SUMMARY = re.compile(
    rf"\W*(?:grand |sub-? ?)?(?:{_TOTALS}|(?P<or_class>{_MEANS}|median|all|overall))\W*",
    re.IGNORECASE,
)

_Statistic = Callable[[Sequence[float]], float]
_SUM_OR_MEAN: tuple[_Statistic, ...] = (sum, mean)
# SD is also a state, Max a name and Total a company, so the numbers must bear these words out.
_STATISTICS: dict[str, tuple[_Statistic, ...]] = {
    rf"(?:sub|zwischen|gesamt|grand)?(?:{_TOTALS}|ergebnis)|all|overall": _SUM_OR_MEAN,
    rf"{_MEANS}|avg|mw|m[eé]dia": (mean,),
    r"m[eé]dian[ae]?": (median,),
    r"s\.?d|std|st\.?d?dev|deviation|stabw|standardabweichung|[eé]cart.type": (stdev, pstdev),
    r"s\.?e|sem|standard error": (lambda values: stdev(values) / sqrt(len(values)),),
    r"var|variance|varianz": (variance,),
    r"min|minimum": (min,),
    r"max|maximum": (max,),
    r"n|count|anzahl": (len,),
}
_HINT = re.compile(
    r"(?<![^\W_])(?:" + "|".join(f"({words})" for words in _STATISTICS) + r")(?![^\W_])",
    re.IGNORECASE,
)
_NO_DIGITS = str.maketrans("", "", "0123456789")
_COLUMNS_COMPARED = 10
_LARGEST_COMPARED = 1e150  # its square is still a float
_MOST_DECIMALS = 15
_FLOAT_ERROR = Fraction(1, 10**9)  # relative, in a sum that another program formed
_NEAR = 0.02  # of a column's range: a coarser rounding than this would match by chance
_LONG_RUN = 30  # rows, which no observation outweighs together

TAIL_ROWS = 40
"""The last rows of a file, which are kept to judge its end by."""
_MOST_FOOTER_ROWS = 6
_LEAST_SUMMED = 5  # rows; of fewer, a small table's last is too often the sum
_BY_CHANCE = Fraction(1, 10_000)  # how often a real last row may be taken for the mean
_BY_CHANCE_FURTHER_UP = _BY_CHANCE / 100


def recurring(labels: Sequence[str]) -> frozenset[str]:
    return frozenset(label for label, count in Counter(labels).items() if count > 1)


def may_sum_up(label: str) -> bool:
    """Whether a summary could have this label."""
    return not label.strip() or bool(_HINT.search(label) or UNASSIGNED_READS.fullmatch(label))


def may_hold_summary(labels: Sequence[str]) -> bool:
    """A quick look. Without their digits, most columns have few distinct labels."""
    shapes = set("\n".join(labels).translate(_NO_DIGITS).split("\n"))
    text = "\n".join(shapes)
    return not all(labels) or bool(_HINT.search(text) or UNASSIGNED_READS.search(text))


def _last_place(value: Fraction) -> Fraction:
    """0.01 for 2.35, and 0 for a number that was not rounded."""
    scales = (10**decimals for decimals in range(_MOST_DECIMALS))
    return next((Fraction(1, s) for s in scales if s % value.denominator == 0), Fraction(0))


def _is_statistic(own: float, others: Sequence[float], statistic: _Statistic) -> bool:
    rounding = float(_last_place(Fraction(repr(own)))) * (len(others) if statistic is sum else 1)
    near = _NEAR * (max(own, *others) - min(own, *others))
    return abs(own - statistic(others)) <= min(rounding, near) + _FLOAT_ERROR * abs(own)


def _sizes(cells: Sequence[str]) -> list[float]:
    sizes = (size for cell in cells if (size := roughly(cell)) is not None)
    return [size for size in sizes if isfinite(size) and abs(size) < _LARGEST_COMPARED]


def _sums_up(label: str, row: int, run: range, columns: Sequence[Sequence[str]]) -> bool:
    """Whether a row is, in every column, what its label says of a run of other rows."""
    hint = _HINT.search(label)
    statistics = [*_STATISTICS.values()][(hint.lastindex or 1) - 1] if hint else _SUM_OR_MEAN
    varies = False
    for column in columns[:_COLUMNS_COMPARED]:
        owns, others = _sizes([column[row]]), _sizes(column[run.start : run.stop])
        if not owns or len(others) < 2:
            continue
        # The rows of a total may begin before those at hand.
        outweighs = sum in statistics and len(others) >= _LONG_RUN and owns[0] > sum(others) > 0
        if not outweighs and not any(_is_statistic(owns[0], others, s) for s in statistics):
            return False
        varies = varies or len({*owns, *others}) > 1
    return varies


def borne_out_row(
    labels: Sequence[str], columns: Sequence[Sequence[str]], names_rows: bool
) -> int | None:
    """The first row with a label such as North Total or SD, and with the numbers to match.

    If the column `names_rows`, an empty label may be a summary's too.
    """
    hints = set(filter(_HINT.search, set(labels)))
    if names_rows and 2 * labels.count("") < len(labels):
        hints.add("")
    rows = [row for row, label in enumerate(labels) if label in hints] if hints else []
    edges = [-1, *rows, len(labels)]
    above = [(row, range(edge + 1, row)) for row, edge in zip(rows, edges, strict=False)]
    below = [(row, range(row + 1, edge)) for row, edge in zip(rows, edges[2:], strict=True)]
    for runs in (above, below):
        tested = [(row, run) for row, run in runs if len(run) > 1]
        found = [row for row, run in tested if _sums_up(labels[row], row, run, columns)]
        # Among many rows of a class such as Average, a few match by chance.
        if found and 2 * len(found) >= len(tested):
            return found[0]
    return None


def labelled_row(labels: Sequence[str], classes: frozenset[str]) -> int | None:
    """The first row whose label alone shows it. ALL, or an Average that recurs, names a class."""
    classes = classes | recurring(labels) | {"ALL"}
    for row, label in enumerate(labels):
        found = SUMMARY.fullmatch(label)
        if found and not (found["or_class"] and label in classes):
            return row
        if UNASSIGNED_READS.fullmatch(label):
            return row
    return None


def _chance_of_mean(own: Fraction, centre: Fraction, others: Sequence[Fraction]) -> Fraction | None:
    """How often an observation would be so near the mean of its column. None if it is not near."""
    width = _last_place(own) + _FLOAT_ERROR * abs(own)
    if 2 * abs(own - centre) > width:
        return None
    spread = max(others) - min(others)
    # A value that recurs, such as 0 among counts, is no evidence.
    return Fraction(1) if own in others or spread <= 2 * width else 2 * width / spread


def _closing_statistic(tail: Table, moments: Moments, back: int) -> str | None:
    """What the row `back` from the end is of all those above it, if anything."""
    count, is_sum = moments.n_observations - back, True
    chances: list[Fraction | None] = []
    for column, bottom, centre in zip(tail.columns, tail.denominators, moments.mean, strict=True):
        own = Fraction(column[-back], bottom)
        total = centre * moments.n_observations - Fraction(sum(column[-back:]), bottom)
        is_sum = is_sum and bool(own) and abs(total - own) <= _FLOAT_ERROR * abs(own)
        if None not in chances[-1:]:
            others = [Fraction(x, bottom) for x in column[:-back]]
            chances.append(_chance_of_mean(own, total / count, others))
        if chances[-1] is None and not is_sum:
            return None
    if is_sum and tail.width > 1 and count >= _LEAST_SUMMED:
        return "sum"
    chance = prod(map(float, filter(None, chances))) if chances[-1] is not None else 1
    return "mean" if chance < (_BY_CHANCE if back == 1 else _BY_CHANCE_FURTHER_UP) else None


def closing_row(tail: Table, moments: Moments) -> tuple[int, str] | None:
    """A row near the end that is the sum or mean of all above, whatever its label.

    Gives its place from the end, and which of the two it is. `moments` cover the whole file.
    """
    for back in range(min(_MOST_FOOTER_ROWS, tail.height - 3), 0, -1):
        if statistic := _closing_statistic(tail, moments, back):
            return back, statistic
    return None
