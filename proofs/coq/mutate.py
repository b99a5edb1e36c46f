"""Reverses each comparison of the checker in turn, and shows that the proof then fails.

    python3 mutate.py SOURCE

The accepted example is left out, so that it is the argument for soundness that breaks.
"""

import ast
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from translate import translate  # type: ignore[import-not-found]  # it sits beside this script

_REVERSED: dict[type[ast.cmpop], ast.cmpop] = {
    ast.Lt: ast.Gt(),
    ast.Gt: ast.Lt(),
    ast.LtE: ast.GtE(),
    ast.GtE: ast.LtE(),
    ast.Eq: ast.NotEq(),
    ast.NotEq: ast.Eq(),
}


def mutants(source: str) -> Iterator[tuple[str, str]]:
    """Each changed comparison with its place, and the whole source with that one change."""
    tree = ast.parse(source)
    comparisons = [node for node in ast.walk(tree) if isinstance(node, ast.Compare)]
    for node in sorted(comparisons, key=lambda own: (own.lineno, own.col_offset)):
        (original,) = node.ops
        node.ops = [_REVERSED[type(original)]]
        yield f"line {node.lineno}: {ast.unparse(node)[:60]}", ast.unparse(tree)
        node.ops = [original]


def failing_file(source: str, original: Path) -> str | None:
    with TemporaryDirectory() as folder:
        # The copy keeps its dates, so only what imports the checker is built again.
        copy = shutil.copytree(Path(__file__).parent, Path(folder, "coq"))
        (copy / "Checker.v").write_text(translate(source)["Checker.v"], encoding="utf-8")
        command = ["make", "-C", str(copy), f"SOURCE={original}", "Main.vo"]
        built = subprocess.run(command, capture_output=True, text=True, check=False)
    place = re.search(r'File "\./(\w+\.v)", line', built.stderr)
    if built.returncode and not place:
        sys.exit(built.stderr)
    return place[1] if place else None


def main(path: Path) -> int:
    source, outcomes = path.read_text(encoding="utf-8"), []
    if broken := failing_file(source, path):
        sys.exit(f"{broken} fails without any change")
    for change, text in mutants(source):
        outcomes.append(broken := failing_file(text, path))
        print(f"{change}: {f'breaks {broken}' if broken else 'SURVIVES'}", flush=True)
    print(f"{len(outcomes)} comparisons reversed, {outcomes.count(None)} survive")
    return int(None in outcomes)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
