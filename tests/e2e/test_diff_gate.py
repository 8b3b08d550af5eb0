"""cairn diff as a gate: what is noise, several runs a side, and the matching of names."""
import json
import random

import pytest

from flame_picture import Picture
from harness import cairn, compile_program
from known_profiles import perf_script, written
from recording import record

BUSY_SHELL = "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done"

GREY = "#dcdcdc"
SPREAD = [0.91, 0.96, 1, 1.04, 1.09]
SPIN = "#include <time.h>\nint main(void) { while (clock() < CLOCKS_PER_SEC / 20) continue; }\n"


def diff(*arguments):
    result = json.loads(cairn("diff", *arguments, "--format", "json").stdout)
    return {**result, "rows": {row["name"]: row for row in result["rows"]}}


def ticks(tmp_path, name, counts, thread="app", pid=1):
    """A clock's samples, a millisecond each."""
    stacks = [stack for stack, count in counts.items() for _ in range(count)]
    text = perf_script([(thread, pid, pid, 1 + i / 1000, 1_000_000, stack) for i, stack in enumerate(stacks)])
    return written(tmp_path, name, text.replace("cycles", "cpu-clock"))


def runs(tmp_path, name, factor):
    return [written(tmp_path, f"{name}{i}", f"main;f {600 * factor * k:.0f}\nmain;g {400 * factor * k:.0f}\n")
            for i, k in enumerate(SPREAD)]


def test_the_total_of_a_clock_is_nearly_exact(tmp_path):
    before = ticks(tmp_path, "before", {"main;spin": 500})
    result = cairn("diff", before, ticks(tmp_path, "after", {"main;spin": 540}), "--fail-above", 4, status=1)
    assert "the whole grew by 8.00%" in result.stderr and "self cost of spin" in result.stderr
    assert "noise" not in result.stdout
    cairn("diff", before, ticks(tmp_path, "again", {"main;spin": 502}), "--fail-above", 0)


def test_a_part_that_a_filter_keeps_is_not_exact(tmp_path):
    pair = ticks(tmp_path, "before", {"a": 500, "b": 500}), ticks(tmp_path, "after", {"a": 540, "b": 460})
    assert "noise would hide" in cairn("diff", *pair, "--focus", "a", "--fail-above", 4).stderr


def test_summed_periods_are_not_taken_for_counts(tmp_path):
    def periods(name, first):
        counts = [first, 1, *range(50, 58)]
        return written(tmp_path, name, "".join(f"f{i} {n * 1001001}\n" for i, n in enumerate(counts)))

    assert diff(periods("before", 50), periods("after", 55))["rows"]["f0"]["self_is_noise"]


def test_round_counts_are_not_taken_for_periods(tmp_path):
    before = written(tmp_path, "before", "a 10000\nb 20000\nc 30000\n")
    after = written(tmp_path, "after", "a 10000\nb 20000\nc 40000\n")
    assert not diff(before, after)["rows"]["c"]["self_is_noise"]


def test_nor_are_those_of_clocks_that_run_a_little_apart(tmp_path):
    before = written(tmp_path, "before", "main 500123456\na 990608\nb 1011393\nc 2002001\n")
    after = written(tmp_path, "after", "main 500123456\na 1981216\nb 990608\nd 1011393\n")
    assert cairn("diff", before, after, "--fail-above", "0.1").stdout.count("~") >= 4


def test_a_command_that_crashed_fails_the_gate():
    works, crashes = record("sh", "-c", BUSY_SHELL), record("sh", "-c", BUSY_SHELL + "; kill -SEGV $$", status=139)
    assert "with status 139" in cairn("diff", works, crashes, "--fail-above", "1000", status=1).stderr


def test_a_gate_that_compared_nothing_fails(tmp_path):
    whole = ticks(tmp_path, "whole", {"main;spin": 500})
    cairn("convert", whole, "--to", "cairn", "-o", tmp_path / "whole.cairn")
    (tmp_path / "cut.cairn").write_bytes((tmp_path / "whole.cairn").read_bytes()[:-4])
    cairn("convert", whole, "--focus", "absent", "--to", "cairn", "-o", tmp_path / "empty.cairn")
    for arguments, reason in [(["whole", "cut.cairn"], "cut.cairn is unfinished"),
                              (["whole", "empty.cairn"], "empty.cairn is empty"),
                              (["empty.cairn", "whole"], "empty.cairn is empty"),
                              (["whole", "whole", "--focus", "absent"], "the filters match nothing in whole"),
                              (["whole", "whole", "--normalize", "--gate", "whole"], "always equal")]:
        assert reason in cairn("diff", *arguments, "--fail-above", 5, cwd=tmp_path, status=1).stderr
    cairn("diff", "whole", "cut.cairn", cwd=tmp_path)


