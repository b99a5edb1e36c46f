"""Proves a certificate's result again, with the short reference and none of the engine."""

import json
import os
from argparse import ArgumentParser, Namespace

from refpca import reference
from refpca.cli.inputs import read_text
from refpca.cli.outputs import add_output_options, emit
from refpca.data.files.formats.json_tables import unique_keys
from refpca.errors import InputError
from refpca.messages import counted
from refpca.output.document import Paragraph
from refpca.output.printable import FORMAT_VERSION

MAX_BYTES = 500_000_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="from fit --certificate, or - for standard input"
    )
    add_output_options(parser, ("text", "json"))


def run(arguments: Namespace) -> int:
    name, remedy = arguments.file, "write one with 'refpca fit DATA --certificate FILE'"
    if os.path.isfile(name) and os.path.getsize(name) > MAX_BYTES:
        raise InputError(f"{name}: is beyond the limit of {MAX_BYTES:,} bytes; {remedy}")
    text = read_text(name)
    try:
        certificate = json.loads(text, object_pairs_hook=unique_keys)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: is not valid JSON ({error}); {remedy}") from None
    try:
        numbers = reference.recheck(certificate)
    except reference.Malformed as error:
        raise InputError(f"{name}: {error}; {remedy}") from None
    except reference.Rejected as error:
        fields = {"format_version": FORMAT_VERSION, "proved": False, "reason": str(error)}
        verdict = f"NOT PROVED: {error}."
    else:
        data, fields = certificate["data"], {"proved": True, **numbers}
        verdict = (
            f"Proved: every number of this {certificate['options']['problem']} of {len(data)} x "
            f"{len(data[0])} cells, to {counted(numbers['digits'], 'digit')}."
        )
    emit(arguments, lambda: [Paragraph(verdict)], lambda: fields)
    return int(not fields["proved"])
