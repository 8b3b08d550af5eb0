"""Script frames, the heap, exact calls and wakers on arm64."""
import json
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import java_checks
import node_checks
import test_heap
from arm64 import build, machine, new_path, record, renew_machine, shared_folder
from harness import PROGRAMS, compile_program, folded, rows, tool
from recording import ENGINES, weight_under
from tracebacks import assert_matches_tracebacks, clock_time

SOURCES = PROGRAMS / "runtimes"
# As in tracebacks.record_paths(), the program's input ends only once Cairn has caught up with it.
STAYS_UNTIL_READ = r"""cd "$(mktemp -d)" && mkfifo input
{} <input >output 2>messages &
exec 3>input
until grep -q '\[\]\]$' output; do sleep 0.2; kill -0 $! || exit; done
kill -USR1 $!
until grep -q paused messages; do sleep 0.2; done
exec 3>&-
wait $! && cat output"""


def record_paths(*command, engine, frequency=999):
    profile = new_path("profile.cairn")
    renew_machine(999)
    words = ["cairn", "record", "--engine", engine, "-F", frequency, "-o", profile, "--", *command]
    result = machine().shell(STAYS_UNTIL_READ.format(shlex.join(map(str, words))), timeout=1800)
    printed = [json.loads(line) for line in result.stdout.splitlines()]
    return SimpleNamespace(profile=profile, engine=engine, paths=[path for _, path in printed if path],
                           span=("--time", f"{clock_time(printed[0][0])}..{clock_time(printed[-1][0])}"))


@pytest.mark.parametrize("engine", ENGINES)
def test_python(engine):
    """An inference needs a recorder that keeps up, and this machine's one CPU is slow."""
    script = shutil.copy(SOURCES / "paths.py", shared_folder())
    seconds, frequency = {"bpf": (0.05, 999), "perf": (0.6, 199)}[engine]
    assert_matches_tracebacks(record_paths("python3", script, seconds, engine=engine, frequency=frequency))


def test_node():
    addon = shutil.copy(build(SOURCES / "paths_addon.c", "-shared", "-fPIC"), shared_folder() / "paths.node")
    script = shutil.copy(SOURCES / "paths.js", shared_folder())
    assert_matches_tracebacks(record_paths("node", script, 0.05, addon, engine="bpf"),
                              rename=node_checks.without_places)


def test_java():
    classes = shutil.copytree(java_checks.java_classes(), new_path("classes"))
    headers = Path(tool("javac")).resolve().parents[1] / "include"
    library = build(SOURCES / "paths_jni.c", "-shared", "-fPIC", "-fno-optimize-sibling-calls", f"-I{headers}",
                    f"-I{headers / 'linux'}")
    java = "/" / next(machine().root.glob("usr/lib/jvm/java-*-openjdk-arm64/bin/java")).relative_to(machine().root)
    recorded = record_paths(java, "-XX:-UsePerfData", "-cp", classes, "Paths", 0.05, library, engine="bpf")
    assert_matches_tracebacks(recorded, spin="Paths.spin", rename=java_checks.unmount)


@pytest.mark.parametrize("linking", [[], ["-static"]], ids=["preloaded", "probed"])
def test_the_heap(linking):
    program = compile_program(new_path("known"), PROGRAMS / "heap" / "known.cpp", *linking,
                              compiler="aarch64-linux-gnu-g++")
    test_heap.assert_known(record(program, options=["--heap", "--heap-interval", "1"]))


def test_exact_calls():
    profile = record(build(PROGRAMS / "waits.c"), options=["--calls", "^(one_long_sleep|many_short_sleeps)$"])
    table = rows(profile, "--metric", "time")
    assert table["one_long_sleep"]["calls"] == table["many_short_sleeps"]["calls"] == 1
    assert table["one_long_sleep"]["duration_total"] == pytest.approx(0.9e9, rel=0.03)


def test_who_held_the_lock():
    stacks = folded(record(build(PROGRAMS / "waits.c"), options=["--off-cpu"]), "--metric", "lock-blame")
    assert weight_under(stacks, "_start", "main") == pytest.approx(0.9e9, rel=0.05)
