"""Finds the rows that sum up others, which would be analysed as observations."""

import re
from collections import Counter
from collections.abc import Sequence

from refpca.data.files.decimal_marks import roughly

REMEDY = "leave it out (--skip-footer 1 if it is last), or give --keep-totals if it is data"

_TOTALS = r"totals?|totaux|totale|sums?|somme|summe|gesamt|insgesamt|suma|итого|всего|разом"
_ALSO_CLASSES = r"mean|average|moyenne|median|all|overall"
SUMMARY = re.compile(
    rf"^\W*(?:grand |sub-? ?)?(?:{_TOTALS}|(?P<or_class>{_ALSO_CLASSES}))\W*$",
    re.IGNORECASE | re.MULTILINE,
)
_ROUNDING = 0.005  # how far a printed mean may be from the true one, relatively
_COLUMNS_COMPARED = 10


def recurring(labels: Sequence[str]) -> frozenset[str]:
    return frozenset(label for label, count in Counter(labels).items() if count > 1)


def _sums_up(row: int, start: int, columns: Sequence[Sequence[str]]) -> bool:
    """Whether a row is, in every column, the sum or the mean of those since `start`."""
    if row - start < 2:
        return False
    for column in columns[:_COLUMNS_COMPARED]:
        *others, own = (roughly(cell) or 0 for cell in column[start : row + 1])
        if all(abs(own - sum(others) / n) > _ROUNDING * abs(own) for n in (1, len(others))):
            return False
    return True


def summary_row(
    labels: Sequence[str], columns: Sequence[Sequence[str]], classes: frozenset[str]
) -> int | None:
    """The first row whose label says that it sums up others.

    ALL, or an Average that recurs, names a class unless the numbers show otherwise.
    """
    if not SUMMARY.search("\n".join(labels)):
        return None
    classes, start = classes | recurring(labels) | {"ALL"}, 0
    for row, label in enumerate(labels):
        if found := SUMMARY.fullmatch(label):
            if not (found["or_class"] and label in classes) or _sums_up(row, start, columns):
                return row
            start = row + 1
    return None
