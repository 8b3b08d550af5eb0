"""Reading pprof profiles, and what pprof itself makes of Cairn's."""
import gzip
import re

import pytest
from exchange_inputs import random_stacks, self_and_total, totals, two_events, write_folded
from harness import PROGRAMS, cairn, compile_program, corpus, corpus_names, folded, report, rows, run, tool
from pprof_writer import fleet_profile, message, profile

TOP_LINE = re.compile(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+% +(.+?)(?: \((?:partial-)?inline\))?$", re.M)


def top(path, *options):
    """Self and total of each function, as pprof has them."""
    result = run(tool("go"), "tool", "pprof", "-top", "-nodefraction=0", "-unit=nanoseconds", *options, path)
    return {name: (int(own), int(total)) for own, total, name in TOP_LINE.findall(result.stdout)}


def export(source, output, *options):
    cairn("convert", source, "--to", "pprof", "-o", output, *options)
    return output


@pytest.mark.parametrize("name", [name for name in corpus_names("pprof/*") if not name.endswith(".folded")])
def test_corpus_totals(name):
    path = corpus(name)
    row = re.search(rf"\| {re.escape(path.name)} \|.* totals (.*) \|", corpus("README.md").read_text())
    assert totals(path) == {kind: int(total) for kind, total in re.findall(r"(\w+)/\w+=(\d+)", row[1])}


def test_corpus_stacks():
    assert folded(corpus("pprof/tiny.pprof")) == folded(corpus("pprof/tiny.expected.folded"))


def test_a_go_profile_reads_and_writes_as_pprof_sees_it(tmp_path):
    source = corpus("pprof/labelframes.pprof")
    theirs = top(source)
    assert self_and_total(rows(source)) == theirs == top(export(source, tmp_path / "out"))
    assert (report(source)["metric"], report(source)["samples"]) == ("cpu", 2722)
    assert any(row["inlined"] for row in rows(source).values())


def test_pprof_prints_cairns_figures_under_recursion(tmp_path):
    source = write_folded(tmp_path / "in", random_stacks(1))
    assert top(export(source, tmp_path / "out")) == self_and_total(rows(source))


def test_events_inlining_and_thread_labels(tmp_path):
    source = two_events(tmp_path / "in")
    output = export(source, tmp_path / "out")
    assert top(output) == self_and_total(rows(source))
    assert top(output, "-sample_index=cache-misses") == {"work": (9, 9), "main": (0, 9)}
    assert top(output, "-tagfocus=thread=io pool") == {"work": (50, 50), "start": (0, 50)}
    assert top(output, "-noinlines")["work"] == (150, 450)
    assert run(tool("go"), "tool", "pprof", "-top", output).stdout.startswith("File: app\n")
    marks = "--mark-inlined", "--mark-kernel"
    assert folded(output, *marks) == folded(source, *marks)


def test_one_event_keeps_its_number_of_samples(tmp_path):
    output = export(two_events(tmp_path / "in"), tmp_path / "out", "--metric", "cycles")
    assert totals(output) == {"cycles": 450, "samples": 3}


def test_addresses_get_names_where_the_binary_is_found(tmp_path):
    build_id, start = "ab" * 20, 0x7f0000001000
    library = compile_program(tmp_path / "lib.so", PROGRAMS / "freebsd_image.c", "-DPREFIX=lib", "-shared",
                              "-fPIC", "-nostdlib", "-fcf-protection=none", f"-Wl,--build-id=0x{build_id}")
    listing = run(tool("readelf"), "-Wls", library).stdout
    offset, address = (int(word, 16) for word in re.search(r"LOAD +(\w+) (\w+) .* R E", listing).groups())
    leaf = int(re.search(r": (\w+) .* lib_leaf", listing)[1], 16) - address + start

    def stacks(recorded_id):
        (tmp_path / "in").write_bytes(profile(
            (2, message((1, 1), (2, 5))),
            (3, message((1, 1), (2, start), (3, start + 0x1000), (4, offset), (5, 3), (6, 4))),
            (4, message((1, 1), (2, 1), (3, leaf))), strings=["/lib.so", recorded_id]))
        return folded(tmp_path / "in", "--sysroot", tmp_path)

    assert stacks(build_id) == {"lib_leaf;lib_inlined": 5}
    assert stacks("cd" * 20) == {f"lib.so+{leaf - start + offset:#x}": 5}


def test_mangled_names_are_demangled(tmp_path):
    (tmp_path / "in").write_bytes(profile(
        (2, message((1, 1), (2, -5))), (4, message((1, 1), (4, message((1, 1))))),
        (5, message((1, 1), (3, 3))), strings=["_ZN2ns1fEi"]))
    assert folded(tmp_path / "in", "--full-names") == {"ns::f(int)": -5}


def test_the_start_of_cairns_file_is_a_profile(tmp_path):
    whole = gzip.decompress(export(two_events(tmp_path / "in"), tmp_path / "out").read_bytes())
    (tmp_path / "cut").write_bytes(whole[:-3])
    assert "cut short" in cairn("info", tmp_path / "cut").stderr
    assert totals(tmp_path / "cut") == {"cycles": 450, "cache-misses": 0}


@pytest.mark.parametrize("data, text", [
    (profile((2, message((1, 9), (2, 5)))), "the sample at byte 6: there is no location 9"),
    (profile((2, message((2, 5), (2, 6)))), "2 values for 1 sample types"),
    (profile((4, message((1, 1), (4, message((1, 7)))))), "there is no function 7"),
    (profile((2, b"\x08\xff")), "the sample at byte 6: it is damaged"),
    (profile((2, message((2, 5))))[:-3], "is cut short before the end of its tables"),
])
def test_bad_input(tmp_path, data, text):
    (tmp_path / "in").write_bytes(data)
    assert text in cairn("info", tmp_path / "in", status=1).stderr


def test_the_default_metric_is_pprofs(tmp_path):
    heap = corpus("pprof/alloc_objects.pb.gz")
    default = re.search(r"Type: (.*)", run(tool("go"), "tool", "pprof", "-top", heap).stdout)[1]
    cairn("convert", heap, "--to", "cairn", "-o", tmp_path / "heap")
    assert report(heap)["metric"] == report(tmp_path / "heap")["metric"] == default


def test_many_unnamed_locations_in_many_mappings(tmp_path):
    (tmp_path / "in").write_bytes(fleet_profile(tmp_path, mappings=5000, locations=20_000))
    assert folded(tmp_path / "in") == {f"4999.so+{19_999:#x}": 7}
