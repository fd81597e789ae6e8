"""Verdicts on anyone's answer. What a claim leaves unproved the solver supplies, under audit."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from qcut.errors import InputError
from qcut.flow.capacities import Number, as_numbers
from qcut.flow.certificate import audit_cut, audit_flow, show, slack
from qcut.flow.cuts import Cut, Flow, max_flow
from qcut.flow.network import Network, assign_roles
from qcut.flow.residual import SINK, SOURCE

FLOAT_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Verdict:
    """Whether a claim is right, and why. It is true or false as `ok` is.

    A cut that is refused for its cost comes with a `cheaper_cut`.
    """

    ok: bool
    reason: str
    cheaper_cut: Cut | None = None

    def __bool__(self) -> bool:
        return self.ok


class Claim(NamedTuple):
    """Any of the parts of an answer."""

    value: Number | None = None
    source_side: Any = None
    flows: Any = None


def check_claim(
    network: Network, source: Any, sink: Any, claim: Claim, tolerance: float | None = None
) -> Verdict:
    """Check each part of a claim. A flow and a cut that agree need no solver."""
    if tolerance is not None and not 0 <= tolerance < 1:
        raise InputError(f"The tolerance must be at least 0 and below 1, not {tolerance}.")
    if all(part is None for part in claim):
        raise InputError("The claim is empty: give a value, a source side or flows.")
    case = _Case(network, assign_roles(network, source, sink), tolerance)
    side = None if claim.source_side is None else _as_mask(network, claim.source_side)
    flows = None if claim.flows is None else _as_flows(network, claim.flows)
    cost = carried = None
    if side is not None:
        cost, fault = audit_cut(network, *case.terminals, side.tolist())
        if fault:
            return Verdict(False, fault)
    if flows is not None:
        flow_tolerance = case.tolerance_for(flows)
        carried, fault = audit_flow(network, *case.terminals, flows.tolist(), flow_tolerance)
        if fault:
            return Verdict(False, fault)

    is_proved = cost is not None and flows is not None and case.agree(cost, carried, flows)
    optimum = cost if is_proved else case.optimum
    if cost is not None and not case.agree(cost, optimum, network.capacities):
        return case.too_dear(cost)
    if flows is not None and not case.agree(carried, optimum, flows):
        return case.too_little(carried, flows)
    if claim.value is not None:
        value = as_numbers([claim.value], lambda _: "The value")
        behind = value if value.dtype.kind == "f" else network.capacities
        if not case.agree(value.tolist()[0], optimum, behind):
            return Verdict(False, f"The value is {show(optimum)}, not {claim.value}.")
    return Verdict(True, f"Optimal: a flow and a cut both have the value {show(optimum)}.")


@dataclass(frozen=True)
class _Case:
    network: Network
    roles: np.ndarray
    tolerance: float | None

    @cached_property
    def terminals(self) -> tuple[list[int], list[int]]:
        sources, sinks = (np.flatnonzero(self.roles == role).tolist() for role in (SOURCE, SINK))
        return sources, sinks

    @cached_property
    def witness(self) -> Flow:
        return max_flow(self.network, self.roles == SOURCE, self.roles == SINK, exact=True)

    @cached_property
    def optimum(self) -> Fraction:
        """The value of the solver's flow and cut, once they have proved each other."""
        flow = audit_flow(self.network, *self.terminals, self.witness.flows.tolist(), tolerance=0)
        cut = audit_cut(self.network, *self.terminals, self.witness.cut.source_side.tolist())
        if flow.fault or cut.fault or flow.value != cut.value:
            raise RuntimeError(f"qcut's own answer failed its audit, which is a bug: {flow}, {cut}")
        return Fraction(cut.value)

    def tolerance_for(self, numbers: np.ndarray) -> float:
        """By default there is none unless floats may have been rounded."""
        if self.tolerance is not None:
            return self.tolerance
        if numbers.dtype.kind != "f":
            return 0
        capacities = self.network.capacities
        if capacities.dtype.kind == "i":
            is_exact = _is_whole(numbers)
        else:
            is_small = np.abs(numbers).max(initial=0, where=np.isfinite(numbers)) < 2**53
            is_exact = is_small and _is_whole(numbers) and _is_whole(capacities)
        return 0 if is_exact else FLOAT_TOLERANCE

    def agree(self, one: Any, other: Any, numbers: np.ndarray) -> bool:
        """Whether two values are equal, to the tolerance that suits the numbers behind them."""
        if not max(abs(one), abs(other)) < math.inf:
            return False
        allowed = slack(self.network, other, self.tolerance_for(numbers))
        return abs(Fraction(one) - Fraction(other)) <= allowed

    def too_dear(self, cost: Any) -> Verdict:
        cut = self.witness.cut
        arcs = [f"{tail!r} -> {head!r}" for tail, head in cut.edges[:6]]
        arcs += [f"{len(cut.arcs) - len(arcs):,} more"] * (len(cut.arcs) > len(arcs))
        reason = (
            f"The cut costs {show(cost)}, but one through {', '.join(arcs) or 'no arcs'} costs "
            f"only {show(self.optimum)}."
        )
        if show(cost) == show(self.optimum):
            reason += f" They differ by {show(cost - self.optimum)}."
        return Verdict(False, reason, cut)

    def too_little(self, carried: Any, flows: np.ndarray) -> Verdict:
        """Every maximum flow agrees with the witness on the arcs across a minimum cut."""
        side, network = self.witness.cut.source_side, self.network
        across = np.flatnonzero(side[network.tails] != side[network.heads])
        given = dict(zip(across.tolist(), flows[across].tolist(), strict=True))
        needed = dict(zip(given, self.witness.flows[across].tolist(), strict=True))
        reason = f"The flow carries {show(carried)}, but the maximum is {show(self.optimum)}"
        if given:
            arc = max(given, key=lambda arc: abs(Fraction(given[arc]) - needed[arc]))
            reason += f": {network.describe(arc)} has {show(given[arc])}, not {show(needed[arc])}"
        return Verdict(False, reason + ".")


def _is_whole(numbers: np.ndarray) -> bool:
    return numbers.dtype.kind == "f" and np.array_equal(numbers, np.floor(numbers))


def _as_mask(network: Network, side: Any) -> np.ndarray:
    """A list of all the nodes is never a cut's side, so as many zeros and ones are a mask."""
    is_full = isinstance(side, list | tuple | np.ndarray) and len(side) == network.n_nodes
    if is_full and all(np.isscalar(entry) and entry in (0, 1) for entry in side):
        return np.array(side, bool)
    mask = np.zeros(network.n_nodes, bool)
    mask[network.numbers(side)] = True
    return mask


def _as_flows(network: Network, values: Any) -> np.ndarray:
    flows = as_numbers(values, lambda arc: f"Flow number {arc}")
    if len(flows) != network.n_arcs:
        raise InputError(f"There are {len(flows):,} flows for {network.n_arcs:,} arcs.")
    return flows
