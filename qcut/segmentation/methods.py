"""`segment`, and the methods that it reaches by name."""

from typing import Any

import qcut
from qcut.errors import InputError
from qcut.segmentation.data import Data, as_graph
from qcut.segmentation.default.method import find_regions
from qcut.segmentation.result import Segmentation, check_k
from qcut.segmentation.weights import weigh

DEFAULT = "default"
PUBLISHED = ("q-cut", "segmented-q-cut", "extended-segmented-q-cut")


def segment(
    data: Data,
    k: int | None = None,
    *,
    method: str = DEFAULT,
    resolution: float | None = None,
    source: Any = None,
    sink: Any = None,
    threshold: float | None = None,
) -> Segmentation:
    """Find the regions of a `Log`, a `TransitionGraph` or a list of episodes.

    The default method needs no setting. `resolution` above 1 accepts wider doors and gives more
    segments; below 1 it asks for narrower ones. `k` picks the level of the hierarchy that has
    that many segments.

    The methods "q-cut", "segmented-q-cut" and "extended-segmented-q-cut" take `source`, `sink`
    and `threshold`, as the functions of those names do.
    """
    name = str(method).lower().replace("_", "-")
    if name not in (DEFAULT, *PUBLISHED):
        raise InputError(f"Unknown method {method!r}. Choose {', '.join((DEFAULT, *PUBLISHED))}.")
    options = {"source": source, "sink": sink, "threshold": threshold}
    given = {option: value for option, value in options.items() if value is not None}
    if name == DEFAULT and given:
        raise InputError(
            f"The default method takes no {' or '.join(given)}. Leave that out, or choose one of "
            f"the methods {', '.join(PUBLISHED)}."
        )
    if name != DEFAULT and resolution is not None:
        raise InputError(f"Only the default method has a resolution; {name} has a threshold.")
    if resolution is not None and not 0 < resolution < float("inf"):
        raise InputError(f"The resolution must be a number above 0, not {resolution!r}.")
    graph = as_graph(data)
    if k is not None:
        check_k(k, graph)

    if name == DEFAULT:
        weights = weigh(graph.counts)
        labels = find_regions(weights, resolution or 1.0)
        found = Segmentation.from_labels(graph, labels, DEFAULT)._knowing(weights)
    else:
        found = getattr(qcut, name.replace("-", "_"))(graph, **given)
    return found if k is None else found.at(k)
