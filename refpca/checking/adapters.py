"""The bundled adapters: how to start each, what it can do, and its conventions."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from importlib.resources import files

from refpca.checking.cases import FEATURES
from refpca.checking.conventions import PRESETS, Conventions
from refpca.errors import InputError

_PYTHON = (sys.executable, "-P")
_R, _NODE = ("Rscript", "--no-init-file"), ("node",)
_OCTAVE = ("octave-cli", "--quiet", "--norc", "--no-history")
_SKLEARN = ("scale", "whiten", "invalid")


@dataclass(frozen=True)
class Adapter:
    program: tuple[str, ...]
    script: str
    arguments: tuple[str, ...]
    needs: str
    features: tuple[str, ...]
    conventions: Conventions = field(default_factory=Conventions)
    has_float32: bool = False

    @property
    def command(self) -> list[str]:
        script = files("refpca.conformance") / "adapters" / self.script
        return [*self.program, str(script), *self.arguments]

    def version(self) -> str:
        """The implementation's version, or an error that says what to install."""
        if shutil.which(self.program[0]):
            asked = subprocess.run(
                [*self.command, "version"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
            )
            if not asked.returncode and asked.stdout.strip():
                return asked.stdout.strip().splitlines()[-1]
        raise InputError(f"this adapter needs {self.needs}; install that and try again")


def _extra(name: str) -> str:
    return f'an extra (in a clone of refpca: pip install ".[{name}]")'


def _sklearn(solver: str, *more: str) -> Adapter:
    features = (*_SKLEARN, *more)
    return Adapter(
        _PYTHON,
        "scikit_learn.py",
        (solver,),
        _extra("sklearn"),
        features,
        PRESETS["scikit-learn"],
        True,
    )


def _r(function: str) -> Adapter:
    needs = "R and its package jsonlite"
    return Adapter(_R, "stats.R", (function,), needs, ("scale", "invalid"), PRESETS[function])


ADAPTERS = {
    "numpy": Adapter(
        _PYTHON, "plain_numpy.py", ("svd",), _extra("fast"), FEATURES, has_float32=True
    ),
    "numpy-eigh": Adapter(
        _PYTHON, "plain_numpy.py", ("eigh",), _extra("fast"), FEATURES, has_float32=True
    ),
    "sklearn": _sklearn("auto", "threshold"),
    "sklearn-full": _sklearn("full", "threshold"),
    "sklearn-covariance_eigh": _sklearn("covariance_eigh", "threshold"),
    "sklearn-arpack": _sklearn("arpack"),
    "sklearn-randomized": _sklearn("randomized"),
    "sklearn-incremental": _sklearn("incremental"),
    "statsmodels": Adapter(
        _PYTHON, "stats_models.py", (), "statsmodels", ("scale", "invalid"), PRESETS["statsmodels"]
    ),
    "r-prcomp": _r("prcomp"),
    "r-princomp": _r("princomp"),
    "octave": Adapter(
        _OCTAVE,
        "octave_pca.m",
        (),
        "Octave and its package statistics",
        ("scale", "invalid"),
        PRESETS["octave"],
    ),
    "ml-pca": Adapter(
        _NODE,
        "ml_pca.cjs",
        (),
        "Node.js, and 'npm install ml-pca' in this folder",
        ("scale", "invalid"),
    ),
}
