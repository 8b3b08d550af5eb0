"""What recording costs: the target, the recorder, the disk and the wait for a picture. Run it as root."""
import contextlib
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path
from typing import Iterator, Optional

from harness import (CAIRN, EXAMPLES, ROOT, ROUNDS, WORK, Command, MissingPeer, Result, made_once, measure,
                     peer)

sys.path.append(str(ROOT / "tests" / "e2e"))
import servers  # noqa: E402

ENGINES = ["bpf", "perf"]
PROFILE = WORK / "record.cairn"
PERF_DATA = WORK / "record.data"
os.environ.pop("SUDO_UID", None)  # or Cairn would write as the caller, who does not own WORK


def cairn_record(*options: str) -> Command:
    if os.geteuid() != 0:
        raise MissingPeer("the bpf engine needs root")
    return [CAIRN, "record", "-e", "cpu-clock", "-o", PROFILE, *options]


def perf_record(*options: str) -> Command:
    return [peer("perf"), "record", "-N", "-B", "-e", "cpu-clock", "-o", PERF_DATA, *options]


def output_of(command: Command) -> str:
    WORK.mkdir(parents=True, exist_ok=True)
    return subprocess.run(command, cwd=WORK, check=True, capture_output=True, text=True).stdout


def example(name: str) -> Path:
    return made_once(name, lambda path: output_of(["gcc", "-O2", "-g", EXAMPLES / f"{name}.c", "-o", path]))


@contextlib.contextmanager
def running(command: Optional[Command]) -> Iterator[int]:
    """Gives the pid of a recorder that has had a second to start."""
    if not command:
        yield 0
        return
    with subprocess.Popen(command, cwd=WORK, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            time.sleep(1)
            yield process.pid
        finally:
            process.terminate()


def bench_sample_cost() -> Iterator[Result]:
    target: Command = ["--", example("stolen"), "20"]
    for engine in ENGINES:
        commands = cairn_record("--engine", engine, "-F", "3999"), perf_record("-g", "-F", "3999")
        pairs = [[float(output_of([*command, *target])) for command in commands] for _ in range(ROUNDS)]
        yield Result(f"One sample at depth 20, engine {engine}", "times the cost under perf record -g",
                     [ours / theirs for ours, theirs in pairs], at_most=1.15,
                     detail=f"{pairs[-1][0]:.1f} µs against {pairs[-1][1]:.1f} µs")


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def percent_of_core(pid: int) -> float:
    used, started = cpu_seconds(pid), time.monotonic()
    time.sleep(1)
    return 100 * (cpu_seconds(pid) - used) / (time.monotonic() - started)


def bench_recorder_cpu() -> Iterator[Result]:
    for engine in ENGINES:
        with running([*cairn_record("--engine", engine), "--", example("deep"), "20", "600"]) as pid:
            shares = [percent_of_core(pid) for _ in range(ROUNDS)]
        yield Result(f"The warm recorder at 999 Hz, engine {engine}", "% of a core", shares, at_most=3)


def bench_file_size() -> Iterator[Result]:
    target: Command = ["--", peer("python3-dbg"), EXAMPLES / "parse.py"]
    output_of([*cairn_record(), *target])
    output_of([*perf_record("-F", "999", "--call-graph", "dwarf"), *target])
    ours, theirs = PROFILE.stat().st_size, PERF_DATA.stat().st_size
    yield Result("The file for python3-dbg", "times smaller than perf's in DWARF mode", [theirs / ours],
                 at_least=200, detail=f"{ours / 1e3:.0f} kB against {theirs / 1e6:.1f} MB")


def seconds_to_flame_graph(target: Command) -> float:
    """The shell around the target stamps a file as it ends."""
    output_of([*cairn_record(), "--", "sh", "-c", f"{shlex.join(map(str, target))} && date +%s.%N > ended"])
    output_of([CAIRN, "flame", PROFILE, "-o", "record.svg"])
    return time.time() - float((WORK / "ended").read_text())


def bench_wait_for_flame_graph() -> Iterator[Result]:
    targets: dict[str, Command] = {
        "clang++": [peer("clang++"), "-O2", "-c", EXAMPLES / "words.cpp"],
        "rustc": [peer("rustc"), "-O", ROOT / "tests" / "programs" / "count_words.rs"],
    }
    for name, target in targets.items():
        yield Result(f"From the end of {name} to its flame graph", "seconds",
                     [seconds_to_flame_graph(target) for _ in range(ROUNDS)], at_most=0.3)


def throughput(recorder: Optional[Command], client: Command) -> float:
    with running(recorder):
        rates = re.findall(r"([\d.]+) requests per second|tps = ([\d.]+)", output_of(client))
    return sum(float(redis or postgres) for redis, postgres in rates) / len(rates)


def bench_servers() -> Iterator[Result]:
    peer("redis-server")
    peer("pgbench")
    for name, server, load in [("redis", servers.redis, ["-n", "600000"]),
                               ("PostgreSQL", servers.postgres, ["-S", "-T", "3"])]:
        with server() as (pid, client):
            recorders = [None, cairn_record("-p", str(pid)),
                         perf_record("-F", "999", "--call-graph", "dwarf", "-p", str(pid))]
            rounds = [[throughput(each, [*client, *load]) for each in recorders] for _ in range(ROUNDS)]
        for column, recorder_name in ((1, "Cairn"), (2, "perf in DWARF mode")):
            yield Result(f"{name} under {recorder_name}", "of its throughput alone",
                         [rates[column] / rates[0] for rates in rounds],
                         at_least=0.95 if (name, recorder_name) == ("PostgreSQL", "Cairn") else None,
                         detail=f"{rounds[-1][column]:.0f} against {rounds[-1][0]:.0f} a second")


def peak_bytes_of_build(files: int) -> int:
    """Each file takes three processes: gcc, cc1 and as."""
    compile_one = f"gcc -O1 -c {shlex.quote(str(EXAMPLES / 'deep.c'))} -o /dev/null"
    build = f"seq {files} | xargs -P {os.cpu_count()} -I % {compile_one}"
    return measure([*cairn_record("-a"), "--", "sh", "-c", build]).peak_bytes


def bench_whole_system() -> Iterator[Result]:
    short = peak_bytes_of_build(334)
    stacks = [line.rsplit(" ", 1) for line in output_of(
        [CAIRN, "convert", PROFILE, "--to", "folded", "--process", "^(gcc|cc1|as)$"]).splitlines()]
    whole = sum(int(weight) for stack, weight in stacks if "[truncated]" not in stack)
    yield Result("A build of a thousand processes, with -a", "% of stacks whole",
                 [100 * whole / sum(int(weight) for _, weight in stacks)], at_least=99.5,
                 detail=f"{short / 1e6:.0f} MB at the peak")
    long = peak_bytes_of_build(3340)
    yield Result("The same for ten times as long", "times the memory", [long / short], at_most=3,
                 detail=f"{long / 1e6:.0f} MB at the peak")
