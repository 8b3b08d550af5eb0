"""A recording's total is the kernel's count, and each function has its true share, or a caution names the gap."""
import functools
import math
import os
import re
import signal
import subprocess
import time

import pytest

import perf_writer
from harness import EXAMPLES, PROGRAMS, cairn, compile_program, folded, info, need, report, tool
from recording import Recording, need_engine, on_one_cpu, open_folder, program, record, user_of, weight_under

SIGMAS = 5
PERIOD = 1e9 / 999
SCENES = ["short_threads", "short_processes", "huge_stacks", "beat", "kernel_time", "many_threads"]


class Scene:
    """One recording of known_shares.c. As root, unless the engine is perf and `as_root` is not given."""

    def __init__(self, name, *options, engine="bpf", as_root=False):
        need_engine("bpf" if as_root else engine)
        recording = Recording(*(["--engine", engine] if as_root else []), *options, "--",
                              program(PROGRAMS / "known_shares.c"), name, engine="bpf" if as_root else engine)
        self.profile, self.messages = recording.finish(), recording.stderr
        self.true = dict(zip(["first", "second"], map(int, recording.stdout.split())))
        self.facts = info(self.profile)
        self.total, self.real = self.facts["metrics"][0]["total"], self.facts["cpu_time_ns"]
        assert self.real >= sum(self.true.values())
        has_gap = abs(self.total - self.real) > 0.05 * self.real
        assert ("the samples cover" in self.messages) == has_gap, self.messages

    def assert_true_costs(self):
        """A sample that stands for n periods has n times the variance of those periods."""
        stacks = folded(self.profile)
        weight = PERIOD * (5 if self.facts["thinned"] > 0.1 * self.facts["samples"] else 1)
        assert abs(self.total - self.real) <= 0.05 * self.real + SIGMAS * math.sqrt(self.real * PERIOD) / 2
        whole = sum(self.true.values())
        share = self.true["first"] / whole
        first, second = weight_under(stacks, "first"), weight_under(stacks, "second")
        assert abs(first / (first + second) - share) <= SIGMAS * math.sqrt(share * (1 - share) * weight / whole)


@pytest.mark.parametrize("name", SCENES)
def test_with_privileges_all_time_is_counted(name):
    scene = Scene(name)
    assert scene.facts["lost"] == 0 and not scene.facts["user_only"]
    scene.assert_true_costs()


@pytest.mark.parametrize("name", ["short_processes", "many_threads"])
def test_so_it_is_on_the_perf_engine(name):
    scene = Scene(name, engine="perf", as_root=True)
    assert scene.facts["engine"] == "perf"
    scene.assert_true_costs()


def test_no_rhythm_locks_to_an_ordinary_users_clock():
    stacks = folded(Scene("beat", engine="perf").profile)
    first, second = weight_under(stacks, "first"), weight_under(stacks, "second")
    assert 0.3 < first / (first + second) < 0.7


def test_an_ordinary_user_keeps_up_with_thousands_of_threads():
    """With one reader, several samples are lost for each that is kept."""
    facts = Scene("many_threads", engine="perf").facts
    assert facts["lost"] < facts["samples"] / 2


def test_a_thread_that_sleeps_in_step_with_the_clock_is_named_as_the_cause():
    """With this much slack each tick ends its sleep, so it is asleep again before the next."""
    source = open_folder() / "in_step.c"
    source.write_text("""#include <sys/prctl.h>
        #include <time.h>
        #include <unistd.h>
        int main(void) {
            prctl(PR_SET_TIMERSLACK, 1000000);
            while (clock() < CLOCKS_PER_SEC / 8) {
                usleep(100);
                for (clock_t end = clock() + 100; clock() < end;);
            }
        }""")
    profile = record(program(source))
    assert {"name": "sampling", "value": "per CPU"} in info(profile)["properties"]
    assert re.search(r"is missing\. .* record with --sampling task", " ".join(cairn("report", profile).stdout.split()))
    remedied = Recording("--sampling", "task", "--", program(source))
    facts = info(remedied.finish())
    assert facts["sampled_time_ns"] > 0.5 * facts["cpu_time_ns"]
    assert "No symbols" not in remedied.stderr, "most of its time passes through the vDSO, which has no remedy"


def test_sampling_per_task_says_that_short_threads_vanish():
    scene = Scene("short_threads", "--sampling", "task")
    assert scene.total < 0.7 * scene.real
    assert re.search("Caution: .* is missing. 800 threads or processes were started.*--sampling cpu", scene.messages)
    assert "kernel is missing" not in scene.messages


def test_every_output_tells_an_ordinary_user_of_kernel_time():
    with open("/proc/sys/kernel/perf_event_paranoid") as setting:
        if int(setting.read()) < 2:
            pytest.skip("this kernel lets ordinary users sample it")
    scene = Scene("kernel_time", engine="perf")
    assert scene.facts["user_only"] and scene.total < 0.4 * scene.real
    caution = report(scene.profile)["caution"]
    assert re.fullmatch(r"the samples cover .* of .* of CPU time: [678]\d% is missing\. Time in the kernel is "
                        r"missing.*sudo.*", caution)
    outputs = [scene.messages, *(cairn(command, scene.profile).stdout for command in ("report", "info"))]
    outputs.append(re.sub("</?tspan.*?>", "", cairn("flame", scene.profile).stdout))
    outputs.append(cairn("view", scene.profile, "-o", "-").stdout)
    assert all(re.search(f"Caution: +{re.escape(caution)}", output) for output in outputs)


