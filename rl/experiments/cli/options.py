"""The options that several subcommands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

DomainName = Annotated[
    str,
    Option(
        "--domain",
        metavar="NAME",
        help="six-rooms, six-rooms-scaled, zigzag, zigzag-scaled, locked-shortcut, hanoi-N, "
        "slides-toy, slides-grid, a map file or a Gymnasium id.",
    ),
]
Slip = Annotated[float, Option(help="The chance that a random action replaces the chosen one.")]
MaxSteps = Annotated[int | None, Option(help="An episode's step limit.  [default: the domain's]")]
Episodes = Annotated[int | None, Option(help="Learning episodes for each seed.  [default: 1000]")]
Alpha = Annotated[float | None, Option(help="The learning rate.  [default: the method's]")]
Gamma = Annotated[float | None, Option(help="The discount.  [default: 0.9 on most domains]")]
Epsilon = Annotated[float | None, Option(help="The first episode's exploration.  [default: 0.1]")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Any parameter that `methods NAME` lists."),
]
Seeds = Annotated[int, Option(help="How many independent runs.")]
FirstSeed = Annotated[int, Option(help="The seeds count up from this one.")]
Workers = Annotated[int | None, Option(help="Seeds to run at once.  [default: one a core]")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object.")]
Csv = Annotated[Path | None, Option(help="Write every episode's steps and return to this file.")]
Plot = Annotated[Path | None, Option(help="Draw learning curves: a .png, .svg or .pdf file.")]
HeatMap = Annotated[Path | None, Option(help="Draw how often each cell of a grid was visited.")]
Segments = Annotated[Path | None, Option(help="Draw the segments that the first seed found.")]
