"""The symmetric eigenproblem: guess, refine, certify.

A poor guess can cost time, never truth: `guess`, `refine`, `nullspace` and `recognise`
are untrusted, and all that they propose is checked by `certify` in exact integers.
"""
