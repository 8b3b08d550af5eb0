"""Chrome's trace-event JSON: real tracers, awkward orders, bad input, and writing it."""
import gzip
import json
import random
from collections import Counter

import pytest

from harness import (EXAMPLES, cairn, compile_program, corpus, corpus_names, folded, info, report, rows,
                     run, tool)


def event(phase, name, ts, dur=None, **more):
    return {"ph": phase, "name": name, "ts": ts, "pid": 1, "tid": 1, **({} if dur is None else {"dur": dur}),
            **more}


def stacks(events, *options):
    return folded("-", *options, input=json.dumps(events))


def events_in(data):
    text = (gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).decode().rstrip(", \r\n")
    document = json.loads(text + "]" if text[0] == "[" and text[-1] != "]" else text)
    return document["traceEvents"] if isinstance(document, dict) else document


def entries_in(path):
    return Counter(each.get("name") or "[unnamed]"
                   for each in events_in(path.read_bytes()) if each["ph"] in "BX" or
                   (each["ph"], each.get("cat")) == ("b", "Source"))


def counts(*arguments):
    return {name: row["calls"] for name, row in rows(*arguments, "--metric", "time", "--full-names").items()}


@pytest.mark.parametrize("name", corpus_names("trace-event/*"))
def test_real_files_give_one_call_for_each_entry(name):
    entries = entries_in(corpus(name))
    assert counts(corpus(name)) == entries if entries else info(corpus(name))["samples"] > 0
    assert "inexact" not in cairn("report", corpus(name)).stderr


def test_counts_equal_those_of_uftrace(tmp_path):
    program = compile_program(tmp_path / "calls", EXAMPLES / "calls.c", "-O0", "-pg", "-pthread")
    run(tool("uftrace"), "record", program, cwd=tmp_path)
    trace = tmp_path / "trace.json"
    trace.write_text(run(tool("uftrace"), "dump", "--chrome", cwd=tmp_path).stdout)
    table = run(tool("uftrace"), "report", "-f", "call", cwd=tmp_path).stdout.splitlines()[2:]
    theirs = {name: int(calls) for calls, name, *_ in map(str.split, table)}
    assert {**counts(trace), "linux:schedule": None} == {**theirs, "linux:schedule": None}
    assert "inexact" not in cairn("report", trace).stderr
    assert counts(trace)["mid"] == 768
    threads = [row["thread"] for row in report(trace, "--per-thread")["rows"] if row["name"] == "mid"]
    assert len(threads) == 4 and all(thread.startswith("calls-") for thread in threads)


def test_a_preemption_under_uftrace_ends_no_call():
    events = [event("B", "main", 0), event("E", "linux:schedule", 2), event("B", "linux:schedule", 3),
              event("E", "linux:schedule", 4), event("E", "linux:schedule", 6), event("E", "main", 9)]
    assert stacks(events) == {"main": 8000, "main;linux:schedule": 1000}
    assert cairn("report", "-", input=json.dumps(events)).stderr == ""


def test_clang_time_trace(tmp_path):
    run(tool("clang"), "-O2", "-ftime-trace", "-ftime-trace-granularity=0", "-c", EXAMPLES / "calls.c",
        cwd=tmp_path)
    trace = tmp_path / "calls.json"
    assert counts(trace) == entries_in(trace)
    assert "--ignore '^Total '" in cairn("report", trace).stderr
    assert rows(trace, "--ignore", "^Total ")["ExecuteCompiler"]["total_percent"] == 100


def test_events_in_any_order_with_names_last():
    events = [event("B", "a", 0), event("X", "b", 1, 4), event("B", "c", 2), event("E", "", 3.5),
              event("E", "a", 9),
              event("X", "a", 0, 2, tid="io"), event("i", "mark", 4),
              event("C", "counter", 5, args={"data": 3})]
    names = [event("M", "thread_name", 0, args={"name": "ui"})]
    for seed in range(5):
        random.Random(seed).shuffle(events)
        assert stacks(events + names) == {"ui;a": 5000, "ui;a;b": 2500, "ui;a;b;c": 1500, "io;a": 2000}


@pytest.mark.parametrize("events, expected", [
    ([("X", "in", 0, 1), ("X", "out", 0, 2)], ["out", "out;in"]),
    ([("X", "out", 0, 2), ("X", "in", 0, 2)], ["out", "out;in"]),
    ([("X", "in", 1, 2), ("X", "out", 1, 2), ("X", "all", 0, 4)], ["all", "all;out", "all;out;in"]),
    ([("X", "in", 0, 1), ("B", "out", 0), ("E", "out", 2)], ["out", "out;in"]),
    ([("B", "in", 0), ("E", "in", 1), ("X", "out", 0, 2)], ["out", "out;in"]),
    ([("X", "out", 0, 2), ("B", "in", 1), ("E", "in", 2)], ["out", "out;in"]),
    ([("B", "out", 0), ("E", "out", 2), ("X", "in", 1, 1)], ["out", "out;in"]),
    ([("X", "a", 0, 1), ("X", "b", 1, 1), ("B", "c", 2), ("E", "c", 2)], ["a", "b", "c"]),
    ([("B", "b", 1), ("E", "b", 2), ("B", "a", 0), ("E", "a", 1)], ["a", "b"]),
    ([("E", "a", 1), ("B", "a", 1)], ["a"]),
])
def test_events_that_share_an_instant(events, expected):
    text = json.dumps([event(*each) for each in events])
    assert folded("-", "--weight", "calls", input=text) == dict.fromkeys(expected, 1)
    assert cairn("report", "-", input=text).stderr == ""


