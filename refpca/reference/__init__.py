"""Principal component analysis to read, and the recheck of a certificate. Trusted.

Start with `pca.py`, which computes each number in the textbook's order. It takes approximate
eigenpairs from anywhere, and `eigenpairs.py` turns them into intervals by the checks in
`spectrum.py`. `intervals.py` rounds those, and `certificate.py` compares them with a claim.

Nothing is imported but the standard library and `refpca.formulas`.
"""

from refpca.reference.certificate import Malformed, recheck
from refpca.reference.intervals import Rejected
from refpca.reference.pca import eigh, pca, pca_from_covariance, svd

__all__ = ["Malformed", "Rejected", "eigh", "pca", "pca_from_covariance", "recheck", "svd"]
