"""Proposes eigenvectors, polynomials and null vectors. Untrusted."""
