"""Measures Cairn beside its peers. Every result is a ratio within one run, with its spread."""
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional, Sequence, Union

ROOT = Path(__file__).resolve().parents[1]
EXAMPLES = ROOT / "examples"
BUILD = Path(os.environ.get("CAIRN_BUILD", ROOT / "build")).resolve()
CAIRN = BUILD / "cairn"
WORK = BUILD / "bench"  # inputs are made once and kept here
ROUNDS = int(os.environ.get("ROUNDS", "5"))

Command = Sequence[Union[str, Path]]


class MissingPeer(Exception):
    """Skips the benchmark that raised it."""


def peer(name: str, variable: Optional[str] = None) -> str:
    """A peer's path: the variable names it or its folder, or else it is on PATH."""
    given = os.environ.get(variable or "")
    path = str(Path(given) / name) if given and Path(given).is_dir() else given or shutil.which(name)
    if not path or not Path(path).exists():
        raise MissingPeer(f"{name} not found" + (f"; set {variable}" if variable else ""))
    return path


@dataclass
class Usage:
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def measure(command: Command, output: Union[str, Path] = os.devnull) -> Usage:
    """Runs the command in WORK. GNU time forks it, so that this interpreter's memory is not counted."""
    WORK.mkdir(parents=True, exist_ok=True)
    with open(output, "wb") as out, tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        child = subprocess.Popen(["/usr/bin/time", "-f%M", "-o", peak.name, *map(str, command)],
                                 cwd=WORK, stdin=subprocess.DEVNULL, stdout=out, stderr=log)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        if child.returncode:
            log.seek(0)
            raise RuntimeError(f"{command} failed: {log.read()[-2000:].decode(errors='replace')}")
        return Usage(seconds, usage.ru_utime + usage.ru_stime, int(peak.read()) * 1024)


def made_once(name: str, make: Callable[[Path], object]) -> Path:
    """An input in WORK, which `make` writes unless an earlier run did."""
    path = WORK / name
    done = WORK / f"{name}.done"
    if not done.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        make(path)
        done.touch()
    return path


@dataclass
class Result:
    """One row of the table. A benchmark is a function bench_NAME() that yields these."""
    work: str
    measure: str  # what the values are, such as "times faster than perf script"
    values: Sequence[float]  # one for each round
    at_least: Optional[float] = None
    at_most: Optional[float] = None
    detail: str = ""


def speedup(work: str, peer_name: str, ours: Command, theirs: Command, at_least: float,
            rounds: int = ROUNDS) -> Result:
    """The peer's wall time over Cairn's. They alternate, so that the machine's noise hits both."""
    measure(ours)
    pairs = [(measure(ours).seconds, measure(theirs).seconds) for _ in range(rounds)]
    medians = [statistics.median(times) for times in zip(*pairs)]
    return Result(work, f"times faster than {peer_name}", [peer_time / own for own, peer_time in pairs],
                  at_least=at_least, detail=f"{medians[0]:.3f} s against {medians[1]:.2f} s")


def growth(work: str, small: Command, large: Command) -> list[Result]:
    """Time and memory on an input ten times as large."""
    measure(large)
    pairs = [(measure(small), measure(large)) for _ in range(ROUNDS)]
    one, ten = pairs[-1]
    return [Result(work, "times the time at ten times the size", [b.seconds / a.seconds for a, b in pairs],
                   at_most=11, detail=f"{one.seconds:.3f} s, {ten.seconds:.3f} s"),
            Result(work, "times the memory at ten times the size",
                   [b.peak_bytes / a.peak_bytes for a, b in pairs],
                   at_most=11, detail=f"{one.peak_bytes / 1e6:.0f} MB, {ten.peak_bytes / 1e6:.0f} MB")]
