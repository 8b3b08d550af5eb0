"""Real programs, recorded with real LTTng."""
import re
import shutil

import pytest

from harness import EXAMPLES, PROGRAMS, cairn, compile_program, folded, info, report, rows, run, tool
from lttng_daemon import Daemon

COUNTS = {"main": 1, "worker": 4, "mid": 768, "leaf": 2304}


@pytest.fixture(scope="module")
def daemon():
    tool("lttng-sessiond")
    with Daemon() as started:
        yield started


def build(daemon, name, source, *flags):
    return compile_program(daemon.folder / name, source, "-O1", "-finstrument-functions", "-pthread", *flags)


@pytest.fixture(scope="module")
def program(daemon):
    return build(daemon, "calls", EXAMPLES / "calls.c")


@pytest.fixture(scope="module")
def unbalanced(daemon):
    return build(daemon, "unbalanced", PROGRAMS / "unbalanced.c", "-O0")


@pytest.fixture(scope="module")
def trace(daemon, program):
    return daemon.record("plain", [program, "192"])


def counts(*arguments):
    return {name: row["calls"] for name, row in rows(*arguments).items()}


def test_four_threads_of_192_calls_in_any_order_of_views(trace, tmp_path):
    cairn("convert", trace, "--to", "cairn", "-o", tmp_path / "saved.cairn")
    first = report(trace)["rows"]
    for source in [trace, tmp_path / "saved.cairn"] * 2:
        apart = [row for row in report(source, "--per-thread")["rows"] if row["name"] == "mid"]
        assert [row["calls"] for row in apart] == [192] * 4
        assert report(source)["rows"] == first
        assert sum(row["total"] for row in apart) == rows(source)["mid"]["total"]
    assert {row["name"]: row["calls"] for row in first} == COUNTS
    assert {(row["module"], row["inexact"]) for row in first} == {("calls", False)}


def test_any_folder_above_the_trace_or_its_metadata(trace):
    metadata, = trace.rglob("metadata")
    for path in [trace, metadata.parent, metadata]:
        assert folded(path, "--weight", "calls") == {
            "calls;main": 1, "calls;worker": 4, "calls;worker;mid": 768, "calls;worker;mid;leaf": 2304}
    assert cairn("report", trace).stderr == ""


def test_fast_variant(daemon, program):
    assert counts(daemon.record("fast", [program], helpers=["cyg-profile-fast"])) == COUNTS


def test_symbols_stand_in_for_a_binary_that_is_gone(daemon, program, tmp_path):
    deployed = shutil.copy(program, daemon.folder / "deployed")
    trace = daemon.record("moved", [deployed])
    compile_program(deployed, PROGRAMS / "unbalanced.c")
    assert sorted(counts(trace).values()) == sorted(COUNTS.values())
    assert not set(counts(trace)) & {*COUNTS, "calm", "catcher"}
    assert counts(trace, "--symbols", program) == COUNTS
    (tmp_path / "listing").write_text(run(tool("nm"), "-S", program).stdout)
    assert counts(trace, "--symbols", tmp_path / "listing") == COUNTS


def test_symbols_stand_in_for_load_events(daemon):
    fixed = build(daemon, "fixed", EXAMPLES / "calls.c", "-no-pie")
    trace = daemon.record("bare", [fixed], events="lttng_ust_cyg_profile*", contexts=["vtid"])
    assert "--symbols" in cairn("report", trace).stderr
    assert counts(trace, "--symbols", fixed) == COUNTS


def test_libraries_that_take_turns_at_one_address(daemon, unbalanced):
    plugins = [build(daemon, f"{name}.so", PROGRAMS / "traced_plugin.c", "-O0", "-shared", "-fPIC",
                     f"-DWORK={name}") for name in ["first", "other"]]
    trace = daemon.record("plugins", [unbalanced, "load", *plugins, plugins[0]],
                          helpers=["cyg-profile", "dl"])
    found = rows(trace)
    assert (found["first"]["calls"], found["first"]["module"]) == (2, "first.so")
    assert (found["other"]["calls"], found["other"]["module"]) == (1, "other.so")


def inexact(trace):
    return {name for name, row in rows(trace).items() if row["inexact"]}


def test_longjmp(daemon, unbalanced):
    trace = daemon.record("longjmp", [unbalanced, "longjmp"])
    assert counts(trace) == {"main": 1, "calm": 1, "catcher": 1, "skipped": 1, "thrower": 1}
    assert inexact(trace) == {"catcher", "skipped", "thrower"}
    assert "1 exit does not match" in cairn("report", trace).stderr


def test_exit_leaves_calls_open(daemon, unbalanced):
    trace = daemon.record("exit", [unbalanced, "exit"])
    assert inexact(trace) == {"main", "quitter"}
    assert "2 calls were still open" in cairn("report", trace).stderr


def test_a_forked_child_leaves_calls_that_it_never_entered(daemon, unbalanced):
    trace = daemon.record("fork", [unbalanced, "fork"], helpers=["cyg-profile", "fork"])
    assert counts(trace) == {"main": 1, "forker": 1, "calm": 2}
    assert "2 exits have no entry" in cairn("report", trace).stderr


def test_lost_events(daemon, program):
    trace = daemon.record("lossy", [program, "20000"], channel=["--subbuf-size=4096", "--num-subbuf=2"])
    theirs = run(tool("babeltrace2"), trace)
    # Under contention LTTng's counter can step back, which shows as a difference near 2^64.
    lost = sum(map(int, re.findall(r"discarded (\d+) event", theirs.stderr))) % 2**64
    assert lost > 0
    assert re.search(rf"\b({lost}|\d+ or more) events were lost", cairn("report", trace).stderr)
    assert info(trace)["calls"] == theirs.stdout.count(":func_entry:")
    assert inexact(trace) == set(counts(trace))


def test_a_stream_that_is_cut_short(daemon, program, tmp_path):
    trace = daemon.record("long", [program, "2000"], channel=["--subbuf-size=64k", "--blocking-timeout=inf"])
    largest = max(trace.rglob("calls_*"), key=lambda path: path.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:largest.stat().st_size // 2 + 100])
    warnings = cairn("report", trace, env={"TMPDIR": tmp_path}).stderr
    assert f"{largest.name}: the next packet is damaged or cut short" in warnings
    assert 1000 < counts(trace)["mid"] < 8000 and "mid" in inexact(trace)
    assert not list(tmp_path.iterdir())
