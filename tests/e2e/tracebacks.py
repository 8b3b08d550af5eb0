"""Compares the script frames of a recording with the tracebacks that the program printed.

The programs in tests/programs/runtimes burn equal CPU time in `spin` at the end of each of several paths. Before each
they print a line of JSON: the Unix time, and spin's callers as [name, line] pairs. The last line has no callers,
and then they wait for their input to end.
"""
import functools
import json
import shutil
import signal
import subprocess
from datetime import datetime, timezone
from types import SimpleNamespace

from harness import PROGRAMS, folded, report
from recording import Recording, open_folder

LEAST_EXACT = {"bpf": 0.99, "perf": 0.95}


@functools.cache
def public_program(name):
    """A copy that every user can read."""
    return shutil.copy(PROGRAMS / "runtimes" / name, open_folder())


def clock_time(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat()


def record_paths(*command, engine, options=(), **process_options):
    """The program stays until Cairn has caught up with it, however busy the machine is."""
    recording = Recording(*options, "--", *command, engine=engine, stdin=subprocess.PIPE, **process_options)
    printed = []
    while not printed or printed[-1][1]:
        line = recording.process.stdout.readline()
        assert line, recording.process.stderr.read()
        printed.append(json.loads(line))
    recording.process.send_signal(signal.SIGUSR1)
    profile = recording.wait_for("paused").finish()
    return SimpleNamespace(profile=profile, engine=engine, messages=recording.stderr,
                           paths=[path for _, path in printed if path],
                           span=("--time", f"{clock_time(printed[0][0])}..{clock_time(printed[-1][0])}"))


def script_stacks(profile, *options):
    """{(outermost, ..., innermost): samples}, without the thread's name."""
    stacks = {}
    for stack, count in folded(profile, "--frames", "script", "--weight", "samples", *options).items():
        frames = tuple(stack.split(";")[1:])
        stacks[frames] = stacks.get(frames, 0) + count
    return stacks


def assert_matches_tracebacks(run, spin="spin", rename=tuple, frameless=0):
    """No stack through `spin` is made up, few samples lack frames, and each path has its share."""
    expected = {rename(tuple(name for name, _ in path)): 0 for path in run.paths}
    missed = {}
    for stack, count in script_stacks(run.profile, *run.span).items():
        stack = rename(stack)
        if "[unknown]" in stack or "[truncated]" in stack:
            missed[stack] = count
        elif spin in stack:
            callers = stack[:stack.index(spin)]
            assert callers in expected, f"a stack that never was: {stack}"
            expected[callers] += count
    missed[()] = frameless
    exact = sum(expected.values())
    assert exact >= LEAST_EXACT[run.engine] * (exact + sum(missed.values())), missed
    mean = exact / len(expected)
    assert all(mean / 2 < count < mean * 2 for count in expected.values()), list(expected.values())
    return exact / (exact + sum(missed.values()))


def assert_lines(run, source, *options):
    """Each caller is at the line that the traceback gave, and the hottest line is the one so marked."""
    text = (PROGRAMS / "runtimes" / source).read_text().splitlines()
    rows = report(run.profile, "--frames", "script", "--by", "line", *run.span, *options)["rows"]
    lines = [int(row["name"].rpartition(":")[2]) for row in rows if f"{source}:" in row["name"]]
    assert "the hot line" in text[lines[0] - 1], rows[:3]
    defined_here = {line for path in run.paths for name, line in path
                    if any(name.rpartition(".")[2] + "(" in statement and statement.rstrip()[-1] in ":{"
                           for statement in text) and 0 < line <= len(text)}
    assert defined_here and defined_here <= set(lines), defined_here - set(lines)
