"""Stacks of Node.js, Java, Go and Rust."""
import functools

import pytest

from harness import cairn, folded, report, run, tool
from recording import ENGINES, environment, need_engine, open_folder, record, record_jit
from stacks import SOURCES, assert_share, matching, user_stacks


def public_copy(name):
    copy = open_folder() / name
    copy.write_bytes((SOURCES / name).read_bytes())
    return copy


@pytest.mark.parametrize("engine, flag", [("bpf", "--perf-basic-prof"), ("perf", "--perf-basic-prof"),
                                          ("bpf", "--perf-prof")])
def test_node_from_native_code_through_javascript_and_back(engine, flag):
    profile = record_jit(tool("node"), flag, "--interpreted-frames-native-stack", public_copy("reviver.js"),
                         engine=engine)
    assert_share(matching(user_stacks(profile, "--frames", "native"), "hotReviver[^;]*$"),
                 r"^[^;]+;_start;.*;node::Start;.*parseMany.*;v8::internal::Execution::Call;.*hotReviver",
                 share=0.95)
    assert matching(folded(profile, "--mark-jit", "--full-names"), r"JS:.hotReviver /[^;]*_\[j\]$")
    assert matching(folded(profile), ";parseMany;hotReviver$")


def test_generated_code_without_names_says_how_to_get_them(tmp_path):
    """In a perf.data file, the process is no longer there to be read."""
    need_engine("perf")
    run(tool("perf"), "record", "-N", "-e", "cpu-clock:u", "-g", "-o", tmp_path / "perf.data", "--",
        tool("node"), SOURCES / "reviver.js")
    shown = cairn("report", tmp_path / "perf.data")
    assert "--perf-basic-prof" in shown.stderr and "[jit]" in shown.stdout


@functools.cache
def java_classes():
    source = public_copy("Callback.java")
    run(tool("javac"), "-J-XX:TieredStopAtLevel=1", source)
    return source.parent


@pytest.mark.parametrize("engine", ENGINES)
def test_java_is_named_by_the_map_that_it_writes_at_exit(engine):
    profile = record_jit(tool("java"), "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit",
                         "-XX:+PreserveFramePointer", "-XX:-UsePerfData",
                         "-cp", java_classes(), "Callback", engine=engine)
    stacks = user_stacks(profile, "--frames", "native")
    assert_share(matching(stacks, "Callback[^;]*$"),
                 r"^[^;]+;(?!\[truncated\]).*;Interpreter;Java_java_lang_Class_forName0;.*Callback",
                 share=0.95)
    assert_share(stacks, r"^(?!.*\[jit\])", share=0.95)


@functools.cache
def go_program(flags):
    folder = open_folder()
    run(tool("go"), "build", f"-ldflags={flags}", "-o", folder / "goroutines", SOURCES / "goroutines.go",
        env=environment(GOCACHE=str(folder / "cache"), GOPATH=str(folder / "path")))
    return folder / "goroutines"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("flags", ["", "-s -w"], ids=["with DWARF", "stripped"])
def test_go(flags, engine):
    stacks = user_stacks(record(go_program(flags), engine=engine))
    assert_share(matching(stacks, "main.leaf$"),
                 r"^[^;]+;runtime.goexit;main.main.[^;]+;main.worker;"
                 r"(main.descend;){50}main.inlined;main.leaf$")
    # The collector runs on the system stack, and its goroutine's stack can only be joined.
    assert_share(matching(stacks, "gcBgMarkWorker.func2"),
                 r"^[^;]+;(runtime.goexit;([^;]+gowrap1;)?runtime.gcBgMarkWorker|\[truncated\]);runtime.systemstack;")


def assert_go_changes_stacks(go, **variables):
    folder = open_folder()
    run(go, "build", "-o", folder / "switching", SOURCES / "switching.go",
        env=environment(GOCACHE=str(folder / "cache"), GOPATH=str(folder / "path"), **variables))
    stacks = user_stacks(record(folder / "switching", options=["-F", "1999"]))
    assert_share(stacks, r"^(?!.*\[truncated\])", share=0.98)
    main = r"^[^;]+;runtime.goexit;runtime.main;main.main;"
    assert_share(matching(stacks, ";spin_in_c$"), main + "main.callC;.*;runtime.asmcgocall;.*spin_in_c$")
    assert_share(matching(stacks, ";main.callback;"),
                 main + "main.callThroughC;.*;calls_back;callback;crosscall2;runtime.cgocallback;")
    assert_share(matching(stacks, ";runtime.copystack"),
                 r"^[^;]+;runtime.goexit;.*(main.descend;runtime.morestack|runtime.shrinkstack);", share=0.9)
    assert matching(stacks, main + "main.allocate;.*;runtime.systemstack;")
    assert matching(stacks, main + "main.readClock;time.Now;.*clock_gettime")


def test_go_through_its_system_stack_morestack_and_cgo():
    assert_go_changes_stacks(tool("go"))


def test_rust_shows_its_inlined_iterators():
    program = open_folder() / "iterators"
    run(tool("rustc"), "-O", "-g", "-o", program, SOURCES / "iterators.rs")
    profile = record(program, engine="perf")
    assert_share(matching(user_stacks(profile), ";iterators::mix"),
                 r"^[^;]+;_start;.*;iterators::main;iterators::total;"
                 r".*Map.*fold.*Filter.*fold.*;iterators::mix")
    assert not any("::h" in row["name"][-19:-16] for row in report(profile)["rows"])
