"""Reading callgrind files, and what callgrind_annotate makes of Cairn's."""
import re

import pytest
from exchange_inputs import random_stacks, random_trace, self_and_total, totals, two_events, write_folded
from harness import cairn, corpus, corpus_names, folded, report, rows, run, tool


def annotated(path, *options):
    """The first event of each function, as Valgrind's own reader has it.

    It lists a function once for each file that it has code in, with the whole total under one."""
    plain = "--threshold=100", "--auto=no", "--show-percs=no"
    result = run(tool("callgrind_annotate"), *plain, *options, path)
    assert not result.stderr
    listing = result.stdout.partition("file:function")[2]
    costs = {}
    for cost, name in re.findall(r"^ *([\d,]+) [ \d,.]*[^:\n]*:(.+?)(?: \[[/?\[].*\])?$", listing, re.M):
        costs.setdefault(name, []).append(int(cost.replace(",", "")))
    return {name: (max if "--inclusive=yes" in options else sum)(parts) for name, parts in costs.items()}


def export(source, *options):
    output = source.with_suffix(".callgrind")
    cairn("convert", source, "--to", "callgrind", "-o", output, *options)
    return output


def assert_all_readers_agree(source, *options):
    expected = self_and_total(rows(source, *options))
    output = export(source, *options)
    own, inclusive = annotated(output), annotated(output, "--inclusive=yes")
    assert {name: (own.get(name, 0), inclusive[name]) for name in expected} == expected
    assert self_and_total(rows(output)) == expected


@pytest.mark.parametrize("seed", range(3))
def test_totals_stay_right_under_recursion(tmp_path, seed):
    assert_all_readers_agree(write_folded(tmp_path / "in", random_stacks(seed)))


@pytest.mark.parametrize("options", [[], ["--hide", "^a$", "--ignore", "^b$"]], ids=" ".join)
def test_traces_have_real_call_counts(tmp_path, options):
    trace = random_trace(tmp_path / "in", 1)
    assert_all_readers_agree(trace, *options)
    calls = [{name: row["calls"] for name, row in table.items()}
             for table in (rows(trace, *options), rows(export(trace, *options)))]
    assert calls[0] == calls[1]


def test_several_events_with_kernel_and_inlined_frames(tmp_path):
    source = two_events(tmp_path / "in")
    assert_all_readers_agree(source)
    output = export(source)
    assert totals(output) == {"cycles": 450, "cache-misses": 9}
    assert rows(output)["sys_read"]["kind"] == "kernel"
    assert "calls" not in rows(output)["work"]
    assert annotated(export(source, "--per-thread"), "--inclusive=yes")["io pool-7/8"] == 50


def test_files_and_lines_survive(tmp_path):
    source = tmp_path / "in"
    source.write_bytes(corpus("pprof/simple.prof").read_bytes())
    lines = [{name: row["self"] for name, row in rows(path, "--by", "line").items() if row["self"]}
             for path in (source, export(source))]
    assert lines[0] == lines[1] and len(lines[0]) > 1


STATED_ELSEWHERE = {"example": [820], "name-compression": [820], "multiple-event-types": [820, 38000],
                    "bzr": [1482191]}  # bzr's summary is its largest inclusive cost, not a sum


@pytest.mark.parametrize("name", corpus_names("callgrind/*.callgrind"))
def test_corpus_totals(name):
    path = corpus(name)
    stated = STATED_ELSEWHERE.get(path.stem) or re.search(r"^totals: (.*)", path.read_text(), re.M)[1].split()
    assert list(totals(path).values())[:len(stated)] == list(map(int, stated))


def test_a_valgrind_file_agrees_with_valgrinds_reader():
    path = corpus("callgrind/issue35.callgrind")
    ours, own, inclusive = rows(path, "--full-names"), annotated(path), annotated(path, "--inclusive=yes")
    for name in "main", "_int_malloc", "_dl_start", "_dl_relocate_object":
        assert (ours[name]["self"], ours[name]["total"]) == (own[name], inclusive[name])


DIAMOND = """\
events: Ir
fl=(1) a.c
fn=(1) main
1 5
cfn=(2) left
calls=1 10
+1 90
cfn=(3) right
calls=2 20
* 30
fn=(2)
cfn=(4) shared
calls=7 30
10 90
fn=(3)
cfn=(4)
calls=3 30
20 30
fn=(4)
30 0x50
fi=(2) b.h
-25 40
cfn=(4)
calls=4 30
* 11
"""


