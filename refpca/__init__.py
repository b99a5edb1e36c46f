"""Principal component analysis in which every printed digit is proved."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from refpca.errors import InputError, RefpcaError, Undecided

__version__ = "0.1.0"

# Each name is imported when it is first used, so that a command loads only what it runs.
if TYPE_CHECKING:
    from refpca import formulas, reference, testing, textbook
    from refpca.analysis.eigh import EighResult, eigh
    from refpca.analysis.general.ica import ica
    from refpca.analysis.nets.methods import (
        elastic_map,
        neural_gas,
        principal_curve,
        principal_tree,
        som,
    )
    from refpca.analysis.pairs import ClassWeights, RobustWeights
    from refpca.analysis.pca import pca, pca_from_covariance
    from refpca.analysis.relatives.correspondence import correspondence
    from refpca.analysis.relatives.embeddings import classical_mds, kernel_pca
    from refpca.analysis.relatives.fields import pod
    from refpca.analysis.relatives.frechet import frechet_mean
    from refpca.analysis.relatives.planes import closest_fit
    from refpca.analysis.relatives.series import ssa
    from refpca.analysis.result import PCAResult
    from refpca.analysis.svd import SVDResult, svd
    from refpca.analysis.uncertified import UncertifiedFit, pca_with_gaps, tensor_pca
    from refpca.data.files.tables import read
    from refpca.data.moments import Moments
    from refpca.estimator import PCA as PCA  # needs scikit-learn, so `import *` leaves it out
    from refpca.output.reports import plots, shapes
    from refpca.output.reports.explain import explain
    from refpca.output.reports.page import html_report
    from refpca.reference import Rejected, recheck
    from refpca.storage import load

_SUBMODULES = {
    "formulas": "formulas",
    "plots": "output.reports.plots",
    "reference": "reference",
    "shapes": "output.reports.shapes",
    "testing": "testing",
    "textbook": "textbook",
}
_HOMES = {
    "analysis.eigh": ("EighResult", "eigh"),
    "analysis.pairs": ("ClassWeights", "RobustWeights"),
    "analysis.pca": ("pca", "pca_from_covariance"),
    "analysis.result": ("PCAResult",),
    "analysis.svd": ("SVDResult", "svd"),
    "analysis.uncertified": ("UncertifiedFit", "pca_with_gaps", "tensor_pca"),
    "analysis.relatives.correspondence": ("correspondence",),
    "analysis.relatives.embeddings": ("classical_mds", "kernel_pca"),
    "analysis.relatives.series": ("ssa",),
    "analysis.relatives.fields": ("pod",),
    "analysis.relatives.planes": ("closest_fit",),
    "analysis.relatives.frechet": ("frechet_mean",),
    "analysis.general.ica": ("ica",),
    "analysis.nets.methods": (
        "elastic_map",
        "neural_gas",
        "principal_curve",
        "principal_tree",
        "som",
    ),
    "estimator": ("PCA",),
    "output.reports.page": ("html_report",),
    "reference": ("Rejected", "recheck"),
    "storage": ("load",),
    "data.files.tables": ("read",),
    "data.moments": ("Moments",),
    "output.reports.explain": ("explain",),
}

__all__ = [
    "ClassWeights",
    "EighResult",
    "InputError",
    "Moments",
    "PCAResult",
    "RefpcaError",
    "Rejected",
    "RobustWeights",
    "SVDResult",
    "UncertifiedFit",
    "Undecided",
    "classical_mds",
    "closest_fit",
    "correspondence",
    "eigh",
    "elastic_map",
    "explain",
    "formulas",
    "frechet_mean",
    "html_report",
    "ica",
    "kernel_pca",
    "load",
    "neural_gas",
    "pca",
    "pca_from_covariance",
    "pca_with_gaps",
    "plots",
    "pod",
    "principal_curve",
    "principal_tree",
    "read",
    "recheck",
    "reference",
    "shapes",
    "som",
    "ssa",
    "svd",
    "tensor_pca",
    "testing",
    "textbook",
]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"refpca.{_SUBMODULES[name]}")
    for home, names in _HOMES.items():
        if name in names:
            value = globals()[name] = getattr(import_module(f"refpca.{home}"), name)
            return value
    raise AttributeError(f"module 'refpca' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
