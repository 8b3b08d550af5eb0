"""The statistics of calls in every view, against the same figures worked out here from all the calls."""
import csv
import io
import json
import math
import random
import re
import statistics
from collections import defaultdict
from dataclasses import dataclass

import pytest

from harness import cairn, report, rows


@dataclass
class Call:
    thread: int
    path: tuple
    start: int
    end: int
    callees: list


def random_calls(rng, thread, path, now):
    """Recursion, zero durations and shared instants are all common. Times are microseconds."""
    calls = []
    for _ in range(rng.randrange(4) if path else 60):
        start = now + rng.randrange(3)
        own = (*path, rng.choice("abcd"))
        callees = random_calls(rng, thread, own, start) if len(own) < 5 else []
        now = (callees[-1].end if callees else start) + rng.choice([0, 1, 7, rng.randrange(300)])
        calls.append(Call(thread, own, start, now, callees))
    return calls


def each_call(calls):
    for call in calls:
        yield call
        yield from each_call(call.callees)


def events_of(calls):
    for call in calls:
        yield {"ph": "B", "name": call.path[-1], "ts": call.start, "pid": 1, "tid": call.thread}
        yield from events_of(call.callees)
        yield {"ph": "E", "ts": call.end, "pid": 1, "tid": call.thread}


ROOTS = [Call(1, ("a",), 0, 0, []), *(call for thread in [1, 2, 3]
                                      for call in random_calls(random.Random(thread), thread, (), 0))]


@pytest.fixture(scope="module")
def trace(tmp_path_factory):
    path = tmp_path_factory.mktemp("calls") / "trace.json"
    path.write_text(json.dumps(list(events_of(ROOTS))))
    return path


def described(prefix, values, total):
    values = sorted(values)
    return {f"{prefix}_total": total, f"{prefix}_min": values[0], f"{prefix}_max": values[-1],
            f"{prefix}_mean": pytest.approx(statistics.fmean(values)),
            f"{prefix}_median": statistics.median(values),
            f"{prefix}_stddev": pytest.approx(statistics.stdev(values) if len(values) > 1 else 0),
            f"{prefix}_p99": values[math.ceil(len(values) * 99 / 100) - 1]}


def expected(key, since=0, until=math.inf, hide="", ignore="", focus=None):
    """The figures for each key(thread, path of shown names)."""
    groups = defaultdict(list)

    def length(call):
        return 1000 * max(0, min(call.end, until) - max(call.start, since))

    def visit(call, shown, outer):
        """Gives what the call adds to its caller's duration and self time."""
        name = call.path[-1]
        if name in ignore or not (length(call) or since <= call.start == call.end <= until):
            return 0, 0
        shown = shown if name in hide else (*shown, name)
        kept = not focus or focus in call.path
        group = kept and name not in hide and key(call.thread, shown)
        inner = [visit(callee, shown, outer | {group}) for callee in call.callees]
        own = length(call) - sum(map(length, call.callees)) if kept else 0
        duration, self = own + sum(each[0] for each in inner), own + sum(each[1] for each in inner)
        if group:
            groups[group].append((duration, self, 0 if group in outer else duration))
        return duration, self if name in hide else 0

    for root in ROOTS:
        visit(root, (), frozenset())
    return {group: {"calls": len(calls), "inexact": False,
                    **described("duration", [call[0] for call in calls], sum(call[2] for call in calls)),
                    **described("self_time", [call[1] for call in calls], sum(call[1] for call in calls))}
            for group, calls in groups.items()}


def assert_figures(found, wanted):
    assert len(wanted) > 1
    keys = next(iter(wanted.values())).keys()
    assert {group: {key: row[key] for key in keys} for group, row in found.items() if row["calls"]} == wanted


FILTERS = [([], {}), (["--time", "9ms..21ms"], {"since": 9000, "until": 21000}),
           (["--hide", "^b$"], {"hide": "b"}),
           (["--ignore", "^c$"], {"ignore": "c"}), (["--focus", "^d$"], {"focus": "d"}),
           (["--hide", "^a$", "--ignore", "^b$", "--time", "..30ms"],
            {"hide": "a", "ignore": "b", "until": 30000})]


@pytest.mark.parametrize("options, filters", FILTERS)
def test_table(trace, options, filters):
    found = rows(trace, *options)
    assert_figures(found, expected(lambda thread, path: path[-1], **filters))
    for row in filter(lambda row: row["calls"] and "focus" not in filters, found.values()):
        assert (row["total"], row["self"]) == (row["duration_total"], row["self_time_total"])
    apart = {(row["thread"], row["name"]): row for row in report(trace, "--per-thread", *options)["rows"]}
    assert_figures(apart, expected(lambda thread, path: (f"1/{thread}", path[-1]), **filters))


def by_path(tree):
    paths = {None: ()}
    for row in tree["rows"]:
        paths[row["id"]] = (*paths[row["parent"]], row["name"])
    return {paths[row["id"]]: row for row in tree["rows"]}


@pytest.mark.parametrize("options, filters", FILTERS)
def test_callees_tree(trace, options, filters):
    tree = by_path(report(trace, "--tree", "callees", "--all", *options))
    assert_figures(tree, expected(lambda thread, path: path, **filters))


def test_callers_tree_per_thread(trace):
    tree = by_path(report(trace, "--tree", "callers", "--all", "--per-thread"))
    for level in [1, 2, 4]:
        assert_figures({path: row for path, row in tree.items() if len(path) == level + 1},
                       expected(lambda thread,
                                path: len(path) >= level and (f"1/{thread}", *path[::-1][:level])))


