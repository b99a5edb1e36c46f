import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from refpca.cli.main import main
from refpca.engine.integers.limbs import Limbs
from refpca.engine.integers.lists import FlintLists, Lists

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def examples():
    return Path(__file__).parent.parent / "examples"


@pytest.fixture
def cli(capsys):
    """Run the command in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def write(tmp_path):
    def make(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return make


@pytest.fixture(params=[Lists, FlintLists, Limbs])
def form(request, monkeypatch):
    """Refine and certify in each form of matrix, even at sizes where it would not be chosen."""
    for home in ("search.residuals", "bounds.certify"):
        monkeypatch.setattr(f"refpca.engine.{home}.fastest_form", lambda *_: request.param)
    return request.param


@pytest.fixture(params=["plain", "fast"])
def back_end(request, monkeypatch):
    monkeypatch.setenv("REFPCA_FAST", "0" if request.param == "plain" else "1")
