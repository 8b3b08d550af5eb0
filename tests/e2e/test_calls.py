"""record --calls: exact counts and durations of a binary as it ships, and what the slow calls were made of."""
import datetime
import functools
import json
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import servers
from harness import EXAMPLES, PROGRAMS, cairn, compile_program, folded, info, report, rows, run, tool
from recording import Recording, environment, open_folder, program, public_cairn, record, unprivileged

NAP_NS, ROUNDS = 10_000_000, 5


@functools.cache
def known_calls():
    return compile_program(open_folder() / "known_calls", PROGRAMS / "known_calls.cpp", "-pthread", compiler="g++")


def probe(pattern, *scene):
    return record(known_calls(), *scene, options=["--calls", pattern])


def counts(profile):
    return {name: row["calls"] for name, row in rows(profile).items() if row["calls"]}


@functools.cache
def recursion(rounds=25):
    return probe("^(descend|leaf)$", "recursion", rounds)


def test_threads_and_deep_recursion_count_exactly():
    profile = recursion()
    assert counts(profile) == {"descend": 10_000, "leaf": 100}
    assert not any(row["inexact"] for row in rows(profile).values())
    assert rows(profile)["descend"]["total"] == report(profile)["total"]


def test_each_call_has_its_whole_stack():
    """The stacks of one round fit in the ring, however late the recorder reads it."""
    (path,) = [stack for stack in folded(recursion(1)) if stack.endswith("leaf")]
    assert path.endswith(";descend" * 100 + ";between;leaf") and "start_thread" in path


def test_a_function_that_starts_right_after_anothers_return():
    source = open_folder() / "neighbours.c"
    source.write_text("void first(void) {}\nvoid second(void) {}\n"
                      "int main(void) { first(); for (int i = 0; i < 10; i++) second(); }\n")
    neighbours = compile_program(source.with_suffix(""), source, "-O0")
    assert counts(record(neighbours, options=["--calls", "^(first|second)$"])) == {"first": 1, "second": 10}


@pytest.mark.parametrize("scene, functions", [
    ("plain", 1), ("tail", 2), ("pointer", 1), ("cold", 1), ("throw", 2), ("longjmp", 2), ("signal", 2),
    ("destructor", 2), ("library-throw", 1)])
def test_each_way_of_ending_gives_the_true_duration(scene, functions):
    """A call lasts at least its nap, and at most what the program's own clock saw around it."""
    recording = Recording("--calls", "^timed_", "--", known_calls(), scene)
    calls = report(recording.finish(), "--longest", "99")["rows"]
    limits = [int(line) for line in recording.stdout.split()]
    names = {call["name"] for call in calls}
    assert len(names) == functions and not any(call["inexact"] for call in calls)
    for name in names:
        own = sorted((call["start"], call["duration"]) for call in calls if call["name"] == name)
        assert len(own) == ROUNDS and all(NAP_NS <= duration <= limit for (_, duration), limit in zip(own, limits))
    assert len(folded(recording.profile)) == functions


@pytest.mark.parametrize("scene, expected", [
    ("fibers", {"yield": 2 * ROUNDS}), ("children", {"leaf": ROUNDS}), ("loop", {"count_down": ROUNDS})])
def test_fibers_children_and_a_loop_at_the_entry(scene, expected):
    profile = probe("^(yield|leaf|count_down)$", scene)
    assert counts(profile) == expected and not info(profile)["mismatched_exits"] + info(profile)["open_calls"]
    # The loop is in the program in every scene.
    assert re.search("a loop at the very start .* calls of count_down$", info(profile)["warnings"][0])


def test_goroutines_whose_stacks_move():
    binary = open_folder() / "known_calls"
    run(tool("go"), "build", "-o", binary, PROGRAMS / "known_calls.go")
    row = rows(record(binary, options=["--calls", "main.descend"]))["main.descend"]
    assert row["calls"] == 800 and row["duration_min"] >= NAP_NS and not row["inexact"]


