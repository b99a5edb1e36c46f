"""Signs that a column is not what its cells make it look like. Each makes the reader stop."""

import re
from collections.abc import Collection, Sequence
from math import gcd

from refpca.data.files.decimal_marks import is_number
from refpca.data.files.headers import counts_rows
from refpca.data.files.totals import UNASSIGNED_READS

_WHOLE = re.compile(r"-?[0-9]+(?:\.0+)?")
_IDENTIFIER_NAME = re.compile(
    r"(?i:(?:.*[\W_])?(?:ids?|identifier|uuid)|id[\W_].*|row[\W_]?(?:names?|id)|[fi]id|unnamed: \d+"
    r"|\.\.\.\d+"
    r"|(?:sample|subject|patient|user|record|object|cell|gene|item|case|plot|site)id)"
    r"|.*[a-z](?:ID|Id)"
)
_DOUBTFUL_NAME = re.compile(
    r"index|idx|row|obs|observation|no\.?|nr\.?|n°|№|#|key|serial|code|zip|zipcode|postcode|fips"
    r"|date|timestamp|name|label|(?:sample|subject|patient|participant|respondent|case|site|plot"
    r"|well|station|individual|record|row|serial|zip|postal)(?:[\W_]?(?:no\.?|nr|number|code))?",
    re.IGNORECASE,
)
# In a file that has a name from the first set, those of the second place a sample or a gene.
_FAMILIES = (
    ({"fid", "iid"}, {"pat", "mat", "sex", "phenotype", "pheno1"}),
    (
        {"chr", "chrom", "chromosome", "seqnames"},
        {"chr", "chrom", "chromosome", "start", "end", "length", "width", "pos", "bp", "(c)m"},
    ),
)
_YEAR = r"(?:19|20)[0-9]{2}"
_SHAPES = {
    "dates": re.compile(
        rf"[01]?[0-9]/{_YEAR}|{_YEAR}/(?:[0-9]{{1,2}}|{_YEAR})"
        rf"|{_YEAR}(?:0[1-9]|1[0-2])(?:[0-2][0-9]|3[01])?"
    ),
    "wells or other codes": re.compile(r"[0-9]{1,3}[A-P][0-9]{1,2}"),
}
_PADDED = re.compile(r"0[0-9]+(?:[./][0-9]+)?")
_PAIR = re.compile(r"([0-9]{1,9}) ?/ ?([0-9]{1,9})")
_LEAST_COUNTED = 5  # rows, before 1, 2, 3, ... is more than chance

_NUMBER = r"[+\-\u2212]?[0-9]+(?:[.,][0-9]*)?(?:[eE][+-]?[0-9]+)?"
_MARKED = re.compile(rf"[\[{{(]+ ?{_NUMBER},?|{_NUMBER} ?(?:[\]}})]+[,;]?|[,;]|\\\\)")
_QUALIFIED = re.compile(
    rf"[<>≤≥~≈]=? ?{_NUMBER}|{_NUMBER} ?(?:\*+|-|(?:±|\+/-) ?{_NUMBER}|\({_NUMBER}\))"
    rf"|[\[{{']+{_NUMBER}[\]}}']+,?|(?:USD|EUR|GBP|CHF|[A-Z]{{1,2}}\$) ?{_NUMBER}"
)
_WITH_UNIT = re.compile(rf"({_NUMBER}) ?([^\W\d][^\s\d]{{0,6}}[23]?|°[CF]?)")
_DURATION = re.compile(r"-?(?:[0-9]+ days?,? \+?)?[0-9]+(?::[0-5][0-9]){1,2}(?:[.,][0-9]+)?")
_TIME_OF_DAY = re.compile(r"(?:[01]?[0-9]|2[0-4]):[0-5][0-9](?::[0-5][0-9](?:[.,][0-9]+)?)?")
_DURATION_NAME = re.compile(r"duration|elapsed|run.?time|\b(?:lap|pace|split)", re.IGNORECASE)


def are_whole(cells: Sequence[str]) -> bool:
    return all(map(_WHOLE.fullmatch, cells))


def is_named_identifier(name: str, cells: Sequence[str]) -> bool:
    """Whole numbers under a name such as ID have one reading. With fractions, ID is a diameter."""
    return bool(_IDENTIFIER_NAME.fullmatch(name)) and are_whole(cells)


def placing_names(names: Collection[str]) -> set[str]:
    lowered = {name.lower().lstrip("#") for name in names}
    return {name for keys, placing in _FAMILIES if keys & lowered for name in placing}


def _are_pairs(cells: Sequence[str]) -> bool:
    """120/80 and 0/1 are not how anyone writes a fraction."""
    if not all(map(_PAIR.fullmatch, cells)):
        return False
    pairs = [tuple(map(int, cell.split("/"))) for cell in cells]
    bottoms = {bottom for _, bottom in pairs}
    if len(bottoms) == 1 and min(bottoms) > 1:
        return False
    return any(bottom < 2 or gcd(top, bottom) > 1 for top, bottom in pairs)


def what_else(
    name: str, cells: Sequence[str], placing: Collection[str], variables: int
) -> str | None:
    """What a column of numbers may be other than measurements. `cells` has no missing values."""
    if not cells:
        return None
    if name.lower().lstrip("#") in placing:
        return "pedigree or position codes"
    if UNASSIGNED_READS.fullmatch(name):
        return "reads that belong to no gene"
    if _DOUBTFUL_NAME.fullmatch(name) and are_whole(cells):
        return "identifiers"
    is_abscissa = variables == 1 or (variables == 2 and name.lower() in ("x", "t", "time"))
    if not is_abscissa and len(cells) >= _LEAST_COUNTED and counts_rows(cells):
        return "a running index"
    for meaning, shape in _SHAPES.items():
        if len(cells) > 1 and all(map(shape.fullmatch, cells)):
            return meaning
    if any(map(_PADDED.fullmatch, cells)) and len(set(map(len, cells))) == 1:
        return "codes, as they have leading zeros"
    return "pairs of numbers" if _are_pairs(cells) else None


def are_durations(name: str, cells: Sequence[str]) -> bool:
    """Times of day only label their rows, but a length of time is a measurement."""
    if not all(":" in cell and _DURATION.fullmatch(cell) for cell in cells):
        return False
    return bool(_DURATION_NAME.search(name)) or not all(map(_TIME_OF_DAY.fullmatch, cells))


def hides_numbers(cells: Sequence[str], is_first: bool) -> bool:
    """Whether a column of text is measurements with a bracket, a bound or a unit attached."""

    def mostly(pattern: re.Pattern[str]) -> bool:
        fitting = [cell for cell in cells if pattern.fullmatch(cell) or is_number(cell)]
        return 2 * len(fitting) > len(cells)

    if mostly(_MARKED):
        return True
    if is_first:  # where labels such as [1,] and 10 mg belong
        return False
    parts = [match for cell in cells if (match := _WITH_UNIT.fullmatch(cell))]
    # Classes such as 5 mg and 10 mg recur; measurements seldom do.
    varied = 2 * len(set(cells)) > len(cells)
    return varied and (
        mostly(_QUALIFIED) or (mostly(_WITH_UNIT) and len({match[2] for match in parts}) == 1)
    )
