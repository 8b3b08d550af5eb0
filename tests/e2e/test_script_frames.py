"""The frames of Python, Java and JavaScript, with Debian's versions. tests/wide has the others."""
import functools
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

import java_checks
import node_checks
import python_checks
from harness import cairn, compile_program, folded, info, rows, run, tool
from recording import ENGINES, Recording, open_folder, record
from tracebacks import public_program, script_stacks

BURN = """
import time
def burn(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        sum(range(2000))
"""


def python_script(text):
    path = open_folder() / "script.py"
    path.write_text(BURN + text)
    return path


def samples_in(profile, *frames, options=()):
    return sum(count for stack, count in script_stacks(profile, *options).items() if stack == frames)


@pytest.mark.parametrize("engine", ENGINES)
def test_python(engine):
    python_checks.check_paths(tool("python3"), engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_python_that_calls_quickly(engine):
    python_checks.check_quick_calls(tool("python3"), engine)


@pytest.mark.parametrize("engine, flags", [("bpf", java_checks.TIERS["optimized"] + java_checks.EXACT_LINES),
                                           ("perf", java_checks.TIERS["interpreted"])], ids=["compiled", "interpreted"])
def test_java(engine, flags):
    java_checks.check_paths(tool("java"), engine, flags)


def test_java_classes_that_are_unloaded():
    java_checks.check_unloading(tool("java"))


@pytest.mark.parametrize("tier", ["interpreted", "baseline"])
def test_node_functions_that_are_collected(tier):
    node_checks.check_collected_functions(tool("node"), node_checks.TIERS[tier])


@pytest.mark.parametrize("engine, tier", [("bpf", "tiered"), ("bpf", "baseline"), ("perf", "interpreted")])
def test_node(engine, tier):
    node_checks.check_paths(tool("node"), engine, node_checks.TIERS[tier])


@functools.cache
def short_profile():
    return record(tool("python3"), python_script("def outer():\n    burn(0.05)\nouter()"))


def test_python_that_runs_for_50_ms():
    assert samples_in(short_profile(), "<module>", "outer", "burn") >= 25


def test_python_has_no_depth_limit():
    profile = record(tool("python3"), python_script(
        "import sys\nsys.setrecursionlimit(6000)\ndown = lambda n: down(n - 1) if n else burn(0.1)\ndown(5000)"))
    assert samples_in(profile, "<module>", *["<lambda>"] * 5001, "burn") >= 25


def test_a_sample_that_interrupts_a_probe_leaves_its_python_frames_alone():
    script = python_script("import os\ndown = lambda n: down(n - 1) if n else [os.getppid() for _ in range(50)]\n"
                           "time.sleep(0.3)\ndown(300)")
    profile = record(tool("python3"), script, options=["--calls", "^getppid$", "-F", 9999])
    assert rows(profile)["getppid"]["calls"] == 50
    assert any(stack.count("<lambda>") > 300 for stack in folded(profile))


def test_python_code_that_is_freed_keeps_its_name():
    """Each function is gone before its samples are read, and the next is likely to get its address."""
    profile = record(tool("python3"), python_script(
        "burn(0.1)\nfor i in range(20):\n    exec(f'def made_{i}(): burn(0.008)\\nmade_{i}()', {'burn': burn}, {})"))
    assert all(2 <= samples_in(profile, "<module>", "<module>", f"made_{i}", "burn") <= 16 for i in range(20))


def test_python_in_another_program():
    library = f"-l:libpython3.{sys.version_info.minor}.so.1.0"
    program = compile_program(open_folder() / "embedder", public_program("embedder.c"), "-rdynamic", library)
    assert any(";main;PyRun_" in stack and ";<module>;plugin;" in stack and stack.endswith(";host_work")
               for stack in folded(record(program)))
    assert "CPython 3." in cairn("doctor", shutil.copy(tool("python3"), program.parent)).stdout


def test_python_in_a_container():
    """It has its own process ids, and its file is at a path that means something else outside."""
    folder = open_folder()
    profile = record(tool("unshare"), "--pid", "--fork", "--mount-proc", "sh", "-c",
                     f"mount -t tmpfs none {folder} && cp {tool('python3')} {folder}/app && "
                     f"PYTHONHOME=/usr {folder}/app {python_script('burn(0.15)')}")
    assert samples_in(profile, "<module>", "burn") >= 50


def test_python_that_is_already_running_and_its_waits():
    script = python_script("def nap():\n    time.sleep(0.01)\nprint(flush=True)\ninput()\n"
                           "for _ in range(10):\n    burn(0.01)\n    nap()")
    with subprocess.Popen([tool("python3"), script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as python:
        python.stdout.readline()
        recording = Recording("--off-cpu", "-p", python.pid).wait_for("recording")
        python.communicate(b"\n")
    profile = recording.finish()
    assert samples_in(profile, "<module>", "burn", options=("--metric", "cpu-clock")) >= 50
    assert samples_in(profile, "<module>", "nap", "[blocked]", options=("--metric", "off-cpu")) >= 10


def test_unknown_version_gives_native_frames_and_says_so():
    image = Path(tool("python3")).read_bytes()
    version = int(run(tool("python3"), "-c", "import sys; print(sys.hexversion)").stdout)
    future = open_folder() / "python3"
    future.write_bytes(image.replace(struct.pack("<Q", version), struct.pack("<Q", 0x036300f0)))
    future.chmod(0o755)
    recording = Recording("--", "env", "PYTHONHOME=/usr", future, python_script("burn(0.05)"))
    profile = recording.finish()
    message = "CPython 3.99.0: Cairn does not know this version, so its stacks have native frames only"
    assert recording.stderr.count(message) == 1 and message in " ".join(cairn("doctor", future).stdout.split())
    assert "_PyEval_EvalFrameDefault" in rows(profile) and "burn" not in rows(profile)


def test_doctor_names_the_runtimes():
    for command, name in ("python3", "CPython 3."), ("java", "HotSpot "), ("node", "V8 "):
        assert name in cairn("doctor", tool(command)).stdout
    assert "CPython 3." in cairn("info", short_profile()).stdout


def test_each_choice_of_frames_has_the_same_total():
    views = {choice: folded(short_profile(), "--frames", choice) for choice in ("mixed", "native", "script")}
    assert len({sum(stacks.values()) for stacks in views.values()}) == 1
    assert not any("burn" in stack for stack in views["native"])
    assert not any("Py" in stack for stack in views["script"])
    assert any(";_PyEval_EvalFrameDefault;<module>;outer;burn;" in stack for stack in views["mixed"])


def test_filters_see_the_plumbing_that_is_left_out():
    profile = record(tool("python3"), python_script("burn(0.05)\nsorted([0.05], key=burn)"))
    under_sort = folded(profile, "--focus", "builtin_sorted")
    assert any(";<module>;burn" in stack and "builtin_sorted" not in stack for stack in under_sort)
    assert 0.25 < sum(under_sort.values()) / rows(profile)["burn"]["total"] < 0.75


def test_script_frames_in_annotate_diff_and_exports(tmp_path):
    profile = short_profile()
    assert "sum(range(2000))" in cairn("annotate", "^burn$", profile).stdout
    assert "burn" in cairn("diff", "--all", profile, record(tool("python3"), python_script("burn(0.1)"))).stdout
    for name in "pprof", "speedscope", "callgrind", "cairn":
        cairn("convert", profile, "--to", name, "-o", tmp_path / name)
        assert rows(tmp_path / name)["outer"]["total"] == rows(profile)["outer"]["total"]


def test_tiers_in_a_perf_map_are_one_row():
    written = ["JS:~fib /a/app.js:3:13", "JS:^fib /a/app.js:3:13", "JS:*fib /a/app.js:3:13",
               "LazyCompile:*fib /b/lib.js:9", "long a.Main.run(int)", "py::Parser.feed:/a/parse.py", "RegExp:(a|b)"]
    text = "".join(f"main;{name}_[j] 1\n" for name in written)
    short = {name: row["self"] for name, row in rows("-", input=text).items() if row["self"]}
    assert short == {"fib (app.js:3)": 3, "fib (lib.js:9)": 1, "a.Main.run": 1, "Parser.feed": 1, "RegExp:(a|b)": 1}
    assert set(rows("-", "--full-names", input=text)) == {"main", *written}
    assert info("-", input=text)["samples"] == len(written)
