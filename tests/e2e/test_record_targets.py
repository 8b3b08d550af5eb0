"""Running processes, whole machines, cgroups, containers and waits. Page faults give exact counts."""
import contextlib
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import EXAMPLES, PROGRAMS, folded, info, need, run, tool
from recording import (ENGINES, Recording, need_engine, on_one_cpu, open_folder, program, record, user_of,
                       weight_under)
from tmux import terminal

FAULTS = ["-e", "page-faults:u", "-c", 1]
PAGES = 20  # that service.c touches in each of three places


class Service:
    def __init__(self, process):
        self.process, self.pid = process, process.pid
        assert process.stdout.readline() == b"ready\n"

    def work(self):
        self.process.stdin.write(b"s")
        assert self.process.stdout.readline() == b"done\n"


@contextlib.contextmanager
def service(*arguments, prefix=(), **options):
    command = [*prefix, program(PROGRAMS / "service.c"), *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                          **options) as process:
        yield Service(process)


def record_work(target, *arguments, **options):
    recording = Recording(*FAULTS, *arguments, **options).wait_for("recording")
    target.work()
    recording.process.send_signal(signal.SIGINT)
    return recording.finish()


def assert_each_fault_once(profile):
    """An ordinary user's ring is small, so on a busy machine a few may be counted as lost instead."""
    stacks, facts = folded(profile), info(profile)
    lost = facts["lost"] if facts["engine"] == "perf" else 0
    for caller, faults in (("make_faults", 3 * PAGES), ("new_process", PAGES), ("main", 2 * PAGES)):
        assert faults - lost <= weight_under(stacks, caller, "touch") <= faults


@pytest.mark.parametrize("engine", ENGINES)
def test_attaching_follows_old_threads_new_threads_and_children(engine):
    with service(3, **user_of(engine)) as target:
        assert_each_fault_once(record_work(target, "-p", f"{target.pid},{target.pid}", engine=engine))


def test_a_thread_started_while_attaching_counts_once():
    need_engine("bpf")
    with service(0, "churn") as target:
        stacks = folded(record_work(target, "-p", target.pid))
    assert weight_under(stacks, "touch", "new_thread") == PAGES


def test_attaching_ends_with_the_process():
    with service(0, **user_of("perf")) as target:
        recording = Recording("-p", target.pid, engine="perf").wait_for("recording")
    assert info(recording.finish())["engine"] == "perf"


def test_another_users_process_is_refused():
    need_engine("bpf")
    with service(0) as target:
        recording = Recording("-p", target.pid, engine="perf")
        recording.finish(1)
    assert f"no permission to record process {target.pid}" in recording.stderr


@pytest.mark.parametrize("engine, hard_limit", [("perf", None), ("bpf", 200)])
def test_hundreds_of_threads_fit_the_limit_on_open_files(engine, hard_limit):
    """Where not even the hard limit is enough and it may not be raised, whole CPUs are sampled instead."""
    limits = (100, hard_limit or resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    prefix = [tool("setpriv"), "--bounding-set=-sys_resource"] if hard_limit else []
    with service(300, **user_of(engine)) as target:
        profile = record_work(target, "-p", target.pid, engine=engine, prefix=prefix,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits))
    assert_each_fault_once(profile)
    assert {stack.split(";")[0] for stack in folded(profile)} == {"service"}


def test_pause_and_resume():
    with service(0, **user_of("perf")) as target:
        recording = Recording(*FAULTS, "-p", target.pid, engine="perf").wait_for("recording")
        recording.process.send_signal(signal.SIGUSR1)
        recording.wait_for("paused")
        target.work()
        recording.process.send_signal(signal.SIGUSR2)
        recording.wait_for("resumed")
        target.work()
    assert_each_fault_once(recording.finish())


def test_only_the_chosen_cpus():
    cpus = sorted(os.sched_getaffinity(0))
    need(len(cpus) > 1, "two CPUs")
    with service(0, prefix=on_one_cpu(), **user_of("perf")) as target:
        assert_each_fault_once(record_work(target, "-p", target.pid, "-C", cpus[0], engine="perf"))
        assert info(record_work(target, "-p", target.pid, "-C", cpus[1], engine="perf"))["samples"] == 0


def test_whole_machine_with_short_processes():
    brief = open_folder() / f"brief{os.getpid()}"
    brief.symlink_to(program(EXAMPLES / "deep.c"))
    profile = record("sh", "-c", f"for i in $(seq 50); do {brief} 3 0.004; done", options=["-a"])
    stacks = folded(profile, "--process", brief.name, "--weight", "samples")
    assert weight_under(stacks, "leaf") == weight_under(stacks, "_start", "main", "descend", "leaf") > 50
    assert weight_under(stacks, "[truncated]") <= 0.02 * sum(stacks.values())


