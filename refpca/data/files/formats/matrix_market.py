"""Reads Matrix Market files. The entries stay the decimals that they spell."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from refpca.data.files.records import Contents, Record, Typed, check_sparse_shape
from refpca.errors import InputError

BANNER = "%%matrixmarket"
_KIND = re.compile(
    rf"{BANNER} +matrix +(coordinate|array) +(real|double|integer|pattern) +"
    r"(general|symmetric|skew-symmetric)\s*"
)
_NO_BANNER = (
    "looks like Matrix Market, but lacks the first line that says how to read it; add "
    "'%%MatrixMarket matrix coordinate real general', with 'symmetric' last for one triangle"
)
_INDEX = re.compile(r"[0-9]{1,12}")
_ZERO = Typed("0")


def check_not_triples(lines: Sequence[str], is_whole_file: bool) -> None:
    """Without its banner, such a file would pass for a table of three columns."""
    sizes, *entries = [line.split() for line in lines if not line.startswith("%")] or [[]]
    if len(sizes) != 3 or not entries or any(len(entry) != 3 for entry in entries):
        return
    if all(map(_INDEX.fullmatch, [*sizes, *(index for entry in entries for index in entry[:2])])):
        height, width, count = map(int, sizes)
        places = {(int(i), int(j)) for i, j, _ in entries}
        are_counted = count == len(places) if is_whole_file else count >= len(places)
        inside = all(0 < i <= height and 0 < j <= width for i, j in places)
        if are_counted and inside and len(places) == len(entries):
            raise InputError(_NO_BANNER)


def _indices(number: int, words: Sequence[str], count: int, more: int = 0) -> list[int]:
    if len(words) != count + more or not all(map(_INDEX.fullmatch, words[:count])):
        raise InputError(f"line {number}: not what the Matrix Market banner announces; correct it")
    return list(map(int, words[:count]))


def _negated(value: str) -> str:
    return value[1:] if value.startswith("-") else "-" + value.removeprefix("+")


def read_matrix_market(lines: Iterable[str]) -> Contents:
    numbered = enumerate(lines, 1)
    banner = next(numbered, (1, ""))[1].lower()
    if not banner.startswith(BANNER):
        raise InputError(_NO_BANNER)
    if not (kind := _KIND.fullmatch(banner)):
        raise InputError("is not a Matrix Market matrix of real numbers; save one that is")
    is_sparse, has_values, symmetry = kind[1] == "coordinate", kind[2] != "pattern", kind[3]
    body = ((n, line.split()) for n, line in numbered if line.strip() and line[0] != "%")
    height, width, *stated = _indices(*next(body, (2, [])), 2 + is_sparse)
    check_sparse_shape(height, width)
    if symmetry != "general" and height != width:
        raise InputError(f"is {symmetry} but not square; correct its first line")
    # A dense file goes down each column, from the top, the diagonal or just below that.
    starts = {"general": None, "symmetric": 0, "skew-symmetric": 1}[symmetry]
    places = (
        (i, j) for j in range(width) for i in range(0 if starts is None else j + starts, height)
    )
    rows: dict[int, dict[int, str]] = defaultdict(dict)
    count = 0
    for number, words in body:
        indices = _indices(number, words, 2 * is_sparse, has_values)
        i, j = (index - 1 for index in indices) if is_sparse else next(places, (-1, -1))
        if not (0 <= i < height and 0 <= j < width) or j in rows[i]:
            raise InputError(f"line {number}: the entry is outside the matrix, or given twice")
        value = words[-1] if has_values else "1"
        if symmetry != "general":
            rows[j][i] = Typed(value if symmetry == "symmetric" else _negated(value))
        rows[i][j], count = Typed(value), count + 1
    if (count != stated[0]) if is_sparse else next(places, None):
        raise InputError(f"has {count:,} entries, not the number announced; save it again")

    def records() -> Iterator[Record]:
        for i in range(height):
            cells: list[str] = [_ZERO] * width
            for j, value in rows.get(i, {}).items():
                cells[j] = value
            yield i + 1, cells

    return Contents(records, header_rows=0, is_array=True)
