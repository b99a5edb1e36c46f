"""Exact products of integer matrices, and their back ends. Trusted."""
