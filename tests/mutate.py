"""Mutates the trusted code, one change at a time, and lists the mutants that the tests miss.

    python tests/mutate.py [--seconds S] [FILE[:LINE,...] ...]

It works on a copy. A mutant meets the tests that reach its line, for about S seconds, so a
survivor may yet fail a slower test. It matters if it could accept a wrong answer; many only loosen
a bound, choose another exact method, or change a message.
"""

import argparse
import ast
import os
import pickle
import resource
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from copy import deepcopy
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
NUMERIC = [f"tests/test_{part}.py" for part in ("product", "certificate", "rounding", "canonical")]
NUMERIC += ["tests/test_solver.py"]
FORMS = ["tests/test_integers.py", "tests/test_solver.py"]
REFERENCE = ["tests/test_reference.py"]
KERNEL = [f"tests/test_{part}.py" for part in ("kernel_guards", "kernel", "laws")]
SOLVING = [f"tests/test_{part}.py" for part in ("eigh", "certificate", "cliffs", "boundary", "pca")]
SOLVING += ["tests/test_solver.py"]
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
    "analysis/nets/energy.py": ["tests/test_nets.py", "-k", "exact or off or limits or last_bit"],
    "reference/intervals.py": REFERENCE,
    "reference/eigenpairs.py": REFERENCE,
    "reference/pca.py": REFERENCE,
    **{
        f"symbolic/kernel/{path.name}": KERNEL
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


class Survey:
    """Notes how long each test takes, and which lines of these files it reaches."""

    def __init__(self, paths):
        self.paths, self.lines = set(map(str, paths)), set()
        self.at_import, self.result = self.lines, {}

    def trace(self, frame, event, argument):
        if frame.f_code.co_filename not in self.paths:
            return None
        self.lines.add((frame.f_code.co_filename, frame.f_lineno))
        return self.trace

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self):
        sys.settrace(self.trace)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        self.lines, start = set(), time.process_time()
        yield
        self.result[item.nodeid] = time.process_time() - start, self.lines
        self.result[None] = 0, self.at_import
        return True


class Trial:
    """Runs these tests in this order, and notes the one that fails."""

    def __init__(self, names):
        self.names, self.result = names, None

    def pytest_collection_modifyitems(self, items):
        named = {item.nodeid: item for item in items}
        items[:] = [named[name] for name in self.names if name in named]

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.result = report.nodeid


def run(folder, tests, plugin, seconds):
    """Whether the tests pass, and the plugin's result. A fork has the slow libraries imported."""
    note = folder / "result"
    note.write_bytes(pickle.dumps(None))
    if pid := os.fork():
        return os.waitpid(pid, 0)[1] == 0, pickle.loads(note.read_bytes())
    try:
        os.chdir(folder)
        sys.path.insert(0, str(folder))
        sys.dont_write_bytecode = False
        quiet = os.open(os.devnull, os.O_WRONLY)
        os.dup2(quiet, 1)
        os.dup2(quiet, 2)
        resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
        signal.alarm(seconds)
        options = ["-x", "--assert=plain", "--tb=no", "-p", "no:xdist", "-p", "no:cacheprovider"]
        status = pytest.main([*options, *tests], [plugin])
        note.write_bytes(pickle.dumps(plugin.result))
        os._exit(status)
    finally:
        os._exit(1)


def chosen(survey, lines, kills, seconds):
    """Tests that reach the lines: those that have killed most, then a quick case of each test."""
    at_import = lines & survey[None][1]
    names = [name for name in survey if name and (at_import or lines & survey[name][1])]
    cases, turn = Counter(), {}
    for name in sorted(names, key=lambda name: survey[name][0]):
        turn[name] = cases[test := name.partition("[")[0]]
        cases[test] += 1
    for name in sorted(turn, key=lambda name: (-kills[name] / (0.1 + survey[name][0]), turn[name])):
        yield name
        if (seconds := seconds - survey[name][0]) < 0:
            return


def write(path, source):
    path.write_text(source)
    for cached in path.parent.glob(f"__pycache__/{path.stem}.*"):
        cached.unlink()


def try_mutants(folder, file, only, survey, seconds):
    path, kills, count, survivors = folder / "refpca" / file, Counter(), 0, 0
    source = path.read_text()
    for position, node in enumerate(ast.walk(ast.parse(source))):
        if not mutate(deepcopy(node)) or (only and str(node.lineno) not in only):
            continue
        mutant = ast.parse(source)
        mutate(list(ast.walk(mutant))[position])
        write(path, ast.unparse(mutant))
        lines = {(str(path), line) for line in range(node.lineno, node.end_lineno + 1)}
        names = list(chosen(survey, lines, kills, seconds))
        files = sorted({name.partition("::")[0] for name in names})
        limit = 5 + int(2 * sum(survey[name][0] for name in names))
        passed, killer = run(folder, files, Trial(names), limit) if names else (True, None)
        count, survivors = count + 1, survivors + passed
        kills[killer] += 1
        if passed:
            text = ast.unparse(node).splitlines()[0][:90]
            print(f"{file}:{node.lineno}: {text}{'' if names else '  (not reached)'}", flush=True)
    write(path, source)
    print(f"{file}: {survivors} of {count} mutants survive", flush=True)


def main():
    import flint  # noqa: F401
    import hypothesis  # noqa: F401
    import numpy  # noqa: F401
    import sympy  # noqa: F401

    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("files", nargs="*", default=TRUSTED)
    arguments = parser.parse_args()
    files = {own.partition(":")[0]: own.partition(":")[2] for own in arguments.files}
    with tempfile.TemporaryDirectory() as name:
        folder, surveys = Path(name).resolve(), {}
        for part in ("refpca", "tests", "examples"):
            shutil.copytree(
                ROOT / part, folder / part, ignore=shutil.ignore_patterns("__pycache__")
            )
        shutil.copytree(ROOT / "conformance", folder / "refpca/conformance")
        (folder / "pytest.ini").write_text("[pytest]\naddopts = -m 'not slow'\nmarkers = slow\n")
        for file, lines in files.items():
            if (tests := tuple(TRUSTED[file])) not in surveys:
                paths = [folder / "refpca" / own for own in files]
                passed, surveys[tests] = run(folder, tests, Survey(paths), 1200)
                assert passed, "the tests must pass unmutated"
            only = lines.split(",") if lines else []
            try_mutants(folder, file, only, surveys[tests], arguments.seconds)


if __name__ == "__main__":
    main()
