"""How often the perf engine joins a stack to the wrong callers, and how often it joins at all."""
import subprocess
from collections import Counter
from pathlib import Path
from typing import Iterator

from harness import CAIRN, ROOT, ROUNDS, WORK, Result, made_once, measure

SOURCE = ROOT / "tests" / "programs" / "stacks" / "two_paths.c"
PHASES_MS = [0.01, 0.1, 1, 10, 1000]
VERDICTS = ["right", "wrong", "truncated"]


def _count(program: Path, mode: str, phase_ms: float) -> Counter[str]:
    """The samples at the bottom of a path, where the thread's name says which path it is."""
    profile, folded = WORK / "two_paths.cairn", WORK / "two_paths.folded"
    measure([CAIRN, "record", "--engine", "perf", "-e", "cpu-clock", "-o", profile, "--",
             program, mode, str(phase_ms / 1000), "2"])
    measure([CAIRN, "convert", "--to", "folded", "--weight", "samples", profile], folded)
    counts: Counter[str] = Counter()
    for line in folded.read_text().splitlines():
        stack, _, samples = line.rpartition(" ")
        if stack.startswith(("a;", "b;")):
            joined = "right" if f"path_{stack[0]};" in stack else "wrong"
            counts["truncated" if "[truncated]" in stack else joined] += int(samples)
    return counts


def bench_join() -> Iterator[Result]:
    program = made_once("two_paths", lambda path: subprocess.check_call(["gcc", "-O2", "-o", path, SOURCE]))
    for mode in ["inside", "beyond"]:
        for phase_ms in PHASES_MS:
            rounds = [_count(program, mode, phase_ms) for _ in range(ROUNDS)]
            whole = sum(rounds, Counter())
            yield Result(f"two paths that differ {mode} the copy, {phase_ms} ms in each",
                         "% of samples joined wrongly",
                         [100 * counts["wrong"] / counts.total() for counts in rounds],
                         at_most=0 if mode == "inside" and phase_ms >= 0.1 else None,
                         detail=", ".join(f"{whole[kind]} {kind}" for kind in VERDICTS))
