"""Writes the conformance vectors, their schema and their guide to a folder."""

from argparse import ArgumentParser, Namespace
from importlib.resources import files
from pathlib import Path

from refpca.checking.cases import all_cases, vector_files
from refpca.cli.outputs import add_output_options, emit
from refpca.errors import InputError
from refpca.output.document import Paragraph
from refpca.output.printable import FORMAT_VERSION
from refpca.output.serialise import atomic_file


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="gets vectors/, schema.json and README.md")
    parser.add_argument("--rebuild", action="store_true", help="certify them afresh; do not copy")
    add_output_options(parser, ("text", "json"))


def run(arguments: Namespace) -> None:
    from refpca.checking.builder import build_vectors

    folder, home = Path(arguments.folder), files("refpca.conformance")
    vectors = build_vectors() if arguments.rebuild else vector_files()
    contents = {f"vectors/{name}": data for name, data in vectors.items()}
    contents["schema.json"] = (home / "schema.json").read_bytes()
    if not (folder / "README.md").exists():  # one that is there may be the user's own
        contents["README.md"] = (home / "README.md").read_bytes()
    try:
        (folder / "vectors" / "more").mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {folder}: {error.strerror}; choose another folder") from None
    for name, data in contents.items():
        with atomic_file(folder / name) as file:
            file.write(data)
    count = len(all_cases())
    emit(
        arguments,
        lambda: [Paragraph(f"Wrote {count} cases in {len(vectors)} families to {folder}.")],
        lambda: {"format_version": FORMAT_VERSION, "cases": count, "files": list(contents)},
    )
