"""cairn record --heap: the figures, for each allocator and in each view."""
import ctypes.util
import json
import re
import subprocess

import pytest

from harness import PROGRAMS, SANITIZED, cairn, info, need, rows, run, tool
from heap_profile import EXACT, by_function, heap_program, record_heap
from recording import Recording, environment, open_folder

# Of tests/programs/heap/known.cpp: the bytes allocated, the allocations, and the bytes never freed.
KNOWN = {
    "leak_malloc": (100_000, 100, 100_000),
    "leak_calloc": (3000, 1, 3000),
    "grow_by_realloc": (4300, 3, 4000),
    "fail_to_realloc": (700, 1, 700),
    "free_aligned": (4000, 4, 0),
    "delete_all": (2000 + 4096, 7, 0),
    "leak_new": (5000, 1, 5000),
    "unmap_the_middle": (3 << 16, 1, 2 << 16),
    "grow_by_mremap": (3 << 16, 2, 2 << 16),
    "make_the_peak": (40 << 20, 1, 0),
}


def assert_known(profile, expected=KNOWN):
    figures = [by_function(profile, metric) for metric in ("alloc-bytes", "alloc-count", "live-bytes")]
    assert {name: tuple(each.get(name, 0) for each in figures) for name in expected} == expected
    peak = by_function(profile, "peak-bytes")
    assert {name: peak[name] for name in peak if name in KNOWN} == {"leak_malloc": 100_000, "make_the_peak": 40 << 20}
    assert sum(figures[0].values()) < sum(allocated for allocated, _, _ in KNOWN.values()) + 200_000
    assert rows(profile, "--metric", "live-bytes")["main"]["total"] == sum(live for _, _, live in expected.values())


@pytest.fixture(scope="module")
def known():
    return record_heap(heap_program("known.cpp"))


def test_exact_figures_without_privileges(known):
    assert_known(known.profile)
    stacks = info(known.profile, "--metric", "alloc-bytes")["stacks"]
    assert stacks["truncated"] == 0 and "warning" not in known.stderr


def test_the_closing_summary(known):
    assert re.search(r"Heap +40\.\d MiB at its peak; \d+ KiB leaked", known.stderr)
    assert re.search(r"peak +share +function\n +40.0 MiB .* make_the_peak", known.stderr)
    assert re.search(r"leaked +share +function\n +128 KiB ", known.stderr)


def test_sizes_and_lifetimes_are_labels(known):
    assert rows(known.profile, "--focus", "^leak_", "--by", "label:size").keys() == {"1000", "3000", "5000"}
    assert by_function(known.profile, "alloc-bytes", "--label", "lifetime=leaked") == by_function(
        known.profile, "live-bytes")
    assert "short" in rows(known.profile, "--by", "label:lifetime")


@pytest.mark.parametrize("name", ["jemalloc", "tcmalloc_minimal", "mimalloc"])
def test_other_allocators(name):
    library = ctypes.util.find_library(name)
    need(library, f"lib{name}")
    assert_known(record_heap(heap_program("known.cpp", "-Wl,--no-as-needed", f"-l:{library}")).profile)


@pytest.mark.skipif(SANITIZED, reason="Cairn would have jemalloc preloaded too")
def test_an_allocator_that_is_preloaded_already():
    library = ctypes.util.find_library("jemalloc")
    need(library, "libjemalloc")
    recording = record_heap("env", "MALLOC_CONF=stats_print:true", heap_program("known.cpp"),
                            env=environment(LD_PRELOAD=library))
    assert "jemalloc statistics" in recording.stderr
    assert_known(recording.profile)


def test_rust():
    source = open_folder() / "leak.rs"
    source.write_text("#[inline(never)] fn grow() -> Vec<u8> { Vec::with_capacity(70_000) }\n"
                      "fn main() { println!(\"{:p}\", grow().leak().as_ptr()); }\n")
    run(tool("rustc"), "-O", "-g", source, "-o", source.with_suffix(""))
    profile = record_heap(source.with_suffix("")).profile
    table = rows(profile, "--metric", "live-bytes")
    assert table["leak::grow"]["total"] == 70_000
    assert not [name for name in by_function(profile, "live-bytes") if "alloc::alloc" in name or "__r" in name]


def test_a_static_program_through_uprobes():
    recording = record_heap(heap_program("known.cpp", "-static"), engine="bpf")
    assert "uprobes" in recording.stderr and "warning" not in recording.stderr
    assert_known(recording.profile)


