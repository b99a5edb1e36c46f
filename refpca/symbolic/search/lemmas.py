"""Small general lemmas for the tactics. The kernel checks each one when it is first needed."""

from collections.abc import Callable
from functools import cache

from refpca.symbolic.deadline import unlimited
from refpca.symbolic.kernel.expressions import Statement, eye, matrix, size
from refpca.symbolic.kernel.functions import sumsq
from refpca.symbolic.search.prover import Lemma, Prover

n, p = size("n"), size("p")
M, G, N, H = matrix("M", n, n), matrix("G", n, n), matrix("N", p, p), matrix("H", p, p)
D, T, K = matrix("D", n, p), matrix("T", n, p), matrix("K", n, n)


def _lemma(sentence: str, premises: list[Statement], *steps: Statement) -> Callable[[], Lemma]:
    """The last step is the conclusion."""

    @cache
    def proved() -> Lemma:
        prover = Prover()
        with unlimited():
            for premise in premises:
                prover.assume(premise)
            return Lemma("", sentence, [prover.prove(step) for step in steps][-1])

    return proved


cancel_left = _lemma("an invertible factor cancels", [G @ M == eye(n), M @ D == M @ T], D == T)
cancel_right = _lemma("an invertible factor cancels", [N @ H == eye(p), D @ N == T @ N], D == T)
unique_inverse = _lemma("an inverse is unique", [G @ M == eye(n), M @ K == eye(n)], G == K)
left_inverse = _lemma(
    "a square matrix with orthonormal columns has orthonormal rows",
    [M.T @ M == eye(n)],
    M @ M.T == eye(n),
)
intertwining = _lemma(
    "multiply by both inverses",
    [G @ M == eye(n), N @ H == eye(p), M @ T == T @ N],
    G @ T @ N == T,
    G @ T == T @ H,
)
no_length = _lemma("only 0 has no length", [sumsq(D) <= 0], D == 0)
