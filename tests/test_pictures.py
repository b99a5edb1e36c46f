"""What a reader sees in the pictures and the HTML page."""

import re
from itertools import combinations

import numpy as np
import pytest
from matplotlib.text import Text
from mpl_toolkits.mplot3d.proj3d import proj_transform

import refpca
from refpca import plots


@pytest.fixture
def states(examples):
    rows = refpca.read(examples / "usarrests.csv")
    return refpca.pca(rows, 8, scale=True, keep=2), rows


@pytest.mark.parametrize(
    "draw",
    [plots.scores, plots.biplot, lambda *given, **more: plots.scores(*given, None, 3, **more)],
)
def test_no_name_covers_another(draw, states):
    figure = draw(*states, labels=True)
    figure.draw_without_rendering()
    (axes,) = figure.axes
    names = [text for text in axes.texts if text.get_text()]
    for text in names if axes.name == "3d" else ():  # its extent is that of its first two numbers
        text.set_position(proj_transform(*text.get_position_3d(), axes.get_proj())[:2])
    boxes = [Text.get_window_extent(text).padded(-0.5) for text in names]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    named = sum(text.get_text().strip() in states[1].row_labels for text in names)
    assert named > 15 and f"{named} of 50 points are named" in axes.get_title()


def test_the_scree_plot_explains_its_pale_bars(states):
    def legend(fit):
        return [text.get_text() for text in plots.scree(fit).axes[0].get_legend().get_texts()]

    assert "not kept in this fit" in legend(states[0])
    assert "not kept in this fit" not in legend(refpca.pca(states[1], 8))


def test_labels_and_axes_come_in_any_container(states):
    figure = plots.overview(*states, axes=np.array([2, 3]), labels=(f"s{i}" for i in range(50)))
    for axes in figure.axes[1:3]:
        assert axes.get_xlabel().startswith("PC2")
        assert any(re.fullmatch(r" s\d+ ", text.get_text()) for text in axes.texts)
    with pytest.raises(refpca.InputError, match="no rows"):
        plots.scores(states[0], [])


def test_the_page_keeps_decimal_points_in_line(states):
    page = refpca.html_report(states[0])
    means = re.findall(r"<td>([^<]*)</td>", page.partition("<h3>Columns")[2])[:8:2]
    assert len({(cell.index("."), len(cell)) for cell in means}) == 1
    assert set(re.findall(r"white-space: ?(\w+)", page)) == {"pre"}  # or the padding is dropped
