"""Cells, tables and moments, read exactly from Python objects and from files."""
