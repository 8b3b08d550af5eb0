"""What a user of perf types: accepted where the meaning is plain, and else answered with Cairn's way."""
import gzip
import os
import re
import shlex
import subprocess
import termios

import pytest

from harness import CAIRN, EXAMPLES, cairn, compile_program, corpus, folded, info, report, run, tool
from recording import IS_ROOT, environment, need_engine, public_cairn, unprivileged

STACKS = "main;parse;read 5\nmain;parse 1\nmain;emit 3\n"


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small").write_text(STACKS)
    return tmp_path / "small"


@pytest.mark.parametrize("options", ["-g", "--call-graph dwarf,16384", "--call-graph=fp -F 99", "-gN --freq 99",
                                     "-d 1m30s -D 1"])
def test_record_takes_perfs_options_and_is_quiet(tmp_path, options):
    need_engine("perf")
    result = cairn("record", "-q", *options.split(), "echo", "-g", cwd=tmp_path, env=environment())
    assert (result.stdout, result.stderr) == ("-g\n", "") and info(tmp_path / "profile.cairn")["command"] == "echo -g"


def test_a_duration_has_units(tmp_path):
    need_engine("perf")
    cairn("record", "-d", "100ms", "sleep", "600", cwd=tmp_path, env=environment(), timeout=90)
    for wrong in "5x", "ms", "-1s", "1m30":
        assert "500ms" in cairn("record", "-d", wrong, "true", status=2).stderr


@pytest.mark.parametrize("span, expected", [("1m..2m", "b"), ("1h30m..", "c"), ("..0.5min", "a"), ("90s..1.5h", "b")])
def test_a_range_has_the_same_units(span, expected):
    text = "".join(f"app 1 {time}.000000: 1 cpu-clock:\n\t10 {name} (/app)\n\n"
                   for time, name in [(10, "a"), (110, "b"), (7210, "c")])
    assert folded("-", "--time", span, input=text) == {f"app;{expected}": 1}


def test_flame_takes_the_options_of_flamegraph_pl(small):
    theirs = "--reverse --colors=java --countname calls --fontsize 9 --height 20 --hash"
    ours = "--inverted --palette java --count-name calls --font-size 9 --row-height 20"
    assert cairn("flame", small, *theirs.split()).stdout == cairn("flame", small, *ours.split()).stdout


@pytest.mark.parametrize("theirs, ours", [("--stdio", ""), ("--children", "--sort total"), ("--no-children -f", ""),
                                          ("--percent-limit 20", "--min-percent 20")])
def test_report_takes_perfs_options(small, theirs, ours):
    assert cairn("report", "-i", small, *theirs.split()).stdout == cairn("report", small, *ours.split()).stdout


@pytest.mark.parametrize("words, advice", [
    ("stat ls", "cairn record -e EVENT"), ("sched record", "--off-cpu"), ("reprot", "did you mean 'report'?"),
    ("record -t 1", "with -p"), ("record --all-user ls", "add :u"), ("record --frequncy 9", "'--frequency'?"),
    ("report -g caller", "--tree callees"), ("report --sort comm,dso", "module for dso"),
    ("report -n --stdio", "--weight samples"), ("report --header", "cairn info"), ("report --asm", "cairn annotate"),
    ("script -F +pid", "include pid"), ("convert -o x.json", "speedscope, firefox or trace-event"),
])
def test_anything_else_gets_the_nearest(words, advice):
    assert advice in cairn(*words.split(), status=2).stderr


def test_convert_goes_by_the_name_of_its_output(small, tmp_path):
    for name, format in [("x.pb.gz", "pprof"), ("x.cairn", "cairn"), ("callgrind.out.1", "callgrind"),
                         ("x.speedscope.json", "speedscope"), ("x.folded", "folded")]:
        cairn("convert", small, "-o", tmp_path / name)
        assert info(tmp_path / name)["format"] == format and folded(tmp_path / name) == folded(small)
    assert gzip.decompress((tmp_path / "x.pb.gz").read_bytes())


def test_script_is_the_text_of_perf():
    text = ("my app     7/8     [002]     3.000000005:        250 cpu-clock:\n"
            "\tffffffff81000010 schedule ([kernel.kallsyms])\n"
            "\t               0 helper (inlined)\n"
            "\t               0 main (/bin/app)\n"
            "\tffffffffffffffff [truncated] ([unknown])\n\n")
    assert cairn("script", "-", input=text).stdout == text.replace("ffffffff81000010", " " * 15 + "0")
    assert cairn("convert", "-", "--to", "perf-script", input=text).stdout == cairn("script", "-", input=text).stdout


