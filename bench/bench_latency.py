"""What it costs to learn why a request was slow: probed calls, and waits with their wakers. Run it as root."""
import os
import re
from typing import Iterator, Optional

from bench_record import cairn_record, output_of, servers, throughput
from harness import ROOT, ROUNDS, Command, Result, made_once, peer

CALLS = "50000"


def nanoseconds_a_call(command: Command) -> float:
    return float(re.findall(r"(\d+) ns a call", output_of(command))[0])


def bench_probed_call() -> Iterator[Result]:
    program = made_once("probed", lambda path: output_of(
        ["gcc", "-O2", "-g", ROOT / "bench" / "programs" / "probed.c", "-o", path]))
    script = (f"uprobe:{program}:probed {{ @start[tid] = nsecs; }} "
              f"uretprobe:{program}:probed {{ @ns = hist(nsecs - @start[tid]); delete(@start[tid]); }}")
    commands: list[Command] = [[*cairn_record("--calls", "^probed$"), "--", program, CALLS],
                               [peer("bpftrace"), "-e", script, "-c", f"{program} {CALLS}"]]
    pairs = [[nanoseconds_a_call(command) for command in commands] for _ in range(ROUNDS)]
    yield Result("A probed call, with the copy of its stack", "times the cost under bpftrace's uprobe and uretprobe",
                 [ours / theirs for ours, theirs in pairs], at_most=1.3,
                 detail=f"{pairs[-1][0] / 1000:.1f} µs against {pairs[-1][1] / 1000:.1f} µs")


def bench_waits_of_postgres() -> Iterator[Result]:
    """CAIRN_BEFORE may name an earlier release, whose --off-cpu records no wakers."""
    peer("pgbench")
    with servers.postgres() as (pid, client):
        ours = cairn_record("--off-cpu", "-p", str(pid))
        recorders: dict[str, Optional[Command]] = {"alone": None, "--off-cpu": ours}
        if "CAIRN_BEFORE" in os.environ:
            recorders["--off-cpu without wakers"] = [os.environ["CAIRN_BEFORE"], *ours[1:]]
        rounds = [{name: throughput(recorder, [*client, "-S", "-T", "3"]) for name, recorder in recorders.items()}
                  for _ in range(ROUNDS)]
    for name in list(recorders)[1:]:
        yield Result(f"PostgreSQL under {name}", "of its throughput alone",
                     [rates[name] / rates["alone"] for rates in rounds],
                     detail=f"{rounds[-1][name]:.0f} against {rounds[-1]['alone']:.0f} a second")
