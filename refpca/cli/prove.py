"""Rechecks the shipped theorems and refutations. Name some to see their steps."""

from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Iterator

from refpca.cli.outputs import DOCUMENT_FORMATS, add_output_options, emit
from refpca.output.document import Block, Heading, Paragraph
from refpca.output.printable import FORMAT_VERSION
from refpca.proofs import prove
from refpca.symbolic.axioms import AXIOMS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="default: all")
    parser.add_argument("--steps", action="store_true", help="show the steps even for all, as text")
    add_output_options(parser, DOCUMENT_FORMATS)


def run(arguments: Namespace) -> int:
    results = prove(*arguments.ids)
    axioms = {name: text for name, text in AXIOMS.items() if any(name in r.axioms for r in results)}
    scopes = Counter(result.scope for result in results if result.ok)
    passed = scopes.total()

    def blocks() -> Iterator[Block]:
        for result in results:
            yield from result.blocks(
                bool(arguments.ids or arguments.steps or arguments.format != "text")
            )
        yield Heading("Summary")
        yield from (Paragraph(f"The {name} axiom: {text}.") for name, text in axioms.items())
        yield Paragraph(
            f"Of {len(results)}: {scopes['all sizes']} proved in full for all sizes, "
            f"{scopes['partial']} proved in part, {scopes['fixed instances']} computed on fixed "
            f"instances only, {len(results) - passed} failed."
        )

    fields = {
        "format_version": FORMAT_VERSION,
        "axioms": axioms,
        "summary": {**scopes, "failed": len(results) - passed},
        "results": [r.fields() for r in results],
    }
    emit(arguments, blocks, lambda: fields)
    return int(passed < len(results))
