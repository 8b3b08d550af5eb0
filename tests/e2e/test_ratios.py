"""report --per: two metrics in one table, and their ratio."""
import pytest

import perf_writer as perf
from harness import cairn, report, rows


@pytest.fixture
def two_events(tmp_path):
    """`busy` has 3 instructions for each cycle and `stalled` 1 for every 4; `rare` has too few samples to tell."""
    events = {"cycles": perf.attribute(0), "instructions": perf.attribute(1)}
    records = [perf.comm(1, "app")]
    for start, name, count, periods in [(0x1000, "busy", 30, (100, 300)), (0x2000, "stalled", 30, (400, 100)),
                                        (0x3000, "rare", 2, (50, 50))]:
        records.append(perf.mmap(2, start, f"/gone/{name}"))
        for event, period in enumerate(periods, 1):
            records += [perf.sample(3, [perf.USER, start + 16], event=event, period=period)] * count
    path = tmp_path / "perf.data"
    path.write_bytes(perf.pipe(records, events))
    return path


def test_each_row_has_both_costs_and_their_ratio(two_events):
    table = rows(two_events, "--metric", "instructions", "--per", "cycles", "--by", "module")
    assert {name: (row["self"], row["per_self"], row["self_ratio"]) for name, row in table.items()} == {
        "busy": (9000, 3000, 3), "stalled": (3000, 12000, 0.25), "rare": (100, 100, None)}


@pytest.mark.parametrize("grouping", ["thread", "process", "command"])
def test_the_whole_has_a_ratio_too(two_events, grouping):
    result = report(two_events, "--metric", "instructions", "--per", "cycles", "--by", grouping)
    assert result["per"]["total"] == 15100
    assert result["ratio"] == result["rows"][0]["total_ratio"] == pytest.approx(12100 / 15100)


def test_filters_apply_to_both(two_events):
    text = cairn("report", two_events, "--metric", "instructions", "--per", "cycles", "--module", "stalled").stdout
    assert "instructions / cycles" in text and "0.25 in all" in text


def test_an_unknown_metric_gets_the_list(two_events):
    assert "instructions" in cairn("report", two_events, "--per", "nothing", status=None).stderr
