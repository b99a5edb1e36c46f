"""Derivations, pictures and pages about a result."""
