"""cairn diff."""
import json
import random
import xml.etree.ElementTree as ElementTree

import pytest

from flame_picture import Picture
from golden import assert_golden
from harness import cairn, corpus
from known_profiles import THREADS, deep_chain, perf_script, trace, written

BEFORE = "a;b;c 500\na;b;d 300\na;e;f 200\n"
AFTER = "a;b;c 1000\na;b;d 310\na;g 190\n"


@pytest.fixture
def pair(tmp_path):
    return written(tmp_path, "before", BEFORE), written(tmp_path, "after", AFTER)


def diff(*arguments):
    result = json.loads(cairn("diff", *arguments, "--format", "json").stdout)
    return {**result, "rows": {row["name"]: row for row in result["rows"]}}


def test_golden_outputs(tmp_path, pair):
    assert_golden("diff.txt", "".join(
        f"$ cairn diff before after {options}".strip() + "\n" +
        cairn("diff", "before", "after", *options.split(), cwd=tmp_path).stdout + "\n"
        for options in ["", "--normalize", "--sort total --limit 3", "--focus b", "--format csv",
                        "--format json --limit 1", "--format folded", "--format folded --normalize"]))


def test_one_file_with_two_counts_is_a_diff(tmp_path, pair):
    both = written(tmp_path, "both", cairn("diff", *pair, "--format", "folded").stdout)
    assert diff(both)["rows"] == diff(*pair)["rows"]
    assert not cairn("diff", both).stderr
    assert "a second profile is needed" in cairn("diff", pair[0], status=2).stderr


def test_different_units_are_compared_as_shares(tmp_path, pair):
    cycles = written(tmp_path, "cycles", THREADS)
    assert "normalized" in cairn("diff", pair[0], cycles).stderr
    result = diff(pair[0], cycles)
    assert result["normalized"] and len(result["rows"]) == 6
    assert {(row["total_change_percent"], row["status"]) for row in result["rows"].values()} == {(0, "both")}


@pytest.mark.parametrize("before, after, normalized", [
    ("cycles:u", "cycles:ppp", False), ("sched:sched_switch", "sched:sched_wakeup", True)])
def test_modifiers_leave_an_event_the_same(tmp_path, before, after, normalized):
    files = [written(tmp_path, event, THREADS.replace("cycles", event)) for event in (before, after)]
    assert diff(*files)["normalized"] == normalized


def test_both_sides_show_a_metric_that_they_share(tmp_path):
    one = written(tmp_path, "one", THREADS)
    two = written(tmp_path, "two", THREADS + 2 * THREADS.replace("cycles", "faults"))
    for files in (one, two), (two, one):
        result = diff(*files)
        assert result["before"]["metric"] == result["after"]["metric"] == "cycles"
        assert cairn("diff", *files).stderr == "cairn: comparing cycles in both; --metric chooses another\n"
    assert cairn("diff", two, two).stderr.count("showing faults") == 1


def test_functions_and_threads_are_matched_by_name(tmp_path):
    before = written(tmp_path, "before", perf_script([("io", 1, 2, 1, 10, "f@v1;f@libc.so")]))
    after = written(tmp_path, "after", perf_script([("io", 7, 8, 1, 10, "f@v2"),
                                                    ("io", 7, 9, 1, 20, "f@v2")]))
    for options, name in ([], "f"), (["--per-thread"], "f"), (["--by", "thread"], "io"):
        rows = diff(before, after, *options)["rows"]
        assert list(rows) == [name] and (rows[name]["total_before"], rows[name]["total_after"]) == (10, 30)


def test_fractions_on_one_side_keep_their_value(tmp_path):
    row = diff(written(tmp_path, "before", "a 1.25\n"), written(tmp_path, "after", "a 2\n"))["rows"]["a"]
    figures = [row[f"self_{key}"] for key in ("before", "after", "change", "change_percent")]
    assert figures == [1.25, 2, .75, 60]


