"""The bytes of a file, which may be compressed or a pipe, as often as they are needed."""

import json
import os
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib import import_module
from io import TextIOWrapper
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile

from refpca.data.files.records import chosen_part
from refpca.errors import InputError

_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_UNREADABLE = (OSError, EOFError, UnicodeError, zlib.error, LZMAError, BadZipFile)


@contextmanager
def reading() -> Iterator[None]:
    """Restate a failure to read as bad input."""
    try:
        yield
    except _UNREADABLE as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot be read ({reason}); check the name and the file") from None


def marked_encoding(start: bytes) -> str:
    """What the byte-order mark says, or else UTF-8."""
    return json.detect_encoding(start[:4])


class StoredFile:
    """Standard input and pipes are copied to disk. `suffix` is that of what is inside."""

    took_choice = False
    """Whether the user's choice of a part was spent on the member of an archive."""

    def __init__(self, name: str, member: str | None) -> None:
        self.path, self.member = Path(name), None
        self._packing = self.suffix = Path(name.lower()).suffix
        if name == "-" or not self.path.is_file():
            self._copy_to_disk(name)
        self._state = self._current_state()
        if self._packing in _COMPRESSORS:
            self.suffix = Path(name.lower()).with_suffix("").suffix
        elif self._packing == ".zip":
            with ZipFile(self.path) as archive:
                names = [PurePosixPath(n) for n in archive.namelist() if not n.endswith("/")]
            shown = [str(n) for n in names if not n.name.startswith(".")]  # macOS adds ._NAME
            self.took_choice = len(shown) > 1
            self.member = chosen_part(shown, member if self.took_choice else None, "file")
            self.suffix = PurePosixPath(self.member.lower()).suffix

    @property
    def is_packed(self) -> bool:
        return self._packing in (*_COMPRESSORS, ".zip")

    def _copy_to_disk(self, name: str) -> None:
        with nullcontext(sys.stdin.buffer) if name == "-" else self.path.open("rb") as stream:
            folder = tempfile.mkdtemp()
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            self.path = Path(folder, "input")
            with self.path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)

    def _current_state(self) -> tuple[int, ...]:
        status = os.stat(self.path)
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def check_unchanged(self) -> None:
        with reading():
            if self._current_state() != self._state:
                raise InputError("changed while it was being read; run again once it is complete")

    def open(self) -> IO[bytes]:
        if self.member:
            with ZipFile(self.path) as archive:
                try:
                    return archive.open(self.member)
                except RuntimeError as error:  # a password, or an unknown method
                    raise InputError(f"cannot be unpacked ({error}); unzip it first") from None
        if module := _COMPRESSORS.get(self._packing):
            unpacked: IO[bytes] = import_module(module).open(self.path)
            return unpacked
        return self.path.open("rb")

    def open_text(self, encoding: str | None) -> IO[str]:
        with self.open() as file:
            marked = marked_encoding(file.read(4))
        try:
            "".encode(encoding or marked)
        except LookupError:
            raise InputError("--encoding names no text encoding; try latin-1 or utf-16") from None
        chosen = marked if marked == "utf-8-sig" else encoding or marked
        return TextIOWrapper(self.open(), chosen, "backslashreplace")
