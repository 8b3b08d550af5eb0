"""Reading the text of `perf script`."""
import gzip
import os
import random
import re

import pytest

from harness import EXAMPLES, cairn, compile_program, folded, info, need, report, rows, run, tool

CHAIN = "\t            1234 leaf+0x4 (/bin/app)\n\t            5678 main+0x10 (/bin/app)\n\n"


def sample(*frames, columns="app 7 1.000000: 1 cycles:"):
    """`frames` are "symbol (module)", innermost first."""
    return f"{columns} \n" + "".join(f"\t{0x100 + i:16x} {frame}\n" for i, frame in enumerate(frames)) + "\n"


def convert(text, *options, **more):
    return cairn("convert", "-", "--to", "folded", *options, input=text, **more)


@pytest.mark.parametrize("comm", ["app", "Web Content", "worker 12", "pool [3]", "kworker/u8:2", "a: b",
                                  "cc1"])
@pytest.mark.parametrize("columns, ids, weight", [
    ("   34 [001]  12.500000:       1000 cycles:u:", "?/34", 1000),
    ("   12/34     12.500000:       1000 cycles:", "12/34", 1000),
    ("   34 [001] K      12.500000123: cycles:", "?/34", 1),
    ("   34  12.500000:       1000", "?/34", 1000),
    ("   34       1000 cycles:", "?/34", 1000),
    ("   34 cycles:", "?/34", 1),
    ("   12/34    [003]", "12/34", 1),
    ("   34", "?/34", 1),
    ("   34 [000] 12.5: sched:sched_switch: prev_comm=a 1.5: b prev_pid=9 ==> next_pid=0", "?/34", 1),
])
def test_columns(comm, columns, ids, weight):
    result = convert(f"{comm} {columns} \n{CHAIN}" * 2, "--per-thread")
    assert (result.stdout, result.stderr) == (f"{comm}-{ids};main;leaf {2 * weight}\n", "")


def test_a_number_is_part_of_the_name_where_threads_have_no_ids():
    text = f"worker 12  1.000000: cycles: \n{CHAIN}app  2.000000: cycles: \n{CHAIN}"
    assert folded("-", input=text) == {"worker 12;main;leaf": 1, "app;main;leaf": 1}


@pytest.mark.parametrize("frame, name, module", [
    ("f+0x1c (/opt/my app (x86)/lib a.so)", "f", "lib a.so"),
    ("f+0x1c (/opt/smile :)/liba.so)", "f", "liba.so"),
    ("f(int)+0x1c (/lib/liba.so (deleted))", "f", "liba.so"),
    ("f+0x1c (/lib/liba.so+0x111c)", "f", "liba.so"),
    ("f(int)", "f", ""),
    ("f.isra.0.cold+0x1 (/a)", "f", "a"),
    ("_ZN2ns3addEii+0x1 (/a)", "ns::add", "a"),
    ("std::function<int (int)>::operator()(int) const+0x1 (/a)", "std::function<int (int)>::operator()", "a"),
    ("Ptr::operator->() (/a)", "Ptr::operator->", "a"),
    ("(anonymous namespace)::f(void (*)(int)) (/a)", "(anonymous namespace)::f", "a"),
    ("main::{lambda(int)#1}::operator()(int) (/a)", "main::{lambda(int)#1}::operator()", "a"),
    ("net/http.(*conn).serve+0x2 (/a)", "net/http.(*conn).serve", "a"),
    ("_$LT$a..B$u20$as$u20$c..D$GT$::f::h0123456789abcdef (/a)", "<a::B as c::D>::f", "a"),
    ("Ljava/io/File;.read(I)V (/tmp/perf-7.map)", "java/io/File;.read", "perf-7.map"),
    ("JS:*run /app/@scope/x.js:3 (/tmp/perf-7.map)", "run", "perf-7.map"),
    ("[unknown] (/lib/libc.so.6)", "[libc.so.6]", "libc.so.6"),
    ("[unknown] ([unknown])", "[unknown]", ""),
])
def test_symbol_and_module(frame, name, module):
    row, = report("-", input=sample(frame))["rows"]
    assert (row["name"], row["module"]) == (name, module)