@pytest.mark.parametrize("options", [[], ["--normalize"]])
def test_two_samplings_of_one_program_differ_by_noise_alone(tmp_path, options):
    generator = random.Random(1)
    names = [f"f{i}" for i in range(30)]

    def sampling(name, weights):
        return written(tmp_path, name, "".join(f"{f} 1\n" for f in generator.choices(names, weights, k=6000)))

    before, again, slower = sampling("1", [1] * 30), sampling("2", [1] * 30), sampling("3", [2] + [1] * 29)
    for after, changed in (again, []), (slower, ["f0"]):
        rows = diff(before, after, *options)["rows"]
        assert [f for f, row in rows.items() if row["self_change"] and not row["self_is_noise"]] == changed
    cairn("diff", before, again, *options, "--fail-above", 0)


def test_fail_above(pair):
    result = cairn("diff", *pair, "--fail-above", 49, status=1)
    assert "self cost of c grew by 50.00%" in result.stderr and "(gone)" in result.stdout
    cairn("diff", *pair, "--fail-above", "51%")
    assert "total cost of b" in cairn("diff", *pair, "--fail-above", 50.5, status=1).stderr


def test_traces_give_exact_changes_and_call_counts(tmp_path):
    before = written(tmp_path, "before", trace([("main", 0, 100), ("f", 10, 10)]))
    after = written(tmp_path, "after", trace([("main", 0, 101), ("f", 10, 5), ("f", 20, 3), ("f", 30, 3)]))
    row = diff(before, after)["rows"]["f"]
    assert (row["calls_before"], row["calls_after"], row["calls_change"]) == (1, 3, 2)
    assert (row["self_change"], row["self_is_noise"]) == (1000, False)
    assert "Calls" in cairn("diff", before, after).stdout


def test_the_name_of_the_output_chooses_a_picture(tmp_path, pair):
    cairn("diff", *pair, "-o", tmp_path / "diff.svg")
    texts = {text.strip() for text in ElementTree.parse(tmp_path / "diff.svg").getroot().itertext()}
    assert {"c", "g", "f"} <= texts
    cairn("diff", *pair, "-o", tmp_path / "diff.html")
    assert (tmp_path / "diff.html").read_text().lower().startswith("<!doctype html>")


def test_a_picture_takes_the_options_of_flame(pair):
    picture = Picture(cairn("diff", *pair, "--format", "svg", "--title", "a < b", "--subtitle", "nightly",
                            "--width", 600, "--row-height", 30, "--min-width", 80, "--icicle").stdout)
    assert [picture.element(name).text for name in ("title", "subtitle")] == ["a < b", "nightly"]
    assert picture.root.get("width") == "600" and picture["c"].y - picture["b"].y == 30
    assert "g" not in {box.name for box in picture.boxes}
    assert "<title>a &lt; b" in cairn("diff", *pair, "--format", "html", "--title", "a < b").stdout
    assert "--width must be from" in cairn("diff", *pair, "--format", "svg", "--width", 5, status=2).stderr


def test_folded_output_marks_frames(tmp_path):
    marked = written(tmp_path, "marked", "a_[j];b_[i];c_[k] 1\n")
    assert cairn("diff", marked, marked, "--format", "folded", "--mark-kernel", "--mark-jit",
                 "--mark-inlined").stdout == "a_[j];b_[i];c_[k] 1 1\n"


def test_huge_counts_and_deep_stacks(tmp_path):
    most = 2**63 - 1
    before = written(tmp_path, "before", deep_chain(100_000).replace(" 1\n", f" {most}\n"))
    after = written(tmp_path, "after", f"main {most}\nmain;leaf {most}\n")
    assert diff(before, after)["rows"]["main"]["total_change"] == most
    assert diff(before, after, "--normalize")["rows"]["leaf"]["self_change_percent"] == -50


@pytest.mark.parametrize("before, options, expected", [
    ("diff-before", [], "diff-before"), ("diff-before", ["--normalize"], "diff-before.normalize"),
    ("diff-before-fractionals", [], "diff-before-fractionals")])
def test_folded_output_agrees_with_inferno(before, options, expected):
    def whole_counts(text):
        """inferno drops the fractions that Cairn keeps."""
        return sorted((stack, int(float(old)), int(new))
                      for stack, old, new in (line.rsplit(" ", 2) for line in text.splitlines()))

    ours = cairn("diff", corpus(f"folded/{before}.folded"), corpus("folded/diff-after.folded"),
                 "--format", "folded", "--mark-kernel", *options).stdout
    assert whole_counts(ours) == whole_counts(corpus(f"folded/{expected}.expected.folded").read_text())
