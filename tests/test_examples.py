"""Each example draws its picture and makes its point."""

import runpy
import sys

import pytest
from matplotlib.figure import Figure


@pytest.fixture
def example(examples, monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(examples)

    def run(name, file=None):
        figure = Figure()
        findings = runpy.run_path(examples / f"{name}.py")["main"](file, figure)
        assert any(axes.has_data() for axes in figure.axes)
        return list(findings.values())

    return run


def test_dna_windows_cluster_by_frame_and_strand(example):
    assert example("dna_walk")[-1] > 0.85


def test_the_error_of_compression_is_the_discarded_eigenvalues(example):
    error, difference, noisy, denoised = example("image_blocks")
    assert abs(difference) < 1e-18 * error
    assert denoised < noisy / 2


def test_a_short_key_finds_neighbours_about_as_well(example):
    components, accuracy, with_all = example("nearest_neighbours")
    assert components < 25
    assert accuracy > with_all - 0.015 > 0.95


def test_three_substances_give_three_components(example):
    components, _, noise = example("spectra")
    assert components == 3
    assert noise < 0.008


def test_component_weights_beat_equal_ones(example):
    best, equal, heaviest, _ = example("item_weights")
    assert (best > equal, heaviest) == (True, "item 1")


def test_brownian_eigenvalues_have_every_digit(example):
    assert example("brownian_motion")[-1] == 60


def test_an_example_takes_a_file(examples, write, monkeypatch, tmp_path, capsys):
    monkeypatch.syspath_prepend(examples)
    monkeypatch.setattr(
        sys, "argv", ["x", str(write("0.25\n", "t")), "--picture", str(tmp_path / "p.png")]
    )
    runpy.run_path(str(examples / "brownian_motion.py"), run_name="__main__")
    assert "0.25000" in capsys.readouterr().out
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
