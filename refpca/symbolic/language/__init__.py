"""Reads claims and prints expressions."""
