"""Exact numbers in, integer matrices and enclosures inside, proved digits out."""