@pytest.mark.parametrize("name", ["perf-script/perf-vertx-stacks-01.txt", "perf-script/forks.linux-perf.txt",
                                  "perf-script/go-stacks.txt", "firefox/gecko-2.json", "folded/recursion.folded"])
def test_cairn_reads_its_own_script(name):
    assert folded("-", input=cairn("script", corpus(name)).stdout) == folded(corpus(name))


def test_list_shows_what_record_takes():
    need_engine("perf")
    text = run(public_cairn(), "list", **unprivileged()).stdout
    assert re.search(r"^  page-faults +also faults$", text, re.M) and "Tracepoints" in text
    assert cairn("list", "*-clock").stdout == "Software events\n  cpu-clock\n  task-clock\n"
    assert "matches 'zzzz'" in cairn("list", "zzzz", status=1).stderr
    assert not IS_ROOT or "  sched:sched_switch\n" in cairn("list", "tracepoint").stdout


@pytest.fixture
def with_lines(tmp_path):
    (tmp_path / "app.c").write_text("".join(f"line {number}\n" for number in range(1, 41)))
    (tmp_path / "profile").write_text(f"events: Ir\nfl={tmp_path}/app.c\nfn=cold\n2 10\nfn=hot\n30 90\n")
    return tmp_path


def test_annotate_takes_the_hottest_function(with_lines):
    for words in ["profile"], ["-i", "profile", "--stdio"]:
        assert cairn("annotate", *words, cwd=with_lines).stdout == cairn("annotate", "hot", "profile",
                                                                         cwd=with_lines).stdout


@pytest.mark.parametrize("name", ["app.c", "./app.c"])
def test_annotate_shows_all_of_a_source_file(with_lines, name):
    text = cairn("annotate", name, "profile", "--format", "csv", cwd=with_lines).stdout
    lines = [row.split(",") for row in text.splitlines()[1:]]
    assert [row[-1] for row in lines] == [f"line {number}" for number in range(1, 41)]
    assert {row[-1]: row[1] for row in lines if row[1] != "0"} == {"line 2": "10", "line 30": "90"}


def on_a_terminal(*words, **variables):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (20, 100))
    with subprocess.Popen([CAIRN, *words], stdout=theirs, env={"PATH": os.environ["PATH"], **variables}) as process:
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 65536):
                shown += chunk
        except OSError:  # the other side has been closed
            os.close(ours)
    assert process.returncode == 0
    return shown.decode()


def test_only_long_text_goes_through_the_pager(small, tmp_path):
    (tmp_path / "long").write_text("".join(f"main;f{i} 1\n" for i in range(5000)))
    marking = "sed s/^/paged:/"
    assert on_a_terminal("report", tmp_path / "long", PAGER=marking).count("paged:") > 50
    assert "paged:" not in on_a_terminal("report", small, PAGER=marking)
    assert "paged:" not in on_a_terminal("report", tmp_path / "long", "--no-pager", PAGER=marking)
    assert "f1" in on_a_terminal("report", tmp_path / "long", PAGER="not-installed")
    assert on_a_terminal("script", tmp_path / "long", PAGER="head -1").count("\n") == 1


def test_the_default_report_ends_with_the_self_cost():
    stacks = ";".join(f"caller{i}" for i in range(20)) + ";leaf 7\n"
    text = cairn("report", "-", input=stacks).stdout
    assert "leaf" in text and "caller" not in text and "20 of 21 rows, which have no self cost" in text
    assert "caller7" in cairn("report", "-", "--all", input=stacks).stdout
    assert len(report("-", input=stacks)["rows"]) == 21


def test_one_sample_is_singular():
    for command in "report", "info", "flame":
        assert not re.search(r"\b1 samples", cairn(command, "-", input="main 1\n").stdout)


def test_a_metric_that_the_file_prefers_is_shown_without_a_word():
    assert cairn("report", corpus("pprof/simple.prof")).stderr == ""


def test_the_remedy_fits_the_file(tmp_path):
    own = compile_program(tmp_path / "own", EXAMPLES / "shares.c", "-s")
    text = cairn("doctor", own).stdout
    assert text.count("build it with -g") == 1 and "dbgsym" not in text
    assert "install coreutils-dbgsym" in cairn("doctor", tool("sort")).stdout
    (tmp_path / "conda-meta").mkdir()
    (tmp_path / "conda-meta" / "my-tool-1.2-h0_0.json").write_text('{"files": ["own"]}')
    assert "conda's package my-tool " in cairn("doctor", own).stdout


def test_doctor_gives_each_remedy_once():
    lines = run(public_cairn(), "doctor", **unprivileged()).stdout.splitlines()
    commands = [shlex.split(line, comments=True) for line in lines if line.lstrip().startswith("sudo ")]
    assert commands and len(commands) == len(set(map(tuple, commands)))
