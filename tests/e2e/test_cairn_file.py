"""The .cairn file: nothing is lost in it, released versions stay readable, and damage costs only what follows."""
import struct

import pytest

from harness import ROOT, cairn, corpus, folded, info, report

DATA = ROOT / "tests" / "data"
INPUTS = ["perf-data/callgraph-3.8.perf.data", "perf-data/lost_samples-4.4.perf.data", "folded/fractional.folded",
          "pprof/alloc_objects.pb.gz", "ctf/lttng-glxgears", "callgrind/bool.callgrind",
          "perf-script/java-inline.txt"]


def saved(tmp_path, *arguments, name="saved.cairn"):
    cairn("convert", *arguments, "--to", "cairn", "-o", tmp_path / name)
    return tmp_path / name


def chunk_offsets(data):
    offset = 12
    while offset < len(data):
        yield offset
        offset += 24 + struct.unpack_from("<I", data, offset + 12)[0]


@pytest.mark.parametrize("name", INPUTS)
def test_a_profile_comes_back_the_same(tmp_path, name):
    original, copy = corpus(name), saved(tmp_path, corpus(name))
    assert {**info(original), "format": "cairn"} == info(copy)
    assert report(original, "--by", "line")["rows"] == report(copy, "--by", "line")["rows"]
    assert report(original)["rows"] == report(copy)["rows"]
    assert folded(original, "--per-thread", "--full-names") == folded(copy, "--per-thread", "--full-names")


def test_merging_adds_up_whole_and_fractional_weights(tmp_path):
    (tmp_path / "whole").write_text("a;b 3\n")
    (tmp_path / "parts").write_text("a;b 0.25\nc 1\n")
    whole, parts = saved(tmp_path, tmp_path / "whole", name="1"), saved(tmp_path, tmp_path / "parts", name="2")
    assert folded(saved(tmp_path, whole, parts, whole)) == {"a;b": 6.25, "c": 1}


def test_filters_apply_to_what_is_saved(tmp_path):
    (tmp_path / "in").write_text("a;b;c 3\na;d 4\n")
    assert folded(saved(tmp_path, tmp_path / "in", "--focus", "c", "--hide", "b")) == {"a;c": 3}


def test_more_rows_than_a_chunk_holds(tmp_path):
    (tmp_path / "in").write_text("".join(f"a{i % 700};b{i // 700} {i}\n" for i in range(1, 300_000)))
    assert folded(saved(tmp_path, tmp_path / "in")) == folded(tmp_path / "in")


@pytest.mark.parametrize("name", sorted(path.stem for path in DATA.glob("version-*.cairn")))
def test_a_file_of_each_released_version_opens_whole(name):
    """Each merges a recording with waits, a trace, fractional counts and a call graph."""
    summary = info(DATA / f"{name}.cairn")
    assert summary["engine"] == "bpf" and summary["calls"] and summary["stacks"]["complete"]
    assert not any(name in warning for warning in summary["warnings"])
    text = "".join(cairn("convert", DATA / f"{name}.cairn", "--to", "folded", "--per-thread", "--mark-inlined",
                         "--mark-kernel", "--metric", metric["name"]).stdout for metric in summary["metrics"])
    assert text == (DATA / f"{name}.folded").read_text()


@pytest.mark.parametrize("name", ["late-names", "waits"])
def test_recordings_of_the_first_release_open_whole(name):
    """The expected stacks are what that release printed. One recording has stack moves."""
    path = DATA / "released" / f"{name}.cairn"
    text = cairn("convert", path, "--to", "folded", "--per-thread", "--mark-inlined", "--mark-kernel").stdout
    assert text == path.with_suffix(".folded").read_text()


def test_waits_of_the_first_release_are_still_cut_by_a_range():
    """Its files do not say that a wait is a span. Two threads cannot wait more than twice the range."""
    cut = report(DATA / "released" / "waits.cairn", "--metric", "off-cpu", "--time", "100ms..110ms")
    assert 10_000_000 <= cut["total"] <= 20_000_000


def test_a_newer_version_is_named(tmp_path):
    data = bytearray((DATA / "version-1.cairn").read_bytes())
    data[8] = 99
    (tmp_path / "new").write_bytes(data)
    assert "version 99 is from a newer Cairn" in cairn("info", tmp_path / "new", status=1).stderr


@pytest.mark.parametrize("damage, cause", [
    (lambda data, at: data[:at], "did not finish"),
    (lambda data, at: data[:at + 30] + b"\xff" + data[at + 31:], "checksum"),
])
def test_damage_keeps_what_came_before(tmp_path, damage, cause):
    data = (DATA / "version-1.cairn").read_bytes()
    last = list(chunk_offsets(data))[-1]
    (tmp_path / "damaged").write_bytes(damage(data, last))
    summary = info(tmp_path / "damaged")
    assert summary["samples"] == info(DATA / "version-1.cairn")["samples"]
    assert f"damaged+{last:#x}" in summary["warnings"][-1] and cause in summary["warnings"][-1]
