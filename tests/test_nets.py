"""Nets of nodes, independent components and Fréchet means."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pytest
from mpmath import mp
from sklearn.cluster import KMeans
from sklearn.decomposition import FastICA

import refpca
from refpca import InputError
from refpca.analysis.nets.energy import Cloud, Net
from refpca.analysis.nets.result import NetResult
from refpca.data.table import Table

RANDOM = np.random.default_rng(3)
ANGLES = RANDOM.uniform(0, np.pi, 300)
ARC = (np.c_[np.cos(ANGLES), np.sin(ANGLES)] + RANDOM.normal(0, 0.02, (300, 2))).round(4)
SMALL = RANDOM.integers(-20, 20, (25, 3))
NETS = {
    "principal_curve": {"nodes": 5},
    "elastic_map": {"shape": (3, 2)},
    "principal_tree": {"nodes": 6},
    "som": {"shape": (2, 3)},
    "neural_gas": {"nodes": 4},
}


def floats(rows):
    return np.array(rows, dtype=float)


def energy(name, fit, X, Y, metric):
    """From the definitions in the docs, in fractions, with each row making its best choice."""
    squares, decay = ((X[:, None] - Y) ** 2 * metric).sum(axis=2), Fraction(1, 8)
    if name == "neural_gas":
        weights = np.array([decay**rank for rank in range(len(Y))])
        return (np.sort(squares) @ weights).mean() / weights.sum()
    if name == "som":
        H = np.array(
            [
                [decay ** (abs(a // 3 - b // 3) + abs(a % 3 - b % 3)) for a in range(6)]
                for b in range(6)
            ]
        )
        return (squares @ H / H.sum(axis=0)).min(axis=1).mean()
    near = [[a + b - j for a, b in fit.edges if j in (a, b)] for j in range(len(Y))]
    stars = {2: [0, 4], 3: [1, 5]} if name == "elastic_map" else dict(enumerate(near))
    bends = [Y[j] - Y[own].sum(axis=0) / len(own) for j, own in stars.items() if len(own) > 1]
    stretches = [Y[a] - Y[b] for a, b in fit.edges]
    penalty = (np.array(stretches) ** 2 * metric).sum() / 50 + (
        np.array(bends) ** 2 * metric
    ).sum() / 7
    return squares.min(axis=1).mean() + penalty


@pytest.mark.parametrize("scale", [False, [1, 2, 3]])
@pytest.mark.parametrize("name", NETS)
def test_the_energy_is_exact_and_no_small_move_lowers_it(name, scale):
    more = {} if name in ("som", "neural_gas") else {"stretch": "1/50", "bend": "1/7"}
    fit = getattr(refpca, name)(SMALL, scale=scale, **NETS[name], **more)
    X, Y = SMALL.astype(object), np.array(fit.exact_nodes)
    metric = [Fraction(1, s * s) for s in scale or [1, 1, 1]]
    assert energy(name, fit, X, Y, metric) == fit.energy
    for move in np.random.default_rng(0).integers(-9, 9, (3, *Y.shape)) * Fraction(1, 10**40):
        assert (
            energy(name, fit, X, Y + move, metric)
            == energy(name, fit, X, Y - move, metric)
            > fit.energy
        )
    assert fit.assign(SMALL) == fit.assignments and "not a proved optimum" in fit.notices[0]
    assert (
        getattr(refpca, name)(SMALL[::-1], scale=scale, **NETS[name], **more).energy == fit.energy
    )
    assert pickle.loads(pickle.dumps(fit)) == fit


@pytest.mark.parametrize("name", NETS)
def test_a_net_that_is_slightly_off_is_rejected(name):
    *problem, nodes, digits = getattr(refpca, name)(SMALL, **NETS[name])._problem
    nodes[1][2] += Fraction(1, 10**60)
    with pytest.raises(InputError, match="not a fixed point"):
        NetResult(*problem, nodes, digits)


def test_an_arc_a_y_and_a_sheet():
    curve = refpca.principal_curve(ARC)
    assert np.allclose(np.hypot(*floats(curve.nodes).T), 1, atol=0.04)
    assert abs(np.sign(np.diff(floats(curve.nodes)[:, 0])).sum()) >= 9
    assert np.allclose(
        floats(curve.project([[0, 3], [0.35, 0.35]])), [[0, 1], [0.7, 0.7]], atol=0.15
    )
    arms = [[t * np.cos(a), t * np.sin(a)] for t in np.linspace(0, 1, 60) for a in (0.3, 2.2, 4.4)]
    degrees = np.bincount(np.ravel(refpca.principal_tree(arms, nodes=10).edges))
    assert sorted(degrees) == [1] * 3 + [2] * 6 + [3]
    u, v = np.random.default_rng(0).uniform(-1, 1, (2, 500))
    for method in (refpca.elastic_map, refpca.som):
        x, _, z = floats(method(np.c_[2 * u, 1.5 * v, u * u]).nodes).T
        assert np.allclose(z, x * x / 4, atol=0.15)


def test_the_limits_are_k_means_and_the_first_component():
    for fit in (
        refpca.principal_curve(ARC, nodes=4, stretch=0, bend=0),
        refpca.som(ARC, shape=(2, 2), decay=0),
        refpca.neural_gas(ARC, nodes=4, decay=0),
    ):
        peer = KMeans(4, init=floats(fit.nodes), n_init=1).fit(ARC)
        assert np.allclose(peer.cluster_centers_, floats(fit.nodes))
        assert np.isclose(peer.inertia_ / len(ARC), float(fit.energy))
    stiff = floats(refpca.principal_curve(ARC, nodes=40, stretch=0, bend=10**9).nodes)
    steps = np.diff(stiff, axis=0)
    cosines = steps @ floats(refpca.pca(ARC).components[0]) / np.hypot(*steps.T)
    assert np.allclose(abs(cosines), 1, atol=1e-3)


def test_elpigraph_leaves_our_tree_where_it_is():
    core = pytest.importorskip("elpigraph.src.core")
    fit = refpca.principal_tree(ARC, nodes=8)
    is_inner = np.bincount(np.ravel(fit.edges)) > 1
    elastic = core.Encode2ElasticMatrix(np.array(fit.edges), Lambdas=0.01, Mus=0.1 * is_inner)
    nodes = core.PrimitiveElasticGraphEmbedment(ARC, floats(fit.nodes), elastic)[0]
    assert np.allclose(nodes, floats(fit.nodes), 0, 1e-10)


@pytest.mark.parametrize("name", NETS)
def test_more_nodes_than_rows_and_rows_that_tie(name):
    fit = getattr(refpca, name)([[0, 0], [0, 0], [1, 1]], **NETS[name])
    assert fit.assignments[0] == fit.assignments[1] != fit.assignments[2]
    with pytest.raises(InputError, match="all alike"):
        getattr(refpca, name)([[1, 2], [1, 2]])


def test_ties_go_to_the_lower_node_and_projection_is_exact():
    fit = refpca.principal_curve([[0, 0], [6, 3]], 5, nodes=2, stretch=0)
    assert fit.assign([[3, "1.5"]]) == (0,)
    assert fit.text.project([[1, 3], [9, 9]]) == (("2.0000", "1.0000"), ("6.0000", "3.0000"))


def test_ica_unmixes_a_product_design_exactly():
    sources = [[a, b, c] for a in (-3, *[0] * 6, 3) for b in (-1, 0, 0, 1) for c in (-1, 1)]
    mixing = np.array([[2, 1, 0], [1, 3, -1], [1, 0, 5]])
    rows = np.array(sources) @ mixing + 7
    fit = refpca.ica(rows, 40)
    assert list(fit.decimals.kurtosis) == [1, -1, -2]
    with mp.workdps(50):
        found = (mp.matrix(fit.components) * mp.matrix(mixing.T.tolist())).apply(abs)
        assert mp.norm(found - mp.diag([mp.mpf(2) / 3, mp.sqrt(2), 1])) < 1e-38
    assert np.allclose(abs(floats(fit.transform(rows))), np.abs(sources) / np.std(sources, axis=0))
    assert pickle.loads(pickle.dumps(fit)).text.components == fit.text.components


def test_ica_agrees_with_fastica_and_refuses_dependent_columns():
    random = np.random.default_rng(1)
    sources = np.c_[random.laplace(size=5000), random.uniform(-1, 1, 5000)]
    rows = sources @ [[1, 2], [-3, 1]]
    peer = FastICA(random_state=0).fit_transform(rows)
    ours = floats(refpca.ica(rows, 8).text.transform(rows))
    assert (abs(np.corrcoef(ours.T, peer.T)[:2, 2:]).max(axis=1) > 0.995).all()
    with pytest.raises(InputError, match="combination"):
        refpca.ica(np.c_[SMALL, SMALL.sum(axis=1)])


def test_the_frechet_mean_is_exact_at_ties():
    line = abs(np.subtract.outer(range(4), range(4)))
    fit = refpca.frechet_mean(line)
    assert (fit.indices, fit.variance) == ((1, 2), Fraction(3, 2))
    assert refpca.frechet_mean(line, weights=[1, 1, 1, 1 + Fraction(1, 10**99)]).indices == (2,)
    assert pickle.loads(pickle.dumps(fit)) == fit


@pytest.mark.parametrize("name", [*NETS, "ica", "frechet_mean"])
def test_each_command_draws(name, cli, examples, write, tmp_path):
    path = examples / "usarrests.csv"
    path = write(",a,b,c\na,0,1,3\nb,1,0,2\nc,3,2,0\n") if name == "frechet_mean" else path
    more = ["--scale", "--project", path] if name in NETS else []
    run = cli(name.replace("_", "-"), path, *more, "--format", "json", "--plot", tmp_path / "a.svg")
    assert run.status == 0 and "<svg" in (tmp_path / "a.svg").read_text()
    found = json.loads(run.out)
    if more:
        assert [int(row[0]) for row in found["projected"]] == found["assignments"]
    assert cli(name.replace("_", "-"), path).out


@pytest.mark.parametrize("name", ["som", "ica", "frechet-mean"])
def test_a_picture_of_no_known_kind_is_refused_before_the_table_is_read(name, cli):
    run = cli(name, "absent.csv", "--plot", "a.txt")
    assert run.status == 2 and ".png, .svg or .pdf" in run.err


@pytest.mark.parametrize("is_ranked", [False, True])
def test_the_last_bit_of_a_long_node_decides_a_close_choice(is_ranked):
    tiny = Fraction(1, 3**400)
    cloud = Cloud(Table([[0, 10**6, -(10**6)]], [1]), [Fraction(1)])
    net = Net(3, width=3, is_ranked=is_ranked)
    for nudge, nearest in ((tiny, 1), (-tiny, 0)):
        nodes = [[Fraction(1, 7) + nudge], [Fraction(-1, 7)], [Fraction(10**9)]]
        assert [choice[0] for choice in cloud.choices(net, nodes)] == [nearest, 0, 1]


def test_a_stored_ica_still_unmixes():
    rows = np.random.default_rng(0).integers(-9, 10, (30, 3))
    fit = refpca.ica(rows)
    stored = pickle.loads(pickle.dumps(fit))
    assert stored.to_json() == fit.to_json() and stored.transform(rows) == fit.transform(rows)
