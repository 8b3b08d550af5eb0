"""The files of gperftools, jemalloc, bcc, Austin and macOS's sample, beside their own tools where Debian has them."""
import lzma
import math
import os
import re
import struct

import pytest

from harness import PROGRAMS, ROOT, cairn, compile_program, corpus, folded, info, rows, run, tool

DATA = ROOT / "tests" / "data"


def totals(*arguments, **options):
    return {metric["name"]: metric["total"] for metric in info(*arguments, **options)["metrics"]}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_program(tmp_path_factory.mktemp("program") / "app", PROGRAMS / "keeps_and_frees.c")


def their_total(script, *arguments):
    return int(re.search(r"Total: (\d+)", run(tool(script), "--text", *arguments).stdout)[1])


def test_public_gperftools_profiles():
    assert (info(corpus("gperftools/cppbench.cpu"))["samples"], totals(corpus("gperftools/cppbench.cpu"))) == (
        712, {"cpu": 7_120_000_000})
    assert totals(corpus("gperftools/cppbench.heap")) == {"inuse_objects": 41063, "inuse_space": 80935293}


def test_a_cpu_profile_of_gperftools(program, tmp_path):
    tool("google-pprof")
    run(program, env={"LD_PRELOAD": "libprofiler.so.0", "CPUPROFILE": str(tmp_path / "cpu")})
    assert info(tmp_path / "cpu")["samples"] == their_total("google-pprof", program, tmp_path / "cpu")
    assert any(stack.endswith("main;spin") for stack in folded(tmp_path / "cpu"))


def test_a_heap_profile_of_gperftools(program, tmp_path):
    tool("google-pprof")
    run(program, env={"LD_PRELOAD": "libtcmalloc.so.4", "HEAPPROFILE": str(tmp_path / "app")})
    path = tmp_path / "app.0001.heap"
    assert rows(path)["keep"]["self"] == 30_000_000
    assert rows(path, "--metric", "alloc_objects")["churn"]["self"] == 20_000
    os.utime(path, (0, 0))
    assert f"{program} is newer than" in cairn("report", path).stderr


def test_jemalloc_is_scaled_as_jeprof_does(program, tmp_path):
    tool("jeprof")
    run(program, cwd=tmp_path, env={"LD_PRELOAD": "libjemalloc.so.2",
                                    "MALLOC_CONF": "prof:true,prof_final:true,prof_accum:true,lg_prof_sample:16"})
    [path] = tmp_path.glob("*.heap")
    for metric in "inuse_space", "alloc_objects":
        assert abs(totals(path)[metric] - their_total("jeprof", "--show_bytes", f"--{metric}", program, path)) <= 1
    assert next(iter(folded(path, "--focus", "^keep$"))).endswith("main;keep")


def test_sampled_allocations_are_scaled_by_their_size():
    large, small = (size / -math.expm1(-each / 524288) for size, each in [(1048576, 524288), (64, 64)])
    assert folded(DATA / "heap.jemalloc") == pytest.approx({"app+0x20;app+0x10": large, "app+0x20;app+0x30": small},
                                                           abs=1)


def test_growth_is_not_scaled():
    text = "heap profile: 2: 300 [2: 300] @ growth\n1: 100 [1: 100] @ 0x11\n1: 200 [1: 200] @ 0x21\n"
    assert totals("-", input=text) == {"growth_objects": 2, "growth_space": 300}


@pytest.mark.parametrize("word", ["<I", ">I", "<Q", ">Q"])
def test_cpu_profiles_of_any_machine(word):
    words = [0, 3, 0, 10000, 0, 70000, 3, 0x1010, 0x1010, 0x1021, 0, 1, 0]
    data = b"".join(struct.pack(word, each) for each in words) + b"1000-2000 r-xp 0 0:0 1 /gone/app\n"
    assert cairn("convert", "-", "--to", "folded", "--weight", "samples", input=data,
                 text=False).stdout == b"app+0x20;app+0x10 70000\n"


def test_bcc_waits_are_microseconds():
    assert cairn("convert", DATA / "waits.bcc", "--to", "folded", "--mark-kernel").stdout == (
        "table server;main;clock_nanosleep;entry_SYSCALL_64_after_hwframe_[k];do_nanosleep_[k];schedule_[k] "
        "2000000000\nworker;[truncated];futex_wait_[k];schedule_[k] 150000\n")


def test_bcc_samples():
    text = "Sampling at 49 Hertz of all threads\n\n    b'leaf'\n    main\n    -                app (7)\n        3\n"
    assert folded("-", input=text) == {"app;main;leaf": 3} and totals("-", input=text) == {"samples": 3}


def test_bcc_does_not_join_two_stacks_where_a_process_is_missing():
    text = "    f\n    main\n        3\n\n    g\n    main\n    -                app (7)\n        4\n"
    assert "input:3: a line such as" in cairn("report", "-", input=text, status=1).stderr


def test_austin_in_full_mode():
    path = DATA / "full.austin"
    assert totals(path) == {"wall": 16_000_000, "cpu": 6_000_000, "memory": 4096, "memory-released": 1024}
    assert folded(path) == {"<module>;load": 5_000_000, "<module>;load;[gc]": 1_000_000, "Pool.wait": 10_000_000}
    assert folded(path, "--thread", "102") == {"Pool.wait": 10_000_000}
    assert rows(path, "--by", "line", "--metric", "memory")["app.py:4"]["self"] == 4096


@pytest.mark.parametrize("mode, expected", [("wall", 7000), ("cpu", 7000), ("memory", 7)])
def test_austin_units_follow_the_mode(mode, expected):
    assert totals("-", input=f"# austin: 3.3.0\n# mode: {mode}\n\nP1;T7f3a;a.py:f:1 7\n") == {mode: expected}


def test_macos_sample_gives_each_line_what_its_callees_leave():
    main = "com.apple.main-thread;main"
    assert folded(DATA / "threads.macos_sample") == {
        main: 5, f"{main};-[Table load:]": 6, f"{main};-[Table load:];read": 60, f"{main};-[Table load:];[app]": 4,
        f"{main};draw": 25, "worker;thread_start": 100}
    assert rows(DATA / "threads.macos_sample", "--by", "line")["draw.cpp:7"]["self"] == 25


@pytest.mark.parametrize("name", ["heap.jemalloc", "waits.bcc", "full.austin", "threads.macos_sample"])
def test_text_as_it_is_saved_and_compressed(name, tmp_path):
    data = b"\xef\xbb\xbfMy profile 2024\r\n" + (DATA / name).read_bytes().replace(b"\n", b"\r\n")
    (tmp_path / "saved.xz").write_bytes(lzma.compress(data[:100]) + bytes(4) + lzma.compress(data[100:]))
    assert folded(tmp_path / "saved.xz") == folded(DATA / name)


def test_xz_that_is_cut_short():
    data = lzma.compress("".join(f"main;f{i} 1\n" for i in range(20000)).encode())
    assert b"cut short" in cairn("report", "-", input=data[:-500], text=False).stderr
