"""Call trees: against perf report, and as the number of samples grows."""
import json
import subprocess
from pathlib import Path
from typing import Iterator

from harness import CAIRN, Result, growth, made_once, measure, peer, speedup
from inputs import python_perf_data


def merged(name: str, source: Path, copies: int) -> Path:
    return made_once(name, lambda path: measure(
        [CAIRN, "convert", *[source] * copies, "--to", "cairn", "-o", path]))


def bench_tree() -> Iterator[Result]:
    data = python_perf_data()
    for direction in "callees", "callers":
        yield speedup(f"`report --tree {direction}` of python3-dbg's perf.data",
                      "`perf report --stdio --no-inline`",
                      [CAIRN, "report", data, "--tree", direction],
                      [peer("perf"), "report", "-i", data, "--stdio", "--no-inline"], at_least=10)


def bench_growth() -> Iterator[Result]:
    """The recording merged with itself, as if the program had run for longer."""
    one = merged("python.cairn", python_perf_data(), 1)
    samples = json.loads(subprocess.check_output([CAIRN, "info", one, "--format", "json"]))["samples"]
    million = merged("python-1m.cairn", one, round(1_000_000 / samples))
    ten_million = merged("python-10m.cairn", million, 10)
    yield from growth("`report --tree callees` of 1 and 10 million samples",
                      [CAIRN, "report", million, "--tree", "callees"],
                      [CAIRN, "report", ten_million, "--tree", "callees"])
