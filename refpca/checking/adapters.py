"""The bundled adapters: how to start each, what it can do, and its conventions."""

import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

from refpca.checking.cases import FEATURES
from refpca.checking.conventions import PRESETS, Conventions
from refpca.errors import InputError

_PYTHON = (sys.executable, "-P")
_R, _NODE = ("Rscript", "--no-init-file"), ("node",)
_OCTAVE = ("octave-cli", "--quiet", "--norc", "--no-history")
_SKLEARN = ("scale", "whiten", "invalid", "new-rows")
_SINGLE_TOO = ("float64", "float32")
_ALL_PROBLEMS = ("pca", "eigh", "svd")
_COLUMNS = Conventions(vectors_in_columns=True)


@dataclass(frozen=True)
class Adapter:
    program: tuple[str, ...]
    script: str
    arguments: tuple[str, ...]
    needs: str
    features: tuple[str, ...] = ()
    conventions: Conventions = field(default_factory=Conventions)
    """Of its PCA. Every adapter gives eigh and svd in the protocol's layout."""
    dtypes: tuple[str, ...] = ("float64",)
    problems: tuple[str, ...] = ("pca",)
    max_k: str | None = None
    has_any_precision: bool = False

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


def _python(script: str, argument: str, needs: str, *more: Any, **options: Any) -> Adapter:
    return Adapter(_PYTHON, script, (argument,), needs, *more, **{"dtypes": _SINGLE_TOO, **options})


def _sklearn(solver: str, *more: str, max_k: str | None = None) -> Adapter:
    features, conventions = (*_SKLEARN, *more), PRESETS["scikit-learn"]
    return _python("scikit_learn.py", solver, _extra("sklearn"), features, conventions, max_k=max_k)


def _numpy(method: str, **options: Any) -> Adapter:
    return _python("plain_numpy.py", method, _extra("fast"), FEATURES, **options)


def _scipy(solver: str, **options: Any) -> Adapter:
    return _python("sci_py.py", solver, _extra("formats"), **options)


def _r(function: str, packages: str = "package jsonlite", **options: Any) -> Adapter:
    conventions = PRESETS.get(function, _COLUMNS)
    needs = f"R and its {packages}"
    return Adapter(_R, "stats.R", (function,), needs, ("scale", "invalid"), conventions, **options)


ADAPTERS = {
    "numpy": _numpy("svd", problems=_ALL_PROBLEMS, dtypes=(*_SINGLE_TOO, "float16", "bfloat16")),
    "numpy-eigh": _numpy("eigh", dtypes=(*_SINGLE_TOO, "float16", "bfloat16")),
    "scipy": _scipy("dense", problems=("eigh", "svd")),
    "scipy-svds": _scipy("arpack", problems=("pca", "svd"), max_k="-1"),
    "scipy-svds-propack": _scipy("propack", problems=("pca", "svd"), max_k="-1"),
    "mpmath": Adapter(
        _PYTHON,
        "mp_math.py",
        (),
        "mpmath",
        dtypes=("float64", "longdouble"),
        problems=_ALL_PROBLEMS,
        has_any_precision=True,
    ),
    "sklearn": _sklearn("auto", "threshold"),
    "sklearn-full": _sklearn("full", "threshold"),
    "sklearn-covariance_eigh": _sklearn("covariance_eigh", "threshold"),
    "sklearn-arpack": _sklearn("arpack", max_k="-1"),
    "sklearn-randomized": _sklearn("randomized"),
    "sklearn-incremental": _sklearn("incremental"),
    "sklearn-sparse": _sklearn("sparse", max_k="-1"),
    "statsmodels": Adapter(
        _PYTHON, "stats_models.py", (), "statsmodels", ("scale", "invalid"), PRESETS["statsmodels"]
    ),
    "torch": _python("py_torch.py", "", "PyTorch", ("invalid",), problems=_ALL_PROBLEMS),
    "opencv": _python("open_cv.py", "", "OpenCV for Python", ("new-rows",), PRESETS["opencv"]),
    "faiss": _python("faiss_pca.py", "", "faiss", (), Conventions("none"), dtypes=("float32",)),
    "r-prcomp": _r("prcomp"),
    "r-princomp": _r("princomp"),
    "r-irlba": _r("irlba", "packages jsonlite and irlba", max_k="49%"),
    "r-rspectra": _r("RSpectra", "packages jsonlite and RSpectra"),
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
