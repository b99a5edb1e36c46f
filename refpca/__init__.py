"""Principal component analysis in which every printed digit is proved."""

from refpca.analysis.eigh import EighResult, eigh
from refpca.analysis.pca import pca, pca_from_covariance
from refpca.analysis.result import PCAResult
from refpca.analysis.svd import SVDResult, svd
from refpca.errors import InputError, RefpcaError, Undecided
from refpca.exact.moments import Moments

__version__ = "0.1.0"

__all__ = [
    "EighResult",
    "InputError",
    "Moments",
    "PCAResult",
    "RefpcaError",
    "SVDResult",
    "Undecided",
    "eigh",
    "pca",
    "pca_from_covariance",
    "svd",
]