def test_a_library_and_a_program_behind_a_shell():
    assert counts(probe("^usleep$", "plain")) == {"usleep": 2 * ROUNDS}
    profile = record("sh", "-c", f"{known_calls()} often 7; true", options=["--calls", "^leaf$"])
    assert counts(profile) == {"leaf": 7}


def test_samples_among_frequent_probes_stay_whole_and_the_cost_is_told():
    recording = Recording("--calls", "^leaf$", "-F", "3999", "--", known_calls(), "often", 20_000)
    profile = recording.finish()
    assert counts(profile) == {"leaf": 20_000}
    stacks = folded(profile, "--metric", "cpu-clock", "--weight", "samples")
    assert sum(stacks.values()) > 50
    assert sum(count for stack, count in stacks.items() if "[truncated]" in stack) <= sum(stacks.values()) / 100
    assert "the probes of --calls took at least" in recording.stderr


def test_what_cannot_be_probed_is_said():
    def refusal(pattern, **options):
        return run(public_cairn(), "record", "--calls", pattern, "-o", "/dev/null", "--", known_calls(), "loop",
                   status=1, env=environment(), **options).stderr

    assert "calls are missing of always_inlined" in info(probe("^(always_inlined|leaf)$", "loop"))["warnings"][0]
    assert "did you mean 'descend'" in refusal("^descnd$")
    assert "inlined copies cannot be probed" in refusal("^always_inlined$")
    assert "picked at load time" in refusal("^strcasecmp$")
    assert "limit of 1000" in refusal(".")
    assert "sudo" in refusal("leaf", **unprivileged())


def test_a_function_that_is_never_called_is_said():
    assert info(probe("^descend$", "often", 1))["warnings"] == [
        "no function that --calls matches was called during the recording"]


def test_without_debug_information_inlined_copies_are_not_ruled_out():
    bare = open_folder() / "bare"
    run(tool("objcopy"), "--strip-debug", known_calls(), bare)
    (warning,) = info(record(bare, "often", 1, options=["--calls", "^leaf$"]))["warnings"]
    assert "only debug information would tell of any in bare" in warning


def first_bytes_of(function, pid):
    symbols = run(tool("nm"), known_calls()).stdout.splitlines()
    address = next(int(line.split()[0], 16) for line in symbols if line.endswith(f" {function}"))
    base = int(Path(f"/proc/{pid}/maps").read_text().split("-")[0], 16)
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        memory.seek(base + address)
        return memory.read(16)


