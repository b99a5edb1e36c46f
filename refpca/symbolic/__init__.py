"""Proofs and refutations of matrix identities and inequalities, for every size.

Trusted: `expressions` and `reader` (what a claim means), `polynomials` and `kernel` (proofs),
and `evaluation` (counterexamples). The searches for certificates and instances are not.
"""