def test_a_semicolon_never_separates():
    text = sample("<[u8; 4]>::hash (/a)", columns="a;b 7 1.0: cycles:")
    assert convert(text).stdout == "a:b;<[u8: 4]>::hash 1\n"


def test_kinds_of_frame_and_roots():
    text = sample("read ([kernel.kallsyms])", "xmit (/lib/modules/6.1/net.ko.xz)", "time ([vdso])",
                  "outer->inner (/tmp/perf-7.map)", "[unknown] (/a)", columns="app 7/8 1.0: cycles:")
    result = convert(text, "--mark-kernel", "--mark-jit", "--mark-inlined", "--per-process", "--addresses")
    assert result.stdout == "app-7;[a <104>];outer_[j];inner_[i];time;xmit_[k];read_[k] 1\n"


def test_inlined_frames_lie_at_their_hosts_address():
    text = ("app 7 1.0: cycles:\n\t10 inner (inlined)\n\t10 host (/liba.so)\n"
            "\t20 renamed (inlined)\n\t30 main (/app)\n")
    assert convert(text, "--mark-inlined").stdout == "app;main;renamed;host;inner_[i] 1\n"
    assert rows("-", input=text)["inner"]["module"] == "liba.so"


def test_source_lines():
    chain = "\t10 inner\n  a.h:{} (inlined)\n\t10 main (/app)\n  main.c:9\n\t20 start (/app)\n  app[20]\n\n"
    text = "".join(f"app 7 1.0: {period} cycles:\n{chain.format(line)}" for period, line in [(2, 3), (5, 4)])
    assert convert(text, "--mark-inlined").stdout == "app;start;main;inner_[i] 7\n"
    assert [row["self"] for row in report("-", "--by", "line", input=text)["rows"]][:2] == [5, 2]


def test_frames_on_the_samples_own_lines():
    text = ("             app     7  1.000000:          5 cycles:      7f0000001234 f+0x4 (/a)\n  f.c:3\n"
            "             app     7  2.000000:          6 cycles:      55550000aaaa table (/a)"
            "      7f0000001300 g+0x4 (/a)\n")
    assert folded("-", input=text) == {"app;f": 5, "app;g": 6}


def test_events_are_kept_apart():
    text = "".join(sample("f (/a)", columns=f"app 7 {columns}:")
                   for columns in ["1.0: 900 cycles", "2.0: 3 cpu-clock", "3.0: 4 cpu-clock"])
    result = convert(text)
    assert result.stdout == "app;f 7\n" and "showing cpu-clock" in result.stderr and "cycles" in result.stderr
    assert convert(text, "--metric", "cycles").stdout == "app;f 900\n"
    assert convert(text, "--time", "1.5..").stdout == "app;f 4\n"
    assert report("-", input=text)["unit"] == "nanoseconds"


def test_other_records_are_no_samples():
    text = ("app 7 0.5: PERF_RECORD_COMM exec: app:7/7\n" * 2000 + sample("f (/a)")
            + "app 7 2.0: PERF_RECORD_LOST lost 12\n")
    summary = info("-", input=text)
    assert (summary["samples"], summary["lost"]) == (1, 12)


def test_a_failed_unwind_is_truncated():
    text = "app 7 1.0: cycles:\n\t10 f (/a)\n\tffffffffffffffff [unknown] ([unknown])\n"
    assert folded("-", input=text) == {"app;[truncated];f": 1}


CLEAN = sample("f (/a)", "main (/a)") + sample("g (/a)", "main (/a)")


