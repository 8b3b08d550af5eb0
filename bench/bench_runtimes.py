"""What sampling a script at 999 Hz costs it, and whether the shares agree with its own profiler's. Run it as root."""
import json
import os
import re
from typing import Callable, Iterator

from bench_record import PROFILE, cairn_record, output_of
from harness import CAIRN, ROOT, ROUNDS, WORK, Command, Result, made_once, peer

PROGRAMS = ROOT / "bench" / "runtimes"
FUNCTIONS = ["light", "medium", "heavy"]

Shares = dict[str, float]


def seconds_of(command: Command) -> float:
    """Each program prints the time of its work, which leaves out starting and writing the profile."""
    printed = re.search(r"^seconds ([\d.]+)$", output_of(command), re.MULTILINE)
    assert printed
    return float(printed[1])


def shares_of(stacks: list[tuple[str, float]]) -> Shares:
    totals = {name: sum(weight for stack, weight in stacks if re.search(rf"\b{name}\b", stack)) for name in FUNCTIONS}
    return {name: 100 * total / sum(totals.values()) for name, total in totals.items()}


def folded_shares(text: str) -> Shares:
    lines = [line.rpartition(" ") for line in text.splitlines()]
    return shares_of([(stack, float(weight)) for stack, _, weight in lines])


def cairn_shares(profile: str) -> Shares:
    return folded_shares(output_of([CAIRN, "convert", "--to", "folded", profile]))


def compare(work: str, alone: Command, peer_name: str, profiled: Command, peer_shares: Callable[[], Shares],
            peer_rounds: int = ROUNDS) -> Iterator[Result]:
    ours = [*cairn_record("-F", "999"), "--", *alone]
    pairs = [(seconds_of(alone), seconds_of(ours)) for _ in range(3 * ROUNDS)]
    yield Result(f"{work} under `record` at 999 Hz", "times its time alone", [b / a for a, b in pairs], at_most=1.05)
    yield Result(f"{work} under {peer_name}", "times its time alone",
                 [seconds_of(profiled) / plain for plain, _ in pairs[:peer_rounds]])
    own, theirs = cairn_shares(str(PROFILE)), peer_shares()
    yield Result(f"The shares of three functions in {work}", f"points from those of {peer_name}, at most",
                 [max(abs(own[name] - theirs[name]) for name in FUNCTIONS)],
                 detail=", ".join(f"{own[name]:.1f}% against {theirs[name]:.1f}%" for name in FUNCTIONS))


def bench_python() -> Iterator[Result]:
    """py-spy stops its target, which at 999 Hz takes minutes."""
    alone: Command = ["/usr/bin/python3", PROGRAMS / "shares.py"]
    spy = [peer("py-spy", "PY_SPY"), "record", "--native", "-r", "100", "-f", "raw", "-o", "spy.folded", "--", *alone]
    yield from compare("Python", alone, "`py-spy --native` at 100 Hz", spy,
                       lambda: folded_shares((WORK / "spy.folded").read_text()), peer_rounds=2)


def flight_shares() -> Shares:
    jfr = os.path.join(os.path.dirname(os.path.realpath(peer("java"))), "jfr")
    printed = output_of([jfr, "print", "--json", "--stack-depth", "64", "--events", "jdk.ExecutionSample",
                         "flight.jfr"])
    traces = [event["values"]["stackTrace"]["frames"] for event in json.loads(printed)["recording"]["events"]]
    return shares_of([(";".join(frame["method"]["name"] for frame in frames), 1) for frames in traces])


def bench_java() -> Iterator[Result]:
    classes = made_once("java-shares", lambda path: output_of([peer("javac"), "-d", path, PROGRAMS / "Shares.java"]))
    program: Command = ["-cp", classes, "Shares"]
    flight = "-XX:StartFlightRecording=filename=flight.jfr,jdk.ExecutionSample#period=1ms"
    yield from compare("Java", [peer("java"), *program], "the flight recorder at 1 ms",
                       [peer("java"), flight, *program], flight_shares, peer_rounds=2)


def bench_node() -> Iterator[Result]:
    program = PROGRAMS / "shares.js"
    yield from compare("JavaScript", [peer("node"), program], "`node --cpu-prof`",
                       [peer("node"), "--cpu-prof", "--cpu-prof-name=node.cpuprofile", program],
                       lambda: cairn_shares("node.cpuprofile"), peer_rounds=2)