def test_attaching_counts_exactly_and_no_probe_outlives_a_killed_recorder():
    with subprocess.Popen([known_calls(), "on-demand"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          bufsize=0) as target:
        def serve(requests):
            for _ in range(requests):
                target.stdin.write(b".")
                assert target.stdout.read(1) == b"."

        serve(1)
        code = first_bytes_of("leaf", target.pid)
        recording = Recording("--calls", "^leaf$", "-p", target.pid).wait_for("recording with")
        serve(30)
        recording.process.send_signal(signal.SIGINT)
        profile = recording.finish()
        assert counts(profile) == {"leaf": 30} and list(folded(profile))[0].endswith("main;between;leaf")

        recording = Recording("--calls", "^leaf$", "-p", target.pid).wait_for("recording with")
        assert first_bytes_of("leaf", target.pid) != code
        recording.process.kill()
        recording.finish(status=-signal.SIGKILL)
        while first_bytes_of("leaf", target.pid) != code:  # the kernel may finish that after the exit
            serve(1)
        serve(1)


def test_redis_runs_its_command_function_as_often_as_the_client_asked():
    folder = open_folder()
    shutil.copy(tool("redis-server"), folder / "redis-server")  # so that no other server is probed
    with servers.redis(prefix=["env", f"PATH={folder}"]) as (pid, client):
        recording = Recording("--calls", "^(get|set)Command$", "-p", pid).wait_for("recording with")
        run(*client, "-n", "2000", "-c", "1")
        recording.process.send_signal(signal.SIGINT)
        assert counts(recording.finish()) == {"getCommand": 2000, "setCommand": 2000}


@functools.cache
def requests():
    recording = Recording("--calls", "^handle$", "--", program(EXAMPLES / "requests.c"))
    return recording.finish(), float(recording.stdout)


def test_the_longest_calls_name_their_causes():
    profile, logged = requests()
    calls = sorted(report(profile, "--longest", "200")["rows"], key=lambda call: call["start"])
    assert all(sum(part["duration"] for part in call["parts"]) == call["duration"] for call in calls)

    def largest(call, kind):
        return next(part for part in call["parts"] if part["kind"] == kind)

    assert largest(calls[70], "ran")["path"][0] == "rebuild_index"
    wait = largest(calls[140], "blocked")
    assert (wait["path"], wait["waited_in"], wait["waker"]) == (["wait_for_flush"], "usleep", "[timer]")
    assert wait["duration"] >= 119_000_000
    assert logged - 0.001 <= datetime.datetime.fromisoformat(calls[140]["start_time"]).timestamp()
    assert "waited in wait_for_flush > usleep, woken by [timer]" in cairn("report", profile, "--longest", "200").stdout


@pytest.mark.parametrize("spelling", ["%s.%f", "%H:%M:%S.%f", "%Y-%m-%d %H:%M:%S,%f", "%Y-%m-%dT%H:%M:%S.%f%z"])
def test_a_call_is_found_by_a_time_from_the_log(spelling):
    profile, _ = requests()
    slow = sorted(report(profile, "--longest", "200")["rows"], key=lambda call: call["start"])[140]
    within = datetime.datetime.fromisoformat(slow["start_time"]) + datetime.timedelta(milliseconds=50)
    assert report(profile, "--longest", "9", "--time", within.astimezone().strftime(spelling))["rows"] == [slow]


def test_a_clock_time_outside_the_recording_gets_its_span():
    profile, _ = requests()
    message = cairn("report", profile, "--time", "2001-01-01T00:00:00Z..2001-01-02", status=1).stderr
    assert "lies outside the recording" in message and info(profile)["start_time"][:19] in message


def test_slow_calls_and_the_others_divide_the_samples():
    profile, _ = requests()
    slow, fast = (report(profile, option, "handle:75ms") for option in ("--slower-than", "--faster-than"))
    assert slow["metric"] == "wall"
    assert {"rebuild_index", "wait_for_flush"} <= {row["name"] for row in slow["rows"]}
    assert not {"rebuild_index", "wait_for_flush"} & {row["name"] for row in fast["rows"]}
    assert rows(profile, "--slower-than", "p99", "--metric", "time")["handle"]["calls"] == 2
    assert rows(profile, "--faster-than", "p99", "--metric", "time")["handle"]["calls"] == 198
    changes = json.loads(cairn("diff", profile, "--slower-than", "75ms", "--format", "json").stdout)
    assert {row["name"]: row["status"] for row in changes["rows"]}["rebuild_index"] == "appeared"


def test_a_pprof_export_has_the_period_of_the_clock(tmp_path):
    cairn("convert", requests()[0], "--metric", "cpu-clock", "--to", "pprof", "-o", tmp_path / "cpu.pb.gz")
    raw = run(tool("go"), "tool", "pprof", "-raw", tmp_path / "cpu.pb.gz").stdout
    assert 900_000 < int(raw.split("Period: ")[1].split()[0]) < 1_100_000 and "Duration: " in raw


@pytest.mark.parametrize("target", ["cairn", "trace-event", "speedscope"])
def test_probed_calls_survive_an_export(tmp_path, target):
    profile = recursion()
    cairn("convert", profile, "--to", target, "-o", tmp_path / "copy")
    assert counts(tmp_path / "copy").items() >= counts(profile).items()
    assert rows(tmp_path / "copy")["leaf"]["total"] == rows(profile)["leaf"]["total"]
