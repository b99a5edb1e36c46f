"""Proofs and refutations of matrix identities and inequalities, for every size.

Trusted: `kernel`, `axioms`, and all of `language` but its printing of mathematics. The searches for
certificates and instances are not.
"""
