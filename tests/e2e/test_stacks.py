"""Recorded stacks are whole and right, on both engines, for all the code that compilers and libc make."""
import functools
import math

import pytest

from harness import EXAMPLES, info, tool
from recording import ENGINES, record
from stacks import SOURCES, assert_share, build, matching, total, user_stacks

FAR = "-Wl,--section-start=.far=0x900000"
BUILDS = {
    "gcc": ("gcc", [FAR]),
    # Both code segments start in one page of the file. lld 14 sorts its index wrongly for this layout.
    "clang and lld": ("clang", ["-fuse-ld=lld", FAR, "-Wl,--no-eh-frame-hdr"]),
    "static without .eh_frame_hdr": ("gcc", ["-static", "-Wl,--no-eh-frame-hdr"]),
    "only .debug_frame": ("gcc", ["-fno-asynchronous-unwind-tables"]),
}

MAIN = r"^[^;]+;_start;([^;]+;)+main;"
# For each scene of unwinding.c, what its stacks must match.
SCENES = {
    "through_plt": MAIN + "through_plt(;|$)",
    "in_vdso": MAIN + "in_vdso(;|$)",
    "in_prologue": MAIN + "in_prologue(;|$)",
    "in_signal": MAIN + "in_signal;interrupted;.+;handler;spin",
    "on_altstack": MAIN + "on_altstack;interrupted;.+;handler;spin",
    "realigned": MAIN + "realigned;spin",
    "untouched": MAIN + "untouched;spin",
    "untouched_leaf": MAIN + "untouched_leaf(;|$)",
    "in_fiber": r"^in_fiber;[^;\[]+;fiber_entry;spin",
    "in_thread": r"^in_thread;([^;\[]+;){2}thread_entry;spin",
    "with_pointer": MAIN + "with_pointer;spin",
    "without_rules": MAIN + "without_rules;spin",
    "far_segment": MAIN + "far_segment;spin",
}


@functools.cache
def unwinding_program(flavour):
    compiler, flags = BUILDS[flavour]
    if "-fuse-ld=lld" in flags:
        tool("ld.lld")
    return build("unwinding", SOURCES / "unwinding.c", "-fno-builtin", "-pthread", *flags, compiler=compiler)


@functools.cache
def scenes(flavour, engine):
    profile = record(unwinding_program(flavour), engine=engine, options=["-F", "2999"])
    return profile, user_stacks(profile)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("flavour", BUILDS)
def test_hard_code_gives_whole_stacks(flavour, engine):
    _, stacks = scenes(flavour, engine)
    for scene, pattern in SCENES.items():
        assert_share(matching(stacks, f"^{scene};"), pattern)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("flavour", ["gcc", "clang and lld"])
def test_samples_land_in_the_code_in_question(flavour, engine):
    _, stacks = scenes(flavour, engine)
    assert matching(stacks, MAIN + "through_plt;labs")
    assert matching(stacks, MAIN + "in_vdso;[^;]*clock_gettime[^;]*;[^;]+")
    assert matching(stacks, MAIN + "in_prologue;pushes$")


def test_vfork_gives_whole_stacks():
    _, stacks = scenes("gcc", "bpf")
    assert_share(matching(stacks, "^in_vfork;.*;_*(libc_)?vfork$"), MAIN + "in_vfork;[^;]+$", at_least=3)


@pytest.mark.parametrize("engine", ENGINES)
def test_info_counts_each_method(engine):
    profile, stacks = scenes("gcc", engine)
    facts = info(profile)
    assert facts["frames_by_instructions"] >= total(matching(stacks, "^(with_pointer|without_rules);")) - 1
    assert facts["frames_by_expression"] >= total(matching(stacks, "^in_signal;")) - 1
    assert facts["frames_by_rule"] > facts["samples"]


@functools.cache
def deep():
    return build("deep", EXAMPLES / "deep.c")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("depth", [8, 127, 1000, 10000])
def test_every_frame_of_a_deep_stack(depth, engine):
    profile = record(deep(), depth, 0.3, engine=engine)
    in_leaf = matching(user_stacks(profile), ";leaf(;|$)")
    assert_share(in_leaf, MAIN + f"(descend;){{{depth}}}leaf")
    status = "joined" if engine == "perf" and depth >= 1000 else "complete"
    assert info(profile)["stacks"][status] >= 0.99 * total(in_leaf) - 1


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_shares_of_a_known_call_tree(compiler, engine, tmp_path):
    """Its rounds are made long, since ones near the sampling period can fall into step with it."""
    source = tmp_path / "shares.c"
    source.write_text((EXAMPLES / "shares.c").read_text().replace("10007", "300007"))
    program = build("shares", source, *(["-fuse-ld=lld"] if compiler == "clang" else []), compiler=compiler)
    stacks = matching(user_stacks(record(program, 100, engine=engine, options=["-F", "2999"])), ";main;a")
    for path, share in {"b;c": 0.5, "b;d": 0.3, "e;f": 0.2}.items():
        error = math.sqrt(share * (1 - share) / total(stacks))
        measured = total(matching(stacks, MAIN + f"a;{path}$")) / total(stacks)
        assert measured == pytest.approx(share, abs=5 * error)


@pytest.mark.parametrize("phase", [0.0001, 0.003, 0.05])
def test_a_join_never_mixes_paths_that_differ_inside_the_copy(phase):
    program = build("two_paths", SOURCES / "two_paths.c")
    stacks = user_stacks(record(program, "inside", phase, 0.5, engine="perf"))
    assert total(matching(stacks, ";leaf_[ab]")) > 50
    assert not matching(stacks, ";path_a;.*;leaf_b|;path_b;.*;leaf_a")
    assert all(stack.count(";descend") == 500 for stack in matching(stacks, ";path_[ab];.*;leaf_"))


@pytest.mark.parametrize("afterwards", ["0", "usleep(200000)", "rest()"], ids=["gone", "in libc", "in rest"])
def test_whole_copies_complete_the_short_ones_of_a_thread_that_has_moved_on(tmp_path, afterwards):
    """The recorder is stopped until nap() has returned. Its frames then lie under main's next call."""
    source = tmp_path / "naps.c"
    source.write_text("""#include <signal.h>
        #include <stdlib.h>
        #include <unistd.h>
        __attribute__((noinline)) int nap(void) {
            volatile char buffer[256 << 10];
            for (int i = 0; i < sizeof buffer; i += 4096) buffer[i] = 0;
            for (int i = 0; i < 40; i++) usleep(100);
            return buffer[0];
        }
        __attribute__((noinline)) int rest(void) { return usleep(200000) + 1; }
        int main(int count, char **words) {
            int result = nap();
            kill(atoi(words[1]), SIGCONT);
            result += %s;
            return result < 0;
        }""" % afterwards)
    script = f"kill -STOP $PPID; {build('naps', source)} $PPID"
    waits = user_stacks(record("sh", "-c", script, options=["--off-cpu"]), "--metric", "off-cpu")
    assert_share(matching(waits, ";nap;"), MAIN + "nap;", at_least=30)
