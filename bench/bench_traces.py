"""An LTTng trace of several equal streams to a table with all its statistics, beside decoding it and nothing more."""
import importlib.util
import os
import shutil
from pathlib import Path
from typing import Iterator

from harness import CAIRN, EXAMPLES, ROOT, ROUNDS, Command, Result, made_once, measure, peer, speedup

CALLS_IN_A_ROUND = 16  # of examples/calls.c
MOST_STREAMS = 4


def record(path: Path, calls: int) -> None:
    peer("lttng-sessiond")
    spec = importlib.util.spec_from_file_location("lttng_daemon", ROOT / "tests" / "e2e" / "lttng_daemon.py")
    assert spec and spec.loader
    lttng_daemon = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(lttng_daemon)
    with lttng_daemon.Daemon() as daemon:
        # LTTng has a stream for each CPU. Left to the scheduler, their sizes differ from one recording to the next.
        copy, cpus = shutil.copy(program(), daemon.folder), sorted(os.sched_getaffinity(0))[:MOST_STREAMS]
        runs = [f"taskset -c {cpu} {copy} {calls // CALLS_IN_A_ROUND // len(cpus)} &" for cpu in cpus]
        trace = daemon.record("trace", ["sh", "-c", " ".join([*runs, "wait"])])
        shutil.rmtree(path, ignore_errors=True)
        shutil.move(trace, path)


def program() -> Path:
    return made_once("calls", lambda path: measure(
        [peer("gcc"), "-O1", "-g", "-finstrument-functions", "-pthread", EXAMPLES / "calls.c", "-o", path]))


def trace_of(calls: int) -> Path:
    return made_once(f"lttng-{calls}", lambda path: record(path, calls))


def report(trace: Path) -> Command:
    return [CAIRN, "report", trace, "--symbols", program()]


def bench_reading() -> Iterator[Result]:
    trace = trace_of(1_000_000)
    decode: Command = [peer("babeltrace2"), trace, "-c", "sink.utils.dummy"]
    measure(decode)
    pairs = [(measure(report(trace)).seconds, measure(decode).seconds) for _ in range(ROUNDS)]
    yield Result("LTTng trace of 2 million events, in equal streams, to a report",
                 "times as long as `babeltrace2` with its dummy sink",
                 [ours / theirs for ours, theirs in pairs], at_most=0.7,
                 detail=f"{pairs[-1][0]:.2f} s against {pairs[-1][1]:.2f} s")


def memory(calls: int, rounds: int) -> Result:
    peaks = [measure(report(trace_of(calls))).peak_bytes for _ in range(rounds)]
    return Result(f"LTTng trace of {calls // 500_000} million events to a report",
                  "bytes of peak memory a call, all included", [peak / calls for peak in peaks], at_most=48,
                  detail=f"{peaks[-1] / 1e6:.0f} MB")


def bench_memory() -> Iterator[Result]:
    yield memory(1_000_000, ROUNDS)


def bench_twenty_million() -> Iterator[Result]:
    yield memory(10_000_000, 1)


def bench_converted() -> Iterator[Result]:
    trace = trace_of(1_000_000)
    saved = trace.with_suffix(".cairn")
    measure([CAIRN, "convert", trace, "--symbols", program(), "--to", "cairn", "-o", saved])
    size, saved_size = sum(file.stat().st_size
                           for file in trace.rglob("*") if file.is_file()), saved.stat().st_size
    work = "The trace of 2 million events as a .cairn file"
    yield Result(work, "times smaller", [size / saved_size], at_least=10,
                 detail=f"{saved_size / 1e6:.1f} MB against {size / 1e6:.0f} MB")
    yield speedup(f"{work}, opened by `info`", "the trace", [CAIRN, "info", saved],
                  [CAIRN, "info", trace, "--symbols", program()], at_least=20)
    yield speedup(f"{work}, to a report", "the trace", report(saved), report(trace), at_least=20)
