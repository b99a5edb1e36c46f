"""Neither step raises the energy of a net, and a linear bottleneck cannot beat PCA."""

from refpca import formulas as f
from refpca.symbolic.kernel.expressions import matrix, ones
from refpca.symbolic.kernel.functions import descending, part
from refpca.symbolic.proof_language import Script

from .notation import k, m, n, orthonormal, p, t, theorem
from .optimality import AXES, eckart_young, values


@theorem(
    "net-assignment",
    "If t is the least of a row's costs, no choice of a node, nor any mixture of them, costs less.",
)
def net_assignment(proof: Script) -> None:
    costs, choice = matrix("costs", m), matrix("choice", m)
    proof.assume(costs >= t, choice >= 0, choice.T @ ones(m) == 1)
    proof.example(costs=[1, 2], choice=[0, 1], t=1)
    proof.show(choice.T @ costs >= t)


@theorem(
    "net-ranking",
    "Giving the nearer of two nodes the heavier of two weights never raises a row's cost.",
)
def net_ranking(proof: Script) -> None:
    near, far, heavy, light = map(matrix, ("near", "far", "heavy", "light"))
    proof.assume(near <= far, light <= heavy)
    proof.example(near=1, far=2, heavy=1, light=0)
    proof.show(heavy * near + light * far <= light * near + heavy * far)


@theorem(
    "net-placement",
    "Let each row of GY - R be one term of the energy: a node less a data row, an edge or a star, "
    "with weights w >= 0. Nodes Y that solve the linear system have no more energy than any "
    "others.",
)
def net_placement(proof: Script) -> None:
    G, R, w = matrix("G", n, m), matrix("R", n, p), matrix("w", n)
    Y, Z = matrix("Y", m, p), matrix("Z", m, p)
    proof.assume(w >= 0, G.T @ f.diag(w) @ G @ Y == G.T @ f.diag(w) @ R)
    proof.example(G=[1, 1], R=[0, 2], w=[1, 1], Y=1, Z=0)
    before, after, move = G @ Z - R, G @ Y - R, G @ (Z - Y)
    gain = (move.T @ f.diag(w) @ move).trace()
    proof.show(
        (before.T @ f.diag(w) @ before).trace() - (after.T @ f.diag(w) @ after).trace() == gain
    )
    proof.show(gain >= 0)


@theorem(
    "linear-bottleneck",
    "Whatever k codes an encoder gives each row, a linear decoder leaves at least the squared "
    "singular values after the first k, which is what PCA leaves.",
)
def linear_bottleneck(proof: Script) -> None:
    U, codes, decoder = matrix("U", n, m), matrix("codes", n, k), matrix("decoder", k, p)
    axes = matrix("axes", p, m)
    proof.assume(orthonormal(U), orthonormal(axes), values >= 0, descending(values), m >= k)
    proof.example(U=AXES, axes=AXES, values=[2, 1], codes=[0, 1], decoder=[[0, 1]])
    proof.use(eckart_young, U=U, Q=axes, values=values, Y=codes @ decoder, k="k")
    error = f.squared_norm(f.svd_expansion(U, values, axes) - codes @ decoder)
    proof.show(error >= f.squared_norm(values) - f.squared_norm(part(values, 0, "k")))
