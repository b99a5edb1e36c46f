"""Principal component analysis of a table, with every printed digit proved."""

from argparse import ArgumentParser, Namespace
from typing import Any

from refpca.analysis.result import PCAResult
from refpca.cli.analysis import add_analysis_options, analyse, open_input, refuse
from refpca.cli.inputs import add_reading_options, add_uncertainty_option, comma_list
from refpca.cli.outputs import (
    ALL_FORMATS,
    add_certificate_option,
    add_output_options,
    add_precision_options,
    emit,
    shown,
    write_lines,
)
from refpca.cli.pictures import add_picture_options, group_options, write_pictures
from refpca.cli.rows import ROW_OPTIONS, RowOutput, add_row_options
from refpca.cli.variants import (
    add_variant_options,
    check_variant_options,
    is_uncertified,
    pair_weights_of,
    run_uncertified,
)
from refpca.data.files.tables import FileTable
from refpca.data.table import Table
from refpca.errors import InputError
from refpca.messages import numbered
from refpca.output.document import Block, Grid, Heading
from refpca.output.serialise import json_lines


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="DATA", help="a table, or - for standard input")
    add_precision_options(parser)
    add_output_options(parser, ALL_FORMATS)
    parser.add_argument("--save", metavar="MODEL", help="also write what refpca transform takes")
    parser.add_argument(
        "--supplementary",
        type=comma_list,
        metavar="A,B",
        help="leave these columns out, and correlate them with the components",
    )
    parser.add_argument("--exact", action="store_true", help="add closed forms (small problems)")
    add_certificate_option(parser)
    add_uncertainty_option(parser)
    add_row_options(parser)
    add_picture_options(parser)
    add_analysis_options(parser)
    add_variant_options(parser)
    add_reading_options(parser)


def _correlations(fit: PCAResult, data: FileTable) -> Grid:
    layout = data.files[0].layout
    more = Table.stack([part.supplementary for part in data.parts() if part.supplementary])
    rows = zip(layout.supplementary, fit.text.correlations(data, more), strict=True)
    return Grid(
        ["", *numbered("PC", fit.n_components)], [[layout.names[j], *row] for j, row in rows]
    )


def run(arguments: Namespace) -> None:
    if arguments.covariance:
        refuse(arguments, "--covariance", "supplementary", *ROW_OPTIONS)
    if arguments.exact and arguments.format == "csv":
        raise InputError("closed forms do not fit in CSV; choose another --format")
    if arguments.uncertainty is not None:
        more = (
            *ROW_OPTIONS,
            "supplementary",
            "save",
            "exact",
            "certificate",
            "plot",
            "report",
            "method",
        )
        variants = "classes", "robust", "pair_weights", "cell_weights", "tensor"
        refuse(
            arguments, "--uncertainty", *more, *variants, *["missing"] * is_uncertified(arguments)
        )
    if is_uncertified(arguments):
        extras = "save", "supplementary", "diagnostics", "reconstruct", "residuals"
        refuse(arguments, "a fit that is not certified", *extras)
    if arguments.save == "-":
        raise InputError("--save needs the name of a file")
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
    table = None
    if arguments.exact:
        forms = fit.exact()
        more_blocks, more_fields = list(forms.blocks()), {"exact": forms.to_dict()}
    if arguments.supplementary:
        table = _correlations(fit, data)
        more_blocks += [Heading("Correlations of the supplementary columns"), table]
        more_fields["supplementary"] = [row[0] for row in table.rows]
        more_fields["correlations"] = [row[1:] for row in table.rows]
    rows = RowOutput(arguments, fit, data)
    if arguments.certificate:
        certificate = fit.certificate(scores=arguments.scores, whiten=arguments.whiten)
        write_lines(json_lines(certificate), arguments.certificate)
    write_pictures(arguments, fit, data)
    if arguments.save:
        fit.save(arguments.save)
    emit(
        arguments,
        lambda: [*shown(arguments, fit), *more_blocks, *rows.blocks()],
        lambda: {**fit.to_dict(), **more_fields, **rows.fields()},
        lambda: rows.grid(rows.quantities) if rows.quantities else table or fit.as_grid(),
    )
