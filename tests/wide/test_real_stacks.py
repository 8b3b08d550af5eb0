"""Whole stacks in real programs with hand-written assembly, stacks of their own or generated code."""
import functools
import shutil

import pytest

from conda import conda
from harness import run, tool
from real_programs import PROGRAMS, make_inputs
from recording import ENGINES, open_folder, record, record_jit
from stacks import SOURCES, assert_share, matching, total, user_stacks
from test_stacks_runtimes import assert_go_changes_stacks

WHOLE = r"^(?!.*\[truncated\])"


@functools.cache
def inputs():
    folder = open_folder()
    make_inputs(folder)
    return folder


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", PROGRAMS)
def test_assembly_in_debians_programs(name, engine):
    command, callers = PROGRAMS[name]
    stacks = user_stacks(record(*command, engine=engine, cwd=inputs()))
    assert_share(stacks, WHOLE, at_least=200)
    assert_share(stacks, f";{callers};", share=0.5)


@functools.cache
def ocaml_program():
    folder = open_folder()
    shutil.copy(SOURCES / "fibers.ml", folder)
    run(tool("micromamba"), "run", "--prefix", conda("ocaml=5"), "ocamlopt", "-g", "fibers.ml", "-o", "fibers",
        cwd=folder)
    return folder / "fibers"


@pytest.mark.parametrize("engine", ENGINES)
def test_ocaml_has_the_right_callers_of_one_c_routine(engine):
    stacks = matching(user_stacks(record(ocaml_program(), "split", engine=engine)), "caml_md5_string")
    assert_share(stacks, r";main;.*camlFibers\W(large|small)", share=0.99 if engine == "bpf" else 0.9)
    assert total(matching(stacks, r"camlFibers\Wsmall")) / total(stacks) == pytest.approx(0.1, abs=0.05)


def test_ocaml_fibers_are_under_their_parents():
    stacks = user_stacks(record(ocaml_program(), "nested", options=["-F", "2999"]))
    assert_share(stacks, r";main;.*;caml_runstack;camlFibers\Wouter_work\w*;caml_runstack;camlFibers\Winner_work",
                 share=0.9)


def test_the_newest_go_through_its_system_stack():
    prefix = conda("go-nocgo=1.26")
    assert_go_changes_stacks(prefix / "bin" / "go", GOROOT=str(prefix / "go"), CGO_ENABLED="1", CC="gcc")


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("version, option", [("3.12.1", "perf"), ("3.13.0", "perf"), ("3.13.0", "perf_jit")])
def test_pythons_trampolines(version, option, engine):
    script = "def leaf(): return sum(i * i for i in range(3000000))\nleaf()"
    python = conda(f"python={version}") / "bin" / "python3"
    stacks = user_stacks(record_jit(python, "-X", option, "-c", script, engine=engine))
    assert_share(matching(stacks, "leaf"), "^[^;]+;_start;.*;Py_RunMain;")


@pytest.mark.parametrize("engine", ENGINES)
def test_node_in_large_pages(engine):
    script = "for (let i = 0; i < 1e6; i++) JSON.stringify({i, list: [i, i]})"
    stacks = user_stacks(record(tool("node"), "--use-largepages=on", "-e", script, engine=engine))
    assert_share(matching(stacks, "JsonStringif"), "^[^;]+;_start;.*;node::Start;", at_least=50)
