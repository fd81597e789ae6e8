"""HTML from templates, and the short table that a notebook shows."""

import functools
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from qcut.segmentation.result import Segmentation
from qcut.viz import tables

_NOTEBOOK_ROWS = 8


@functools.cache
def templates() -> Environment:
    """Every value is escaped, so users' names stay text."""
    return Environment(
        loader=PackageLoader("qcut.viz"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, **values: Any) -> str:
    return templates().get_template(template).render(values)


def notebook_table(found: Segmentation) -> str:
    return render(
        "notebook.html",
        headline=tables.headline(found),
        facts=tables.graph_facts(found),
        tables=tables.overview(found, _NOTEBOOK_ROWS),
    )