def test_an_allocator_that_is_linked_in_through_uprobes():
    archive = run(tool("gcc"), "-print-file-name=libjemalloc_pic.a").stdout.strip()
    need(archive.startswith("/"), "libjemalloc-dev")
    recording = record_heap(heap_program("known.cpp", archive), engine="bpf")
    assert_known(recording.profile, {name: KNOWN[name] for name in KNOWN if "map" not in name})
    assert "but not what it maps itself" in recording.stderr


def test_a_running_process_through_uprobes():
    command = [heap_program("situations.c"), "waits"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as target:
        target.stdout.readline()
        recording = Recording(*EXACT, "-p", target.pid).wait_for("microseconds")
        target.communicate(b"\n")
    profile = recording.finish()
    assert by_function(profile, "alloc-bytes") == {"leak": 100_000, "churn": 50_000}
    assert by_function(profile, "live-bytes") == {"leak": 100_000}
    assert rows(profile)["main"]["total"] == 150_000


@pytest.mark.parametrize("name", ["jemalloc", "tcmalloc_minimal"])
def test_an_exception_passes_the_probes_of_operator_new(name):
    library = ctypes.util.find_library(name)
    need(library, f"lib{name}")
    command = [heap_program("known.cpp", "-Wl,--no-as-needed", f"-l:{library}"), "waits"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as target:
        target.stdout.readline()
        recording = Recording(*EXACT, "-p", target.pid).wait_for("microseconds")
        target.communicate(b"\n")
    assert target.returncode == 0
    assert_known(recording.finish())


def test_attaching_without_privileges_gives_the_remedy():
    recording = Recording("--heap", "-p", 1, engine="perf")
    recording.finish(status=1)
    assert "sudo" in recording.stderr


def test_a_static_program_without_privileges_gives_the_remedy():
    stderr = record_heap(heap_program("known.cpp", "-static")).stderr
    assert "cannot see the allocations of known" in stderr and "record with sudo" in stderr


def test_go_is_told_of():
    folder = open_folder()
    (folder / "main.go").write_text("package main\nfunc main() {}\n")
    run(tool("go"), "build", "-o", "program", "main.go", cwd=folder)
    assert "WriteHeapProfile" in record_heap(folder / "program").stderr


def test_python_frames_stand_above_their_allocations():
    script = ("def hoard(): return [bytearray(100_000) for _ in range(30)]\n"
              "def main(): global kept; kept = hoard(); import os; os._exit(0)\n"
              "main()")
    recording = record_heap(tool("python3"), "-S", "-c", script)
    table = rows(recording.profile, "--metric", "live-bytes")
    assert 3_000_000 < table["hoard"]["total"] < 3_100_000 and table["main"]["total"] >= table["hoard"]["total"]
    assert "PYTHONMALLOC=malloc" in recording.stderr
    quiet = record_heap(tool("python3"), "-S", "-c", "0", options=["--heap"], env=environment(PYTHONMALLOC="malloc"))
    assert "PYTHONMALLOC" not in quiet.stderr


@pytest.fixture(scope="module")
def mixes():
    return [record_heap(heap_program("situations.c"), "mixes", options=["--heap"]).profile for _ in range(2)]


def test_sampled_figures_are_close_at_any_size(mixes):
    """The fewest samples behind any of these are about 2,000, so 15% is over six standard deviations."""
    leaked = 20_000 * (100 + 995)
    for metric, expected in [("alloc-bytes", {"churn": 100_000_000, "leak": leaked, "huge": 60 << 20}),
                             ("alloc-count", {"churn": 100_000, "leak": 20_000, "tiny": 300_000}),
                             ("live-bytes", {"leak": leaked}), ("peak-bytes", {"leak": leaked, "huge": 3 << 20})]:
        found = by_function(mixes[0], metric)
        assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.15)


def test_the_summary_gives_the_margin_of_sampled_figures(known):
    """About 84 samples stand for the 21 MiB of small blocks, so two standard deviations are 4.6 MiB."""
    assert "sampling may" not in known.stderr
    stderr = record_heap(heap_program("situations.c"), "mixes", options=["--heap", "--heap-interval", 1 << 18]).stderr
    peak, leaked = map(float, re.search(r"may put these off by (\S+) MiB and (\S+) MiB", stderr).groups())
    assert 2.5 < leaked < 7 and 2.5 < peak < 7


def test_a_total_that_rests_on_few_samples_has_a_caution(mixes):
    """The margin counts one sample more than there are, so it is there even if no leak was sampled."""
    coarse = record_heap(heap_program("situations.c"), "mixes", options=["--heap", "--heap-interval", 1 << 23]).profile
    assert "sampling may put the total off by" in cairn("report", coarse, "--metric", "live-bytes").stdout
    assert "sampling may" not in cairn("report", mixes[0], "--metric", "live-bytes").stdout


def test_the_cost_of_the_library_itself_is_told():
    def report(situation):
        profile = record_heap(heap_program("situations.c"), situation).profile
        return cairn("report", profile, "--metric", "cpu-clock").stdout

    assert "spent on --heap itself" in report("churns") and "--heap itself" not in report("phases")


def test_the_loaders_wrappers_are_left_out():
    assert not {"malloc", "calloc"} & by_function(record_heap(heap_program("situations.c"), "threads").profile,
                                                  "alloc-bytes").keys()


def test_the_gate_knows_the_noise_of_the_heap(mixes, known):
    for metric in "alloc-bytes", "live-bytes":
        result = json.loads(cairn("diff", *mixes, "--metric", metric, "--format", "json").stdout)
        assert 0.5 < result["margin_percent"] < 10
    exact = json.loads(cairn("diff", known.profile, known.profile, "--format", "json").stdout)
    assert exact["margin_percent"] == 0
    assert "self cost of leak " in cairn("diff", known.profile, mixes[0], "--metric", "live-bytes", "--fail-above", 10,
                                         status=1).stderr


def test_live_bytes_of_a_span(tmp_path):
    profile = record_heap(heap_program("situations.c"), "phases").profile

    def live(span, source=profile):
        return {name: size for name, size in by_function(source, "live-bytes", "--time", span).items()
                if name in ("hold", "churn", "leak")}

    # The moments of the program, and not of the clock: find the shortest span that has the leak.
    low, high = 0.0, 100.0
    for _ in range(12):
        middle = (low + high) / 2
        low, high = (low, middle) if "leak" in live(f"..{middle:.4f}%") else (middle, high)
    assert live(f"..{high:.4f}%") == {"hold": 4000, "leak": 2000}
    assert live(f"..{low:.4f}%") == {"hold": 4000}
    assert live(f"{low:.4f}%..{high:.4f}%") == live("0..") == {"leak": 2000}
    cairn("convert", profile, "--to", "cairn", "-o", tmp_path / "copy.cairn")
    assert live(f"..{low:.4f}%", tmp_path / "copy.cairn") == {"hold": 4000}


def test_pprof_opens_it_as_a_heap_profile(known, tmp_path):
    cairn("convert", known.profile, "--to", "pprof", "-o", tmp_path / "heap.pb.gz")
    for option, line in [("-inuse_space", "100000B .* leak_malloc"), ("-inuse_objects", " 100 .* leak_malloc"),
                         ("-alloc_space", "4300B .* grow_by_realloc"), ("-alloc_objects", " 7 .* delete_all")]:
        unit = ["-unit=B"] if "space" in option else []
        top = run(tool("go"), "tool", "pprof", "-top", "-nodefraction=0", option, *unit, tmp_path / "heap.pb.gz").stdout
        assert re.search(line, top), top


def test_the_figures_equal_heaptracks(tmp_path):
    command = [tool("sed"), "-E", r"s/([a-z]+)_([a-z]+)/\2\1/g", PROGRAMS / "heap" / "situations.c"]
    source = open_folder() / "input"
    source.write_bytes(command[-1].read_bytes())
    command[-1] = source
    run(tool("heaptrack"), "-o", tmp_path / "peer", *command, env=environment(LC_ALL="C"))
    run(tool("heaptrack_print"), "-f", *tmp_path.glob("peer.*"), "-H", tmp_path / "sizes")
    theirs = {int(size): int(count) for size, count in map(str.split, (tmp_path / "sizes").read_text().splitlines())}
    profile = record_heap(*command, env=environment(LC_ALL="C")).profile
    sizes = rows(profile, "--metric", "alloc-count", "--by", "label:size")
    ours = {int(size): row["self"] for size, row in sizes.items()}
    # heaptrack brings the C++ library in, which makes one allocation of its own.
    theirs.pop(max(theirs))
    assert ours == theirs and sum(ours.values()) > 500
