"""Grouping and filtering by labels and modules, and who waited in what."""
import datetime
import json
import os
import time

import pytest

from harness import ROOT, cairn, folded, info, need, report, rows, run, tool
from pprof_writer import message, profile
from recording import IS_ROOT

WAITS = ROOT / "tests" / "data" / "released" / "waits.cairn"
STRINGS = ["main", "route", "/a", "/b", "size", "bytes"]
MAIN, ROUTE, A, B, SIZE, BYTES = range(3, 9)

SCRIPT = """\
app 1 1.0: 5 cycles:
\tffffffff81000010 vfs_read ([kernel.kallsyms])
\t10 read (/lib/libc.so.6)
\t20 main (/libs/app)

app 1 2.0: 3 cycles:
\t30 compress (/lib/libz.so.1)
\t20 main (/libs/app)

app 1 3.0: 2 cycles:
\t20 main (/libs/app)
"""


@pytest.fixture
def requests(tmp_path):
    def sample(weight, route=None, size=None):
        labels = [(3, message((1, ROUTE), (2, route)))] if route else []
        labels += [(3, message((1, SIZE), (3, size), (4, BYTES)))] if size else []
        return 2, message((1, 1), (2, weight), *labels)

    (tmp_path / "requests.pb").write_bytes(profile(
        (5, message((1, 1), (2, MAIN))), (4, message((1, 1), (4, message((1, 1))))), (9, 1772405990 * 10**9),
        sample(1, A, 100), sample(2, A, 4096), sample(4, B, 4096), sample(8, B, -1), sample(16), strings=STRINGS))
    return tmp_path / "requests.pb"


def totals(*arguments):
    return {name: row["total"] for name, row in rows(*arguments).items()}


@pytest.mark.parametrize("through", [None, "cairn", "pprof"])
def test_rows_by_label(tmp_path, requests, through):
    if through:
        cairn("convert", requests, "--to", through, "-o", tmp_path / "copy")
        requests = tmp_path / "copy"
    assert totals(requests, "--by", "label:route") == {"/a": 3, "/b": 12, "[none]": 16}
    assert totals(requests, "--by", "label:size") == {"100": 1, "4096": 6, "-1": 8, "[none]": 16}
    assert info(requests)["labels"] == ["route", "size"]
    assert info(requests, env={"TZ": "UTC"})["start_time"] == "2026-03-01T22:59:50.000000Z"


@pytest.mark.parametrize("conditions, total", [
    (["route=/a"], 3), (["route=/a", "route=/b"], 15), (["route=/b", "size=4096"], 4), (["size=0x1000"], 6),
    (["size=..100"], 9), (["size=0.."], 7), (["route=/"], 0)])
def test_values_of_one_label_are_alternatives_and_labels_must_all_match(requests, conditions, total):
    options = [word for condition in conditions for word in ("--label", condition)]
    assert report(requests, *options)["total"] == total
    assert sum(folded(requests, *options).values()) == total


@pytest.mark.parametrize("options", [("--by", "label:rout"), ("--label", "rout=1")])
def test_an_unknown_label_gets_the_list(requests, options):
    assert "this profile has: route, size" in cairn("report", requests, *options, status=1).stderr


def test_a_diff_by_label(requests):
    changes = json.loads(cairn("diff", requests, requests, "--by", "label:route", "--format", "json").stdout)
    assert {row["name"]: row["total_after"] for row in changes["rows"]} == {"/a": 3, "/b": 12, "[none]": 16}


def test_pprof_sees_labels_time_and_period(tmp_path, requests):
    cairn("convert", requests, "--to", "pprof", "-o", tmp_path / "copy")
    raw = run(tool("go"), "tool", "pprof", "-raw", tmp_path / "copy", env={"TZ": "UTC", "HOME": tmp_path}).stdout
    for expected in ["route:[/a]", "size:[4096 bytes]", "Time: 2026-03-01 22:59:50", "PeriodType: cpu nanoseconds"]:
        assert expected in raw


@pytest.mark.parametrize("options, stacks", [
    (["--no-kernel"], {"main;read": 5, "main;compress": 3, "main": 2}),
    (["--module", "lib"], {"main;read;vfs_read": 5, "main;compress": 3}),
    (["--module", "^/libs/", "--focus", "compress"], {"main;compress": 3}),
    (["--module", "[kernel.kallsyms]"], {"main;read;vfs_read": 5}),
    (["--hide-module", "libc", "--hide-module", "libz"], {"main;vfs_read": 5, "main": 5})])
def test_filters_by_module(tmp_path, options, stacks):
    (tmp_path / "script").write_text(SCRIPT)
    assert folded(tmp_path / "script", *options) == {f"app;{stack}": weight for stack, weight in stacks.items()}


def test_a_time_outside_the_recording_gets_its_span():
    assert "lies outside the recording, which lasts 0.25" in cairn("report", WAITS, "--time", "5..6").stderr
    assert "does not say at what time of day" in cairn("report", WAITS, "--time", "10:00..", status=1).stderr


def test_waits_are_shown_by_who_waited_in_what():
    result = report(WAITS, "--metric", "off-cpu")
    assert result["rows"][0]["name"] == "[blocked]"
    assert sum(row["total"] for row in result["waits"]) == result["total"]
    assert {row["module"] for row in result["waits"]} == {"waits"}
    text = cairn("report", WAITS, "--metric", "off-cpu").stdout
    first = result["waits"][0]
    assert text.splitlines()[3].split()[-2:] == [first["waited_in"], first["name"]] and "[blocked]" not in text
    assert cairn("report", WAITS, "--metric", "off-cpu", "--by", "module").stdout.splitlines()[3].endswith(" waits")


@pytest.mark.parametrize("output", ["perf.data", "-"])
def test_a_perf_data_file_gives_its_tracepoints_fields_host_and_clock(tmp_path, output):
    need(IS_ROOT, "root")
    before = time.time()
    written = run(tool("perf"), "record", "-N", "-k", "monotonic", "-e", "syscalls:sys_enter_write", "-o", output, "--",
                  "dd", "if=/dev/zero", "of=/dev/null", "bs=777", "count=5", "status=none", cwd=tmp_path, text=False)
    if output == "-":
        (tmp_path / "perf.data").write_bytes(written.stdout)
    assert totals(tmp_path / "perf.data", "--by", "label:count") == {"777": 5}
    facts = info(tmp_path / "perf.data")
    assert facts["host"]["name"] == os.uname().nodename and facts["host"]["kernel"] == os.uname().release
    assert before - 1 <= datetime.datetime.fromisoformat(facts["start_time"]).timestamp() <= time.time()
