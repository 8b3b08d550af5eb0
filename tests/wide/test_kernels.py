"""Each kernel's verifier has rules of its own, and each clang writes other BPF code. So the bpf engine records all
that it can on Debian's x86-64 kernels, as the compiler of each release builds it."""
import functools
import itertools
import shutil

import pytest

import test_calls
import test_heap
from arm64 import portable
from conda import conda
from harness import EXAMPLES, PROGRAMS, ROOT, compile_program, folded, info, rows, run
from heap_profile import by_function
from machine import Machine
from recording import open_folder, weight_under
from roots import debian_root
from stacks import assert_share, matching, user_stacks
from test_stacks import MAIN

SUITES = ["bookworm", "trixie", "trixie-backports"]  # Linux 6.1, 6.12, and about the newest
GUEST = ["linux-image-amd64", "busybox-static", "base-files", "base-passwd", "coreutils", "dash", "libstdc++6",
         "python3-minimal"]
CLANGS = ["own", "19"]  # Debian 13 has 19
_numbers = itertools.count()


@functools.cache
def shared_folder():
    return open_folder()


@functools.cache
def cairn_built_by(clang):
    if clang == "own":
        return shutil.copy(portable("amd64"), shared_folder())
    build = ROOT / f"build-clang-{clang}"
    run("cmake", "-S", ROOT, "-B", build, "-DCAIRN_PORTABLE=ON", f"-DBPF_CLANG={conda(f'clang={clang}')}/bin/clang")
    run("cmake", "--build", build, "--parallel", 2, timeout=1800)
    run("cmake", "--install", build, "--strip", "--prefix", build / "installed")
    return shutil.copy(build / "installed" / "cairn-x86_64", shared_folder() / f"cairn-{clang}")


def new_folder():
    folder = shared_folder() / str(next(_numbers))
    folder.mkdir()
    return folder


@functools.cache
def build(source, *flags):
    return compile_program(new_folder() / source.stem, source, "-pthread", *flags,
                           compiler="g++" if source.suffix == ".cpp" else "gcc")


@pytest.fixture(scope="module", params=SUITES)
def machine(request):
    booted = Machine("amd64", debian_root("amd64", request.param, *GUEST), shared_folder())
    yield booted
    booted.close()


@pytest.fixture(params=CLANGS, ids="clang-{}".format)
def record(machine, request):
    def record_there(*arguments, within=()):
        profile = new_folder() / "profile.cairn"
        machine.run(*within, cairn_built_by(request.param), "record", "--engine", "bpf", "-o", profile, *arguments)
        return profile
    return record_there


@pytest.mark.parametrize("options", [[], ["--sampling", "task"], ["-a"]], ids=["cpu", "task", "all"])
def test_whole_stacks(record, options):
    stacks = user_stacks(record(*options, "--", build(EXAMPLES / "deep.c"), 100, 0.3))
    assert_share(matching(stacks, "^deep;.*;leaf"), MAIN + "(descend;){100}leaf", at_least=200)


def test_a_program_that_its_container_has_changed(record):
    """Such a file of an overlay has one inode in stat() and, on older kernels, another where it is mapped."""
    inside = ("busybox insmod /lib/modules/*/kernel/fs/overlayfs/overlay.ko*; cd $(mktemp -d);"
              "mkdir image changes work root; cp $1 image;"
              "busybox mount -t overlay -o lowerdir=image,upperdir=changes,workdir=work none root &&"
              "chmod 700 root/deep && root/deep 5 3")
    profile = record("--", "busybox", "unshare", "--mount", "sh", "-c", inside, "sh", build(EXAMPLES / "deep.c"))
    assert rows(profile)["leaf"]["samples"] > 200


def test_python_frames(record):
    profile = record("--", "python3", "-c", "def spin():\n for _ in range(10**6): pass\nspin()")
    assert rows(profile, "--frames", "script")["spin"]["samples"] > 0.5 * info(profile)["samples"] > 100


def test_waits_and_who_held_the_lock(record):
    profile = record("--off-cpu", "--", build(PROGRAMS / "waits.c"))
    for metric, function in ("off-cpu", "one_long_sleep"), ("lock-blame", "main"):
        stacks = folded(profile, "--metric", metric)
        assert weight_under(stacks, "_start", function) == pytest.approx(0.9e9, rel=0.05)


@pytest.mark.parametrize("event", ["syscalls:sys_enter_clock_nanosleep", "kprobe:hrtimer_nanosleep"])
def test_tracepoints_and_probes(record, event):
    stacks = folded(record("-e", event, "--", build(PROGRAMS / "waits.c")), "--weight", "samples")
    assert weight_under(stacks, "_start", "main", "one_long_sleep") == 1


def test_exact_calls(record):
    """The threads share one CPU, so they preempt each other within the probes."""
    profile = record("--calls", "^(descend|leaf)$", "--", build(PROGRAMS / "known_calls.cpp"), "recursion", 5)
    assert test_calls.counts(profile) == {"descend": 2000, "leaf": 20}
    assert not any(row["inexact"] for row in rows(profile).values())


def test_from_within_a_container(record):
    """There the programs also search for each task's pid, which the verifier must follow."""
    profile = record("--heap", "--calls", "^leaf$", "--", build(PROGRAMS / "known_calls.cpp", "-static"), "often", 7,
                     within=["busybox", "unshare", "--pid", "--fork", "--mount-proc"])
    assert rows(profile, "--metric", "time")["leaf"]["calls"] == 7


def test_the_heap_through_uprobes(record):
    test_heap.assert_known(record("--heap", "--heap-interval", 1, "--",
                                  build(PROGRAMS / "heap" / "known.cpp", "-static")))


def test_threads_that_free_each_others_blocks(record):
    profile = record("--heap", "--heap-interval", 1, "--", build(PROGRAMS / "heap" / "situations.c", "-static"),
                     "threads")
    assert (by_function(profile, "alloc-count")["trade"], by_function(profile, "live-bytes")["trade"]) == (8000, 400)
