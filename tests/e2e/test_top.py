"""cairn top, driven through tmux."""
import subprocess

import pytest

from harness import cairn
from known_profiles import ABC, THREADS, deep_chain, trace, written
from recording import need_engine
from tmux import terminal


@pytest.fixture
def top(tmp_path):
    with terminal("top", written(tmp_path, "threads", THREADS)) as session:
        session.wait_for("> 50.00% 50.00% 500 app c")
        yield session
        session.quit()


def test_drilling_down_and_going_back(top):
    top.press("o", "Down")
    top.wait_for("Functions by total", "> 80.00% 800 app b")
    top.press("Enter")
    top.wait_for("Callees of b", "> 80.00% 800 - b\n50.00% 50.00% 500 c\n30.00% 30.00% 300 d",
                 absent=[" e\n"])
    top.press("End", "c")
    top.wait_for("Callers of d", "> 30.00% 300 - d\n30.00% 300 - b\n30.00% 300 ↳ a")
    top.press("BSpace")
    top.wait_for("Callees of b", "> 30.00% 30.00% 300 d")
    top.press("Escape")
    top.wait_for("Functions by total", "> 80.00% 800 app b")


def test_branches_close_and_open_and_a_search_opens_them(top):
    top.press("2", "Down", "Left")
    top.wait_for("> 80.00% 800 + b\n20.00% 200 - e")
    top.press("/", "^d$", "Enter")
    top.wait_for("- b\n", "> 30.00% 30.00% 300 d")
    top.press("Left")
    top.wait_for("> 80.00% 800 - b")
    top.press("/", "zz", "Enter")
    top.wait_for("Nothing here matches 'zz'")
    top.press("3", "Right")
    top.wait_for("> 50.00% 500 - c\n50.00% 500 - b\n50.00% 500 ↳ a\n30.00% 300 + d")


def test_the_flame_graph_is_to_scale_zooms_and_follows_a_resize(top):
    top.press("4")
    assert f"{'▏b':80}▏e\n{'▏c':50}{'▏d':30}▏f\n" in top.wait_for("▏f")
    top.press("Down", "Down", "Enter")
    assert f"▏b\n{'▏c':63}▏d\n" in top.wait_for("Total 80.00% (800) b", "▏d", absent=["▏e"])
    top.resize(80, 12)
    top.wait_for("\n" * 5 + "Enter drill down", absent=["\n" * 8])
    assert f"{'▏c':50}▏d\n" in top.screen()


def test_choosing_threads(top):
    top.press("t", "Down")
    top.wait_for("* All threads", "> 50.00% 500 app-10/10")
    top.press("Down", "Enter")
    top.wait_for("chosen threads, 20.00% of all", "100.00% 100.00% 200 app f", absent=[" c\n"])
    top.press("t", "End", "Space", "1")
    top.wait_for("chosen threads, 30.00% of all", "33.33% 33.33% 100 libd.so d")
    top.press("t", "Enter", "T")
    top.wait_for("10.00% 10.00% 100 worker-10/12 d", absent=["chosen"])


def test_help_fits_a_small_terminal(top):
    top.resize(50, 24)
    top.wait_for("? help q quit\n", absent=["drill down"])
    top.press("?")
    top.wait_for("choose a thread", "Any key shows more", absent=["this help"])
    top.press("x")
    top.wait_for("q quit\n", "Any key closes the help")
    top.press("x")


def test_help_and_a_terminal_too_small_to_be_of_use(top):
    top.press("?")
    top.wait_for("q quit\n", "Any key closes the help")
    top.press("x")
    top.resize(3, 2)
    top.press(*["Tab", "End", "Enter", "NPage", "a"] * 8, "1")
    top.resize(100, 30)
    top.wait_for("Functions by self")


@pytest.mark.parametrize("key", ["q", "C-c"])
def test_a_profile_from_a_pipe_and_the_screen_afterwards(tmp_path, key):
    with terminal("top", "-", before=f"cat {written(tmp_path, 'abc', ABC)} | LC_ALL=C") as session:
        session.wait_for("50.00% 50 c")
        screen = session.quit(key)
        assert screen.startswith("earlier output\nexit status 0\n") and "Functions" not in screen


def test_a_trace_shows_calls(tmp_path):
    calls = written(tmp_path, "trace", trace([("main", 0, 9), ("f", 1, 1), ("f", 3, 1)]))
    with terminal("top", calls) as session:
        session.wait_for("Total Calls", "22.22% 2.00 us 2 f")
        session.quit()


def test_a_stack_of_100000_frames(tmp_path):
    with terminal("top", written(tmp_path, "deep", deep_chain(100_000))) as session:
        session.wait_for("leaf")
        session.press("2", "End")
        session.wait_for("> 100.00% 100.00% 1 ↳ leaf")
        session.press("4", "End")
        session.wait_for("▏down\n▏leaf")
        session.press("3", "Right", "End")
        session.wait_for("> 100.00% 1 ↳ main")
        session.quit()


def test_a_live_view_names_its_processes_and_says_when_they_have_ended():
    need_engine("perf")
    with subprocess.Popen("cat", stdin=subprocess.PIPE) as first, \
            subprocess.Popen("cat", stdin=subprocess.PIPE) as second, \
            terminal("top", "-p", first.pid, "-p", second.pid) as session:
        session.wait_for(f"process {first.pid},{second.pid} (live)")
        first.stdin.close()
        second.stdin.close()
        session.wait_for("(ended)")
        session.quit()


def test_without_a_terminal_it_points_to_report():
    assert "cairn report" in cairn("top", "-", input=ABC, status=1).stderr
