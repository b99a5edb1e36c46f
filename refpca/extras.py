"""Imports of optional packages, made only when they are used."""

import os
import sys
from functools import cache
from importlib import import_module
from types import ModuleType

from refpca.errors import InputError


@cache
def _installed(name: str) -> ModuleType | None:
    try:
        return import_module(name)
    except ImportError:
        return None


def accelerator(name: str) -> ModuleType | None:
    """A package of the `fast` extra, unless it is absent or REFPCA_FAST is 0."""
    return None if os.environ.get("REFPCA_FAST") == "0" else _installed(name)


def at_hand(name: str) -> ModuleType | None:
    """An accelerator that is already imported, for work too small to repay the import."""
    return accelerator(name) if name in sys.modules else None


def require(name: str, extra: str) -> ModuleType:
    """An optional package, or an error that gives the install command."""
    module = _installed(name)
    if module is None:
        raise MissingExtra(
            f'this needs {name}; in a clone of refpca, run: pip install ".[{extra}]"'
        )
    return module


class MissingExtra(InputError, ImportError):
    """An optional package is not installed."""
