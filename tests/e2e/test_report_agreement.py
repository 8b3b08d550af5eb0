"""Reports against two independent judges: the definitions applied naively, and perf report."""
import collections
import itertools
import random
import re

import pytest

from harness import folded, report, run, tool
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


def perf_report(data):
    """{name: (total, self)} in percent, for the interpreter's functions that no other is named like."""
    text = run(tool("perf"), "report", "-i", data, "--stdio", "--children", "--no-inline", "-g", "none",
               "--max-stack", 1000, "--sort", "dso,sym").stdout
    listed = re.findall(r"^ *([\d.]+)% +([\d.]+)% +python\S+ +\[\.\] (\w+) *$", text, re.MULTILINE)
    copies = collections.Counter(name for _, _, name in listed)
    return {name: (float(total), float(own)) for total, own, name in listed if copies[name] == 1}


def test_the_top_50_functions_agree_with_perf_report(tmp_path):
    """Totals agree exactly, once the stacks on which perf's unwinder gave up are completed as Cairn has them."""
    data = perf_record(tmp_path / "perf.data", ["--call-graph", "dwarf,32768", "-F", "499"], tool("python3-dbg"),
                       "-c", "import ast, argparse\n"
                       "for _ in range(3): ast.dump(ast.parse(open(argparse.__file__).read()))")
    theirs = perf_report(data)
    names = {*list(theirs)[:50], *sorted(theirs, key=lambda name: -theirs[name][1])[:50]}
    script = run(tool("perf"), "script", "-i", data, "--no-inline", "--max-stack", 1000,
                 "-F", "tid,ip,sym").stdout
    their_stacks = [re.findall(r"^\t *[0-9a-f]+ (\S+)", sample, re.MULTILINE)[::-1]
                    for sample in script.split("\n\n") if sample.strip()]
    unmatched = collections.Counter()
    for stack, count in folded(data, "--no-inline", "--weight", "samples").items():
        unmatched[tuple(name for name in stack.split(";") if name in names)] += count
    assert len(theirs) >= 100 and unmatched.total() == len(their_stacks)

    # Longest first, so that a stack that perf cut cannot take the place of a longer one.
    completed = collections.Counter()
    cut_down = [(stack[:1] == ["_start"], tuple(name for name in stack if name in names)) for stack in their_stacks]
    for is_whole, stack in sorted(cut_down, key=lambda pair: (not pair[0], -len(pair[1]))):
        ours = stack if is_whole else next(
            whole for whole in +unmatched if whole[len(whole) - len(stack):] == stack)
        assert unmatched[ours] > 0, stack
        unmatched[ours] -= 1
        completed.update(set(ours) - set(stack))
    assert sum(is_whole for is_whole, _ in cut_down) > len(cut_down) / 2

    rows = {row["name"]: row for row in report(data, "--no-inline")["rows"]
            if row["module"].startswith("python")}
    for name in names:
        total, own = theirs[name]
        assert rows[name]["self_percent"] == pytest.approx(own, abs=ROUNDING), name
        assert rows[name]["total_percent"] == pytest.approx(
            total + 100 * completed[name] / len(their_stacks), abs=ROUNDING), name
