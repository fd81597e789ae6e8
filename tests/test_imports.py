"""Imports run one way."""

import ast
from pathlib import Path

import pytest

import qcut

ROOT = Path(qcut.__file__).parent.parent
LAYERS = ["flow", "logs", "segmentation", "interop", "api", "results", "viz", "cli"]
SUPPORT_FOR_RL = {"qcut.archive", "qcut.errors", "qcut.files", "qcut.jit", "qcut.terminal"}
# Methods of Segmentation that hand their work, on first use, to a layer above.
DELEGATES = {
    ("qcut/segmentation/result.py", f"qcut.{name}")
    for name in (
        "results.rows.label_frame",
        "results.saving.save",
        "viz.pages.notebook_table",
        "viz.plots.plot",
        "viz.report.write_report",
    )
}


def imports_at_run_time(node):
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    for child in ast.iter_child_nodes(node):
        yield from imports_at_run_time(child)


def imports_under(folder):
    for file in sorted((ROOT / folder).rglob("*.py")):
        for name in imports_at_run_time(ast.parse(file.read_text(encoding="utf-8"))):
            yield str(file.relative_to(ROOT)), name


def test_qcut_knows_nothing_of_learning():
    assert not [
        (file, name)
        for file, name in imports_under("qcut")
        if name.split(".")[0] in ("rl", "gymnasium")
    ]


@pytest.mark.parametrize("layer", ["flow", "logs", "segmentation", "results", "viz"])
def test_a_layer_imports_nothing_above_it(layer):
    above = tuple(f"qcut.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :])
    upward = {entry for entry in imports_under(f"qcut/{layer}") if entry[1].startswith(above)}
    assert not upward - DELEGATES


def test_rl_uses_only_public_names():
    public = SUPPORT_FOR_RL | {f"qcut.{name}" for name in qcut.__all__}
    assert not [
        (file, name)
        for file, name in imports_under("rl")
        if name.startswith("qcut.") and ".".join(name.split(".")[:2]) not in public
    ]