@pytest.mark.parametrize("engine", ["bpf", "perf"])
def test_the_time_of_a_child_that_nobody_waits_for_counts(engine):
    script = f"({program(EXAMPLES / 'deep.c')} 2 0.3 &) | cat; sleep 0.05"
    recording = Recording("--", "sh", "-c", script, engine=engine)
    facts = info(recording.finish())
    assert 0.2e9 < facts["cpu_time_ns"] < 0.5e9 and facts["metrics"][0]["total"] > 0.2e9


def test_a_target_that_moves_to_a_cpu_that_was_left_out():
    cpus = sorted(os.sched_getaffinity(0))
    need(len(cpus) > 1, "two CPUs")
    profile = record(tool("taskset"), "-c", cpus[1], program(EXAMPLES / "deep.c"), 2, 0.4, prefix=on_one_cpu())
    assert weight_under(folded(profile), "leaf") > 0.2e9


@pytest.mark.parametrize("engine", ["bpf", "perf"])
def test_a_bystander_is_not_recorded(engine):
    deep = program(EXAMPLES / "deep.c")
    with subprocess.Popen([deep, "2", "60"]) as bystander:
        try:
            stacks = folded(record("sleep", 0.2, options=["--engine", engine]))
        finally:
            bystander.kill()
    assert {stack.split(";")[0] for stack in stacks} <= {"sleep"}


@pytest.mark.parametrize("engine", ["bpf", "perf"])
def test_a_daemon_that_is_left_behind(engine):
    recording = Recording("--", "sh", "-c", "sleep 60 >&- 2>&- & echo $!", engine=engine)
    recording.finish()
    os.kill(int(recording.stdout), signal.SIGKILL)
    assert f"cairn record -p {int(recording.stdout)} --children" in recording.stderr


@pytest.mark.parametrize("engine", ["bpf", "perf"])
def test_a_parent_whose_children_do_the_work(engine):
    def record_until_child_has_run(*options):
        recording = Recording("-p", parent.pid, *options, engine=engine).wait_for("recording")
        enough = cpu_ticks(child) + 15
        while cpu_ticks(child) < enough:
            time.sleep(0.01)
        recording.process.send_signal(signal.SIGINT)
        return weight_under(folded(recording.finish()), "leaf"), recording.stderr

    def cpu_ticks(pid):
        with open(f"/proc/{pid}/stat") as stat:
            return int(stat.read().split()[13])

    with subprocess.Popen(["sh", "-c", f"{program(EXAMPLES / 'deep.c')} 2 600 & echo $!; wait"],
                          stdout=subprocess.PIPE, **user_of(engine)) as parent:
        child = int(parent.stdout.readline())
        try:
            alone, advice = record_until_child_has_run()
            with_children, silence = record_until_child_has_run("--children")
        finally:
            os.kill(child, signal.SIGKILL)
    assert alone == 0 and f"cairn record -p {parent.pid} --children" in advice
    assert with_children > 0.08e9 and "--children" not in silence


def test_the_truncated_share_is_that_of_the_metric():
    whole, cut = [perf_writer.USER, 0x1000], [perf_writer.USER] + [0x1000] * 127
    records = [perf_writer.sample(time, whole) for time in range(1, 100)] + [perf_writer.sample(100, cut, period=99)]
    for command in "report", "info", "flame":
        text = cairn(command, "-", input=perf_writer.pipe(records), text=False).stdout
        assert re.search(rb"Caution: +stacks truncated: 1 \(50.00% of the total\)", text)


@functools.cache
def naps():
    """It sleeps 2,000 times under a frame of 4 MiB, and once more in main."""
    source = open_folder() / "naps.c"
    source.write_text("""#include <unistd.h>
        __attribute__((noinline)) int nap(void) {
            volatile char buffer[4 << 20];
            for (int i = 0; i < sizeof buffer; i += 4096) buffer[i] = 0;
            for (int i = 0; i < 2000; i++) usleep(100);
            return buffer[0];
        }
        int main(void) { return nap() + usleep(1000); }""")
    return compile_program(source.with_suffix(""), source)


def test_large_stacks_of_frequent_waits_keep_their_time():
    """Most are beyond the budget for copying, and are joined."""
    profile = record(naps(), options=["--off-cpu"])
    facts = info(profile, "--metric", "off-cpu")
    assert facts["samples"] >= 2000 and facts["stacks"]["complete"] < 0.5 * facts["samples"]
    waits = folded(profile, "--metric", "off-cpu")
    assert weight_under(waits, "nap") >= 0.2e9 and weight_under(waits, "main", "nap") > 0.5 * weight_under(waits, "nap")


def test_large_stacks_of_counted_events_keep_to_their_budget():
    """A whole copy of this stack is due every 3.2 ms, and the budget starts 0.2 s ahead."""
    facts = info(record(naps(), options=["-e", "syscalls:sys_enter_clock_nanosleep"]))
    assert facts["samples"] == 2001 and facts["stacks"]["joined"] > 0
    assert facts["stacks"]["complete"] <= 2 + (facts["duration_ns"] + 0.2e9) / 3.2e6
