"""What recording does to programs that are hard on a profiler, and to those that are not recorded. Run it as root."""
from pathlib import Path
from typing import Iterator

from bench_record import cairn_record, output_of, running
from harness import ROUNDS, Command, Result, made_once


def program(name: str) -> Path:
    source = Path(__file__).parent / "programs" / f"{name}.c"
    return made_once(name, lambda path: output_of(["gcc", "-O2", "-g", source, "-o", path]))


def alone_and_recorded(name: str, recorder: Command) -> list[tuple[float, float]]:
    """What the program prints."""
    return [(float(output_of([program(name)])), float(output_of([*recorder, "--", program(name)])))
            for _ in range(ROUNDS)]


def bench_switches() -> Iterator[Result]:
    for sampling, goal in ("cpu", 1.1), ("task", None):
        pairs = alone_and_recorded("ping_pong", cairn_record("--sampling", sampling))
        yield Result(f"Two processes that switch all the time, sampled per {sampling.replace('cpu', 'CPU')}",
                     "times their time alone", [recorded / alone for alone, recorded in pairs], at_most=goal)


def bench_mappings() -> Iterator[Result]:
    for engine in "bpf", "perf":
        pairs = alone_and_recorded("map_code", cairn_record("--engine", engine))
        yield Result(f"A program that maps code all the time, engine {engine}", "times its CPU time alone",
                     [recorded / alone for alone, recorded in pairs], at_most=1.6)


def bench_large_waits() -> Iterator[Result]:
    pairs = alone_and_recorded("large_waits", cairn_record("--off-cpu"))
    yield Result("Frequent waits on a stack of 1 MiB, with --off-cpu", "% of the thread's time added",
                 [100 * (recorded - alone) for alone, recorded in pairs])


def bench_bystander() -> Iterator[Result]:
    for engine in "bpf", "perf":
        ratios = []
        for _ in range(ROUNDS):
            alone = float(output_of([program("bystander")]))
            with running([*cairn_record("--engine", engine, "--sampling", "cpu"), "--", "sleep", "600"]):
                ratios.append(float(output_of([program("bystander")])) / alone)
        yield Result(f"A program that is not recorded, while sampling per CPU, engine {engine}",
                     "times its time alone", ratios)
