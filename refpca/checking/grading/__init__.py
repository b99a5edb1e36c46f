"""Measures an answer's errors against the tolerances. Trusted: it alone says "pass".

Vectors are judged by their residuals and their orthonormality, never entry by entry. A residual
over the gap bounds the angle, so signs, ties and cuts through ties need no special case.
"""
