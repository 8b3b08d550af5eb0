"""Runs the benchmarks and prints a Markdown table. Arguments choose those whose names contain one."""
import importlib
import statistics
import sys
from pathlib import Path
from typing import Callable, Iterator

from harness import MissingPeer, Result


def benchmarks() -> Iterator[tuple[str, Callable[[], Iterator[Result]]]]:
    for path in sorted(Path(__file__).parent.glob("bench_*.py")):
        for name, function in vars(importlib.import_module(path.stem)).items():
            if name.startswith("bench_"):
                yield f"{path.stem}.{name}".replace("bench_", ""), function


def figure(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"


def row(result: Result) -> str:
    median = statistics.median(result.values)
    spread = f"{figure(min(result.values))} to {figure(max(result.values))}" if len(result.values) > 1 else ""
    goal = ""
    if result.at_least is not None:
        goal = f"≥ {result.at_least:g}" + ("" if median >= result.at_least else ", **missed**")
    if result.at_most is not None:
        goal = f"≤ {result.at_most:g}" + ("" if median <= result.at_most else ", **missed**")
    return f"| {result.work} | **{figure(median)}** {result.measure} | {spread} | {goal} | {result.detail} |"


def main(wanted: list[str]) -> None:
    print("| Work | Median | Spread | Goal | Detail |\n|---|---|---|---|---|")
    for name, benchmark in benchmarks():
        if wanted and not any(word in name for word in wanted):
            continue
        try:
            for result in benchmark():
                print(row(result), flush=True)
        except MissingPeer as missing:
            print(f"{name}: skipped: {missing}", file=sys.stderr)


if __name__ == "__main__":
    main(sys.argv[1:])
