"""Names in Go, Rust, Node.js and Java programs, and names that come after the recording."""
import re
import shutil
import signal
import socket
import subprocess
import time
import urllib.request

import pytest

from harness import EXAMPLES, PROGRAMS, cairn, compile_program, folded, run, tool
from recording import environment, need_engine, open_folder, record, record_jit
from servers import free_port
from symbolizing import assert_whole_chain, build_chain, split_off_debug_file, symbolize


def stacks_matching(profile, pattern, *options):
    return [stack for stack in folded(profile, *options) if re.search(pattern, stack)]


def test_stripped_go(tmp_path):
    run(tool("go"), "build", "-ldflags=-s -w", "-o", tmp_path / "spin", PROGRAMS / "spin.go",
        env=environment(GOCACHE=str(tmp_path / "cache"), GOPATH=str(tmp_path), GOTOOLCHAIN="local"))
    assert stacks_matching(record(tmp_path / "spin"),
                           r"^spin;runtime.goexit;runtime.main;main.main;main.outer;main.inner$")


@pytest.mark.parametrize("flags", [[], ["-C", "symbol-mangling-version=v0"]])
def test_rust_iterators(tmp_path, flags):
    run(tool("rustc"), "-O", "-g", *flags, "-o", tmp_path / "spin", PROGRAMS / "spin.rs")
    assert stacks_matching(record(tmp_path / "spin"), r";spin::main;spin::total;.*::fold.*;spin::total::\{")


@pytest.mark.parametrize("flag", ["--perf-basic-prof", "--perf-prof"])
def test_node(flag):
    profile = record_jit(tool("node"), flag, PROGRAMS / "spin.js")
    assert stacks_matching(profile, r"^node;_start;.*node::Start.*spin\.js", "--full-names")


def test_java_writes_its_map_at_exit():
    classes = open_folder()
    run(tool("javac"), "-d", classes, PROGRAMS / "Spin.java")
    profile = record_jit(tool("java"), "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit",
                         "-XX:+PreserveFramePointer", "-cp", classes, "Spin")
    assert stacks_matching(profile, r"JavaCalls::call_helper;.*Spin\.(hotLoop|main)")


def test_map_that_is_a_fifo():
    script = (f"const map = `/tmp/perf-${{process.pid}}.map`; child_process.execFileSync('mkfifo', [map]);"
              f"require('{PROGRAMS / 'spin.js'}')")
    profile = record_jit(tool("node"), "-e", script)
    assert "not a regular file" in cairn("report", profile).stderr


def test_library_truncated_while_in_use(tmp_path):
    library = compile_program(tmp_path / "shares.so", EXAMPLES / "shares.c", "-shared", "-fPIC")
    script = (f"import ctypes, os, threading, time\nmain = ctypes.CDLL('{library}').main\n"
              f"threading.Thread(target=main, args=(1, None), daemon=True).start()\n"
              f"time.sleep(0.3)\nos.truncate('{library}', 0)\nmain(1, None)")
    assert folded(record(tool("python3"), "-c", script, status=128 + signal.SIGBUS, cwd=tmp_path))


def test_naming_afterwards(tmp_path):
    program = tmp_path / "spin"
    run(tool("rustc"), "-O", "-g", "-o", program, PROGRAMS / "spin.rs")
    debug_file = split_off_debug_file(program, tmp_path / "debug" / "spin.debug")
    profile = record(program)
    program.unlink()
    assert not stacks_matching(profile, "spin::total")
    cairn("convert", profile, "--to", "cairn", "--debug-dir", debug_file.parent, "-o", tmp_path / "named")
    shutil.rmtree(debug_file.parent)
    assert stacks_matching(tmp_path / "named", r";spin::main;spin::total;.*::fold")
    assert sum(folded(tmp_path / "named").values()) == sum(folded(profile).values())


def client_environment(tmp_path, port, **more):
    return environment(DEBUGINFOD_URLS=f"http://127.0.0.1:{port}", no_proxy="127.0.0.1",
                       DEBUGINFOD_CACHE_PATH=str(tmp_path / "cache"), **more)


def has_scanned(port):
    try:
        metrics = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            f"http://127.0.0.1:{port}/metrics").read().decode()
    except OSError:
        return False
    return re.search(r"^found_debuginfo_total\S* [1-9]", metrics, re.MULTILINE)


def test_debuginfod(tmp_path):
    program, address = build_chain(tmp_path)
    served = split_off_debug_file(program, tmp_path / "served" / "chain.debug").parent
    port = free_port()
    fence = compile_program(tmp_path / "fence.so", PROGRAMS / "loopback_only.c", "-shared", "-fPIC")
    with subprocess.Popen([tool("debuginfod"), "-p", port, "-d", tmp_path / "index", "-F", served],
                          stderr=subprocess.DEVNULL,
                          env=environment(DEBUGINFOD_URLS="", LD_PRELOAD=str(fence))) as server:
        try:
            deadline = time.monotonic() + 60
            while not has_scanned(port):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            assert symbolize(program, [address], env=environment(DEBUGINFOD_URLS="")).state == "stripped"
            assert_whole_chain(program, address, env=client_environment(tmp_path, port))
        finally:
            server.kill()


def test_debuginfod_that_never_answers(tmp_path):
    program, address = build_chain(tmp_path, "-g0")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        # libdebuginfod leaks a stream's buffer when a download is cancelled.
        answers = symbolize(program, [address], env=client_environment(
            tmp_path, silent.getsockname()[1], DEBUGINFOD_MAXTIME="1", ASAN_OPTIONS="detect_leaks=0"))
    assert answers.chains[0][0].name == "outer" and "took more than 1 s" in answers.warnings


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_naming_a_module_that_was_missing(tmp_path, linker):
    """Its frames hold file offsets, and the debug file has lost the segments' offsets."""
    need_engine("perf")
    program = compile_program(tmp_path / "shares", EXAMPLES / "shares.c", "-no-pie", f"-fuse-ld={linker}")
    run(tool("perf"), "record", "-N", "-e", "cpu-clock:u", "-o", tmp_path / "perf.data", "--",
        "timeout", "0.3", program, status=None)
    debug_file = split_off_debug_file(program, tmp_path / "debug" / "shares.debug")
    program.unlink()
    bare = tmp_path / "bare.cairn"
    assert "no names for" in cairn("convert", tmp_path / "perf.data", "--to", "cairn", "-o", bare).stderr
    named = cairn("convert", bare, "--to", "folded", "--debug-dir", debug_file.parent)
    assert re.search(r";c \d+$", named.stdout, re.MULTILINE) and "no names for" not in named.stderr
