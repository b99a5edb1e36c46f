"""Where a command's results and notices go, and in which format."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from refpca.analysis.options import DEFAULT_DIGITS, DEFAULT_MAX_BITS
from refpca.cli.status import make_way
from refpca.output.document import Block, Grid, abridged
from refpca.output.latex import latex_lines
from refpca.output.printable import Printable
from refpca.output.render import markdown_lines, text_lines
from refpca.output.serialise import atomic_file, csv_lines, json_lines

DOCUMENT_FORMATS = ("text", "json", "markdown", "latex")
ALL_FORMATS = (*DOCUMENT_FORMATS, "csv")


def notify(notice: str) -> None:
    make_way()
    with suppress(OSError):  # the result does not depend on anyone reading this
        print(f"refpca: {notice}", file=sys.stderr)


def add_output_options(parser: ArgumentParser, formats: Sequence[str]) -> None:
    parser.add_argument("--format", choices=formats, default="text", help="default: text")
    parser.add_argument("-o", "--output", metavar="FILE", help="write here, whole or not at all")
    if "csv" in formats:  # these are the commands whose tables can be large
        parser.add_argument("--full", action="store_true", help="print large tables whole")


def add_certificate_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--certificate", metavar="FILE", help="also write what refpca recheck takes"
    )


def add_plot_option(group: Any) -> None:
    group.add_argument("--plot", metavar="FILE", help="draw to a .png, .svg or .pdf file")


def add_digits_option(parser: ArgumentParser, digits: int = DEFAULT_DIGITS) -> None:
    parser.add_argument(
        "--digits", type=int, default=digits, metavar="N", help=f"default: {digits}"
    )


def add_precision_options(parser: ArgumentParser, digits: int = DEFAULT_DIGITS) -> None:
    add_digits_option(parser, digits)
    parser.add_argument(
        "--max-bits",
        type=int,
        default=DEFAULT_MAX_BITS,
        metavar="N",
        help="the working precision at which to give up as undecided",
    )


def write_lines(lines: Iterable[str], path: str | None) -> None:
    if path is None or path == "-":
        on_terminal = sys.stdout.isatty()
        for line in lines:
            if on_terminal:
                make_way()
            sys.stdout.write(f"{line}\n")
        return
    with atomic_file(path) as file:
        file.writelines(f"{line}\n".encode(errors="backslashreplace") for line in lines)


def shown(arguments: Namespace, result: Printable) -> Iterable[Block]:
    """Printed text is a summary if the result is large. A file and other formats get it all."""
    if arguments.format != "text" or arguments.full or arguments.output not in (None, "-"):
        return result.blocks()
    return abridged(result.blocks(), "--full, -o FILE or another --format gives it all")


def emit(
    arguments: Namespace,
    blocks: Callable[[], Iterable[Block]],
    fields: Callable[[], Mapping[str, Any]],
    grid: Callable[[], Grid] | None = None,
) -> None:
    """Write whichever description of the result the chosen format needs."""
    lines: Iterable[str]
    if arguments.format == "json":
        lines = json_lines(fields())
    elif arguments.format == "csv" and grid:
        lines = csv_lines(grid())
    elif arguments.format == "markdown":
        lines = markdown_lines(blocks())
    elif arguments.format == "latex":
        lines = latex_lines(blocks())
    else:
        on_terminal = sys.stdout.isatty() and not arguments.output
        lines = text_lines(blocks(), shutil.get_terminal_size().columns if on_terminal else 80)
    write_lines(lines, arguments.output)
