"""Folded stacks to SVG, and that SVG in a browser, beside flamegraph.pl. FLAMEGRAPH_DIR names its folder."""
import json
import statistics
import subprocess
from pathlib import Path
from typing import Iterator

from harness import CAIRN, EXAMPLES, ROOT, ROUNDS, WORK, Command, Result, made_once, measure, peer, speedup
from inputs import python_command

PEER_ROUNDS = 3


def folded_run(name: str, command: Command) -> Path:
    def record(path: Path) -> None:
        measure([CAIRN, "record", "-o", f"{name}.cairn", "--", *command])
        measure([CAIRN, "convert", f"{name}.cairn", "--to", "folded"], path)
    return made_once(f"{name}.folded", record)


def programs() -> dict[str, Path]:
    compiler = [peer("clang++"), "-O2", "-g", "-c", EXAMPLES / "words.cpp", "-o", "/dev/null"]
    return {"clang++": folded_run("flame-clang", compiler), "python3-dbg": folded_run("flame-python", python_command())}


def bench_flame() -> Iterator[Result]:
    script = peer("flamegraph.pl", "FLAMEGRAPH_DIR")
    for name, stacks in programs().items():
        yield speedup(f"Folded stacks of one run of {name} to SVG", "`flamegraph.pl`", [CAIRN, "flame", stacks],
                      [script, stacks], at_least=30, rounds=PEER_ROUNDS)


def bench_flame_size() -> Iterator[Result]:
    for options, most in ([], 1.5), (["--inverted"], 3):
        measure([CAIRN, "flame", programs()["clang++"], *options], WORK / "size.svg")
        yield Result(" ".join(["The SVG of clang++", *options]), "MB", [(WORK / "size.svg").stat().st_size / 1e6],
                     at_most=most)


def bench_flame_in_browser() -> Iterator[Result]:
    script = peer("flamegraph.pl", "FLAMEGRAPH_DIR")
    peer("chromium")
    for name, stacks in programs().items():
        measure([CAIRN, "flame", stacks], WORK / "ours.svg")
        measure([script, stacks], WORK / "theirs.svg")
        timer: Command = [peer("node"), ROOT / "viewer/tools/svg_timing.js", str(ROUNDS), "ours.svg", "theirs.svg"]
        ours, theirs = json.loads(subprocess.check_output(timer, cwd=WORK))
        yield Result(f"Opening the SVG of {name} in Chromium", "times faster than `flamegraph.pl`'s",
                     [b / a for a, b in zip(ours, theirs)], at_least=1,
                     detail=f"{statistics.median(ours):.0f} ms against {statistics.median(theirs):.0f} ms")
