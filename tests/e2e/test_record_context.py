"""What a recording knows beside its stacks: processes, the host, and the fields of tracepoints and probes."""
import datetime
import os
import platform
import stat
import subprocess
import time

import pytest

from harness import EXAMPLES, PROGRAMS, cairn, folded, info, need, rows, run, tool
from recording import ENGINES, Recording, need_engine, on_one_cpu, program, record, unprivileged, weight_under

FAULTS = ["-e", "page-faults:u", "-c", 1]


def totals(profile, by, *options):
    return {name: row["total"] for name, row in rows(profile, "--by", by, "--all", *options).items()}


def as_root(engine, *arguments, **options):
    return Recording("--engine", engine, *arguments, **options)


def test_the_host_and_the_time_of_day():
    before = time.time()
    facts = info(record("ls", options=FAULTS, engine="perf"))
    assert before - 1 <= datetime.datetime.fromisoformat(facts["start_time"]).timestamp() <= time.time()
    assert (facts["host"]["name"], facts["host"]["kernel"]) == (platform.node(), platform.release())


def test_the_shortest_process_has_its_command_line():
    profile = record("sh", "-c", "for i in $(seq 40); do /bin/true number $i; done", options=FAULTS)
    assert {f"/bin/true number {i}" for i in range(1, 41)} <= set(totals(profile, "command"))


@pytest.mark.parametrize("engine", ENGINES)
def test_the_costliest_of_parallel_commands(engine):
    deep = program(EXAMPLES / "deep.c")
    costs = totals(record("sh", "-c", f"{deep} 1 0.1 & {deep} 2 0.4 & {deep} 3 0.1; wait", engine=engine), "command")
    assert max(costs, key=costs.get) == f"{deep} 2 0.4"


def test_command_lines_of_others_are_private_or_left_out():
    need_engine("bpf")
    with subprocess.Popen([program(EXAMPLES / "deep.c"), "2", "600.4242"], **unprivileged()) as target:
        try:
            recordings = [Recording("-p", target.pid, *options, "--", program(EXAMPLES / "deep.c"), 2, 0.15,
                                    umask=0o022) for options in ([], ["--no-command-lines"])]
            private, bare = (recording.finish() for recording in recordings)
        finally:
            target.kill()
    assert "600.4242" in "".join(totals(private, "command")) and "secrets" in recordings[0].stderr
    assert [stat.S_IMODE(profile.stat().st_mode) for profile in (private, bare)] == [0o600, 0o644]
    assert "600.4242" not in "".join(totals(bare, "command"))
    bare = record("sh", "-c", "/bin/true hunter2", options=["--no-command-lines", *FAULTS])
    assert "hunter2" not in str(info(bare)) + "".join(totals(bare, "command"))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_process_that_moves_to_a_cgroup(engine):
    need_engine("bpf")
    root = next((root for root in ("/sys/fs/cgroup", "/sys/fs/cgroup/unified")
                 if os.access(f"{root}/cgroup.controllers", os.F_OK) and os.access(root, os.W_OK)), None)
    if not root:
        pytest.skip("needs a writable hierarchy of cgroups")
    name = f"/cairn-test-{os.getpid()}"
    os.mkdir(root + name)
    try:
        script = f"echo $$ > {root}{name}/cgroup.procs; exec {program(EXAMPLES / 'deep.c')} 2 0.15"
        costs = totals(as_root(engine, "--", "sh", "-c", script).finish(), "cgroup")
    finally:
        os.rmdir(root + name)
    assert max(costs, key=costs.get) == name


@pytest.mark.parametrize("engine", ENGINES)
def test_a_filter_and_the_fields_of_a_tracepoint(engine):
    """On the perf engine each hit takes 64 KiB of the ring, which holds all that this filter keeps."""
    sizes = {"1000": 300, "4096": 200} if engine == "bpf" else {"4096": 200}
    profile = as_root(engine, "-e", "syscalls:sys_enter_write", "--filter", f"count >= {min(sizes)}", "--",
                      program(PROGRAMS / "writes.c")).finish()
    assert totals(profile, "label:count", "--weight", "samples") == sizes
    stacks = folded(profile)
    assert weight_under(stacks, "main", "write_large", "put") == sum(stacks.values())
    assert "buf_val" not in cairn("report", profile, "--by", "label:none", status=None).stderr


def test_counts_stay_exact_when_stacks_are_lost():
    recording = Recording("-e", "syscalls:sys_enter_write", "--filter", "count >= 1000", "--", "sh", "-c",
                          f"kill -STOP $PPID; for i in 1 2 3 4 5 6; do {program(PROGRAMS / 'writes.c')}; done; "
                          "kill -CONT $PPID", prefix=on_one_cpu())
    profile = recording.finish()
    assert totals(profile, "label:count") == {"1000": 1800, "4096": 1200}
    assert info(profile)["stacks"]["truncated"] > 0 == info(profile)["lost"]
    assert weight_under(folded(profile), "write_small") == 0


def test_a_wildcard_and_a_text_field():
    profile = record("sh", "-c", "/bin/true; /bin/true", options=["-e", "sched:sched_process_e*"])
    hits = totals(profile, "label:event")
    assert hits["sched:sched_process_exec"] == 3 and hits["sched:sched_process_exit"] >= 2
    assert totals(profile, "label:filename", "--metric", "sched:sched_process_exec")["/bin/true"] == 2


@pytest.mark.parametrize("engine", ENGINES)
def test_a_uprobe(engine):
    need(os.path.exists("/sys/bus/event_source/devices/uprobe"), "a kernel with uprobes")
    writes = program(PROGRAMS / "writes.c")
    recording = as_root(engine, "-e", f"uprobe:{writes}:write_small", "--", "sh", "-c", f"{writes}; true")
    profile = recording.finish()
    assert weight_under(folded(profile), "_start", "main", "write_small") == 400 - info(profile)["lost"]
    listed = run(tool("unshare"), "--mount", "sh", "-c",
                 "mount -t tracefs none /sys/kernel/tracing; cat /sys/kernel/tracing/uprobe_events").stdout
    assert f"cairn_{recording.process.pid}/" not in listed


@pytest.mark.parametrize("options, status, words", [
    (["--filter", "count > 1"], 2, "each --filter goes after the --event"),
    (["-e", "faults", "--filter", "count > 1"], 2, "--filter goes after a tracepoint"),
    (["-e", "syscalls:sys_enter_write", "--filter", "size > 1"], 2, "fd, buf, count"),
    (["-e", "syscalls:nothing_*"], 2, "no tracepoint matches"),
    (["-e", "uprobe:/bin/sh:nothing"], 1, "has no symbol 'nothing'"),
    (["--children"], 2, "--children goes with -p"),
    (["-a", "--sampling", "task"], 2, "needs a command or -p"),
])
def test_failures(options, status, words):
    need_engine("bpf")
    assert words in cairn("record", "-o", "/dev/null", *options, "--", "true", status=status).stderr
