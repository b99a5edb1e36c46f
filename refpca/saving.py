"""Lets an object be saved, and pickled, in a form that outlives its class."""

import os
from importlib import import_module
from typing import Any


class Savable:
    """`storage` knows every such class, so it is imported only when it is used."""

    def _saved_as(self) -> "Savable":
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the exact problem and its options as JSON, for `refpca.load`."""
        import_module("refpca.storage").save(self._saved_as(), path)

    def __reduce__(self) -> tuple[Any, ...]:
        storage = import_module("refpca.storage")
        return storage.from_json, (storage.to_json(self._saved_as()),)
