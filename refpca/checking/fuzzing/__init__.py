"""Generates cases with structure, and shrinks one that fails."""
