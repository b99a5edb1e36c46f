"""One self-contained HTML page about a PCA: no scripts, and nothing to fetch."""

import base64
import io
from collections.abc import Iterator, Sequence

from refpca.analysis.result import PCAResult
from refpca.data.table import Data
from refpca.output.document import Block, Grid, Paragraph
from refpca.output.render import html_lines, html_text
from refpca.output.reports import plots
from refpca.output.reports.scene import Groups, Labels, Scene

_COLUMNS_SHOWN = 12
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c;
       max-width: 74em; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em; overflow-wrap: anywhere }
.pictures { display: grid;
            grid-template-columns: repeat(auto-fit, minmax(min(28em, 100%), 1fr)); gap: 1em }
img { width: 100% }
table { border-collapse: collapse }
th, td { padding: .15em .7em; border-bottom: 1px solid #e3e3e3 }
th { text-align: left; font-weight: 600; min-width: 3em; max-width: 24em }
thead th { position: sticky; top: 0; background: #f3f5f7; text-align: right }
thead th:first-child { text-align: left }
tbody th { min-width: 14em }
td { font: 13px ui-monospace, monospace; text-align: right }
"""
_CAPTIONS = {
    "scree": "Scree plot",
    "circle": "Correlation circle",
    "scores": "Scores on two components",
    "biplot": "Biplot",
    "scores3d": "Scores on three components",
}


def _narrowed(fit: PCAResult) -> Iterator[Block]:
    for block in fit.blocks():
        if isinstance(block, Grid) and len(block.header) > _COLUMNS_SHOWN + 1:
            yield Paragraph(
                f"The first {_COLUMNS_SHOWN} are shown; JSON and CSV output hold them all."
            )
            block = Grid(
                block.header[: _COLUMNS_SHOWN + 1],
                [row[: _COLUMNS_SHOWN + 1] for row in block.rows],
            )
        yield block


def _images(scene: Scene) -> Iterator[str]:
    kinds = ["scree", "circle"]
    if scene.rows is not None:
        kinds += ["scores", "biplot", "scores3d"] if scene.count > 2 else ["scores", "biplot"]
    for kind in kinds:
        plots.write(plots.picture(scene, kind), buffer := io.BytesIO(), "svg")
        data = base64.b64encode(buffer.getvalue()).decode()
        yield f'<img alt="{_CAPTIONS[kind]}" src="data:image/svg+xml;base64,{data}">'


def html_report(
    fit: PCAResult,
    rows: Data = None,
    groups: Groups = None,
    title: str = "Principal components",
    *,
    axes: Sequence[int] | None = None,
    labels: Labels = False,
) -> str:
    """The page, with pictures and every digit of the tables. `rows` adds the pictures of scores."""
    summary, *tables = _narrowed(fit)
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{html_text(title)}</title><style>{_STYLE}</style></head><body>",
            f"<h1>{html_text(title)}</h1>",
            *html_lines([summary]),
            '<div class="pictures">',
            *(_images(Scene(fit, rows, groups, axes, labels)) if fit._has_shares else ()),
            "</div>",
            *html_lines(tables),
            "</body></html>",
        ]
    )
