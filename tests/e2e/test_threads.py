"""The threaded paths: results do not depend on the number of threads. These also run under ThreadSanitizer."""
import os

import pytest

from harness import EXAMPLES, cairn, corpus, info, need, run, tool
from recording import ENGINES, program, record


def outputs_by_thread_count(*arguments):
    return {cairn(*arguments, env={**os.environ, "CAIRN_THREADS": str(count)}, text=False).stdout
            for count in (1, 2, 7)}


def test_text_read_in_pieces(tmp_path):
    (tmp_path / "long.txt").write_bytes((corpus("perf-script/perf-vertx-stacks-01.txt").read_bytes() + b"\n") * 8)
    assert (tmp_path / "long.txt").stat().st_size > 3 << 20
    assert len(outputs_by_thread_count("convert", tmp_path / "long.txt", "--to", "cairn")) == 1
    assert len(outputs_by_thread_count("flame", tmp_path / "long.txt")) == 1


def test_modules_named_side_by_side(tmp_path):
    data = tmp_path / "perf.data"
    recorded = run(tool("perf"), "record", "-N", "-e", "cpu-clock", "--call-graph", "dwarf", "-o", data, "--",
                   tool("python3-dbg"), "-c", "import argparse, decimal, json, unittest", status=None)
    need(recorded.returncode == 0, "permission to run perf record")
    assert len(outputs_by_thread_count("convert", data, "--to", "cairn")) == 1


def test_statistics_of_calls():
    trace = corpus("trace-event/chrome-116.json")
    assert len(outputs_by_thread_count("report", trace, "--format", "json")) == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_recording_while_the_rings_are_drained(engine):
    deep = program(EXAMPLES / "deep.c")
    assert info(record("sh", "-c", f"{deep} 8 0.6 & {deep} 8 0.6; wait", engine=engine))["threads"] >= 2
