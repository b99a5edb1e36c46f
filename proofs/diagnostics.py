"""How well the components show a row or a variable."""

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import ones
from refpca.symbolic.proof_language import Script

from .notation import V, X, a, eigenpairs, k, lams, orthonormal, p, s, squares_of, t, theorem, x


@theorem("contributions", "The contributions of the variables to a component add up to 1.")
def contributions(proof: Script) -> None:
    proof.assume(orthonormal(V))
    proof.example(V=["3/5", "4/5"])
    proof.show(f.contributions(V).T @ ones(p) == ones(k))


@theorem("residual-q", "Q is what the squared scores leave of a row's squared length.")
def residual_q(proof: Script) -> None:
    proof.assume(orthonormal(V))
    proof.example(V=[1, 0], x=[3, 4])
    proof.show(f.residual_q(x, V) == f.squared_norm(x) - f.squared_norm(V.T @ x))


@theorem("squared-cosines", "A row's squared cosines add up to 1, less Q over its squared length.")
def squared_cosines(proof: Script) -> None:
    proof.assume(orthonormal(V), f.squared_norm(x) > 0)
    proof.example(V=[1, 0], x=[3, 4])
    proof.show(f.total(f.squared_cosines(x, V)) == 1 - f.residual_q(x, V) / f.squared_norm(x))


@theorem("hotelling-t2", "T2 is the squared length of the whitened scores.")
def hotelling_t2(proof: Script) -> None:
    proof.assume(s > 0)
    proof.example(V=[1, 0], x=[3, 4], s=2)
    variances = s.multiply_elementwise(s)
    proof.show(f.hotelling_t2(x, V, variances) == f.squared_norm(f.whitening_matrix(V, s) @ x))


@theorem(
    "supplementary-correlations",
    "A column Xa of standard deviation t has the correlations G'a / t with the components, "
    "for the factor pattern G.",
)
def supplementary_correlations(proof: Script) -> None:
    proof.assume(eigenpairs(f.covariance(X)), squares_of(s, lams), s > 0, t > 0)
    proof.example(X=[[0], [2], [4]], V=1, s=2, lams=4, a=1, t=2)
    proof.show(f.component_correlations(X, X @ a, V, s, t) == f.factor_pattern(V, s).T @ a / t)
