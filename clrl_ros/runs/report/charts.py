"""Curves with their spread over seeds."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator
from numpy.typing import ArrayLike

from clrl_ros.protocol.transition import Floats

Curve = tuple[ArrayLike, ArrayLike]
"""One run's x and y."""

_POINTS = 30
_COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#555555']
_STYLE = {
    'axes.spines.top': False,
    'axes.spines.right': False,
    'axes.grid': True,
    'axes.titlesize': 10,
    'grid.alpha': 0.25,
    'font.size': 9,
    'legend.frameon': False,
    'svg.fonttype': 'none',
    'svg.hashsalt': 'clrl_ros',
    'text.parse_math': False,
}
_COLUMNS = 3
_LABEL_LENGTH = 60


@contextmanager
def panels(count: int) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure of `count` panels, up to three abreast. Draw and save it inside the block."""
    columns, rows = min(count, _COLUMNS), -(-count // _COLUMNS)
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure((max(6, 3.6 * columns), 2.9 * rows))
        figure.subplots_adjust(0.06, 0.16 / rows, 0.99, 1 - 0.1 / rows, wspace=0.22, hspace=0.4)
        yield figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def bands(axes: Axes, series: Mapping[str, Sequence[Curve]], log: bool = True) -> None:
    """Draw each series as the median of its runs, in a band from the lowest to the highest."""
    for index, (name, curves) in enumerate(series.items()):
        colour, dashes = _COLOURS[index % len(_COLOURS)], '-' if index < len(_COLOURS) else '--'
        x, ys = _on_one_grid([curve for curve in curves if np.size(curve[0])], log)
        median, low, high = np.nanquantile(ys, [0.5, 0, 1], axis=0) if len(x) else (x, x, x)
        marker = 'o' if len(x) == 1 else ''
        axes.plot(
            x, median, color=colour, ls=dashes, marker=marker, label=f' {name}'[:_LABEL_LENGTH]
        )
        axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
    if log and axes.dataLim.x1 > 30 * axes.dataLim.x0 > 0:
        axes.set_xscale('log')
        axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(EngFormatter(sep=''))


def flat_level(series: Mapping[str, Sequence[Curve]]) -> float | None:
    """The one value of all curves, if they would make a single flat line."""
    values = np.concatenate([np.ravel(y) for curves in series.values() for _, y in curves])
    is_flat = len(values) > 1 and np.allclose(values, values[0], rtol=1e-9, atol=0)
    return float(values[0]) if is_flat else None


def legend(figure: Figure, axes: Axes) -> None:
    """Put one panel's legend under all of them."""
    handles, names = axes.get_legend_handles_labels()
    columns = max(1, int(14 * figure.get_figwidth()) // (6 + max(map(len, names))))
    figure.legend(handles, names, loc='upper center', bbox_to_anchor=(0.5, 0), ncols=columns)


def svg(figure: Figure) -> str:
    """The figure as an element for a page."""
    text = io.StringIO()
    figure.savefig(
        text,
        format='svg',
        bbox_inches='tight',
        metadata={'Date': None, 'Creator': None, 'Format': None, 'Type': None},
    )
    return '<svg' + text.getvalue().partition('<svg')[2]


def _on_one_grid(curves: Sequence[Curve], log: bool) -> tuple[Floats, Floats]:
    """Average each run within common bins; it has NaN before its start and past its end."""
    if not curves:
        return np.zeros(0), np.zeros(0)
    every_x = np.concatenate([np.asarray(x, float) for x, _ in curves])
    space: Any = np.geomspace if log else np.linspace
    edges = space(max(1, every_x.min()), max(1, every_x.max()), _POINTS + 1)[1:-1]

    def bin_means(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        bins = edges.searchsorted(x)
        filled, counts = np.unique(bins, return_counts=True)
        return filled.astype(float), np.bincount(bins, np.asarray(y, float))[filled] / counts

    grid, centres = bin_means(every_x, every_x)
    return centres, np.array([np.interp(grid, *bin_means(*c), np.nan, np.nan) for c in curves])
