"""CTF: real traces of several tracers, tracers described by options, and damaged traces."""
import re
import shutil
from collections import Counter

import pytest

from ctf_writer import write_ctf
from harness import (CAIRN, EXAMPLES, cairn, compile_program, corpus, folded, info, need, report, rows,
                     run, tool)
from recording import IS_ROOT, give_capabilities, open_folder, unprivileged

# Entries, threads, depth, the most called function with its calls and its total time.
REAL_TRACES = {
    "lttng-glxgears": (2490, 1, 5, "current_time", 617, 1927831),
    "lttng-glxgears-fast": (2582, 1, 5, "current_time", 640, 2974950),
    "esmf-0.1-atm-ocn": (932, 4, 2, "[ATM-TO-OCN] run #1", 192, 20419142),
    "esmf-0.3-atm-ocn": (232, 4, 3, "[ATM-TO-OCN] run #1", 16, 5581858),
    "esmf-0.4-mediator": (760, 8, 2, "[ATM-TO-MED] run #1", 32, 147108404),
    "esmf-0.4-transfer-grid": (388, 8, 2, "[ATM-TO-OCN] run #1", 32, 2015220422),
    "esmf-0.6-atm-ocn": (228, 4, 2, "[ATM-TO-OCN] RunPhase1", 16, 11044780),
    "esmf-0.6-concurrent": (376, 8, 2, "[ATM-TO-OCN] RunPhase1", 32, 9798104),
    "esmf-0.6-coupled-3-of-560": (12193, 3, 7, "MED: (module_MED_map:med_map_field_packed) copy from src",
                                  1380,
                                  244864565),
    "otf2-mpi-pthread": (44, 12, 2, "print_hello_world", 8, 281385),
    "otf2-mpi-gather": (24, 4, 2, "MPI_Comm_rank", 4, 2304),
    "otf2-mpi-ssend-irecv": (13, 2, 2, "MPI_Comm_rank", 2, 500),
}


@pytest.mark.parametrize("name", REAL_TRACES)
def test_real_traces(name):
    entries, threads, depth, top, calls, total = REAL_TRACES[name]
    arguments = [corpus(f"ctf/{name}"), "--symbols", corpus("ctf/lttng-glxgears.nm.txt")]
    found = rows(*arguments)
    assert sum(row["calls"] for row in found.values()) == entries
    assert (found[top]["calls"], found[top]["total"]) == (calls, total)
    assert calls == max(row["calls"] for row in found.values())
    tree = report(*arguments, "--tree", "callees", "--per-thread", "--all")["rows"]
    assert sum(row["depth"] == 0 for row in tree) == threads
    assert max(row["depth"] for row in tree) == depth
    warnings = cairn("report", *arguments).stderr
    assert "3 calls were still open" in warnings if "glxgears" in name else warnings == ""


def esmf_own_figures(trace):
    """{(PET, path of names): (count, total, self, min, max)} from the trace's region_profile events."""
    text = run(tool("babeltrace2"), trace).stdout
    names = {(pet, id): name.strip() for pet, id, name in
             re.findall(r'define_region: .* pet = (\d+) }, { id = (\d+),.* name = "(.*)" }', text)}
    profiles = re.findall(r"region_profile: .* pet = (\d+) }, { id = (\d+), parentid = (\d+), total = (\d+), "
                          r"self = (\d+), count = (\d+), max = (\d+), min = (\d+)", text)
    parents = {(pet, id): parent for pet, id, parent, *_ in profiles}

    def path(pet, id):
        return () if id == "1" else (*path(pet, parents[pet, id]), names[pet, id])
    return {(pet, path(pet, id)): tuple(map(int, (count, total, self, least, most)))
            for pet, id, _, total, self, count, most, least in profiles if id != "1"}


