"""A document as plain data, so that each report is described once for every format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

GAP = "  "  # between columns
_ROWS_PER_PAGE = 1000
_MOST_ROWS, _MOST_CELLS = 60, 400
"""A document with a larger table than this is summarised."""
_ROWS_SHOWN, _COLUMNS_SHOWN = 10, 5


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Formula:
    """The project's own mathematics in two spellings. Users' text never goes into `latex`."""

    text: str
    latex: str


@dataclass(frozen=True)
class Grid:
    """A table whose first `labels` columns hold text and whose others hold numbers."""

    header: Sequence[str]
    rows: Iterable[Sequence[str]]
    labels: int = 1

    def pages(self) -> Iterator[list[Sequence[str]]]:
        """The rows in batches, so that a long table is never held whole."""
        rows = iter(self.rows)
        while page := list(islice(rows, _ROWS_PER_PAGE)):
            yield page


Block = Heading | Paragraph | Formula | Grid


def _size(grid: Grid) -> tuple[int, int]:
    """Its rows, and its columns of numbers."""
    return len(list(grid.rows)), len(grid.header) - grid.labels


def _corner(grid: Grid) -> Iterator[Block]:
    (height, width), end = _size(grid), grid.labels + _COLUMNS_SHOWN
    yield Grid(
        grid.header[:end], [row[:end] for row in islice(grid.rows, _ROWS_SHOWN)], grid.labels
    )
    sides = ("rows", height, _ROWS_SHOWN), ("columns", width, _COLUMNS_SHOWN)
    if cuts := [f"{size - n:,} of {size:,} {side}" for side, size, n in sides if size > n]:
        yield Paragraph(f"Left out: {' and '.join(cuts)}.")


def abridged(blocks: Iterable[Block], remedy: str) -> Iterator[Block]:
    """If any table is large, the corner of each. Numbers keep all their digits."""
    whole = [replace(b, rows=list(b.rows)) if isinstance(b, Grid) else b for b in blocks]
    sizes = (_size(block) for block in whole if isinstance(block, Grid))
    if all(height <= _MOST_ROWS and height * width <= _MOST_CELLS for height, width in sizes):
        yield from whole
        return
    for block in whole:
        yield from _corner(block) if isinstance(block, Grid) else [block]
    yield Paragraph(f"This is a summary; {remedy}.")


def panels(widths: Sequence[int], labels: int, room: int) -> list[list[int]]:
    """Split columns into groups that fit `room`, each led by the label columns."""
    lead = list(range(labels))
    groups = [list(lead)]
    for column in range(labels, len(widths)):
        needed = sum(widths[j] + len(GAP) for j in groups[-1]) + widths[column]
        if len(groups[-1]) > labels and needed > room:
            groups.append(list(lead))
        groups[-1].append(column)
    return groups


def plain_data(block: Block) -> dict[str, object]:
    """A block as a JSON object."""
    if isinstance(block, Grid):
        return {"type": "table", "header": block.header, "rows": list(block.rows)}
    return {"type": type(block).__name__.lower(), **vars(block)}
