"""Mutates the trusted code, one change at a time, and lists the mutants that the tests miss.

    python tests/mutate.py [FILE ...]

It works on a copy. A survivor matters if it could accept a wrong answer; many only loosen a
bound, choose another exact method, or change a message.
"""

import ast
import os
import shutil
import signal
import sys
import tempfile
from copy import deepcopy
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NUMERIC = [f"tests/test_{part}.py" for part in ("product", "certificate", "rounding", "canonical")]
FORMS = ["tests/test_integers.py"]
REFERENCE = ["tests/test_reference.py"]
SOLVING = [f"tests/test_{part}.py" for part in ("eigh", "certificate", "cliffs", "boundary", "pca")]
TRUSTED = {
    "engine/integers/product.py": NUMERIC,
    "engine/integers/backends.py": NUMERIC,
    "engine/integers/lists.py": FORMS,
    "engine/integers/limbs.py": FORMS,
    "engine/integers/bigint.py": FORMS,
    "engine/bounds/interval.py": NUMERIC,
    "engine/bounds/enclosure.py": NUMERIC,
    "engine/bounds/rounding.py": NUMERIC,
    "engine/bounds/certify.py": NUMERIC,
    "engine/bounds/canonical.py": NUMERIC,
    "engine/bounds/distinct.py": ["tests/test_cliffs.py"],
    "engine/bounds/matrices.py": SOLVING,
    "engine/solver.py": SOLVING,
    "engine/eigensystem.py": SOLVING,
    "analysis/diagnostics.py": ["tests/test_everyday.py", "-k", "diagnostics or correlations"],
    "analysis/nets/energy.py": ["tests/test_nets.py", "-k", "exact or off or limits"],
    "reference/intervals.py": REFERENCE,
    "reference/eigenpairs.py": REFERENCE,
    "reference/pca.py": REFERENCE,
    **{
        f"symbolic/kernel/{path.name}": ["tests/test_kernel.py", "tests/test_laws.py"]
        for path in sorted((ROOT / "refpca/symbolic/kernel").glob("[a-z]*.py"))
    },
    **{
        f"checking/grading/{name}.py": ["tests/test_grading.py", "tests/test_grading_more.py"]
        for name in ("measures", "truth", "pca", "scores", "decompositions")
    },
}
SWAPS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.GtE,
    ast.LtE: ast.Gt,
    ast.Gt: ast.LtE,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
}
NAMES = {"max": "min", "min": "max", "any": "all", "all": "any"}


def mutate(node):
    """Change the node in place; False if it is of no kind that is mutated."""
    if isinstance(node, ast.BinOp | ast.AugAssign | ast.BoolOp) and type(node.op) in SWAPS:
        node.op = SWAPS[type(node.op)]()
    elif isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
        node.ops[0] = SWAPS[type(node.ops[0])]()
    elif isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise):
        node.test = ast.Constant(False)
    elif isinstance(node, ast.Name) and node.id in NAMES:
        node.id = NAMES[node.id]
    else:
        return False
    return True


# Each mutant runs in a fork of a process that has already imported the slow test libraries.
def passes(folder, tests):
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] == 0

    import pytest

    os.chdir(folder)
    sys.path.insert(0, str(folder))
    quiet = os.open(os.devnull, os.O_WRONLY)
    os.dup2(quiet, 1)
    os.dup2(quiet, 2)
    signal.alarm(60)
    os._exit(
        pytest.main(
            ["-x", "--assert=plain", "--tb=no", "-p", "no:xdist", "-p", "no:cacheprovider", *tests]
        )
    )


def main(files):
    import flint  # noqa: F401
    import hypothesis  # noqa: F401
    import numpy  # noqa: F401
    import pytest  # noqa: F401
    import sympy  # noqa: F401

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in ("refpca", "tests", "examples"):
            shutil.copytree(
                ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__")
            )
        shutil.copytree(ROOT / "conformance", folder / "refpca/conformance")
        for file in files or TRUSTED:
            path = folder / "refpca" / file
            assert passes(folder, TRUSTED[file]), "the tests must pass unmutated"
            source = path.read_text()
            tree, count, survivors = ast.parse(source), 0, 0
            for position, original in enumerate(ast.walk(tree)):
                if not mutate(deepcopy(original)):
                    continue
                mutant = deepcopy(tree)
                mutate(list(ast.walk(mutant))[position])
                path.write_text(ast.unparse(mutant))
                shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
                count += 1
                if passes(folder, TRUSTED[file]):
                    survivors += 1
                    print(
                        f"{file}:{original.lineno}: {ast.unparse(original).splitlines()[0][:90]}",
                        flush=True,
                    )
            path.write_text(source)
            shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
            print(f"{file}: {survivors} of {count} mutants survive", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
