"""Reduces complex and generalised problems to the reference's real one, exactly. Trusted.

A PCA can be read without this. In the data, a complex cell is its real and its imaginary part,
and the rows of B follow those of A.
"""

from refpca.reference.extensions.complex import (
    complex_covariance,
    complex_eigh,
    complex_pca,
    complex_svd,
)
from refpca.reference.extensions.generalised import complex_eigh_with_b, eigh_with_b

FURTHER = (
    complex_eigh,
    eigh_with_b,
    complex_eigh_with_b,
    complex_svd,
    complex_pca,
    complex_covariance,
)
