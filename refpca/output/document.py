"""A document as plain data, so that each report is described once for every format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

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


def abridged(blocks: Iterable[Block], remedy: str) -> Iterator[Block]:
    """If any table is large, the corner of each. Numbers keep all their digits."""
    whole = [replace(b, rows=list(b.rows)) if isinstance(b, Grid) else b for b in blocks]
    shapes = {
        id(own): (len(list(own.rows)), len(own.header) - own.labels)
        for own in whole
        if isinstance(own, Grid)
    }
    if all(h <= _MOST_ROWS and h * w <= _MOST_CELLS for h, w in shapes.values()):
        yield from whole
        return
    for block in whole:
        if not isinstance(block, Grid):
            yield block
            continue
        (height, width), end = shapes[id(block)], block.labels + _COLUMNS_SHOWN
        corner = [row[:end] for row in islice(block.rows, _ROWS_SHOWN)]
        yield Grid(block.header[:end], corner, block.labels)
        sides = ("rows", height, _ROWS_SHOWN), ("columns", width, _COLUMNS_SHOWN)
        if cuts := [f"{size - n:,} of {size:,} {side}" for side, size, n in sides if size > n]:
            yield Paragraph(f"Left out: {' and '.join(cuts)}.")
    yield Paragraph(f"This is a summary; {remedy}.")


def panels(widths: Sequence[int], labels: int, room: int) -> list[list[int]]:
    """Split columns into groups that fit `room`, each led by the label columns."""
    lead = list(range(labels))
    groups = [list(lead)]
    for column in range(labels, len(widths)):
        if (
            len(groups[-1]) > labels
            and sum(widths[j] + 2 for j in [*groups[-1], column]) > room + 2
        ):
            groups.append(list(lead))
        groups[-1].append(column)
    return groups


def plain_data(block: Block) -> dict[str, object]:
    """A block as a JSON object."""
    if isinstance(block, Grid):
        return {"type": "table", "header": block.header, "rows": list(block.rows)}
    return {"type": type(block).__name__.lower(), **vars(block)}
