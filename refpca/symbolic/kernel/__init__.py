"""Decides what counts as proved or refuted. Trusted."""
