"""Reads a table from a file, or stops where it has two readings."""
