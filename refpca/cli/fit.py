"""Principal component analysis of a table, with every printed digit proved."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain
from typing import Any

from refpca.analysis.result import PCAResult
from refpca.analysis.views import numbered
from refpca.cli.analysis import add_analysis_options, analyse
from refpca.cli.inputs import Input, add_reading_options, read_options
from refpca.cli.outputs import ALL_FORMATS, add_output_options, add_precision_options, emit
from refpca.errors import InputError
from refpca.files.document import Block, Grid, Heading


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="DATA", help="a table, or - for standard input")
    add_precision_options(parser)
    add_output_options(parser, ALL_FORMATS)
    parser.add_argument("--scores", action="store_true", help="add each row's scores")
    parser.add_argument("--whiten", action="store_true", help="add scores of unit variance")
    add_analysis_options(parser)
    add_reading_options(parser)


def _score_rows(fit: PCAResult, data: Input, whiten: bool) -> Iterator[tuple[str, ...]]:
    """Each row's label and scores, from a second pass over the files."""
    done = 0
    for part in data.parts():
        labels = part.labels or map(str, range(done + 1, done + part.table.height + 1))
        scores = fit.text.transform(part.table, whiten)
        yield from ((label, *row) for label, row in zip(labels, scores, strict=True))
        done += part.table.height


def run(arguments: Namespace) -> None:
    with_scores = arguments.scores or arguments.whiten
    if with_scores and arguments.covariance:
        raise InputError(
            "a covariance matrix has no rows to score; leave out --scores and --whiten"
        )
    data = Input(arguments.data, read_options(arguments), arguments.jobs)
    fit = analyse(arguments, data)
    if not with_scores:
        emit(arguments, lambda: list(fit.blocks()), fit.to_dict, fit.as_grid)
        return
    rows = _score_rows(fit, data, arguments.whiten)
    rows = chain([next(rows)], rows)  # any refusal comes before the first line of output
    scores = Grid(["row", *numbered("PC", fit.n_components)], rows)

    def blocks() -> list[Block]:
        return [*fit.blocks(), Heading("Whitened scores" if arguments.whiten else "Scores"), scores]

    def fields() -> dict[str, Any]:
        labelled = all(file.layout.labels is not None for file in data.files)
        labels = (label for part in data.parts() for label in part.labels or ())
        return {
            **fit.to_dict(),
            "whitened": arguments.whiten,
            "scores": (row[1:] for row in rows),
            "row_labels": labels if labelled else None,
        }

    emit(arguments, blocks, fields, lambda: scores)
