"""Checking flows and cuts in exact arithmetic, with none of the solver's code.

Every cut costs at least what any flow carries. So a flow and a cut of equal value prove each other
optimal, whoever found them and however. All sums here are of Python integers.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from qcut.flow.network import Network


class Audit(NamedTuple):
    value: Any  # a Fraction; or infinity, for a cut
    fault: str | None


def audit_cut(
    network: Network, sources: Collection[int], sinks: Collection[int], side: Sequence[bool]
) -> Audit:
    """A cut's cost, and what is wrong if it does not part the terminals."""
    for nodes, role, belongs in ((sources, "source", True), (sinks, "sink", False)):
        for node in nodes:
            if side[node] != belongs:
                return Audit(math.inf, f"The {role} {network.nodes[node]!r} is on the wrong side.")
    cut = [
        capacity
        for tail, head, capacity in _arcs(network)
        if side[tail] != side[head] and (side[tail] or not network.directed)
    ]
    if math.inf in cut:
        return Audit(math.inf, None)
    scale, (scaled,) = _scaled(cut)
    return Audit(Fraction(sum(scaled), scale), None)


def audit_flow(
    network: Network,
    sources: Collection[int],
    sinks: Collection[int],
    flows: Sequence[Any],
    tolerance: float,
) -> Audit:
    """A flow's value, and its worst fault if all its faults add up to more than `slack` allows."""
    for arc, flow in enumerate(flows):
        if not abs(flow) < math.inf:
            return Audit(0, f"The flow on {network.describe(arc)} is {flow}.")
    used = [(arc, *ends) for arc, ends in enumerate(_arcs(network)) if flows[arc]]
    scale, (amounts, limits) = _scaled(
        [flows[arc] for arc, *_ in used],
        [abs(flows[arc]) if capacity == math.inf else capacity for arc, *_, capacity in used],
    )
    balance, overflow = [0] * network.n_nodes, {}
    for (arc, tail, head, _), amount, limit in zip(used, amounts, limits, strict=True):
        balance[tail] -= amount
        balance[head] += amount
        beyond = -amount if amount < 0 and network.directed else abs(amount) - limit
        if beyond > 0:
            overflow[arc] = beyond
    value = Fraction(-sum(balance[node] for node in sources), scale)
    terminals = {*sources, *sinks}
    leaks = {node: abs(net) for node, net in enumerate(balance) if net and node not in terminals}

    allowed = slack(network, value, tolerance) * scale
    if sum(overflow.values()) + sum(leaks.values()) <= allowed:
        return Audit(value, None)
    if sum(overflow.values()) > allowed / 2:
        arc = max(overflow, key=overflow.__getitem__)
        capacity = show(network.capacities[arc : arc + 1].tolist()[0])
        problem = f"over its capacity of {capacity}"
        problem = "negative" if flows[arc] < 0 and network.directed else problem
        return Audit(
            value, f"The flow on {network.describe(arc)} is {show(flows[arc])}: {problem}."
        )
    node = max(leaks, key=leaks.__getitem__)
    leak, word = show(Fraction(leaks[node], scale)), "more" if balance[node] > 0 else "less"
    return Audit(value, f"Node {network.nodes[node]!r} receives {leak} {word} than it sends.")


def slack(network: Network, value: Any, tolerance: float) -> Fraction:
    """The error allowed: a share of the value or, if that is more, of the least capacity."""
    if not tolerance:
        return Fraction(0)
    least = min((x for x in network.capacities.tolist() if 0 < x < math.inf), default=0)
    return Fraction(tolerance) * max(abs(Fraction(value)), Fraction(least))


def show(number: Any) -> str:
    """An integer in full, and any other number as the nearest float."""
    if isinstance(number, float):
        return repr(number)
    if number.denominator == 1 or abs(number) >= 2**1023:
        return str(round(number))
    return repr(float(number))


def _arcs(network: Network) -> zip[tuple[int, int, Any]]:
    columns = network.tails.tolist(), network.heads.tolist(), network.capacities.tolist()
    return zip(*columns, strict=True)


def _scaled(*lists: Sequence[Any]) -> tuple[int, list[list[int]]]:
    """A common denominator, and the numbers multiplied by it."""
    ratios = [[number.as_integer_ratio() for number in numbers] for numbers in lists]
    scale = math.lcm(*{below for pairs in ratios for _, below in pairs})
    return scale, [[above * (scale // below) for above, below in pairs] for pairs in ratios]
