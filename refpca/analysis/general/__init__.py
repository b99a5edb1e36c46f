"""Irrational, complex, uncertain and generalised problems, of which some digits may be withheld."""
