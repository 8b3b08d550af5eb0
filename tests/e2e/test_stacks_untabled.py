"""Stacks through code that has no unwind tables, 32-bit programs, musl, moved code and generated code."""
import functools
import json
import re
import subprocess
import sysconfig
import time
from pathlib import Path

import pytest

from harness import BUILD, cairn, folded, info, need, run, tool
from recording import ENGINES, Recording, environment, open_folder, record, user_of
from stacks import SOURCES, assert_share, build, matching, total, user_stacks

FAST = ["-F", "2999"]
MAIN = r"^[^;]+;_start;([^;\[]+;)+main;"

# For each routine of kernels.asm, the frames that its samples have under run().
KERNELS = {
    "uses_rbp_for_data": "uses_rbp_for_data",
    "leaves_rbp": "leaves_rbp",
    "realigns_by_register": "realigns_by_register",
    "realigns_by_slot": "realigns_by_slot(;realigns_by_slot)?",
    "has_several_exits": "has_several_exits",
    "makes_tail_call": "(makes_tail_call|is_tail_called)",
    "uses_jump_table": "uses_jump_table",
    "calls_back": "calls_back(;called_back)?",
    "runs_over_old_frames": "runs_over_old_frames",
}


@functools.cache
def kernels(is_stripped=False):
    """The C code keeps frame pointers, so that a routine which leaves one in place could hide its caller."""
    routines = open_folder() / "kernels.o"
    run(tool("nasm"), "-f", "elf64", "-o", routines, SOURCES / "kernels.asm")
    program = build("kernels", SOURCES / "kernels.c", routines, "-fno-omit-frame-pointer", "-rdynamic")
    if is_stripped:
        run(tool("strip"), program)
    return program


@functools.cache
def kernel_profile(engine, is_stripped=False):
    profile = record(kernels(is_stripped), engine=engine, options=FAST)
    return profile, user_stacks(profile)


def in_routine(stacks, name):
    """Without the samples of the loop around it."""
    return matching(stacks, f"^{name[:15]};(?!.*;(run$|run;decoy(;decoy)*$|cpu_seconds|clock_gettime|prctl))")


@pytest.mark.parametrize("engine", ENGINES)
def test_assembly_is_under_its_true_callers(engine):
    _, stacks = kernel_profile(engine)
    for name, frames in KERNELS.items():
        assert_share(in_routine(stacks, name), f"{MAIN}run;{frames}$", share=1)


def test_stripped_assembly_is_whole_and_adds_up_by_function():
    _, stacks = kernel_profile("perf", is_stripped=True)
    for name in KERNELS:
        assert_share(in_routine(stacks, name), MAIN + r"run(;kernels\+0x\w+){1,2}(;called_back)?$", share=1)
    assert len(matching(in_routine(stacks, "uses_jump_table"), r"kernels\+")) == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_no_stack_goes_through_a_stale_return_address(engine):
    _, stacks = kernel_profile(engine)
    assert not matching(stacks, ";decoy;(?!decoy)")
    assert_share(matching(stacks, ";hides_its_frame$"), r"^[^;]+;\[truncated\];hides_its_frame$", share=1)


def test_info_and_doctor_name_the_function_that_stops_stacks_and_why():
    profile, stacks = kernel_profile("perf")
    facts = info(profile)
    assert facts["frames_by_instructions"] >= total(in_routine(stacks, "leaves_rbp"))
    assert facts["stack_ends"]["no_rule"] >= total(matching(stacks, ";hides_its_frame$")) - 1 > 0
    reason = r"hides_its_frame.*: it moves the stack pointer in a way that cannot be followed"
    assert re.search("Stopped in +" + reason, cairn("info", profile).stdout)
    diagnosis = cairn("doctor", kernels(), status=None).stdout
    assert re.search(reason, diagnosis) and not any(name in diagnosis for name in KERNELS)


