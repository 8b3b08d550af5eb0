"""cairn record --heap, where programs and recorders misbehave."""
import signal
import subprocess

from harness import folded, info, report
from heap_profile import EXACT, by_function, heap_program, record_heap
from recording import Recording, environment


def situation(*arguments, **options):
    return record_heap(heap_program("situations.c"), *arguments, **options).profile


def test_threads_free_each_others_blocks():
    profile = situation("threads")
    assert by_function(profile, "alloc-count")["trade"] == 8000
    assert by_function(profile, "live-bytes")["trade"] == 400
    assert by_function(profile, "peak-bytes")["trade"] == 800_000
    assert by_function(profile, "live-bytes")["before_main"] == 123


def test_a_child_has_a_heap_of_its_own():
    profile = situation("forks")
    live = by_function(profile, "live-bytes")
    assert (live["forks"], live["in_child"], live["leak"]) == (1 << 20, 6000, 3 << 20)
    assert by_function(profile, "peak-bytes")["leak"] == 1 << 20


def test_an_exec_frees_all_and_closing_descriptors_changes_nothing():
    profile = situation("execs")
    assert by_function(profile, "alloc-bytes")["execs"] == 5000
    assert by_function(profile, "live-bytes") == {"before_main": 123, "leak": 10_000}


def test_a_plugin_that_brings_cpp_and_catches_bad_alloc():
    profile = situation("loads", heap_program("plugin.cpp", "-shared", "-fPIC"))
    assert by_function(profile, "live-bytes")["leak_in_plugin"] == 12_000


def test_signal_handlers_have_whole_stacks():
    for size in 1000, 1001:
        (stack, _), = folded(situation("signals"), "--label", f"size={size}").items()
        assert ";main;signals;" in stack and stack.endswith(";handler")


def test_a_fiber():
    assert by_function(situation("fibers"), "live-bytes")["in_fiber"] == 3000


def test_a_program_built_with_a_sanitizer():
    profile = record_heap(heap_program("situations.c", "-fsanitize=address"), "signals",
                          env=environment(ASAN_OPTIONS="detect_leaks=0")).profile
    assert by_function(profile, "live-bytes")["handler"] == 2001


def test_killed_programs_leave_a_whole_profile():
    profile = situation("killed", status=128 + signal.SIGKILL)
    assert by_function(profile, "live-bytes")["leak"] == 1_000_000
    assert report(profile, "--label", "size=100", "--metric", "alloc-count")["total"] == 40_000


def flood():
    recording = Recording(*EXACT, "--", heap_program("situations.c"), "floods", engine="perf", stdin=subprocess.PIPE)
    assert recording.process.stdout.readline() == "filled\n"
    return recording, recording.process


def go_on(process):
    process.stdin.write("\n")
    process.stdin.flush()


def test_a_lost_free_is_no_leak():
    recording, process = flood()
    process.send_signal(signal.SIGSTOP)
    go_on(process)
    assert process.stdout.readline() == "freed\n"
    process.send_signal(signal.SIGCONT)
    profile = recording.finish()
    assert "frees were lost" in recording.stderr and info(profile)["lost"] > 1000
    assert "floods" not in by_function(profile, "live-bytes")
    assert by_function(profile, "alloc-count")["floods"] == 300_000


def test_the_program_outlives_the_recorder():
    _, process = flood()
    process.kill()
    go_on(process)
    assert process.stdout.readline() == "freed\n"
    process.communicate("\n", timeout=60)
