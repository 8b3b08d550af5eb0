"""perf.data: the public corpus, and files written for each fault that other readers have had."""
import csv
import gzip
import re
from collections import Counter

import pytest

import perf_writer as perf
from harness import cairn, corpus, corpus_names, folded, info, need, run, tool

PROGRAM = [perf.comm(1, "app"), perf.mmap(2, 0x1000, "/gone/one")]


def written(tmp_path, data):
    (tmp_path / "perf.data").write_bytes(data)
    return tmp_path / "perf.data"


def modules(path, *options):
    """The folded stacks with each frame reduced to its module."""
    stacks = {}
    for stack, weight in folded(path, *options).items():
        reduced = re.sub(r"\+0x[0-9a-f]+|[\[\]]", "", stack)
        stacks[reduced] = stacks.get(reduced, 0) + weight
    return stacks


@pytest.mark.parametrize("name", corpus_names("perf-data/*.perf.data"))
def test_corpus_totals(name):
    with corpus("perf-data/totals.tsv").open() as table:
        expected = [row for row in csv.DictReader(table, delimiter="\t")
                    if name.endswith("/" + row["file"]) and row["event"] != "-"]
    metrics = [metric for metric in info(corpus(name))["metrics"] if metric["samples"]]
    found = sorted((metric["samples"], metric["total"]) for metric in metrics)
    assert found == sorted((int(row["samples"]), int(row["total_period"])) for row in expected)
    # Where a file has no names, perf and Cairn spell the modifiers after the colon differently.
    named = {row["event"].split(":")[0] for row in expected if row["source"] == "perf-6.1"}
    assert named <= {metric["name"].split(":")[0] for metric in metrics}


@pytest.mark.parametrize("layout", [perf.file, perf.pipe])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_files_and_pipes_come_from_standard_input_too(layout, pack):
    data = pack(layout(PROGRAM + [perf.sample(3, [perf.USER, 0x1010], period=5)]))
    result = cairn("convert", "-", "--to", "folded", input=data, text=False)
    assert re.fullmatch(rb"app;\S*one\S* 5\n", result.stdout)


@pytest.mark.parametrize("rounds", [b"", perf.ROUND])
def test_records_out_of_order_are_put_in_order(tmp_path, rounds):
    first_cpu = [perf.sample(5, [0x1010], pid=8), perf.sample(9, [0x1010], pid=8, period=10)]
    second_cpu = [perf.fork(3, 7, 8), perf.comm(6, "next", pid=8), perf.mmap(7, 0x1000, "/gone/two", pid=8)]
    path = written(tmp_path, perf.pipe(first_cpu + [rounds] + second_cpu + PROGRAM + [rounds]))
    assert modules(path) == {"app;one": 1, "next;two": 10}


@pytest.mark.parametrize("kind", [81, 83])
def test_a_record_may_span_two_compressed_ones(tmp_path, kind):
    records = b"".join(PROGRAM + [perf.sample(3 + i, [0x1010]) for i in range(50)])
    halves = [run(tool("zstd"), input=half, text=False).stdout for half in (records[:1001], records[1001:])]
    bodies = halves if kind == 81 else [perf.words(len(half)) + half + bytes(-len(half) % 8) for half in halves]
    assert modules(written(tmp_path, perf.pipe([perf.record(kind, body) for body in bodies]))) == {"app;one": 50}


def test_a_hybrid_cpu_shows_its_busy_kind_of_core_and_names_the_other(tmp_path):
    events = {"cpu_atom/cycles/": perf.attribute(), "cpu_core/cycles/": perf.attribute()}
    samples = [perf.sample(3 + i, [0x1010], event=2 if i else 1) for i in range(9)]
    path = written(tmp_path, perf.pipe(PROGRAM + samples, events))
    result = cairn("convert", path, "--to", "folded")
    assert result.stdout.endswith(" 8\n")
    assert "showing cpu_core/cycles/" in result.stderr and "cpu_atom/cycles/" in result.stderr
    assert modules(path, "--metric", "cpu_atom/cycles/") == {"app;one": 1}


def test_deferred_user_chains_join_their_samples_by_cookie(tmp_path):
    def in_kernel(time, cookie, period):
        chain = [perf.KERNEL, 0xffffffff81000010, perf.USER_DEFERRED, cookie]
        return perf.sample(time, chain, misc=perf.IN_KERNEL, period=period)

    records = [perf.mmap(2, 0x2000, "/gone/two"), in_kernel(3, 41, 1), in_kernel(4, 42, 10), in_kernel(5, 41, 100),
               in_kernel(6, 43, 1000), perf.deferred_chain(7, 42, [0x2010]), perf.deferred_chain(8, 41, [0x1010])]
    stacks = modules(written(tmp_path, perf.pipe(PROGRAM + records)))
    assert {stack.split(";")[1]: weight for stack, weight in stacks.items()} == {
        "one": 101, "two": 10, "truncated": 1000}


def test_group_members_weigh_what_they_counted_since_the_last_sample(tmp_path):
    group_with_ids = 8 | 4
    events = {name: perf.attribute(config, perf.USUAL | perf.READ, group_with_ids)
              for config, name in enumerate(["cycles", "instructions"])}
    samples = [perf.sample(3, [0x1010], counts=(2, 100, 1, 30, 2)),
               perf.sample(4, [0x1010], counts=(2, 250, 1, 70, 2))]
    metrics = info(written(tmp_path, perf.pipe(PROGRAM + samples, events)))["metrics"]
    assert [(m["name"], m["samples"], m["total"]) for m in metrics] == [("cycles", 2, 250), ("instructions", 2, 70)]


