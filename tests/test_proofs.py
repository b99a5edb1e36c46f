import ast
import doctest
import inspect
import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from copy import deepcopy
from functools import cache
from pathlib import Path

import pytest
from refpca.proofs import THEOREMS

from refpca import formulas
from refpca.symbolic.kernel.expressions import Meaningless
from refpca.symbolic.proof_language import Entry, Result

DOCS = Path(__file__).parent.parent / "docs"
PLUMBING = (
    "whole_numbers",
    "_is_sequence",
    "_is_symbolic",
    "_whole",
    "exact_text",
    "to_decimal",
    "formula",
)
FUNCTIONS = {
    name: inspect.unwrap(function)
    for name, function in vars(formulas).items()
    if inspect.isfunction(function)
    and function.__module__ == formulas.__name__
    and name not in PLUMBING
}


def test_a_theorem_is_found_by_a_word_of_its_statement(cli):
    assert "least-information-loss" in cli("prove", "Eckart-Young").err


@pytest.mark.slow
def test_everything_checks_out_with_both_witnesses(cli, tmp_path):
    run = cli("prove", "--format", "json")
    results = json.loads(run.out)["results"]
    assert [r for r in results if not r["ok"]] == []
    assert all(r["sympy_sizes"] for r in results if r["scope"] == "all sizes")
    scopes = {r["id"]: r["scope"] for r in results}
    assert json.loads(run.out)["summary"] == {**Counter(scopes.values()), "failed": 0}
    assert all((r["scope"] == "partial") == bool(r["limits"]) for r in results if r["sympy_sizes"])
    for name in ("kaiser-rule", "broken-stick-lengths", "broken-stick-rule", "eckart-young"):
        assert scopes[name] == "all sizes"
    assert sum(r["status"] == "corrected" for r in results) == 8
    if shutil.which("pdflatex"):
        assert cli("prove", "--format", "latex", "-o", tmp_path / "x.tex").status == 0
        compiled = subprocess.run(
            ["pdflatex", "-halt-on-error", "x.tex"],
            cwd=tmp_path,
            capture_output=True,
            stdin=subprocess.DEVNULL,
        )
        assert compiled.returncode == 0, compiled.stdout[-600:]


def test_each_correction_and_condition_has_its_counterexample():
    for entry in THEOREMS.values():
        if entry.status != "holds":
            assert {"counterexample", "check"} & {step.kind for step in entry.steps()}, entry.id


def test_a_false_or_empty_script_fails():
    from refpca.proofs.notation import C, a, lam

    def contradictory(proof):
        proof.assume(lam == 1, lam == 2)
        proof.show(lam == 3)

    for write in (
        contradictory,
        lambda proof: proof.show(C @ a == lam * a),
        lambda proof: proof.check("1 is 2", lambda: False),
        lambda proof: proof.counterexample("", lam * lam >= 0, lam=1),
        lambda proof: proof.counterexample("", lam >= 0, [lam >= 1], lam=-1),
    ):
        assert not Entry("wrong", "", write).result.ok


def test_an_axiom_gives_only_its_own_instances():
    from refpca.proofs.notation import C, Q, V, W, X, a, lam, lams, s, spectrum

    def not_new(proof):
        proof.assume(spectrum == 0)
        proof.axiom("spectral", C=C, Q=Q, values=spectrum)

    for write in (
        not_new,
        lambda proof: proof.axiom("spectral", C == 0),
        lambda proof: proof.axiom("spectral", C == 0, C=C, Q=Q, values=spectrum),
        lambda proof: proof.axiom("spectral", C=Q, Q=Q, values=spectrum),
        lambda proof: proof.axiom("spectral", C=X.T @ X @ C, Q=Q, values=spectrum),
        lambda proof: proof.axiom("lagrange", C=C * lam, a=a, lam=lam),
        lambda proof: proof.axiom("spectral", C=C, Q=V, values=lams, others=W, rest=s),
        lambda proof: proof.axiom("induction", lam == 0),
        lambda proof: proof.induct(lambda y: y == 0, [0 * lam], [lam], [lam + 1], [lam == 0]),
        lambda proof: proof.use("inverse", A=C),
    ):
        assert not Entry("wrong", "", write).result.ok


