"""All that can be recorded on x86-64 can be on arm64; and hardware events, on the emulated counters."""
import re

import pytest

from arm64 import build, machine, new_path, record
from harness import EXAMPLES, PROGRAMS, cairn, folded, info, report, rows
from machine import NANOSECONDS_SHIFT
from recording import ENGINES, weight_under
from stacks import assert_share, matching, user_stacks
from test_stacks import MAIN

CYCLES_PER_INSTRUCTION = 2**NANOSECONDS_SHIFT
# The emulated cycle counter runs at 1 GHz.
CYCLES_PER_SECOND = 1e9


def spinning(seconds):
    return build(EXAMPLES / "deep.c"), 5, seconds


def total_of(profile, metric):
    return next(each["total"] for each in info(profile)["metrics"] if each["name"] == metric)


def record_beside(command, *options, engine):
    """Records for a while when `command` is already running. $pid in the options is its pid."""
    profile = new_path("profile.cairn")
    machine().shell(f"{' '.join(map(str, command))} >/dev/null & pid=$!; sleep 0.2\n"
                    f"cairn record --engine {engine} -o {profile} -d 0.4 {' '.join(options)}; status=$?\n"
                    "kill $pid; wait; exit $status")
    return profile


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("target", ["-p $pid", "-a"])
def test_a_running_process(target, engine):
    stacks = user_stacks(record_beside(spinning(60), target, engine=engine))
    assert_share(matching(stacks, "^deep;"), MAIN + "(descend;){5}leaf", at_least=50)


@pytest.mark.parametrize("engine", ENGINES)
def test_waits(engine):
    stacks = folded(record(build(PROGRAMS / "waits.c"), engine=engine, options=["--off-cpu"]), "--metric", "off-cpu")
    assert weight_under(stacks, "_start", "one_long_sleep") == pytest.approx(0.9e9, rel=0.05)
    assert weight_under(stacks, "contend", "wait_for_mutex") == pytest.approx(0.9e9, rel=0.05)


def test_a_thread_that_is_asleep_already():
    stacks = folded(record_beside(["sleep", 60], "--off-cpu", "-p $pid", engine="bpf"), "--metric", "off-cpu")
    assert weight_under(stacks, "__libc_start_main") == sum(stacks.values()) > 0.3e9


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("event", ["syscalls:sys_enter_clock_nanosleep", "kprobe:hrtimer_nanosleep",
                                   "uprobe:/lib/aarch64-linux-gnu/libc.so.6:usleep"])
def test_tracepoints_and_probes_count_exactly(event, engine):
    stacks = folded(record(build(PROGRAMS / "waits.c"), engine=engine, options=["-e", event]), "--weight", "samples")
    assert (weight_under(stacks, "main", "one_long_sleep"), weight_under(stacks, "many_short_sleeps")) == (1, 20)


def test_annotate_lists_instructions():
    profile = record(*spinning(0.2))
    assert re.search(r"%.*\b(ldr|str|add)\b", machine().run("cairn", "annotate", "leaf", profile, "--asm").stdout)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("rate", [["-F", "2000"], ["-c", "500000"]], ids=["frequency", "period"])
def test_cycles_add_up_to_the_time_at_either_kind_of_rate(rate, engine):
    profile = record(*spinning(0.5), engine=engine, options=rate)
    leaf = rows(profile)["leaf"]
    assert leaf["total"] == pytest.approx(0.5 * CYCLES_PER_SECOND, rel=0.1)
    assert leaf["samples"] == pytest.approx(1000, rel=0.15)
    assert "Caution" not in cairn("report", profile).stdout


@pytest.mark.parametrize("engine", ENGINES)
def test_user_and_kernel_cycles_add_up_to_all(engine):
    profile = record("dd", "if=/dev/zero", "of=/dev/null", "bs=512", "count=100000", engine=engine,
                     options=["-e", "cycles,cycles:u,cycles:k", "-F", "499"])
    user, kernel = (rows(profile, "--metric", name).values() for name in ("cycles:u", "cycles:k"))
    assert {row["kind"] for row in kernel if row["self"]} == {"kernel"}
    assert "kernel" not in {row["kind"] for row in user}
    assert total_of(profile, "cycles:u") + total_of(profile, "cycles:k") == pytest.approx(
        total_of(profile, "cycles"), rel=0.1)


@pytest.mark.parametrize("engine", ENGINES)
def test_instructions_for_each_cycle(engine):
    profile = record(*spinning(0.5), engine=engine, options=["-e", "cycles,instructions", "-c", 500009])
    table = report(profile, "--metric", "instructions", "--per", "cycles")["rows"]
    assert table[0]["name"] == "leaf"
    assert table[0]["self_ratio"] == pytest.approx(1 / CYCLES_PER_INSTRUCTION, rel=0.05)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("sampling", ["cpu", "task"])
def test_multiplexed_events_are_scaled(sampling, engine):
    """Ten events that count the same two things, on seven counters."""
    events = ["cycles", "cycles:u", "cycles:uk", "cpu-cycles", "cpu-cycles:u", "r11",
              "instructions", "instructions:u", "instructions:uk", "r8"]
    profile = record(*spinning(1.5), engine=engine,
                     options=["-e", ",".join(events), "-c", 2000003, "--sampling", sampling])
    assert "scaled" in info(profile)["warnings"][0] and "multiplexed" in cairn("report", profile).stdout
    for event in events:
        expected = 1.5 * CYCLES_PER_SECOND / (CYCLES_PER_INSTRUCTION if event in events[6:] else 1)
        assert rows(profile, "--metric", event)["leaf"]["total"] == pytest.approx(expected, rel=0.12), event


@pytest.mark.parametrize("engine", ENGINES)
def test_throttling_is_counted_and_cautioned(engine):
    profile = record(*spinning(0.1), engine=engine, options=["-e", "cycles", "-c", 3000])
    assert info(profile)["throttled"] > 0
    caution = " ".join(cairn("report", profile).stdout.split())
    missing = 100 - 100 * total_of(profile, "cycles") / info(profile)["cpu_time_ns"]
    assert "throttled" in caution
    assert int(re.search(r"(\d+)% is missing", caution)[1]) == pytest.approx(missing, abs=25)