@pytest.mark.parametrize("name", [name for name in REAL_TRACES if "0.6" in name])
def test_figures_equal_those_that_esmf_wrote(name):
    trace = corpus(f"ctf/{name}")
    paths, ours = {}, {}
    for row in report(trace, "--tree", "callees", "--per-thread", "--all", "--full-names")["rows"]:
        if row["parent"] is None:
            paths[row["id"]] = (row["name"].split("/")[1], ())
            continue
        pet, above = paths[row["parent"]]
        paths[row["id"]] = (pet, (*above, row["name"]))
        ours[paths[row["id"]]] = tuple(row[key] for key in ["calls", "total", "self", "duration_min",
                                                            "duration_max"])
    assert ours == esmf_own_figures(trace)


def test_runs_in_one_folder_stay_apart(tmp_path):
    names = ["esmf-0.6-atm-ocn", "esmf-0.6-concurrent", "otf2-mpi-gather", "lttng-glxgears"]
    for name in names:
        shutil.copytree(corpus(f"ctf/{name}"), tmp_path / name)
    write_ctf(tmp_path / "foreign", KINDS, [task("f", 1, 0, 1)])
    assert f"left out {tmp_path}/foreign" in cairn("report", tmp_path).stderr
    assert Counter(folded(tmp_path)) == sum((Counter(folded(tmp_path / name)) for name in names), Counter())


def test_samples_from_perf(tmp_path):
    program = compile_program(tmp_path / "calls", EXAMPLES / "calls.c", "-O0", "-pthread")
    data = tmp_path / "perf.data"
    recorded = run(tool("perf"), "record", "-N", "-e", "cpu-clock:u", "-g", "-o", data, program, "40000",
                   status=None)
    need(recorded.returncode == 0, "permission to run perf record")
    run(tool("perf"), "data", "convert", "-i", data, "--all", "--to-ctf", tmp_path / "all")
    run(tool("perf"), "data", "convert", "-i", data, "--to-ctf", tmp_path / "bare")
    assert info(tmp_path / "all")["metrics"] == info(tmp_path / "bare")["metrics"] == info(data)["metrics"]
    assert rows(tmp_path / "all")["leaf"]["self"] == rows(data)["leaf"]["self"] > 0
    assert any(stack.endswith("worker;mid;leaf") for stack in folded(tmp_path / "all"))
    assert "--all" in cairn("report", tmp_path / "bare").stderr


KINDS = {"task:begin": "string what; u64 core;", "task:end": "u64 core;", "noise": "u64 level;"}
OPTIONS = ["--entry-event", "task:begin", "--exit-event", "task:end", "--name-field", "what",
           "--thread-field", "core"]


def task(name, core, start, end):
    return [(start, "task:begin", name, core), (end, "task:end", core)]


@pytest.fixture
def unknown(tmp_path):
    """Core 1's events wander between the streams."""
    return write_ctf(tmp_path / "trace", KINDS,
                     [[(10, "task:begin", "outer", 1), (15, "noise", 3), (40, "task:end", 1)]],
                     [[*task("inner", 1, 20, 25), *task("other", 2, 30, 90)]])


def test_options_describe_any_tracer(unknown):
    assert folded(unknown, *OPTIONS, "--per-thread") == {"?/1;outer": 25, "?/1;outer;inner": 5,
                                                         "?/2;other": 60}


def test_names_from_an_enumeration_and_threads_by_name(tmp_path):
    fields = 'enum : u64 { "parse" = 1, "emit" = 2 } step; string lane;'
    trace = write_ctf(tmp_path / "trace", {"in": fields, "out": fields},
                      [[(0, "in", 1, "a"), (1, "in", 2, "b"), (5, "out", 1, "a"), (9, "out", 2, "b")]])
    assert folded(trace, "--entry-event", "in", "--exit-event", "out", "--name-field", "step",
                  "--thread-field", "lane") == {"a;parse": 5, "b;emit": 8}


def test_unknown_events_are_listed_with_the_options(unknown):
    message = cairn("report", unknown, status=1).stderr
    assert re.search(r"3 +task:begin {what, core}", message) and "noise {level}" in message
    assert "--entry-event NAME --exit-event NAME --name-field NAME" in message


