"""Who ended each wait, and who held each lock."""
import functools
import signal
import subprocess
from pathlib import Path

import pytest

from harness import PROGRAMS, cairn, compile_program, folded, report, rows, run, tool
from recording import Recording, open_folder, program, record, weight_under

# The holder is called through a pointer, and ends in a tail call of the unlock, once the main thread sleeps on it.
NO_FRAME = r"""
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>
pthread_mutex_t lock;
static _Atomic int is_held;
static __attribute__((noinline)) int main_thread_sleeps(void) {
    char state = 0;
    FILE *stat = fopen("/proc/self/stat", "r");
    return fscanf(stat, "%*d %*s %c", &state) + fclose(stat) == 1 && state == 'S';
}
static void *keep(void *unused) {
    prctl(PR_SET_NAME, "keeper");
    pthread_mutex_lock(&lock);
    for (is_held = 1; !main_thread_sleeps();)
        usleep(1000);
    usleep(20000);
    return ((void *(*)(pthread_mutex_t *))pthread_mutex_unlock)(&lock);
}
int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, keep, NULL);
    while (!is_held)
        sched_yield();
    return pthread_mutex_lock(&lock);
}
"""


@functools.cache
def contending_program():
    return compile_program(open_folder() / "contention", PROGRAMS / "contention.cpp", "-pthread", compiler="g++")


@functools.cache
def contention():
    return record(contending_program(), options=["--off-cpu"])


def locks(profile):
    return {lock["name"]: lock for lock in report(profile, "--metric", "lock-wait")["locks"]}


@pytest.mark.parametrize("name, waiters, holder", [
    ("cache_lock", {"look_up"}, "refresh_cache"), ("table_lock", {"read_table", "write_table"}, "rebuild_table")])
def test_the_whole_queue_is_blamed_on_the_holder(name, waiters, holder):
    """Blamed on whoever woke each waiter, the holder of the mutex would get a quarter."""
    lock = locks(contention())[name]
    assert {row["name"] for row in lock["waiters"]} == waiters and lock["total"] >= 3 * 4 * 40_000_000
    assert lock["holders"][0]["name"] == holder and lock["holders"][0]["total"] >= 0.7 * lock["total"]
    assert sum(row["total"] for row in lock["holders"]) == lock["total"]
    assert rows(contention(), "--metric", "lock-blame", "--by", "label:lock")[name]["total"] == lock["total"]
    assert f"held by   {holder}" in cairn("report", contention(), "--metric", "lock-wait").stdout


def test_a_holder_that_left_no_frame_is_unknown_but_has_a_thread():
    source = open_folder() / "no_frame.c"
    source.write_text(NO_FRAME)
    profile = record(program(source), options=["--off-cpu"])
    assert [row["name"] for row in locks(profile)["lock"]["holders"]] == ["[unknown]"]
    assert list(rows(profile, "--metric", "lock-blame", "--label", "lock=lock", "--by", "label:holder")) == ["keeper"]


def test_an_idle_pool_is_no_contention_but_has_a_waker():
    idle = rows(contention(), "--metric", "off-cpu")["idle"]["total"]
    assert weight_under(folded(contention(), "--metric", "lock-wait"), "idle") < idle / 4
    wakers = report(contention(), "--metric", "waker")["wakers"]
    assert next(row for row in wakers if row["waiter"] == "idle")["name"] == "close_pool"
    assert next(row for row in wakers if row["waiter"] == "let_them_queue")["name"] == "[timer]"
    assert weight_under(folded(contention(), "--metric", "waker"), "main", "close_pool", "_start")


def test_the_wakers_account_for_the_blocked_time():
    blocked = rows(contention(), "--metric", "off-cpu")["[blocked]"]["total"]
    assert 0.99 * blocked <= report(contention(), "--metric", "waker")["total"] <= blocked
    assert rows(contention(), "--metric", "off-cpu", "--focus", "let_them_queue")["[preempted]"]["samples"] >= 6


def test_the_longest_wait_for_a_lock_names_its_holder():
    (wait,) = report(contention(), "--metric", "off-cpu", "--longest", "1", "--function", "look_up")["rows"]
    part = next(part for part in wait["parts"] if part["kind"] == "blocked")
    assert (part["lock"], part["waker"], part["waited_in"]) == ("cache_lock", "refresh_cache", "pthread_mutex_lock")


def test_waits_for_locks_go_on_across_rotations():
    folder = open_folder() / "parts"
    until_rotated = f"while {contending_program()} && set -- {folder}/*.cairn && [ $# -lt 3 ]; do :; done"
    record("sh", "-c", until_rotated, options=["--off-cpu", "--rotate", "0.1", "-o", folder])
    lock = locks(folder)["cache_lock"]
    assert len(list(folder.glob("*.cairn"))) > 1 and [row["name"] for row in lock["waiters"]] == ["look_up"]
    assert sum(row["total"] for row in lock["holders"]) == lock["total"] >= 3 * 4 * 40_000_000


def test_rusts_locks():
    binary = open_folder() / "contention"
    run(tool("rustc"), "--edition=2021", "-O", "-g", PROGRAMS / "contention.rs", "-o", binary)
    profile = record(binary, options=["--off-cpu"])
    found = [name for name, lock in locks(profile).items() if lock["total"] > 100_000_000]
    assert sorted(name.split("+")[0] for name in found) == ["contention::CACHE", "contention::TABLE"]
    blame = folded(profile, "--metric", "lock-blame")
    assert sum(time for stack, time in blame.items() if "contention::hold" in stack) >= 0.7 * sum(blame.values())


def test_a_process_outside_the_recording_is_named_without_its_stack():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as target:
        recording = Recording("--off-cpu", "-p", target.pid).wait_for("recording with")
        for _ in range(3):
            while Path(f"/proc/{target.pid}/stat").read_text().split()[2] != "S":
                continue
            target.stdin.write(b".")
            target.stdout.read(1)
        recording.process.send_signal(signal.SIGINT)
        stacks = folded(recording.finish(), "--metric", "waker")
    assert f"cat;[process {Path('/proc/self/comm').read_text().strip()}]" in stacks
