"""Reads an answer that was saved: as JSON, as NumPy's archive, or as tables."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from refpca.checking.answer import KEYS, PARTS, VECTORS, parse_json
from refpca.checking.conventions import Conventions
from refpca.checking.estimators import ATTRIBUTES
from refpca.checking.grading.measures import columns_of
from refpca.data.files.formats.arrays import readable_as
from refpca.data.files.options import ReadOptions
from refpca.data.files.tables import FileTable
from refpca.errors import InputError
from refpca.extras import require
from refpca.messages import listing

_AXES = ("components", "eigenvectors", "vt")
_TABLES = (".csv", ".tsv", ".xlsx", ".npy", ".parquet", ".mat")
_PICKLES = (".pkl", ".pickle", ".joblib")
_COMPONENT = re.compile(r"(?:PC|Comp\.?|Dim\.?|pca) ?\d+", re.IGNORECASE)
_SPECTRUM_COLUMNS = {
    "eigenvalue": "eigenvalues",
    "singular_value": "singular_values",
    "share": "explained_variance_ratio",
    "cumulative": None,
}


def _split_part(argument: str) -> tuple[str | None, str]:
    """PART=FILE, or a file alone."""
    key, sign, path = argument.partition("=")
    return (key, path) if sign and key in KEYS else (None, argument)


def _read_archive(path: str) -> dict[str, Any]:
    numpy = require("numpy", "formats")
    with readable_as("NumPy archive"), numpy.load(path, allow_pickle=False) as archive:
        names = {name: ATTRIBUTES.get(name.rstrip("_") + "_", name) for name in archive.files}
        return {key: archive[name] if key in KEYS else None for name, key in names.items()}


def _counts(texts: Sequence[str], start: int) -> bool:
    return list(texts) == [str(start + i) for i in range(len(texts))]


def _read_table(path: str) -> tuple[list[list[Fraction]], Sequence[str], Sequence[str]]:
    """The rows, the names of the columns, and the labels of the rows.

    pandas and R number the columns and the rows by default. Those numbers have no decimal point.
    """
    data = FileTable([path], ReadOptions(keep_totals=True, is_weights=True, missing="never"))
    rows, names, labels = data.whole.table.fractions(), data.variables, list(data.whole.names)
    texts, has_header = data.texts(), data.files[0].layout.has_header
    if not has_header and _counts(texts[0], 0) and any("." in x for row in texts[1:] for x in row):
        rows, labels = rows[1:], labels[1:]
    first = [row[0] for row in texts]
    has_top = has_header or bool(data.files[0].layout.skipped)  # R titles only the second column
    if has_top and len(names) > 1 and (_counts(first, 0) or _counts(first, 1)):
        if any("." in x for row in texts for x in row[1:]):
            rows, names = [row[1:] for row in rows], names[1:]
    return rows, names, labels


def _in_order(rows: list[list[Any]], names: Sequence[str], variables: Sequence[str]) -> list[Any]:
    """Columns that are named after the variables are put in the order of those."""
    if sorted(names) != sorted(variables) or len(set(names)) < len(names):
        return rows
    return [[row[names.index(name)] for name in variables] for row in rows]


def _named_part(key: str, path: str, variables: Sequence[str]) -> tuple[Any, bool]:
    """The part, and whether its labels settled its layout."""
    rows, names, labels = _read_table(path)
    if key in VECTORS:
        if len(rows) > 1 and len(rows[0]) > 1:
            shape = f"{len(rows)} x {len(rows[0])}"
            raise InputError(f"{path} is {shape}; give {key} as one row or one column")
        values, titles = [x for row in rows for x in row], names if len(rows) == 1 else labels
        return (_in_order([values], titles, variables)[0] if key == "mean" else values), False
    if key in _AXES and sorted(labels) == sorted(variables) != sorted(names):
        return _in_order(columns_of(rows), labels, variables), True
    return (_in_order(rows, names, variables) if key in _AXES else rows), False


def _recognised_parts(path: str, problem: str, data: FileTable) -> dict[str, Any]:
    """What a table holds, going by its header and its row labels."""
    rows, names, labels = _read_table(path)
    variables, height = data.variables, data.moments.n_observations
    vectors = "components" if problem == "pca" else PARTS[problem][-1]
    columns = dict(enumerate(columns_of(rows)))
    parts: dict[str | None, Any] = {}
    for j, name in enumerate(names):
        if name not in variables and (title := name.lower().removesuffix("s")) in _SPECTRUM_COLUMNS:
            parts[_SPECTRUM_COLUMNS[title]] = columns.pop(j)
    parts.pop(None, None)
    rest = [names[j] for j in columns]
    if rest and (sorted(rest) == sorted(variables) or (parts and len(rest) == len(variables))):
        parts[vectors] = _in_order(columns_of(list(columns.values())), rest, variables)
    elif not parts and sorted(labels) == sorted(variables):
        parts[vectors] = _in_order(columns_of(rows), labels, variables)
    elif (
        not parts
        and all(map(_COMPONENT.fullmatch, names))
        and len(rows) == height != len(variables)
    ):
        parts["scores"] = rows
    elif rest or not parts:
        raise InputError(
            f"{path}: its header ({listing(names, 4)}) does not say what it holds; name the part, "
            f"as in {PARTS[problem][0]}={path}"
        )
    return {str(key): value for key, value in parts.items()}


def read_answer(
    arguments: Sequence[str],
    problem: str,
    data: FileTable,
    read_text: Callable[[str], str],
    conventions: Conventions,
) -> dict[str, Any]:
    """One reply from all the files."""
    reply: dict[str, Any] = {}
    for key, path in map(_split_part, arguments):
        suffix = Path(path).suffix.lower()
        if suffix in _PICKLES:
            raise InputError(
                f"{path}: a pickle can run code, so it is never opened; load it yourself, and "
                "pass the estimator to refpca.testing.assert_pca"
            )
        are_rows = False
        if key:
            part, are_rows = _named_part(key, path, data.variables)
            parts = {key: part}
        elif suffix in _TABLES:
            parts, are_rows = _recognised_parts(path, problem, data), True
        else:
            try:
                parts = _read_archive(path) if suffix == ".npz" else parse_json(read_text(path))
            except InputError as error:
                raise error if path in str(error) else InputError(f"{path} {error}") from None
            except ValueError as error:
                raise InputError(f"{path}: not valid JSON ({error}); correct it") from None
        if not isinstance(parts, dict) or not {*PARTS[problem], "error"} & set(parts):
            raise InputError(f"{path}: give an object with some of {', '.join(PARTS[problem])}")
        if twice := sorted(set(parts) & set(reply) & KEYS):
            raise InputError(f"{path} gives {twice[0]} a second time; leave one of the files out")
        if are_rows and conventions.vectors_in_columns:  # the grader will turn them back
            parts |= {name: columns_of(parts[name]) for name in _AXES if name in parts}
        reply |= parts
    return reply