def test_costs_and_edges_are_exact():
    shared = report("-", "--function", "shared", input=DIAMOND)
    assert [(row["self"], row["total"], row["calls"]) for row in shared["rows"]] == [(120, 120, 14)]
    assert [(row["name"], row["total"], row["calls"]) for row in shared["callers"]] == [
        ("left", 90, 7), ("right", 30, 3), ("shared", 11, 4)]
    lines = rows("-", "--by", "line", input=DIAMOND)
    assert (lines["a.c:30"]["self"], lines["b.h:5"]["self"]) == (80, 40)
    assert folded("-", input=DIAMOND) == {"main": 5, "main;left;shared": 90, "main;right;shared": 30}


def test_exact_figures_survive_the_cairn_format(tmp_path):
    cairn("convert", "-", "--to", "cairn", "-o", tmp_path / "p", input=DIAMOND)
    assert rows(tmp_path / "p")["shared"]["calls"] == 14


@pytest.mark.parametrize("command", ["report --tree callees", "report --tree callers", "flame"])
def test_paths_are_labelled_estimates(command):
    result = cairn(*command.split(), "-", input=DIAMOND)
    assert "call paths are estimates" in result.stdout and "estimates" in result.stderr


def test_a_filter_gives_up_the_exact_figures():
    filtered = report("-", "--ignore", "left", input=DIAMOND)
    assert filtered["estimated_paths"]
    assert {row["name"]: row["total"] for row in filtered["rows"]} == {"main": 35, "right": 30, "shared": 30}


def test_exponentially_many_paths_stay_few():
    layers, cost = 60, 10**15
    text = "events: Ir\n"
    for layer in range(layers):
        for side in "ab":
            text += f"fn={side}{layer}\n"
            text += "".join(f"cfn={to}{layer + 1}\ncalls=1 0\n0 {cost}\n" for to in "ab")
    text += "".join(f"fn={side}{layers}\n0 {2 * cost + 1}\n" for side in "ab")
    assert rows("-", input=text)["a60"]["self"] == 2 * cost + 1
    assert len(rows("-", input=text)) == 122
    assert len(folded("-", input=text)) < 10_000


PMCSTAT = """\
version: 1
creator: pmcstat
positions: instr line
events: cycles_0 cycles_1 misses_2
summary: 7 3 1
fn=root
0x0 1 0 0 0
cob=/usr/bin/demo
cfi=demo.c
cfn=main
calls=1 0x201700 10
0x0 0 7 3 1
ob=/usr/bin/demo
fl=demo.c
fn=main
0x201700 10 0 0 1
cob=/lib/libdemo.so.1
cfi=???
cfn=copy_block
calls=2 0x5a40 0
0x201700 10 7 3 0
ob=/lib/libdemo.so.1
fl=???
fn=copy_block
0x5a58 0 5 3 0
0x5a4c 0 2 0 0
"""


def test_pmcstats_dialect():
    assert totals("-", input=PMCSTAT) == {"cycles": 10, "misses": 1}
    assert folded("-", input="\ufeff" + PMCSTAT.replace("\n", "\r\n")) == {"main;copy_block": 10}
    row = rows("-", input=PMCSTAT)["copy_block"]
    assert row["module"] == "libdemo.so.1" and "calls" not in row


def test_a_cut_file_gives_what_is_there():
    cut = PMCSTAT[:PMCSTAT.index("0x5a4c") + 2]
    assert "cut short" in cairn("info", "-", input=cut).stderr
    assert totals("-", input=cut)["cycles"] == 8


@pytest.mark.parametrize("body, message", [
    ("fn=(3)\n", ":3: function (3) has not been given a name"),
    ("fn=f\n1 many\n", ":4: 'many' is not a cost"),
    ("fn=f\ncalls=1 1\n1 1\n", ":4: a call comes before any cfn= line"),
    ("1 1\nfn=f\n", ":3: costs come before any fn= line"),
    (f"fn=f\n1 {2**63}\n", "more than 64 bits"),
])
def test_bad_input(body, message):
    assert message in cairn("info", "-", input="# callgrind format\nevents: Ir\n" + body, status=1).stderr
