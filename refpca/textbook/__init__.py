"""The classical algorithms, step for step, at any precision. Nothing here is certified.

Each works in decimal floating point, draws its starts from a seed, and returns its history.
"""

from refpca.textbook.alternating import alternating_svd, weighted_alternating_fit
from refpca.textbook.hints import lagrange_hints
from refpca.textbook.iteration import Component, Step
from refpca.textbook.lagrange import lagrange_components
from refpca.textbook.pearson import best_fit_manifolds
from refpca.textbook.tensors import tensor_terms

__all__ = [
    "Component",
    "Step",
    "alternating_svd",
    "best_fit_manifolds",
    "lagrange_components",
    "lagrange_hints",
    "tensor_terms",
    "weighted_alternating_fit",
]