# The kernel's headers for x86 serve both word sizes.
M32 = ["-m32", "-idirafter", "/usr/include/x86_64-linux-gnu"]
NO_TABLES = ["-g0", "-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
BUILDS = {
    "gcc without tables": ("gcc", NO_TABLES),
    "clang without tables": ("clang", NO_TABLES),
    "32-bit": ("gcc", M32),
    "32-bit static without tables": ("gcc", [*M32, "-static", *NO_TABLES]),
    "musl": ("musl-gcc", []),
    "static musl without tables": ("musl-gcc", ["-static", *NO_TABLES]),
}
SCENES = {
    "sorting": MAIN + "sorting(;|$)",
    "system_calls": MAIN + "system_calls(;|$)",
    "reading_clock": MAIN + "reading_clock(;|$)",
    "realigned": MAIN + "realigned;spin",
    "plain_signal": MAIN + "signalled;.+;handler;spin",
    "info_signal": MAIN + "signalled;.+;handler;spin",
    "in_thread": r"^in_thread;([^;\[]+;){2}thread_entry;spin",
    "returning": MAIN + "returning(;|$)",
    "never_returns": MAIN + "finish;spin",
}


@functools.cache
def portable(flavour):
    compiler, flags = BUILDS[flavour]
    need("-m32" not in flags or Path("/usr/lib32/libc.a").exists(), "libc6-dev-i386")
    return build("portable", SOURCES / "portable.c", "-pthread", *flags, compiler=compiler)


def assert_scenes(stacks):
    for scene, pattern in SCENES.items():
        assert_share(matching(stacks, f"^{scene};"), pattern)
    assert matching(stacks, MAIN + "sorting;.*qsort.*;compare")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("flavour", BUILDS)
def test_whole_stacks_in_each_build(flavour, engine):
    stacks = user_stacks(record(portable(flavour), engine=engine, options=FAST))
    assert_scenes(stacks)
    if flavour == "32-bit" and engine == "bpf":
        assert matching(stacks, MAIN + "system_calls;getppid;__kernel_vsyscall$")


def test_a_32_bit_program_in_perf_data(tmp_path):
    own_cache = environment(HOME=str(tmp_path))
    run(tool("perf"), "record", "-e", "cpu-clock", "-F", "1999", "--call-graph", "dwarf", "-m", "8M",
        "-o", tmp_path / "perf.data", portable("32-bit"), env=own_cache)
    cairn("convert", "--to", "cairn", tmp_path / "perf.data", "-o", tmp_path / "read.cairn", env=own_cache)
    assert_scenes(user_stacks(tmp_path / "read.cairn"))


@functools.cache
def moved():
    return build("moved", SOURCES / "moved.c")


@pytest.mark.parametrize("engine", ENGINES)
def test_moved_code_keeps_its_names_and_tables(engine):
    assert_share(user_stacks(record(moved(), 0.1, engine=engine)), MAIN + "outer;inner", share=0.9)


@pytest.mark.parametrize("engine", ENGINES)
def test_code_that_was_moved_before_attaching(engine):
    with subprocess.Popen([moved(), "100"], stdout=subprocess.PIPE, **user_of(engine)) as target:
        try:
            target.stdout.readline()
            profile = Recording("-p", target.pid, "-d", "0.5", *FAST, engine=engine).finish()
        finally:
            target.kill()
    assert_share(user_stacks(profile), MAIN + "outer;inner")


def test_other_code_in_the_same_place_is_unwound_as_generated():
    stacks = user_stacks(record(moved(), 0.3, "generate"))
    assert_share(stacks, MAIN + r"\[jit\]$", share=0.9)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("flags", [[], ["-joff"]], ids=["traces", "interpreter"])
def test_luajit(flags, engine):
    script = (SOURCES / "spills.lua").read_text()
    stacks = user_stacks(record(tool("luajit"), *flags, "-e", script, engine=engine))
    assert_share(stacks, MAIN + "lua_cpcall;.*;lua_pcall;", share=0.95)
    assert_share(stacks, r"^(?!.*\[truncated\])")
    assert bool(matching(stacks, r"\[jit\]")) == (not flags)


def test_generated_code_by_its_unwinding_record_or_by_its_instructions(tmp_path):
    """In perf.data, where the jitdump is all there is."""
    run(tool("perf"), "record", "-N", "-k", "mono", "-e", "cpu-clock", "-F", "999", "--call-graph", "dwarf",
        "-m", "8M", "-o", "perf.data", build("announces", SOURCES / "announces.c"), cwd=tmp_path)
    stacks = user_stacks(tmp_path / "perf.data")
    for name in ["described", "plain"]:
        assert_share(matching(stacks, f";{name};spin"), f"{MAIN}{name};spin", share=1)


@pytest.mark.parametrize("flags", [["-O0"], ["-fno-omit-frame-pointer"], ["-O0", *M32]], ids=" ".join)
def test_a_sleeping_thread_with_frame_pointers_is_whole(flags):
    need("-m32" not in flags or Path("/usr/lib32/libc.a").exists(), "libc6-dev-i386")
    program = build("sleeper", SOURCES / "sleeper.c", *flags)
    with subprocess.Popen([program], stdout=subprocess.PIPE) as target:
        try:
            target.stdout.readline()
            while Path(f"/proc/{target.pid}/stat").read_text().split()[2] != "S":
                time.sleep(0.01)
            profile = Recording("--off-cpu", "-p", target.pid, "-d", "0.1").finish()
        finally:
            target.kill()
    assert_share(folded(profile, "--metric", "off-cpu"), MAIN + "outer;middle;inner;.*poll", share=1)


@pytest.mark.parametrize("flags", [[], ["--stripped"]], ids=["with symbols", "stripped"])
@pytest.mark.parametrize("name", ["libc.so.6", "libstdc++.so.6", "libLLVM"])
def test_derived_rules_equal_the_real_tables(name, flags):
    """A sample of what bench/bench_stacks.py checks in full."""
    found = sorted(Path("/usr/lib", sysconfig.get_config_var("MULTIARCH")).glob(name + "*"))
    need(found, name)
    every = 400 if name == "libLLVM" else 7
    counts = json.loads(run(BUILD / "tests" / "check_flow", *flags, "--every", every, found[0]).stdout)
    asked = sum(counts.values())
    assert asked > 10000
    # Without symbols, nothing leads to the landing pads of exceptions.
    assert counts["equal"] >= (0.9 if name == "libstdc++.so.6" else 0.99) * asked, counts
    assert counts["wrong"] <= 0.001 * asked, counts