def test_one_function(trace):
    found = report(trace, "--function", "c")
    edges = expected(lambda thread, path: ("[no caller]", *path)[-2:])
    assert_figures({(row["name"], "c"): row for row in found["callers"]},
                   {edge: figures for edge, figures in edges.items() if edge[1] == "c"})
    calls = sorted((call.start - call.end, call.start, call.thread)
                   for call in each_call(ROOTS) if call.path[-1] == "c")
    assert [(-call["duration"] / 1000, call["start"] / 1000, call["tid"])
            for call in found["slowest"]] == calls[:10]
    assert sum(bucket["calls"] for bucket in found["histogram"]) == len(calls)
    for bucket in found["histogram"]:
        assert bucket["calls"] == sum(bucket["from"] <= -1000 * call[0] < bucket["below"] for call in calls)
    text = cairn("report", trace, "--function", "c").stdout
    assert "█" in text and re.search(rf"{calls[0][1] / 1e6:g} s +1/{calls[0][2]}\n", text)


def test_weight_and_order_by_calls(trace):
    by_time, by_calls = rows(trace), report(trace, "--weight", "calls", "--sort", "calls")["rows"]
    assert [row["self"]
            for row in by_calls] == sorted((row["calls"] for row in by_time.values()), reverse=True)
    assert all(row["duration_p99"] == by_time[row["name"]]["duration_p99"] for row in by_calls)


def test_csv_has_the_figures_of_json(trace):
    found = rows(trace)
    for line in csv.DictReader(io.StringIO(cairn("report", trace, "--format", "csv").stdout)):
        row = found.pop(line["name"])
        assert all(json.loads(line[key]) == row[key]
                   for key in row if key.startswith(("duration", "self", "inexact")))
    assert not found


def marks(*events):
    return json.dumps([{"ph": phase, "name": name, "ts": ts} for phase, name, ts in events])


@pytest.mark.parametrize("short, long", [(0, 2), (1, 1), (2, 2), (3, 2), (1, 4), (250, 1), (250, 5)])
def test_calls_that_last_seconds_among_short_ones(short, long):
    durations = [*(5_000_000 + 7 * i for i in range(long, 0, -1)), *(i * i % 97 for i in range(short))]
    events = [{"ph": "X", "name": "f", "tid": i, "ts": 0, "dur": each} for i, each in enumerate(durations)]
    wanted = described("duration", [1000 * each for each in durations], 1000 * sum(durations))
    row = rows("-", input=json.dumps(events))["f"]
    assert {key: row[key] for key in wanted} == wanted


OPEN_TRACE = marks(("B", "main", 0), ("B", "f", 1), ("E", "f", 2), ("B", "f", 3), ("E", "f", 6),
                   ("i", "end", 10))


@pytest.mark.parametrize("options", [[], ["--inverted"]])
def test_flame_tooltips(options):
    svg = cairn("flame", "-", *options, input=OPEN_TRACE).stdout
    figures = ("total 4.00 us, min 1.00 us, median 2.00 us, mean 2.00 us, p99 3.00 us, max 3.00 us, "
               "std dev 1.41 us")
    assert f"calls: 2\nduration: {figures}\nself time: {figures}" in svg
    assert "calls: 1\nduration (inexact): total 10.0 us" in svg


def test_only_the_affected_figures_are_marked():
    lines = {line.split()[-1]: line
             for line in cairn("report", "-", input=OPEN_TRACE).stdout.splitlines() if line}
    assert "~10.0 us" in lines["main"] and "~1 " not in lines["main"] and "~" not in lines["f"]
    assert not rows("-", "--time", "..8us", input=OPEN_TRACE)["main"]["inexact"]


def test_statistics_chooses_the_columns_of_text(trace):
    titles = {choice: cairn("report", trace, "--statistics", choice).stdout.splitlines()[2]
              for choice in ["duration", "self", "both", "none"]}
    assert {choice: ("P99" in line, "Self p99" in line) for choice, line in titles.items()} == {
        "duration": (True, False), "self": (False, True), "both": (True, True), "none": (False, False)}


def test_diff_shows_a_changed_count_even_where_the_time_is_the_same(tmp_path):
    (tmp_path / "before").write_text(marks(("B", "f", 0), ("E", "f", 4)))
    (tmp_path / "after").write_text(marks(("B", "f", 0), ("E", "f", 1), ("B", "f", 1), ("E", "f", 4)))
    row, = json.loads(cairn("diff", tmp_path / "before", tmp_path / "after", "--format",
                            "json").stdout)["rows"]
    assert (row["calls_before"], row["calls_after"]) == (1, 2)
    assert re.search(r"\+1 .* f\n", cairn("diff", tmp_path / "before", tmp_path / "after").stdout)


def test_diff_marks_what_is_inexact_on_either_side(tmp_path):
    (tmp_path / "before").write_text(marks(("B", "main", 0), ("E", "main", 4)))
    arguments = ["diff", tmp_path / "before", "-"]
    found = json.loads(cairn(*arguments, "--format", "json", input=OPEN_TRACE).stdout)["rows"]
    assert {row["name"]: row["inexact"] for row in found} == {"main": True, "f": False}
    assert "inexact  main" in cairn(*arguments, input=OPEN_TRACE).stdout


@pytest.mark.parametrize("options, filters", FILTERS[:3])
@pytest.mark.parametrize("target", ["cairn", "trace-event"])
def test_a_filtered_conversion_keeps_the_figures_of_its_view(trace, tmp_path, target, options, filters):
    cairn("convert", trace, *options, "--to", target, "-o", tmp_path / "out")
    assert_figures(rows(tmp_path / "out"), expected(lambda thread, path: path[-1], **filters))
