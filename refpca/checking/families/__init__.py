"""The inputs of the conformance vectors, and the fault that each one hunts.

Only integers and fractions are used, so that the files come out the same everywhere.
Never change what an id means: add a new case instead.
"""

from collections.abc import Callable, Sequence

from refpca.checking.families import decompositions, paths, pca, precisions
from refpca.checking.families.tables import Specs

FAMILIES: Sequence[Callable[[], Specs]] = (
    *(pca.textbook, pca.real, pca.shapes, pca.spectra, pca.ties, pca.order, pca.rank, pca.wide),
    *(pca.offset, pca.graded, pca.magnitude, pca.switches, pca.constant, pca.float32),
    *(pca.scale, pca.whiten, pca.weights, pca.retention, pca.invalid),
    *(paths.sparse, paths.truncated, paths.many, paths.drift, paths.model),
)
MORE_FAMILIES: Sequence[Callable[[], Specs]] = (
    *(precisions.float16, precisions.bfloat16, precisions.longdouble),
    *(decompositions.eigh, decompositions.svd),
)
"""Those that are not a PCA in float32 or float64, which have a folder of their own."""
