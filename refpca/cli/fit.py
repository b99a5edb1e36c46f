"""Principal component analysis of a table, with every printed digit proved."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain
from typing import Any

from refpca.analysis.result import PCAResult
from refpca.cli.analysis import add_analysis_options, analyse, open_input, refuse
from refpca.cli.inputs import add_reading_options, add_uncertainty_option
from refpca.cli.outputs import (
    ALL_FORMATS,
    add_certificate_option,
    add_output_options,
    add_precision_options,
    emit,
    write_lines,
)
from refpca.cli.pictures import add_picture_options, group_options, write_pictures
from refpca.cli.variants import (
    add_variant_options,
    check_variant_options,
    is_uncertified,
    pair_weights_of,
    run_uncertified,
)
from refpca.data.files.tables import FileTable
from refpca.errors import InputError
from refpca.messages import numbered
from refpca.output.document import Block, Grid, Heading
from refpca.output.serialise import json_lines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="DATA", help="a table, or - for standard input")
    add_precision_options(parser)
    add_output_options(parser, ALL_FORMATS)
    parser.add_argument("--scores", action="store_true", help="add each row's scores")
    parser.add_argument("--whiten", action="store_true", help="add scores of unit variance")
    parser.add_argument("--exact", action="store_true", help="add closed forms (small problems)")
    add_certificate_option(parser)
    add_uncertainty_option(parser)
    add_picture_options(parser)
    add_analysis_options(parser)
    add_variant_options(parser)
    add_reading_options(parser)


def _score_rows(fit: PCAResult, data: FileTable, whiten: bool) -> Iterator[tuple[str, ...]]:
    """Each row's label and scores, from a second pass over the files."""
    for part in data.parts():
        scores = fit.text.transform(part.table, whiten)
        yield from ((label, *row) for label, row in zip(part.names, scores, strict=True))


def run(arguments: Namespace) -> None:
    if arguments.covariance:
        refuse(arguments, "--covariance", "scores", "whiten")
    if arguments.exact and arguments.format == "csv":
        raise InputError("closed forms do not fit in CSV; choose another --format")
    if arguments.uncertainty is not None:
        more = "scores", "whiten", "exact", "certificate", "plot", "report", "method"
        variants = "classes", "robust", "pair_weights", "cell_weights", "tensor"
        refuse(
            arguments, "--uncertainty", *more, *variants, *["missing"] * is_uncertified(arguments)
        )
    check_variant_options(arguments)
    data = open_input(arguments, **group_options(arguments))
    if is_uncertified(arguments):
        run_uncertified(arguments, data)
        return
    if arguments.exact:
        from refpca.analysis.closed_forms import check_size

        check_size(len(data.variables))
    if arguments.certificate:
        from refpca.analysis import certificates

        refuse(arguments, "--certificate", "classes", "robust", "pair_weights")
        certificates.check_size(1, len(data.variables), arguments.digits)
    fit = analyse(arguments, data, pair_weights_of(arguments, data))
    more_blocks: list[Block] = []
    more_fields: dict[str, Any] = {}
    scores = None
    if arguments.exact:
        forms = fit.exact()
        more_blocks, more_fields = list(forms.blocks()), {"exact": forms.to_dict()}
    if arguments.scores or arguments.whiten:
        rows = _score_rows(fit, data, arguments.whiten)
        rows = chain([next(rows)], rows)  # any refusal comes before the first line of output
        scores = Grid(["row", *numbered("PC", fit.n_components)], rows)
        more_blocks += [Heading("Whitened scores" if arguments.whiten else "Scores"), scores]
        more_fields.update(whitened=arguments.whiten, scores=(row[1:] for row in rows))
        if data.moments.dropped or any(file.layout.labels is not None for file in data.files):
            more_fields["row_labels"] = (name for part in data.parts() for name in part.names)
    if arguments.certificate:
        certificate = fit.certificate(scores=arguments.scores, whiten=arguments.whiten)
        write_lines(json_lines(certificate), arguments.certificate)
    write_pictures(arguments, fit, data)
    emit(
        arguments,
        lambda: [*fit.blocks(), *more_blocks],
        lambda: {**fit.to_dict(), **more_fields},
        lambda: scores or fit.as_grid(),
    )