def test_inherited_counters_grow_in_each_thread_by_itself(tmp_path):
    group_with_ids = 8 | 4
    events = {name: perf.attribute(config, perf.USUAL | perf.READ, group_with_ids, flags=perf.INHERIT)
              for config, name in enumerate(["cycles", "instructions"])}
    readings = [(7, 1000), (8, 10), (7, 2000), (8, 20)]
    records = [perf.sample(3 + i, [0x1010], tid=tid, counts=[2, value, 1, value // 2, 2])
               for i, (tid, value) in enumerate(readings)]
    metrics = info(written(tmp_path, perf.pipe(PROGRAM + records, events)))["metrics"]
    assert [metric["total"] for metric in metrics] == [2020, 1010]


def test_the_leaf_is_the_precise_address(tmp_path):
    records = [perf.mmap(2, 0x2000, "/gone/two"), perf.sample(3, [perf.USER, 0x1010, 0x1100], ip=0x2010),
               perf.sample(4, [perf.KERNEL, 2**64 - 2**30, perf.USER, 0x1010, 0x1100], ip=0x2010)]
    assert modules(written(tmp_path, perf.pipe(PROGRAM + records))) == {"app;one;two": 2}


def test_waits_of_both_kinds_that_perf_writes(tmp_path):
    bpf_output = {"kind": 1, "config": 10}
    packed = perf.words(7 << 32 | 7, 2 * 10**9, 3, perf.USER, 0x1010, 0x1100, 0) + bytes(4)
    direct = perf.record(9, perf.words(1, 0, 0, 5 * 10**9, 1) + len(packed).to_bytes(4, "little") + packed,
                         perf.IN_KERNEL)
    summed = perf.sample(2**64 - 2**32, [perf.USER, 0x1010, 0x1100], period=2 * 10**9)
    for wait, fields in (direct, perf.USUAL & ~perf.CALLCHAIN | perf.RAW), (summed, perf.USUAL):
        events = {"offcpu-time": perf.attribute(fields=fields, **bpf_output)}
        path = written(tmp_path, perf.pipe([*PROGRAM, wait], events))
        assert modules(path) == {"app;one;one": 2 * 10**9} and info(path)["metrics"][0]["unit"] == "nanoseconds"


@pytest.mark.parametrize("options", [[], ["-z"]])
def test_a_folder_from_several_writing_threads(tmp_path, options):
    folder = tmp_path / "perf.data"
    recorded = run(tool("perf"), "record", "-N", "--threads", *options, "-g", "-e", "cpu-clock:u", "-o", folder,
                   "--", "sh", "-c", "seq 300000 | sort -r > /dev/null", status=None)
    need(recorded.returncode == 0, "permission to run perf record")
    theirs = run(tool("perf"), "script", "-i", folder, "-G", "-F", "comm").stdout.split()
    for path in folder, folder / "data":
        ours = Counter()
        for stack, count in folded(path, "--weight", "samples").items():
            ours[stack.split(";")[0]] += count
        assert ours == Counter(theirs) and ours["sort"]


def test_the_lbr_gives_the_user_stack(tmp_path):
    call_stack = 1 << 11
    events = {"cycles": perf.attribute(fields=perf.USUAL | perf.BRANCH_STACK, branch_type=call_stack)}
    calls = perf.words(2, 0x2020, 0x1000, 0, 0x3030, 0x2000, 0)
    records = [perf.mmap(2, 0x2000, "/gone/two"), perf.mmap(2, 0x3000, "/gone/three"),
               perf.sample(3, [perf.USER, 0x1010, 0xdead], tail=calls)]
    assert modules(written(tmp_path, perf.pipe(PROGRAM + records, events))) == {"app;three;two;one": 1}


def test_lost_samples_and_chains_at_the_limit_are_counted(tmp_path):
    records = [perf.sample(3, [0x1010] * 127), perf.sample(4, [0x1010] * 126), perf.lost(5, 12)]
    summary = info(written(tmp_path, perf.file(PROGRAM + records)))
    assert (summary["lost"], summary["stack_ends"]["depth_limit"], summary["stacks"]["unknown"]) == (12, 1, 1)


def test_a_killed_recorder_leaves_its_samples(tmp_path):
    summary = info(written(tmp_path, perf.file(PROGRAM + [perf.sample(3, [0x1010])], killed=True)))
    assert summary["samples"] == 1 and "did not finish" in summary["warnings"][0]


def test_a_file_cut_short_gives_the_samples_before_the_cut(tmp_path):
    summary = info(written(tmp_path, perf.file(PROGRAM + [perf.sample(3 + i, [0x1010]) for i in range(4)])[:-9]))
    assert summary["samples"] == 3 and any("cut short" in warning for warning in summary["warnings"])


def test_a_damaged_length_is_reported_with_its_offset(tmp_path):
    good = perf.pipe(PROGRAM + [perf.sample(3, [0x1010])])
    summary = info(written(tmp_path, good + b"\x09\0\0\0\0\0\x03\0" + bytes(64)))
    assert summary["samples"] == 1
    assert any(f"+{len(good):#x}: a record has the impossible length 3" in text for text in summary["warnings"])


def test_a_damaged_header_names_the_cause(tmp_path):
    path = written(tmp_path, b"PERFILE2" + perf.words(104, 144, 2**60, 2**60) + bytes(200))
    assert "the header is damaged" in cairn("info", path, status=1).stderr
