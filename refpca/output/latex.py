"""Writes a document as LaTeX that pdflatex compiles with the standard packages."""

import unicodedata
from collections.abc import Iterable, Iterator

from refpca.messages import printable
from refpca.output.document import Block, Formula, Grid, Heading, Paragraph, panels

_ROOM = 92  # characters of \small typewriter type across the page
_LONGEST_CELL = 60
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_SPECIAL = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{character: "{" + character + "}" for character in "[]*`"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "ß": r"\ss{}",
}


def _character(character: str) -> str:
    if character in _SPECIAL or character.isascii():
        return _SPECIAL.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"\\unichar{{{character}}}{{{ord(character):04X}}}"


def latex_text(text: str) -> str:
    return "".join(map(_character, printable(text)))


def _cell(text: str, is_label: bool) -> str:
    """A long cell is broken over lines, since TeX cannot set a box of any width."""
    pieces = [text[at : at + _LONGEST_CELL] for at in range(0, len(text), _LONGEST_CELL)]
    pieces = [latex_text(piece) if is_label else f"\\texttt{{{piece}}}" for piece in pieces]
    if len(pieces) < 2:
        return "".join(pieces)
    return "\\begin{tabular}[t]{@{}l@{}}" + "\\\\\n".join(pieces) + "\\end{tabular}"


def _table(grid: Grid) -> Iterator[str]:
    for page in grid.pages():
        columns = zip(grid.header, *page, strict=True)
        widths = [min(_LONGEST_CELL, max(map(len, column))) for column in columns]
        for panel in panels(widths, grid.labels, _ROOM):
            kinds = "".join("l" if j < grid.labels else "r" for j in panel)
            yield f"{{\\small\\begin{{longtable}}[l]{{{kinds}}}"
            yield " & ".join(_cell(grid.header[j], True) for j in panel) + r" \\ \hline \endhead"
            for row in page:
                yield " & ".join(_cell(row[j], j < grid.labels) for j in panel) + r" \\"
            yield r"\end{longtable}}"


def latex_lines(blocks: Iterable[Block]) -> Iterator[str]:
    yield r"\documentclass{article}"
    yield r"\usepackage[margin=18mm]{geometry}"
    yield r"\usepackage{amsmath,longtable}"
    yield "% A character that the fonts may lack is shown as its code. To print it, use #1 here."
    yield r"\newcommand{\unichar}[2]{{\scriptsize[U+#2]}}"
    yield r"\setlength{\parindent}{0pt}\setlength{\parskip}{6pt}\sloppy"
    yield r"\begin{document}"
    for block in blocks:
        yield ""
        match block:
            case Heading(text):
                yield f"\\subsection*{{{latex_text(text)}}}"
            case Paragraph(text):
                yield latex_text(text)
            case Formula(_, latex):
                yield f"\\[ {latex} \\]"
            case Grid():
                yield from _table(block)
    yield r"\end{document}"