def test_a_trivial_step_does_not_earn_all_sizes():
    from refpca.proofs.notation import C, lam

    def on_numbers(proof):
        proof.show(lam + lam == 2 * lam)
        proof.check("the theorem itself", lambda: True)

    assert Entry("", "", lambda proof: proof.show(C == C)).result.scope == "fixed instances"
    assert Entry("", "", on_numbers).result.scope == "partial"


def test_unknown_ids_get_a_suggestion(cli):
    assert "residual-variance" in cli("prove", "residual").err


def mutants(function):
    """Copies of the function's code, each with one operator, constant or transpose changed."""
    (tree,) = ast.parse(inspect.getsource(function)).body
    tree.decorator_list, tree.args.defaults = [], []
    swaps = {
        ast.Add: ast.Sub,
        ast.Sub: ast.Add,
        ast.Mult: ast.Div,
        ast.Div: ast.Mult,
        ast.MatMult: ast.Add,
    }
    swaps |= {ast.Gt: ast.GtE, ast.Lt: ast.LtE, ast.NotEq: ast.Eq, ast.Is: ast.IsNot}

    def nodes(root):
        return [node for statement in root.body for node in ast.walk(statement)]

    for position in range(len(nodes(tree))):
        mutant = deepcopy(tree)
        node = nodes(mutant)[position]
        if isinstance(node, ast.BinOp):
            node.op = swaps[type(node.op)]()
        elif isinstance(node, ast.Compare):
            node.ops = [swaps[type(node.ops[0])]()]
        elif isinstance(node, ast.Constant) and type(node.value) is int:
            node.value += 1
        elif isinstance(node, ast.YieldFrom):
            node.value = ast.parse(f"(2 * x for x in {ast.unparse(node.value)})").body[0].value
        elif isinstance(node, ast.Return):
            node.value = ast.BinOp(ast.Constant(2), ast.Mult(), node.value)
        else:
            continue
        module = compile(ast.fix_missing_locations(ast.Module([mutant], [])), "mutant", "exec")
        yield ast.unparse(node), next(c for c in module.co_consts if inspect.iscode(c))


def fresh_theorems():
    """The proofs build some expressions as they load, so load them again."""
    loaded = {
        name: sys.modules.pop(name)
        for name in list(sys.modules)
        if name.startswith("refpca.proofs")
    }
    try:
        return __import__("refpca.proofs", fromlist=["THEOREMS"]).THEOREMS
    finally:
        sys.modules.update(loaded)
        sys.modules["refpca"].proofs = loaded["refpca.proofs"]


@cache
def users():
    """For each formula, the theorems that name it, or a formula that calls it; shortest first."""
    found = {}
    for name in FUNCTIONS:
        callers = {name}
        for _ in range(3):
            callers |= {
                other
                for other, code in FUNCTIONS.items()
                if re.search(rf"\b({'|'.join(callers)})\(", inspect.getsource(code))
            }
        sources = {key: inspect.getsource(entry.write) for key, entry in THEOREMS.items()}
        found[name] = sorted(
            sources,
            key=lambda key: (
                f"f.{name}(" not in sources[key],
                not any(f"f.{caller}(" in sources[key] for caller in callers),
                "cite(" in sources[key],
                len(sources[key]),
            ),
        )
    return found


def runs(function):
    """Whether its examples raise nothing. A mutant that cannot run is no formula at all."""
    examples = doctest.DocTestParser().get_examples(function.__doc__)
    try:
        for example in examples:
            exec(example.source, {**vars(formulas), "print": lambda *_: None})
    except (ValueError, TypeError, IndexError, ZeroDivisionError, AttributeError):
        return False
    return True


def breaks_a_proof(name):
    try:
        theorems = fresh_theorems()
        for key in users()[name]:
            result = Result(theorems[key], witnesses=False, seconds=0.5)
            if not result.ok and (
                result.error != "out of time" or not Result(theorems[key], False, 5).ok
            ):
                return True
    except (Meaningless, ValueError, ZeroDivisionError):
        return True  # it runs on its examples, but not on the sizes and values of a theorem
    return False


@pytest.mark.slow
@pytest.mark.parametrize("name", FUNCTIONS)
def test_mutating_a_formula_breaks_a_proof(name, monkeypatch):
    tried = 0
    users()  # reads the source, so it must come before any mutant
    for change, code in list(mutants(FUNCTIONS[name])):
        monkeypatch.setattr(FUNCTIONS[name], "__code__", code)
        if runs(FUNCTIONS[name]):
            tried += 1
            assert breaks_a_proof(name), change
    assert tried
