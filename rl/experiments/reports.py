"""What the commands say about one result, and about several side by side."""

from collections.abc import Mapping
from typing import Any

from qcut.terminal import counted, printable
from rl.experiments.result import Result, known
from rl.experiments.statistics import interval
from rl.experiments.tables import assignments, markdown, number, span, words


def describe(result: Result) -> str:
    summary = result.summary()
    rows = [
        {"measure": words(name), "mean": number(summary[name]), "95% interval": span(ends)}
        for name, ends in summary["intervals"].items()
    ]
    heading = f"{result.method} on {result.domain}, {counted(len(result.seeds), 'seed')}"
    return f"{printable(heading)}\n{printable(assignments(result.parameters))}\n\n{markdown(rows)}"


def comparison(results: Mapping[str, Result]) -> dict[str, Any]:
    """Each result's summary, with its total steps less the first one's, paired by seed."""
    baseline = next(iter(results.values()))
    summaries = []
    for label, result in results.items():
        extra = result.total_steps - baseline.total_steps
        difference = {"mean": known(extra.mean()), "interval": known(interval(extra))}
        summaries.append({"label": label, **result.summary(), "total_steps_difference": difference})
    return {"domain": baseline.domain, "results": summaries}


def describe_comparison(results: Mapping[str, Result]) -> str:
    baseline, *others = summaries = comparison(results)["results"]
    rows = [
        {
            "method": summary["label"],
            "alpha": number(summary["parameters"]["alpha"]),
            "mean steps": number(summary["mean_steps"]),
            "95% interval": span(summary["intervals"]["mean_steps"]),
            "last episode": number(summary["last_episode_steps"]),
            "mean return": number(summary["mean_return"]),
            "total steps": number(summary["total_steps"]),
        }
        for summary in summaries
    ]
    lines = [f"{baseline['domain']}, {counted(baseline['seeds'], 'seed')}", ""]
    lines += [*markdown(rows).split("\n"), "", f"Total steps against {baseline['label']}:"]
    for summary in others:
        difference = summary["total_steps_difference"]
        lines.append(f"  {summary['label']}: {_verdict(**difference)}")
    return "\n".join(map(printable, lines))


def _verdict(mean: float, interval: list[float] | None) -> str:
    size = f"{number(abs(mean))} {'fewer' if mean < 0 else 'more'}"
    if interval is None:
        return size
    if interval[0] <= 0 <= interval[1]:
        return f"no clear difference (95% interval {span(interval)})"
    return f"{size} (95% interval {span(sorted(map(abs, interval)))})"
