"""Fills in a symmetric matrix of which a file gives one triangle, as papers and PHYLIP do."""

import re
from collections.abc import Callable, Sequence

from refpca.data.cells import is_missing
from refpca.data.files.decimal_marks import is_measurement, roughly
from refpca.data.files.records import Record
from refpca.errors import InputError

_MOST_LINES_ABOVE = 6
_DASHES = ("\N{EN DASH}", "\N{EM DASH}", "--")
_STARRED = re.compile(r"\s*(.*[0-9]) ?[*†‡]+\s*")

# For row i of n: where its cells stand in the file, and the column that the first belongs to.
_Shape = Callable[[int, int], tuple[range, int]]
_SHAPES: tuple[_Shape, ...] = (
    lambda i, n: (range(i + 1), 0),
    lambda i, n: (range(i), 0),
    lambda i, n: (range(i, n), i),
    lambda i, n: (range(i + 1, n), i + 1),
    lambda i, n: (range(n - i), i),  # upper triangles, pushed to the left
    lambda i, n: (range(n - i - 1), i + 1),
)


def _is_filled(cell: str) -> bool:
    return not is_missing(cell) and cell.strip() not in _DASHES


def _without_stars(cell: str) -> str:
    """Papers mark the significant correlations."""
    match = _STARRED.fullmatch(cell)
    return match[1] if match and is_measurement(match[1]) else cell


def _phylip_rows(records: list[Record]) -> list[Record]:
    """Below a lone count, a row is a name and its numbers, and may run over several lines."""
    (count, *others), rows = records[0][1], list[Record]()
    if any(map(str.strip, others)) or not count.strip().isdigit():
        return records
    for number, cells in records[1:]:
        if rows and is_measurement(cells[0]) and not is_measurement(rows[-1][1][0]):
            rows[-1][1].extend(cells)
        else:
            rows.append((number, list(cells)))
    is_named = not any(is_measurement(cells[0]) for _, cells in rows)
    if not is_named or str(len(rows)) != count.strip():
        return records
    return [(records[0][0], ["", *(cells[0] for _, cells in rows)]), *rows]


def _entries(rows: Sequence[Sequence[str]]) -> dict[tuple[int, int], str] | None:
    """The cells by their place in the matrix, if exactly one triangle is there."""
    for shape in _SHAPES:
        entries = {}
        for i, row in enumerate(rows):
            places, first = shape(i, len(rows))
            if [j for j, cell in enumerate(row) if _is_filled(cell)] != list(places):
                break
            entries.update({(i, first + k): row[j] for k, j in enumerate(places)})
        else:
            if 2 * sum(map(is_measurement, entries.values())) > len(entries):
                return entries
    return None


def _may_be_correlations(entries: dict[tuple[int, int], str]) -> bool:
    return not any(abs(roughly(cell) or 0) > 1 for cell in entries.values())


def _lacks_diagonal(entries: dict[tuple[int, int], str], diagonal: int, names: int) -> bool:
    """Without labels, a triangle has the shape of the next larger one less its diagonal."""
    edge = [roughly(cell) for (i, j), cell in entries.items() if i == j]
    if names in (len(edge), len(edge) + 1):
        return names > len(edge)
    if all(value == diagonal for value in edge):
        return False
    if not diagonal:
        return True  # nothing is at a distance from itself
    if not _may_be_correlations(entries):
        return False
    raise InputError(
        "the triangle could be covariances, or correlations without their diagonal; add a first "
        f"line that names the variables: {len(edge)} names for covariances, {len(edge) + 1} for "
        "correlations"
    )


def is_triangle(records: list[Record]) -> bool:
    """Whether the rows grow or shrink by a number each, as half of a symmetric matrix does."""
    counts = []
    for _, cells in records:
        if count := sum(is_measurement(_without_stars(cell)) for cell in cells):
            counts.append(count)
        if count > len(records):
            return False
    rising = list(range(1, len(counts) + 1))
    return len(counts) > 2 and counts in (rising, rising[::-1])


def completed(records: list[Record], diagonal: int) -> list[Record]:
    """The records with both triangles, or as they are if they do not hold exactly one."""
    records = [(number, list(map(_without_stars, cells))) for number, cells in records]
    records = _phylip_rows(records) if records else records
    for top in range(min(len(records) - 1, _MOST_LINES_ABOVE)):
        above, body = records[:top], records[top:]
        labels = [cells[0].strip() for _, cells in body]
        names = [cell.strip() for cell in above[-1][1] if cell.strip()] if above else []
        numbered = [str(k) for k in range(1, len(names) + 1)]
        if any(map(is_measurement, names[1:])) and numbered[:-1] not in (names[:-1], names[1:]):
            if not set(labels[:-1]) <= set(names):
                break  # that line is data
        is_labelled = not any(map(is_measurement, labels)) or set(labels[:-1]) <= set(names)
        if is_labelled and not all(labels):
            continue
        rows = [cells[is_labelled:] for _, cells in body]
        is_words = any(map(_is_filled, rows[0])) and not any(map(is_measurement, rows[0]))
        if is_words and not is_labelled:
            continue  # that line has the names
        all_names = names
        lines, names = [number for number, _ in body], names[-len(body) :]
        if is_labelled and len(names) == len(body) and names[1:] == labels[:-1] and names != labels:
            # R prints distances without their empty first row and last column.
            rows, labels, lines = [[], *rows], [names[0], *labels], [lines[0], *lines]
            names = labels
        if (entries := _entries(rows)) is None:
            continue
        if not is_labelled and (0, 0) in entries:
            if _lacks_diagonal(entries, diagonal, len(all_names)):
                is_lower = (1, 0) in entries
                entries = {(i + is_lower, j + (not is_lower)): x for (i, j), x in entries.items()}
                rows, lines, names = [[], *rows], [lines[0], *lines], all_names
        if diagonal and (0, 0) not in entries and not _may_be_correlations(entries):
            raise InputError("the triangle has no diagonal; add the variances")
        span = range(len(rows))
        full = [
            [entries.get((i, j)) or entries.get((j, i)) or str(diagonal) for j in span]
            for i in span
        ]
        header = above[-1][0] if above else lines[0] - 1
        if is_labelled:
            if names != labels and sorted(names) == sorted(labels):
                raise InputError("the triangle's rows and columns differ in order; sort them alike")
            full = [[label, *row] for label, row in zip(labels, full, strict=True)]
            return [(header, ["", *labels]), *zip(lines, full, strict=True)]
        named = [(header, names)] if len(names) == len(rows) else []
        return [*named, *zip(lines, full, strict=True)]
    return records
