"""Learning curves, coverage heat maps and segment pictures."""

import math
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter
from numpy.typing import NDArray

from qcut.files import replacing
from qcut.terminal import counted, printable
from rl.experiments.result import Result
from rl.experiments.statistics import interval

_MOST_POINTS = 200
_WALL, _UNSEEN = "#3c4048", "white"

Labelled = Mapping[str, Result]


def save_curves(path: Path, panels: Mapping[str, Labelled]) -> None:
    """A panel for each title, with mean steps by episode and its 95% band for each result."""
    figure, all_axes = _panels(list(panels), columns=2, size=(7, 4))
    for axes, results in zip(all_axes, panels.values(), strict=True):
        for label, result in results.items():
            episodes, steps = _binned(result.steps)
            (line,) = axes.plot(episodes, steps.mean(axis=0), label=_literal(label), linewidth=1.5)
            axes.fill_between(episodes, *interval(steps), color=line.get_color(), alpha=0.2, lw=0)
        axes.set(xlabel="episode", ylabel="steps", yscale="log")
        axes.yaxis.set_major_formatter(LogFormatter())
        axes.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 0.5)))
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, fontsize="small")
    _save(figure, path)


def save_heat_maps(path: Path, results: Labelled) -> None:
    """Arrivals in each cell for each seed, with any warm-up apart. Unvisited cells are white."""
    panels = {
        f"{label}: {phase}": (result, visits / len(result.seeds))
        for label, result in results.items()
        for phase, visits in (("warm-up", result.warm_up_visits), ("learning", result.visits))
        if visits.any()
    }
    figure, all_axes = _panels(list(panels), columns=2, size=(6, 3.8))
    for axes, (result, visits) in zip(all_axes, panels.values(), strict=True):
        grid = _floor(axes, result)
        np.add.at(grid, tuple(np.transpose(result.cells)), visits)  # type: ignore[arg-type]
        image = axes.imshow(np.ma.masked_equal(grid, 0), norm=LogNorm(), interpolation="nearest")
        figure.colorbar(image, ax=axes, label="visits in a run", shrink=0.8)
    _save(figure, path)


def save_segments(path: Path, results: Labelled) -> None:
    """The first seed's segments. Where states share a cell, as with a key, each has a panel."""
    panels = {}
    for label, result in results.items():
        if result.segments is not None and result.cells is not None:
            title = f"{label}: {counted(int(result.segments.max()) + 1, 'segment')}"
            # States are numbered row by row, and start over from the top once the key is held.
            in_order = result.cells @ [result.cells.max() + 1, 1]
            layers = np.cumsum(np.diff(in_order, prepend=-1) <= 0)
            for layer in range(layers[-1] + 1):
                shown = np.flatnonzero((layers == layer) & (result.segments >= 0))
                name = f"{title}, with the key" if layer else title
                panels[name] = result, result.cells[shown], result.segments[shown]
    figure, all_axes = _panels(list(panels), columns=2, size=(6, 4.2))
    for axes, (result, cells, segments) in zip(all_axes, panels.values(), strict=True):
        picture = np.zeros((*_floor(axes, result).shape, 4))
        picture[tuple(cells.T)] = colormaps["tab20"]((2 * segments + segments // 10) % 20)
        axes.imshow(picture, interpolation="nearest")
    _save(figure, path)


def _panels(titles: list[str], columns: int, size: tuple[float, float]) -> tuple[Figure, list[Any]]:
    columns = min(columns, len(titles))
    rows = math.ceil(len(titles) / columns)
    figure = Figure((size[0] * columns, size[1] * rows), layout="constrained")
    all_axes = [figure.add_subplot(rows, columns, place + 1) for place in range(len(titles))]
    for axes, title in zip(all_axes, titles, strict=True):
        axes.set_title(_literal(title), fontsize="medium")
    return figure, all_axes


def _binned(steps: NDArray[np.int64]) -> tuple[NDArray, NDArray]:
    """Means over runs of neighbouring episodes, and the middle of each run."""
    count = steps.shape[1]
    firsts = np.arange(0, count, math.ceil(count / _MOST_POINTS))
    sizes = np.diff(firsts, append=count)
    return firsts + (sizes + 1) / 2, np.add.reduceat(steps, firsts, axis=1) / sizes


def _floor(axes: Axes, result: Result) -> NDArray[np.float64]:
    """Draw the walls, and return a zero for each cell."""
    assert result.cells is not None
    is_open = np.zeros(result.cells.max(axis=0) + 1)
    is_open[tuple(result.cells.T)] = 1
    colours = colormaps["gray"].with_extremes(under=_WALL, over=_UNSEEN)
    axes.imshow(is_open, cmap=colours, vmin=0.25, vmax=0.75, interpolation="nearest")
    axes.set(xticks=[], yticks=[])
    return np.zeros(is_open.shape)


def _literal(text: str) -> str:
    """Matplotlib would read text between dollar signs as mathematics."""
    return printable(text).replace("$", r"\$")


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure.savefig(scratch, dpi=120)