@pytest.mark.parametrize("events, warning, totals, inexact", [
    ([("B", "a", 0), ("X", "b", 1, 4)], "1 call was still open", {"a": 5, "b": 4}, "a"),
    ([("X", "a", 0), ("X", "b", 1, 4)], "1 call was still open", {"a": 5, "b": 4}, "a"),
    ([("E", "z", 0), ("X", "a", 1, 4)], "1 exit has no entry", {"a": 4}, ""),
    ([("X", "a", 0, 4), ("E", "", 1)], "1 exit has no entry", {"a": 4}, "a"),
    ([("B", "a", 0), ("B", "b", 1), ("E", "a", 3)], "1 exit does not match", {"a": 3, "b": 2}, "ab"),
    ([("B", "a", 0), ("E", "z", 3)], "1 exit does not match", {"a": 3}, "a"),
    ([("X", "a", 0, 4), ("X", "b", 2, 9), ("X", "c", 5, 1)], "1 exit does not match",
     {"a": 4, "b": 2, "c": 1}, "ab"),
    ([("B", "a", 0), ("X", "b", 2, 9), ("E", "", 4)], "1 exit does not match", {"a": 4, "b": 2}, "ab"),
])
def test_events_that_do_not_pair_up(events, warning, totals, inexact):
    text = json.dumps([event(*each) for each in events])
    assert warning in cairn("report", "-", input=text).stderr
    found = rows("-", input=text)
    assert {name: row["total"] / 1000 for name, row in found.items()} == totals
    assert {name for name, row in found.items() if row["inexact"]} == set(inexact)


def test_unterminated_files():
    text = json.dumps([event("X", "a", 0, 1), event("X", "b", 1, 1)])
    for whole in [text[:-1], text[:-1] + ",\n"]:
        assert cairn("report", "-", input=whole).stderr == "" and len(rows("-", input=whole)) == 2
    for cut in [text[:-9], '{"traceEvents": ' + text[:-9]]:
        assert "cut short after 1 event" in cairn("report", "-", input=cut).stderr
        assert folded("-", input=cut) == {"a": 1000}


FRAMES = {"1": {"name": "main"}, "2": {"name": "work", "parent": 1}, "3": {"name": "lost", "parent": "9"}}


def test_sample_sections():
    samples = [{"tid": 1, "ts": 5, "sf": 2, "weight": "3"}, {"tid": 1, "ts": 6, "sf": "1"},
               {"tid": 1, "sf": 3}]
    document = {"traceEvents": [{"ph": "P", "ts": 7, "tid": 1, "sf": 2}], "samples": samples,
                "stackFrames": FRAMES}
    assert stacks(document) == {"main;work": 4, "main": 1, "[truncated];lost": 1}


@pytest.mark.parametrize("document, words", [
    ([{"ph": "B", "name": "a"}], 'has no "ts"'),
    ([event("X", "a", 9e15, 1)], "146 years"),
    ([event("X", "a", 4e15, 4e15)], "impossible time"),
    ([event("X", "a", "soon", 1)], "byte "),
    ([event("i", "a", 0)], "no calls"),
    ({"traceEvents": [], "samples": [{"sf": 1}], "stackFrames": {"1": {"name": "a", "parent": 1}}},
     "own ancestor"),
])
def test_bad_input(document, words):
    assert words in cairn("report", "-", input=json.dumps(document), status=1).stderr


def test_deep_and_unbalanced_input_takes_linear_time():
    depth = 50000
    events = [event("B", f"f{i % 7}", i) for i in range(depth)] + [event("E", f"g{i}", depth)
                                                                   for i in range(depth)]
    assert info("-", input=json.dumps(events))["calls"] == depth


def figures(found):
    return {name: {key: value for key, value in row.items() if "percent" not in key}
            for name, row in found.items() if row["calls"]}


@pytest.mark.parametrize("name, options", [
    ("trace-event/zero-duration-events.json", []),
    ("trace-event/multiprocess.json", []),
    ("trace-event/chrome-116.json", ["--time", "10%..60%", "--hide", "RunTask"]),
    ("ctf/lttng-glxgears", []),
    ("ctf/esmf-0.6-concurrent", []),
])
def test_written_calls_read_back_the_same(name, options):
    written = cairn("convert", corpus(name), "--to", "trace-event", *options).stdout
    assert json.loads(written)["traceEvents"]
    assert figures(rows("-", input=written)) == figures(rows(corpus(name), *options))


@pytest.mark.parametrize("name, scale",
                         [("cpuprofile/chrome-65-simple.cpuprofile", 1), ("folded/recursion.folded", 1000)])
def test_samples_are_written_as_slices_of_their_weight(name, scale):
    written = cairn("convert", corpus(name), "--to", "trace-event").stdout
    assert cairn("report", "-", input=written).stderr == ""
    assert folded("-", input=written) == {stack: weight * scale
                                          for stack, weight in folded(corpus(name)).items()}


def test_ids_written_as_floats_are_the_same_thread():
    assert stacks([event("B", "a", 0), event("E", "a", 2, pid=1.0, tid=1.0)]) == {"a": 2000}


def test_the_included_files_of_clang_keep_their_times():
    """The parser finishes a declaration just after it has entered or left a file."""
    def source(start, end):
        return [{"ph": phase, "ts": time, "name": "Source", "cat": "Source", "id": 0}
                for phase, time in [("b", start), ("e", end)]]

    def parse(start, end):
        return {"ph": "X", "ts": start, "dur": end - start, "name": "Parse"}
    events = [parse(0, 11), *source(20, 30), *source(10, 100), parse(90, 101)]
    result = cairn("convert", "-", "--to", "folded", input=json.dumps(events))
    assert result.stdout == "Parse 10000\nSource 70000\nSource;Parse 10000\nSource;Source 10000\n"
    assert result.stderr == ""