@pytest.mark.parametrize("options, status, words", [
    (OPTIONS[:2], 2, "must name two events"),
    (OPTIONS[:4], 1, "choose one with --name-field"),
    ([*OPTIONS, "--process-field", "rank"], 1, "no field 'rank' in task:begin {what, core}"),
    (["--entry-event", "a", "--exit-event", "b"], 1, "no event 'a'"),
    (["--entry-event", "typo", *OPTIONS[2:]], 1, "no event 'typo'"),
    (OPTIONS[:6], 0, "--thread-field names the field"),
    ([*OPTIONS, "--symbols", __file__], 1, "--symbols needs an ELF file"),
])
def test_wrong_options(unknown, options, status, words):
    assert words in cairn("report", unknown, *options, status=status).stderr


def test_lost_events_are_counted_and_mark_the_calls_around_them(tmp_path):
    trace = write_ctf(tmp_path / "trace", KINDS,
                      [task("f", 1, 0, 1), task("f", 1, 10, 12), [7, *task("f", 1, 20, 23)],
                       [7, *task("f", 1, 30, 34)]])
    result = cairn("report", trace, *OPTIONS)
    assert "7 events were lost" in result.stderr and " ~4 " in result.stdout
    slowest = report(trace, *OPTIONS, "--function", "f")["slowest"]
    assert {call["duration"]: call["inexact"] for call in slowest} == {4: False, 3: True, 2: True, 1: False}


@pytest.fixture
def long_trace(tmp_path):
    return write_ctf(tmp_path / "trace", KINDS, *([task(name, core, 10 * i, 10 * i + 5) for i in range(100)]
                                                  for core, name in enumerate("ab")))


