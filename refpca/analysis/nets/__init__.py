"""Nets of nodes: principal curves and trees, elastic maps, self-organising maps, neural gas."""