def test_several_runs_a_side(tmp_path):
    before, similar, slower = runs(tmp_path, "a", 1), runs(tmp_path, "b", 1.02), runs(tmp_path, "c", 1.3)
    cairn("diff", "--before", *before, "--after", *similar, "--fail-above", 1)
    repeated = [word for pair in zip(before, slower) for word in ("--before", pair[0], "--after", pair[1])]
    result = cairn("diff", *repeated, "--fail-above", 5, status=1)
    assert "mean of 5 runs ±9%" in result.stdout and "the whole grew by 30.00%" in result.stderr
    figures = diff("--before", *before, "--after", *slower)
    assert (figures["before"]["runs"], figures["before"]["total"], figures["after"]["total"]) == (5, 1000, 1300)
    assert figures["before"]["interval"] == pytest.approx(2.776 * 69.64 / 5 ** 0.5, abs=0.1)
    row = figures["rows"]["f"]
    assert (row["self_before"], row["self_after"], row["self_is_noise"]) == (600, 780, False)
    assert row["self_margin_percent"] < row["self_change_percent"] == 18
    assert cairn("diff", "--before", *before, "--after", *slower, "--format", "folded").stdout == (
        "main;f 600 780\nmain;g 400 520\n")


def test_one_slow_run_is_noise_only_beside_others_that_vary(tmp_path):
    before = runs(tmp_path, "a", 1)
    cairn("diff", before[2], before[4], "--fail-above", 5, status=1)
    cairn("diff", "--before", *before[:4], "--after", before[4], "--fail-above", 5)


@pytest.mark.parametrize("arguments, message", [
    (["--before", "a"], "need each other"), (["a", "--before", "a", "--after", "a"], "follows neither"),
    (["a", "a", "--gate", "whole"], "needs --fail-above"), (["a", "a", "a"], "--before and --after")])
def test_wrong_usage(arguments, message):
    assert message in cairn("diff", *arguments, status=2).stderr


def test_a_rename_fails_the_rows_but_not_the_whole(tmp_path):
    pair = written(tmp_path, "before", "main;old 1000\n"), written(tmp_path, "after", "main;fresh 900\n")
    message = cairn("diff", *pair, "--fail-above", 5, status=1).stderr
    assert "self cost of fresh grew by 90.00% of the whole (new)" in message and "--gate whole" in message
    cairn("diff", *pair, "--fail-above", 5, "--gate", "whole")
    cairn("diff", *reversed(pair), "--fail-above", 5, "--gate", "whole", status=1)


def test_a_small_function_that_appeared_reads_new(tmp_path):
    pair = written(tmp_path, "before", "a 100000\n"), written(tmp_path, "after", "a 100000\ntiny 1\n")
    line, = [line for line in cairn("diff", *pair).stdout.split("\n") if "tiny" in line]
    assert "new" in line and "%" not in line


def test_a_recording_equals_its_folded_export(tmp_path):
    recording = ticks(tmp_path, "recording", {"main;spin": 30, "main;rest": 20}, thread="spin")
    for options in [], ["--per-thread"]:
        export = written(tmp_path, "export", cairn("convert", recording, "--to", "folded", *options).stdout)
        for pair in (recording, export), (export, recording):
            rows = diff(*pair, *options)["rows"]
            assert {name: (row["status"], row["total_change_percent"]) for name, row in rows.items()} == {
                name: ("both", 0) for name in ("main", "spin", "rest")}
            assert {box.fill for box in Picture(cairn("diff", *pair, "--format", "svg").stdout).boxes} == {GREY}


def test_a_picture_matches_threads_by_name(tmp_path):
    pair = [ticks(tmp_path, str(pid), {"main": 50}, pid=pid) for pid in (7, 8)]
    picture = Picture(cairn("diff", *pair, "--per-thread", "--format", "svg").stdout)
    assert [(box.name, box.fill) for box in picture.boxes] == [("all", GREY), ("app", GREY), ("main", GREY)]


def test_the_table_and_the_picture_agree_on_noise(tmp_path):
    generator = random.Random(2)
    names = [f"f{i}" for i in range(30)]

    def sampling(name, weights):
        return written(tmp_path, name, "".join(f"{f} 1\n" for f in generator.choices(names, weights, k=9000)))

    pair = sampling("before", [1] * 30), sampling("after", [1 + i / 15 * (i % 5 == 0) for i in range(30)])
    changed = {name for name, row in diff(*pair)["rows"].items() if row["total_change"] and not row["total_is_noise"]}
    picture = Picture(cairn("diff", *pair, "--format", "svg").stdout)
    assert 0 < len(changed) < 10 and {box.name for box in picture.boxes if box.fill != GREY} == changed


def test_addresses_are_not_matched_across_builds(tmp_path):
    source = written(tmp_path, "spin.c", SPIN)

    def record(name, *flags):
        (tmp_path / name).mkdir()
        program = compile_program(tmp_path / name / "app", source, "-s", *flags)
        cairn("record", "-o", tmp_path / f"{name}.cairn", "--", program)
        return tmp_path / f"{name}.cairn"

    one, again, rebuilt = record("one"), record("again"), record("rebuilt", "-Wl,--build-id=0x12345678")
    assert any(name.startswith("app+0x") for name in diff(one, again)["rows"])
    rows = diff(one, rebuilt)["rows"]
    assert rows["[app]"]["status"] == "both" and not any(name.startswith("app+0x") for name in rows)
    assert "the builds of app differ" in cairn("diff", one, rebuilt).stderr
