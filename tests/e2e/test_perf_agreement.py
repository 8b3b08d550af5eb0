"""Fresh recordings by perf itself: Cairn's stacks are perf's, wherever perf's are complete."""
import collections
import os
import re

import pytest

from harness import EXAMPLES, cairn, compile_program, folded, info, need, run, tool

MODES = {
    "frame-pointers": ["-g"],
    "dwarf": ["--call-graph", "dwarf"],
    "zstd": ["--call-graph", "dwarf", "-z"],
    "pipe": ["--call-graph", "dwarf", "-o", "-"],
}


def perf_record(path, options, *command):
    result = run(tool("perf"), "record", "-N", "-e", "cpu-clock:u", "-F", "999", "-o", path, *options, "--",
                 *command, text=False, status=None)
    need(result.returncode == 0, "permission to run perf record")
    if "-" in options:
        path.write_bytes(result.stdout)
    return path


def below_main(stacks):
    """Above main, perf and Cairn choose different aliases of libc's functions."""
    counts = collections.Counter()
    for frames, count in stacks:
        if "main" in frames and frames[-1] in "cdf":
            counts[";".join(frames[frames.index("main"):])] += count
    return counts


@pytest.mark.parametrize("mode", MODES)
def test_stacks_agree_with_perf_script(tmp_path, mode):
    program = compile_program(tmp_path / "shares", EXAMPLES / "shares.c", "-fno-omit-frame-pointer")
    data = perf_record(tmp_path / "perf.data", MODES[mode], program, 2000)
    # perf 6.12 would demangle the function c to "char".
    script = run(tool("perf"), "script", "-i", data, "--no-inline", "--no-demangle", "-F", "ip,sym").stdout
    theirs = below_main(([line.split()[1] for line in reversed(sample.strip().splitlines())], 1)
                        for sample in script.split("\n\n") if sample.strip())
    ours = below_main((stack.split(";"), count)
                      for stack, count in folded(data, "--no-inline", "--weight", "samples").items())
    assert ours == theirs and len(ours) == 3
    if mode != "frame-pointers":
        assert any(stack.endswith(";main;a;b;d") for stack in folded(data))


def test_stacks_that_perf_cut_are_marked_and_counted(tmp_path):
    program = compile_program(tmp_path / "deep", EXAMPLES / "deep.c")
    data = perf_record(tmp_path / "perf.data", MODES["dwarf"], program, 200, 0.1)
    result = cairn("convert", data, "--to", "folded")
    in_leaf = [line for line in result.stdout.splitlines() if ";leaf" in line]
    assert in_leaf and all(line.startswith("deep;[truncated];descend;") for line in in_leaf)
    cut = re.search(r"perf cut (\d+) of \d+ stacks short.*'cairn record' avoids", result.stderr)
    assert int(cut[1]) == info(data)["stack_ends"]["copy_exhausted"]


def test_a_rebuilt_binary_is_never_used_but_its_old_copy_is(tmp_path):
    program = compile_program(tmp_path / "shares", EXAMPLES / "shares.c")
    data = perf_record(tmp_path / "perf.data", MODES["dwarf"] + ["--buildid-mmap"], program, 500)
    kept = tmp_path / "root" / program.relative_to("/")
    kept.parent.mkdir(parents=True)
    program.rename(kept)
    compile_program(program, EXAMPLES / "deep.c")
    result = cairn("convert", data, "--to", "folded")
    assert "build id" in result.stderr and "shares+0x" in result.stdout and "descend" not in result.stdout
    assert any(stack.endswith("main;a;b;c") for stack in folded(data, "--debug-dir", kept.parent))
    assert any(stack.endswith("main;a;b;c") for stack in folded(data, "--sysroot", tmp_path / "root"))


def test_a_pipe_gets_kernel_names_only_on_its_own_machine():
    result = run(tool("perf"), "record", "-N", "-e", "cpu-clock:k", "-g", "-o", "-", "--",
                 "dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=4000", text=False, status=None)
    need(result.returncode == 0 and os.geteuid() == 0, "root, and permission to run perf record")
    assert b";vfs_read;" in cairn("convert", "-", "--to", "folded", input=result.stdout, text=False).stdout
    host = os.uname().nodename.encode()
    elsewhere = result.stdout.replace(host + b"\0", b"?" * len(host) + b"\0")
    converted = cairn("convert", "-", "--to", "folded", input=elsewhere, text=False)
    assert b"vfs_read" not in converted.stdout and b"not known to be the running one" in converted.stderr
