"""The files that `run` and `compare` write."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from qcut.errors import InputError

if TYPE_CHECKING:
    from rl.domains.domain import Domain
    from rl.experiments.result import Result


class Outputs(NamedTuple):
    csv: Path | None
    plot: Path | None
    heat_map: Path | None
    segments: Path | None

    def check(self, domain: Domain, source: str) -> None:
        """Refuse what could not be written, before the work rather than after."""
        taken = {Path(source).resolve()} if os.path.exists(source) else set()
        for path in filter(None, self):
            target = path.resolve()
            if target in taken:
                raise InputError(f"{path} is named twice. Each output needs a file of its own.")
            taken.add(target)
            if target.is_dir():
                raise InputError(f"{path} is a folder. Name a file.")
            if not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
                raise InputError(f"{path} is not in a folder that exists and can be written to.")
        for path in filter(None, (self.plot, self.heat_map, self.segments)):
            if path.suffix.lower() not in (".png", ".svg", ".pdf"):
                raise InputError(f"{path} does not name a picture. End it in .png, .svg or .pdf.")
        if (self.heat_map or self.segments) and domain.cells is None:
            raise InputError(f"--heat-map and --segments draw grids, and {domain.name} is not one.")

    def write(self, results: Mapping[str, Result]) -> None:
        if self.csv:
            from rl.experiments.tables import write_episodes

            write_episodes(self.csv, results)
        if self.plot or self.heat_map or self.segments:
            self._draw(results)

    def _draw(self, results: Mapping[str, Result]) -> None:
        from rl.experiments import pictures

        if self.plot:
            pictures.save_curves(self.plot, {next(iter(results.values())).domain: results})
        if self.heat_map:
            pictures.save_heat_maps(self.heat_map, results)
        if self.segments:
            if all(result.segments is None for result in results.values()):
                raise InputError(f"{' and '.join(results)} found no segments to draw.")
            pictures.save_segments(self.segments, results)
