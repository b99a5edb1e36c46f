"""Saves results and moments as versioned JSON, and opens all that refpca has ever stored."""

import os
from pathlib import Path
from typing import Any

from refpca.errors import InputError
from refpca.output.serialise import atomic_file
from refpca.storage.saved import from_json, to_json

__all__ = ["from_json", "load", "save", "to_json"]


def save(value: object, path: str | os.PathLike[str]) -> None:
    text = to_json(value)
    with atomic_file(path) as file:
        file.write(f"{text}\n".encode())


def load(path: str | os.PathLike[str]) -> Any:
    """Open what `save` wrote, or a pickle of results. No code from the file is run.

    A certified result is solved again from its exact problem. Only an SVD's `u` and a POD's
    `coefficients` from refpca 0.1.0, whose pickles lack the table, are taken as they were stored.
    """
    try:
        content = Path(path).read_bytes()
        if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
            return from_json(content)
        from refpca.storage.pickles import from_pickle

        return from_pickle(content)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}); check the name") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
