"""Draw the pictures of the documentation, from the six-rooms log."""

from pathlib import Path

from matplotlib.figure import Figure

import qcut

if __name__ == "__main__":
    pictures = Path(__file__).parent.parent / "docs" / "pictures"
    pictures.mkdir(parents=True, exist_ok=True)
    log = qcut.read_log(Path(__file__).with_name("six_rooms.csv"))
    rooms = qcut.segment(log)
    rooms.plot(pictures / "six_rooms.png")

    figure = Figure(figsize=(16, 12.5))
    grid = figure.subplots(2, 2, gridspec_kw={"hspace": 0.35, "wspace": 0.15})
    for kind, axes in zip(("map", "visits", "timeline", "graph"), grid.flat, strict=True):
        rooms.plot(kind=kind, log=log, ax=axes)
    figure.savefig(pictures / "kinds.png", dpi=90, bbox_inches="tight", pad_inches=0.2)
