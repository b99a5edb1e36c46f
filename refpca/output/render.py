"""Writes a document as text, Markdown or HTML, a line at a time. Labels always stay text."""

import html
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from refpca.messages import printable
from refpca.output.document import GAP, Block, Formula, Grid, Heading, Paragraph, panels


def columns_taken(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(printable(text))


def _aligned(title: str, cells: Sequence[str], is_label: bool) -> list[str]:
    """A column padded to one width, with decimal points in line."""
    if is_label:
        cells = [printable(cell) for cell in cells]
    else:
        before = [len(cell.partition(".")[0].partition("e")[0]) for cell in cells]
        most = max(before)
        cells = [" " * (most - count) + cell for count, cell in zip(before, cells, strict=True)]
    cells = [printable(title), *cells]
    taken = list(map(columns_taken, cells))
    width = max(taken)
    return [cell + " " * (width - count) for cell, count in zip(cells, taken, strict=True)]


def _text_grid(grid: Grid, room: int) -> Iterator[str]:
    separate = False
    for page in grid.pages():
        cells = zip(grid.header, zip(*page, strict=True), strict=True)
        columns = [_aligned(title, c, j < grid.labels) for j, (title, c) in enumerate(cells)]
        for panel in panels([columns_taken(column[0]) for column in columns], grid.labels, room):
            if separate:
                yield ""
            separate = True
            yield from (
                GAP.join(row).rstrip() for row in zip(*(columns[j] for j in panel), strict=True)
            )


def text_lines(blocks: Iterable[Block], room: int = 80) -> Iterator[str]:
    after_heading = True
    for block in blocks:
        if not after_heading:
            yield ""
        after_heading = isinstance(block, Heading)
        match block:
            case Heading(text):
                yield printable(text)
                yield "-" * min(room, columns_taken(text))
            case Paragraph(text):
                yield from textwrap.wrap(
                    printable(text), room, break_long_words=False, break_on_hyphens=False
                )
            case Formula(text, _):
                yield from ("    " + printable(line) for line in text.split("\n"))
            case Grid():
                yield from _text_grid(block, room)


def markdown_text(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]|$#~!]|:(?=//)|(?<=www)\.|@", r"\\\g<0>", printable(text))
    return html.escape(escaped, quote=False)


def markdown_lines(blocks: Iterable[Block]) -> Iterator[str]:
    for position, block in enumerate(blocks):
        if position:
            yield ""
        match block:
            case Heading(text):
                yield f"## {markdown_text(text)}"
            case Paragraph(text):
                yield markdown_text(text)
            case Formula(_, latex):
                yield from ("$$", latex, "$$")
            case Grid(header, rows, labels):
                yield f"| {' | '.join(map(markdown_text, header))} |"
                yield "|" + " --- |" * labels + " ---: |" * (len(header) - labels)
                for row in rows:
                    yield f"| {' | '.join([*map(markdown_text, row[:labels]), *row[labels:]])} |"


def html_text(text: str) -> str:
    return html.escape(printable(text))


def _aligned_rows(grid: Grid) -> Iterator[Sequence[str]]:
    for page in grid.pages():
        columns = enumerate(zip(*page, strict=True))
        padded = (own if j < grid.labels else _aligned("", own, False)[1:] for j, own in columns)
        yield from zip(*padded, strict=True)


def html_lines(blocks: Iterable[Block]) -> Iterator[str]:
    """A fragment of a page."""
    for block in blocks:
        match block:
            case Heading(text):
                yield f"<h3>{html_text(text)}</h3>"
            case Paragraph(text):
                yield f"<p>{html_text(text)}</p>"
            case Formula(text, _):
                yield f"<pre>{html.escape(text)}</pre>"
            case Grid(header, _, labels):
                yield '<div style="overflow:auto;max-height:40em">'
                yield '<table style="font-family:monospace;white-space:pre"><thead><tr>'
                yield "".join(f"<th>{html_text(title)}</th>" for title in header)
                yield "</tr></thead><tbody>"
                for row in _aligned_rows(block):
                    names = "".join(f"<th>{html_text(cell)}</th>" for cell in row[:labels])
                    numbers = "".join(f"<td>{html_text(cell)}</td>" for cell in row[labels:])
                    yield f"<tr>{names}{numbers}</tr>"
                yield "</tbody></table></div>"
