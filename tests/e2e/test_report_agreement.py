"""Reports against two independent judges: the definitions applied naively, and perf report."""
import collections
import itertools
import random
import re

import pytest

from harness import report, run, tool
from test_perf_agreement import perf_record

ROUNDING = 0.006  # perf prints two decimals


def random_stacks(generator):
    return [([generator.choice("abcde") for _ in range(generator.randint(1, 7))], generator.randint(1, 1000))
            for _ in range(generator.randint(5, 40))]


def filtered(stacks, focus, ignore, hide, fold, depth):
    for frames, weight in stacks:
        if (focus and focus not in frames) or ignore in frames:
            continue
        frames = [frame for frame in frames if frame != hide]
        yield ([frame for frame, _ in itertools.groupby(frames)] if fold else frames)[:depth], weight


def sums(stacks, subjects):
    """For each of the subjects of any stack: the weight of the stacks that have it."""
    result = collections.Counter()
    for frames, weight in stacks:
        for subject in set(subjects(frames)):
            result[subject] += weight
    return result


def prefixes(frames):
    return (tuple(frames[:length + 1]) for length in range(len(frames)))


def totals_by_path(tree):
    paths = []
    for row in tree["rows"]:
        paths.append((() if row["parent"] is None else paths[row["parent"]]) + (row["name"],))
    return {path: row["total"] for path, row in zip(paths, tree["rows"])}


@pytest.mark.parametrize("seed", range(12))
def test_every_view_follows_from_the_definitions(seed):
    generator = random.Random(seed)
    stacks = random_stacks(generator)
    text = "".join(f"{';'.join(frames)} {weight}\n" for frames, weight in stacks)
    focus, ignore, hide = (name if generator.random() < 0.4 else None for name in "abc")
    fold, depth = generator.random() < 0.4, generator.choice([None, None, 2, 4])
    options = ["--fold-recursion"] * fold
    for option, value in ("--focus", focus), ("--ignore", ignore), ("--hide", hide), ("--max-depth", depth):
        options += [option, value] if value else []
    stacks = list(filtered(stacks, focus, ignore, hide, fold, depth))

    def view(*more):
        return report("-", "--all", *options, *more, input=text)

    table = view()["rows"]
    named = [(frames or ["[no frames]"], weight) for frames, weight in stacks]
    assert {row["name"]: row["total"] for row in table} == sums(named, list)
    assert {row["name"]: row["self"] for row in table if row["self"]} == sums(
        named, lambda frames: frames[-1:])
    assert totals_by_path(view("--tree", "callees")) == sums(stacks, prefixes)
    assert totals_by_path(view("--tree", "callers")) == sums(stacks, lambda frames: prefixes(frames[::-1]))
    function = view("--function", "d")
    calls = sums(stacks, lambda frames: zip(["[no caller]"] + frames, frames))
    assert {(row["name"], "d"): row["total"] for row in function["callers"]} == {
        call: weight for call, weight in calls.items() if call[1] == "d"}
    assert {("d", row["name"]): row["total"] for row in function["callees"]} == {
        call: weight for call, weight in calls.items() if call[0] == "d"}


def test_the_top_50_functions_agree_with_perf_report(tmp_path):
    python = tool("python3-dbg")
    data = perf_record(tmp_path / "perf.data", ["--call-graph", "dwarf,32768", "-F", "499"], python, "-c",
                       "import ast, argparse\n"
                       "for _ in range(3): ast.dump(ast.parse(open(argparse.__file__).read()))")
    text = run(tool("perf"), "report", "-i", data, "--stdio", "--children", "--no-inline", "-g", "none",
               "--max-stack", 1000, "--sort", "dso,sym").stdout
    listed = re.findall(r"^ *([\d.]+)% +([\d.]+)% +python\S+ +\[\.\] (\w+) *$", text, re.MULTILINE)
    # perf has a row for each copy of a static function, and Cairn one for them all.
    copies = collections.Counter(name for _, _, name in listed)
    theirs = {name: (float(total), float(own)) for total, own, name in listed if copies[name] == 1}
    ours = {row["name"]: (row["total_percent"], row["self_percent"])
            for row in report(data, "--no-inline")["rows"] if row["module"].startswith("python")}
    # perf's unwinder gives up on some stacks that Cairn completes, in version 6.12 on several percent.
    abandoned = ours["Py_BytesMain"][0] - theirs["Py_BytesMain"][0]
    version = tuple(map(int, re.findall(r"\d+", run(tool("perf"), "--version").stdout)[:2]))
    assert len(theirs) >= 100 and -ROUNDING <= abandoned <= (5 if version <= (6, 1) else 15)
    for name in list(theirs)[:50] + sorted(theirs, key=lambda name: -theirs[name][1])[:50]:
        assert ours[name][1] == pytest.approx(theirs[name][1], abs=ROUNDING), name
        assert -ROUNDING <= ours[name][0] - theirs[name][0] <= abandoned + 2 * ROUNDING, name