@pytest.mark.parametrize("text", [
    CLEAN.replace("\n", "\r\n"), "\ufeff" + CLEAN, CLEAN.rstrip(), CLEAN.replace("\n\n", "\n"),
    CLEAN.replace("\n", "\n\n"), CLEAN.expandtabs(), "# captured on : today\n" + "# cache\n" * 9000 + CLEAN,
], ids=["crlf", "bom", "no-end", "no-gaps", "double-spaced", "spaces", "long-header"])
def test_files_as_users_save_them(text):
    result = convert(text)
    assert (result.stdout, result.stderr) == ("app;main;f 1\napp;main;g 1\n", "")


def test_messages_are_skipped_and_counted():
    lines = CLEAN.splitlines(keepends=True)
    lines[2:2] = ["Warning:\n", "Processed 10 events and lost 2 chunks!\n"]
    result = convert("".join(lines) * 2)
    assert result.stdout == "app;main;f 2\napp;main;g 2\n"
    assert "skipped 4 lines" in result.stderr and "line 3" in result.stderr


def test_a_file_cut_within_a_chain():
    result = convert(CLEAN[:-8])
    assert result.stdout == "app;[truncated];g 1\napp;main;f 1\n" and "cut short in line 7" in result.stderr


def test_a_sample_larger_than_a_piece():
    text = sample(*["descend (/a)"] * 100_000) + sample("f (/a)")
    assert folded("-", input=text) == {"app" + ";descend" * 100_000: 1, "app;f": 1}


def test_threads_pipes_and_gzip_change_nothing(tmp_path):
    generator = random.Random(2)
    parts, expected, stack = [], {}, []
    for number in range(9000):
        del stack[generator.randint(0, len(stack)):]
        stack += generator.choices(["f", "ff", "g", "a_much_longer_function"], k=generator.randint(1, 12))
        lines = [f"\t{len(name):16x} {name} (/bin/app)\n" for name in reversed(stack)]
        parts.append(f"t{number % 3} 7 {number}.0: {number + 1} cycles:\n{''.join(lines)}\n")
        key = ";".join([f"t{number % 3}", *stack])
        expected[key] = expected.get(key, 0) + number + 1
    before = "".join(parts[:8000])
    text = (before + "a message\n" + "".join(parts[8000:])).encode()
    assert len(text) > 3 << 20
    (tmp_path / "plain").write_bytes(text)
    assert folded(tmp_path / "plain") == expected

    outputs = set()
    for threads, path, piped in [("1", tmp_path / "plain", b""), ("5", tmp_path / "plain", b""),
                                 ("3", "-", text), ("2", "-", gzip.compress(text, 1))]:
        result = cairn("flame", path, "--order", "time", input=piped, text=False,
                       env={**os.environ, "CAIRN_THREADS": threads})
        assert f"at line {before.count(chr(10)) + 1}\n".encode() in result.stderr
        outputs.add(result.stdout)
    assert len(outputs) == 1


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("script")
    program = compile_program(folder / "shares", EXAMPLES / "shares.c")
    recorded = run(tool("perf"), "record", "-N", "-e", "cpu-clock:u", "-F", "499", "--call-graph", "dwarf",
                   "-o", folder / "perf.data", "--", program, "3000", status=None)
    need(recorded.returncode == 0, "permission to use perf record")
    return folder / "perf.data"


@pytest.mark.parametrize("fields", ["+pid", "+srcline", "+misc", "-time,-period", "comm,ip,sym",
                                    "ip,sym,dso"])
def test_what_perf_really_prints(recording, fields):
    text = run(tool("perf"), "script", "-i", recording, "--inline", "--no-demangle", "--header", "-F", fields).stdout
    count = len(run(tool("perf"), "script", "-i", recording, "-G", "-F", "tid").stdout.splitlines())
    stacks = folded("-", "--weight", "samples", "--mark-inlined", input=text)
    assert sum(stacks.values()) == count
    # perf 6.12 leaves out a function that holds an inlined one.
    path = ";main;a;b_[i];" if re.search(r"^\s+[0-9a-f]+ a\b", text, re.MULTILINE) else ";main;b;"
    assert sum(weight for stack, weight in stacks.items() if path in stack) > count / 2
