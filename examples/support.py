"""What the examples share: their command line, and reading a plain CSV file."""

import argparse
import csv
from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure

Findings = dict[str, object]


def run(example: Callable[[Path | None, Figure], Findings], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("file", nargs="?", type=Path, help="your own data")
    parser.add_argument("--picture", default=Path(parser.prog).stem + ".png")
    arguments = parser.parse_args()
    if arguments.file and not arguments.file.is_file():
        parser.error(f"there is no file {arguments.file}")
    figure = Figure((11, 4.2), layout="constrained")
    try:
        findings = example(arguments.file, figure)
    except ValueError as error:
        parser.error(str(error))
    figure.savefig(arguments.picture, dpi=120)
    for name, value in {**findings, "picture": arguments.picture}.items():
        print(f"{name}: {value}")


def read_csv(path: Path) -> tuple[list[str], list[list[str]]]:
    """The header and the rows, as text, which refpca reads exactly."""
    with path.open(encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        header, *rows = filter(None, csv.reader(file))
    return header, rows