@pytest.mark.parametrize("damage, calls", [
    (lambda data: data[:len(data) // 2 + 60], 50),
    (lambda data: data[:len(data) // 2 + 48] + b"\x77" + data[len(data) // 2 + 49:], 50),
    (lambda data: b"nonsense" * 20, 0),
], ids=["cut short", "unknown event", "no packets"])
def test_a_stream_that_fails_gives_what_came_before(long_trace, damage, calls):
    stream = long_trace / "stream1"
    stream.write_bytes(damage(stream.read_bytes()))
    assert re.search("stream1: .*showing what could be read", cairn("report", long_trace, *OPTIONS).stderr)
    found = rows(long_trace, *OPTIONS)
    assert (found["a"]["calls"], found.get("b", {"calls": 0})["calls"]) == (100, calls)
    assert found["a"]["inexact"]


def test_time_that_goes_backwards_loses_no_call(tmp_path):
    trace = write_ctf(tmp_path / "trace", KINDS, [[*task("a", 1, 10, 20), *task("b", 1, 15, 30)]])
    assert folded(trace, *OPTIONS) == {"a": 10, "b": 10}


@pytest.mark.parametrize("metadata, words", [
    (b'\x1e{"type": "preamble", "version": 2}\n', "CTF 2"),
    (b"/* CTF 1.8 */ trace { nonsense", "libbabeltrace2 failed"),
    (b"a shopping list", "holds no CTF trace"),
])
def test_metadata_that_cannot_be_read(long_trace, metadata, words):
    (long_trace / "metadata").write_bytes(metadata)
    result = cairn("report", long_trace, status=1)
    assert words in result.stderr and str(long_trace) in result.stderr and result.stdout == ""


def test_other_formats_do_not_load_the_library():
    assert not re.search("babeltrace|glib", run(tool("ldd"), CAIRN).stdout)


@pytest.mark.parametrize("size", [20, 100, 4096 + 50])
def test_metadata_packets_that_are_cut_short(tmp_path, size):
    whole = corpus("ctf/lttng-glxgears/metadata").read_bytes()
    (tmp_path / "metadata").write_bytes((whole[:4096] * 2)[:size])
    assert "metadata is cut short" in cairn("report", tmp_path, status=1).stderr


def test_a_packet_size_on_which_the_library_aborts(long_trace):
    data = bytearray((long_trace / "stream1").read_bytes())
    data[31] = 0x80
    (long_trace / "stream1").write_bytes(data)
    found = rows(long_trace, *OPTIONS)
    assert found["a"]["calls"] == 100 and found["a"]["inexact"] and "b" not in found


@pytest.mark.parametrize("packet", [60, 99])
def test_a_packet_of_size_zero(long_trace, packet):
    data = bytearray((long_trace / "stream1").read_bytes())
    start = len(data) // 100 * packet
    data[start + 24:start + 40] = bytes(16)
    (long_trace / "stream1").write_bytes(data)
    found = rows(long_trace, *OPTIONS)
    assert (found["a"]["calls"], found["b"]["calls"], found["b"]["inexact"]) == (100, packet, True)


def test_a_sequence_with_a_damaged_length(tmp_path):
    kinds = {**KINDS, "list": "u64 n; u64 items[n];"}
    trace = write_ctf(tmp_path / "trace", kinds, [task("a", 0, 1, 2), [(3, "list", 2, 7, 7)], task("a", 0, 4, 5)],
                      [*(task("b", 1, i, i + 1) for i in range(50)), [(60, "list", 0x7f000001, 7)]])
    result = cairn("convert", trace, *OPTIONS, "--to", "folded", "--weight", "calls")
    assert result.stdout.startswith("a 2\nb ") and "stream1" in result.stderr and "damaged" in result.stderr


def test_the_result_does_not_depend_on_the_number_of_workers(tmp_path):
    """One worker has all the streams, and dies twice, after it has sent much."""
    streams = [[sum((task(f"f{i % 7}", core, 10 * i, 10 * i + 5) for i in range(start, start + 100)), [])
                for start in range(0, 2000, 100)] for core in range(12)]
    streams[3].insert(15, [(14999, "list", 0x7f000001, 7)])
    streams[8].insert(18, [(17999, "list", 0x7f000001, 7)])
    trace = write_ctf(tmp_path / "trace", {**KINDS, "list": "u64 n; u64 items[n];"}, *streams)
    alone, several = (cairn("convert", trace, *OPTIONS, "--to", "trace-event", env={"CAIRN_THREADS": threads})
                      for threads in "14")
    assert alone.stdout == several.stdout and "stream3" in alone.stderr and "stream8" in alone.stderr
    calls = Counter()
    for stack, count in folded(trace, *OPTIONS, "--per-thread", "--weight", "calls",
                               env={"CAIRN_THREADS": "1"}).items():
        calls[stack.split(";")[0]] += count
    assert 1490 <= calls.pop("?/3") <= 1500 and 1790 <= calls.pop("?/8") <= 1800
    assert list(calls.values()) == [2000] * 10


def test_a_stream_is_not_replaced_by_the_output(long_trace):
    assert "one of the inputs" in cairn("report", long_trace, *OPTIONS, "-o", long_trace / "stream1", status=2).stderr


def test_a_folder_with_the_name_of_a_component(unknown):
    expected = folded(unknown, *OPTIONS)
    unknown.rename(unknown.with_name("sink 0"))
    assert folded("sink 0", *OPTIONS, cwd=unknown.parent) == expected


def test_with_capabilities_no_plug_in_comes_from_the_environment():
    need(IS_ROOT, "root")
    folder = open_folder()
    trace = write_ctf(folder / "trace", KINDS, [task("the_task", 1, 10, 20)])
    (folder / "plugin.c").write_text('#include <stdio.h>\n'
                                     '__attribute__((constructor)) void greet(void) { puts("loaded"); }\n')
    compile_program(folder / "plugin.so", folder / "plugin.c", "-shared", "-fPIC")
    copy = shutil.copy(CAIRN, folder)

    def is_loaded():
        output = run(copy, "report", trace, *OPTIONS, **unprivileged(), status=None,
                     env={"BABELTRACE_PLUGIN_PATH": str(folder)}).stdout
        assert "the_task" in output
        return "loaded" in output
    assert is_loaded()
    give_capabilities(copy)
    assert not is_loaded()
