"""What `record --heap` costs the program and the recorder, beside heaptrack."""
import json
import os
import re
from typing import Iterator

from bench_record import example, output_of, servers
from harness import CAIRN, EXAMPLES, ROUNDS, WORK, Command, Result, measure, peer

PROFILE = WORK / "heap.cairn"
PEER_ROUNDS = min(ROUNDS, 3)
RECORD: Command = [CAIRN, "record", "--heap", "-o", PROFILE, "--"]


def heaptrack() -> Command:
    return [peer("heaptrack"), "-o", WORK / "heaptrack"]


def slowdowns(work: str, target: Command, at_most: float | None = None) -> Iterator[Result]:
    """By the whole command's wall time, so the recorder's start and end count."""
    recorders: dict[str, Command] = {"Cairn": RECORD, "heaptrack": heaptrack()}
    rounds = [[measure([*prefix, *target]).seconds for prefix in [[], *recorders.values()]] for _ in range(PEER_ROUNDS)]
    for column, name in enumerate(recorders, 1):
        yield Result(f"The heap of {work}, with {name}", "times its time alone",
                     [times[column] / times[0] for times in rounds], at_most=at_most if name == "Cairn" else None,
                     detail=f"{rounds[-1][column]:.2f} s against {rounds[-1][0]:.2f} s")


def bench_heap_compiler() -> Iterator[Result]:
    yield from slowdowns("clang++", [peer("clang++"), "-O2", "-c", EXAMPLES / "words.cpp", "-o", "/dev/null"], 1.2)
    facts = json.loads(output_of([CAIRN, "info", PROFILE, "--metric", "alloc-bytes", "--format", "json"]))
    yield Result("The heap of clang++", "% of stacks whole",
                 [100 - 100 * facts["stacks"]["truncated"] / facts["samples"]],
                 at_least=99, detail=f"{facts['samples']} samples")


def bench_heap_loop() -> Iterator[Result]:
    threads = str(len(os.sched_getaffinity(0)))
    yield from slowdowns("a loop of small allocations on all cores", [example("allocations"), threads, "10"])
    short, long = (measure([*RECORD, example("allocations"), "1", millions]) for millions in ("30", "300"))
    yield Result("The heap of that loop for ten times as long", "times the recorder's memory",
                 [long.peak_bytes / short.peak_bytes], at_most=1.5,
                 detail=f"{short.peak_bytes / 1e6:.0f} MB, {long.peak_bytes / 1e6:.0f} MB")


def redis_throughput(prefix: Command) -> float:
    with servers.redis(prefix) as (_, client):
        rates = re.findall(r"([\d.]+) requests per second", output_of([*client, "-n", "500000", "-r", "100000"]))
        output_of(["redis-cli", *client[1:5], "shutdown", "nosave"])
    return sum(map(float, rates)) / len(rates)


def bench_heap_redis() -> Iterator[Result]:
    peer("redis-server")
    rounds = [[redis_throughput(prefix) for prefix in ([], RECORD, heaptrack())] for _ in range(PEER_ROUNDS)]
    for column, name in (1, "Cairn"), (2, "heaptrack"):
        yield Result(f"The heap of redis under load, with {name}", "of its throughput alone",
                     [rates[column] / rates[0] for rates in rounds],
                     detail=f"{rounds[-1][column]:.0f} against {rounds[-1][0]:.0f} a second")
