"""The fast path to the digits: guess, refine, certify.

A poor guess can cost time, never truth. `bounds` checks all that `search` proposes, and `solver.py`
carries copies between the two.
"""
