"""Keeps a command from writing over what it reads."""

import os
import stat
from collections.abc import Hashable, Mapping
from typing import Any

from refpca.errors import InputError

_READ = (
    *("data", "model", "answer", "b", "file", "expect", "replay", "new_rows", "project"),
    *("pair_weights", "cell_weights", "volumes_file"),
)
_WRITTEN = ("output", "plot", "report", "certificate", "failure", "save")
_STANDARD_INPUT, _STANDARD_OUTPUT = 0, 1


def _identity(place: str | int) -> Hashable:
    """The same for all the names of one file. None for a pipe or a terminal, which is safe."""
    try:
        status = os.stat(place)
    except (OSError, ValueError):
        return os.path.realpath(place) if isinstance(place, str) else None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def check_paths(options: Mapping[str, Any]) -> None:
    """No output may replace an input or another output, or lack its folder."""
    if options.get("certificate") == "-" and options.get("output") in (None, "-"):
        raise InputError("--certificate - takes standard output; send the result to -o FILE")
    given = (options.get(key) or [] for key in _READ)
    named = [path for own in given for path in ([own] if isinstance(own, str) else own)]
    named += [path.partition("=")[2] for path in options.get("answer") or []]  # PART=FILE
    taken = {_identity(_STANDARD_INPUT if path == "-" else path) for path in named if path}
    # A failing case that is run again is not written again.
    keys = [key for key in _WRITTEN if key != "failure" or not options.get("replay")]
    written = [path for key in keys if (path := options.get(key)) and path != "-"]
    if options.get("output") in (None, "-") and _identity(_STANDARD_OUTPUT) in taken - {None}:
        raise InputError("the output is sent to a file that is also read; choose another path")
    for path in written:
        if (identity := _identity(path)) in taken - {None}:
            raise InputError(
                f"{path} would be overwritten, as it is named twice; choose another path"
            )
        if path != options.get("failure"):  # a verdict stands without that file
            if not os.path.isdir(os.path.dirname(os.path.abspath(path))):
                raise InputError(f"cannot write {path}: there is no such folder; choose another")
        taken.add(identity)
