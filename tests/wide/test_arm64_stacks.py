"""Stacks recorded on arm64 are whole and right, on both engines."""
import math
import re
import shutil

import pytest

from arm64 import COMPILERS, build, machine, new_path, record, renew_machine
from harness import EXAMPLES, PROGRAMS, info, run, tool
from recording import ENGINES, environment, whole_share
from stacks import SOURCES, assert_share, matching, total, user_stacks
from test_stacks import FAR, MAIN, SCENES

FLAVOURS = {
    "plain": ["-fno-omit-frame-pointer"],
    "signed": ["-fno-omit-frame-pointer", "-mbranch-protection=standard"],
    "no pointers": ["-fomit-frame-pointer"],
    "signed, no pointers": ["-fomit-frame-pointer", "-mbranch-protection=standard"],
}
EVERY_BUILD = [pytest.param(compiler, flags, ENGINES[(i + j) % 2], id=f"{compiler}, {flavour}")
               for i, compiler in enumerate(COMPILERS) for j, (flavour, flags) in enumerate(FLAVOURS.items())]
FAST = ["-F", "1999"]


@pytest.mark.parametrize("compiler, flags, engine", EVERY_BUILD)
def test_shares_of_a_known_call_tree_on_cycles(compiler, flags, engine):
    profile = record(build(EXAMPLES / "shares.c", *flags, compiler=compiler), 400, engine=engine, options=FAST)
    assert info(profile)["metrics"][0]["name"] == "cycles"
    stacks = matching(user_stacks(profile), ";main;a")
    assert total(stacks) >= 300
    for path, share in {"b;c": 0.5, "b;d": 0.3, "e;f": 0.2}.items():
        measured = total(matching(stacks, MAIN + f"a;{path}$")) / total(stacks)
        assert measured == pytest.approx(share, abs=5 * math.sqrt(share * (1 - share) / total(stacks)))


@pytest.mark.parametrize("compiler, flags, engine", EVERY_BUILD)
def test_every_frame_of_a_deep_stack(compiler, flags, engine):
    profile = record(build(EXAMPLES / "deep.c", *flags, compiler=compiler), 1000, 0.3, engine=engine)
    assert_share(matching(user_stacks(profile), ";leaf(;|$)"), MAIN + "(descend;){1000}leaf")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("compiler, flags", [
    ("gcc", [FAR, "-mbranch-protection=standard"]),
    ("clang", [FAR, "-fomit-frame-pointer", "-Wl,--no-eh-frame-hdr"]),
    ("gcc", ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-g0", "-fomit-frame-pointer"]),
], ids=["signed", "clang", "no tables"])
def test_hard_code_gives_whole_stacks(compiler, flags, engine):
    program = build(SOURCES / "unwinding.c", "-fno-builtin", *flags, compiler=compiler)
    stacks = user_stacks(record(program, engine=engine, options=["-F", "1999"]))
    for scene, pattern in SCENES.items():
        assert_share(matching(stacks, f"^{scene};"), pattern)
    assert matching(stacks, MAIN + "through_plt;labs@plt$")
    assert not matching(stacks, r"\[truncated\].*_dl_runtime_resolve")


@pytest.mark.parametrize("engine", ENGINES)
def test_frames_that_only_arm64_has(engine):
    program = new_path("frames")
    shutil.copy(PROGRAMS.parent / "data" / "arm64" / "frames", program)
    program.chmod(0o755)
    stacks = user_stacks(record(program, engine=engine, options=["-e", "cycles:u", "-c", "200003"]))
    assert_share(stacks, "^[^;]+;_start;main;")
    for path in "scalable_frame;use_vector;leaf", "through_veneer;__far_away_veneer", "without_tables;leaf":
        assert matching(stacks, f";main;{path}$")


@pytest.mark.parametrize("engine", ENGINES)
def test_go(engine):
    """Debian's Go leaves no frame pointer to the goroutine, so only the bpf engine follows the collector there."""
    source, program = new_path("goroutines.go"), new_path("goroutines")
    source.write_text(re.sub(r"< (1500|1000000);", r"< \1 / 20;", (SOURCES / "goroutines.go").read_text()))
    run(tool("go"), "build", "-o", program, source, env=environment(GOARCH="arm64"), timeout=600)
    stacks = user_stacks(record(program, engine=engine))
    assert_share(matching(stacks, "main.leaf$"),
                 r"^[^;]+;runtime.goexit;([^;]+;)?main.worker;(main.descend;){50}main.inlined;main.leaf$")
    callers = r"runtime.goexit;([^;]+;)?runtime.gcBgMarkWorker" if engine == "bpf" else r"\[truncated\]"
    assert_share(matching(stacks, "runtime.gcBgMarkWorker.func2;runtime.gcDrain"),
                 f"^[^;]+;{callers};runtime.systemstack;runtime.gcBgMarkWorker.func2;runtime.gcDrain", share=0.95)


REAL_PROGRAMS = {
    "openssl": ["openssl", "dgst", "-sha512", "/usr/bin/perf"],
    "python3": ["python3", "-c", "import ast; ast.parse(open(ast.__file__).read())"],
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", REAL_PROGRAMS)
def test_debians_programs(name, engine):
    share = whole_share(record(*REAL_PROGRAMS[name], engine=engine))
    print(f"{name} on {engine}: {share:.2%} whole")
    assert share >= 0.99


def test_perf_data_is_read_on_another_cpu():
    data = new_path("perf.data")
    renew_machine(999)
    machine().run("perf", "record", "-N", "--buildid-mmap", "-e", "cycles:u", "-F", 999, "--call-graph", "dwarf,16384",
                  "-o", data, "--", *REAL_PROGRAMS["python3"])
    facts = info(data, "--sysroot", machine().root)
    chains = machine().run("perf", "script", "-i", data, "--no-inline", "--max-stack", 1000, "-F", "ip,sym").stdout
    print(f"of {facts['samples']} stacks, Cairn completes {facts['stacks']['complete']}, "
          f"and perf {chains.count(' _start')}")
    assert facts["stacks"]["complete"] >= max(chains.count(" _start"), 0.9 * facts["samples"])