@pytest.fixture
def cgroup():
    need_engine("bpf")
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    roots = [mount[1] for mount in mounts if mount[2] == "cgroup" and "perf_event" in mount[3]]
    roots += [mount[1] for mount in mounts if mount[2] == "cgroup2"]
    if not roots or not os.access(roots[0], os.W_OK):
        pytest.skip("needs a writable hierarchy of cgroups")
    folder = Path(roots[0]) / f"cairn-test-{os.getpid()}"
    folder.mkdir()
    yield folder
    folder.rmdir()


def test_a_cgroup_and_nothing_else(cgroup):
    with service(0) as inside, service(0) as outside:
        recording = Recording(*FAULTS, "--cgroup", cgroup).wait_for("recording")
        (cgroup / "cgroup.procs").write_text(str(inside.pid))
        inside.work()
        outside.work()
        recording.process.terminate()
        assert_each_fault_once(recording.finish())


def container(folder):
    """The words that run a program in new namespaces, from a file system that ends with them."""
    need_engine("bpf")
    script = f'mount -t tmpfs none {folder} && cp "$0" {folder}/inside && exec {folder}/inside "$@"'
    return [tool("unshare"), "--mount", "--pid", "--fork", "--mount-proc", "sh", "-c", script]


def test_a_container_that_has_gone():
    profile = record(*container(open_folder()), program(EXAMPLES / "deep.c"), 8, 0.3)
    assert weight_under(folded(profile, "--weight", "samples"), "inside", "main", "descend", "leaf") > 100


def test_attaching_to_a_container():
    with service(1, prefix=container(open_folder())) as outer:
        inner = run(tool("pgrep"), "-P", outer.pid).stdout.strip()
        assert_each_fault_once(record_work(outer, "-p", inner))


@pytest.mark.parametrize("namespaces", [["--pid", "--mount-proc"], ["--time", "--monotonic=100000"]])
def test_cairn_inside_a_container(namespaces):
    nested = container(open_folder())
    recording = Recording("--off-cpu", "--", *nested, program(EXAMPLES / "deep.c"), 8, 0.2,
                          prefix=[tool("unshare"), "--fork", *namespaces])
    profile = recording.finish()
    assert weight_under(folded(profile, "--metric", "cpu-clock"), "inside", "main", "leaf") > 0.1e9
    assert weight_under(folded(profile, "--metric", "off-cpu"), "unshare") < 60e9


@pytest.mark.parametrize("engine", ENGINES)
def test_known_waits(engine):
    need_engine("bpf")
    recording = Recording("--off-cpu", "--engine", engine, "--", program(PROGRAMS / "waits.c"))
    profile = recording.finish()
    waits = folded(profile, "--metric", "off-cpu")
    true = {name: int(time) for name, time in map(str.split, recording.stdout.splitlines())}
    assert len(true) == 3
    for function, nanoseconds in true.items():
        assert weight_under(waits, function) == pytest.approx(nanoseconds, rel=0.03)
    assert weight_under(waits, "one_long_sleep", "[blocked]") >= 0.89e9
    facts = info(profile)
    metrics = {metric["name"]: metric for metric in facts["metrics"]}
    assert metrics["wall"]["total"] == metrics["cpu-clock"]["total"] + metrics["off-cpu"]["total"]
    assert facts["samples"] == metrics["cpu-clock"]["samples"] + metrics["off-cpu"]["samples"]


def test_preemption_is_told_from_blocking():
    deep = program(EXAMPLES / "deep.c")
    profile = record(*on_one_cpu(), "sh", "-c",
                     f"{deep} 2 0.15 & {deep} 2 0.15; wait", options=["--off-cpu"])
    waits = folded(profile, "--metric", "off-cpu")
    assert weight_under(waits, "leaf", "[preempted]") > 0.1e9 > weight_under(waits, "leaf", "[blocked]")


def test_threads_that_sleep_throughout():
    need_engine("bpf")
    with service(2) as target:
        time.sleep(0.1)
        profile = Recording("--off-cpu", "-p", target.pid, "-d", 0.6).finish()
    assert weight_under(folded(profile, "--metric", "wall"), "sleep_throughout", "[blocked]") > 2 * 0.5e9


def test_top_shows_a_process_live():
    need_engine("perf")
    with subprocess.Popen([program(EXAMPLES / "deep.c"), "8", "60"]) as target:
        try:
            with terminal("top", "-p", target.pid) as screen:
                screen.wait_for(f"process {target.pid}", "leaf", "descend")
                screen.quit()
        finally:
            target.kill()
