"""A Cairn with file capabilities holds them only where it must; and its downloads, from a server of our own."""
import os
import select
import shutil
import signal
import socket
import subprocess

import pytest

from harness import EXAMPLES, compile_program, folded, info, run
from recording import (Recording, environment, give_capabilities, open_folder, program, public_cairn, unprivileged,
                       weight_under)


@pytest.fixture(scope="module")
def capable():
    copy = shutil.copy(public_cairn(), open_folder())
    give_capabilities(copy)
    return copy


@pytest.fixture(scope="module")
def without_debug_information():
    return compile_program(open_folder() / "deep", EXAMPLES / "deep.c", "-g0")


def asking(server):
    return environment(DEBUGINFOD_URLS=f"http://127.0.0.1:{server.getsockname()[1]}", no_proxy="127.0.0.1",
                       DEBUGINFOD_CACHE_PATH=str(open_folder()), DEBUGINFOD_MAXTIME="600", DEBUGINFOD_TIMEOUT="600",
                       ASAN_OPTIONS="detect_leaks=0")  # libdebuginfod leaks when a download is cancelled


def test_no_thread_has_them_on_while_it_records(capable):
    script = "for i in 1 2 3 4 5; do sleep 0.02; cat /proc/$PPID/task/*/status | grep CapEff | sort -u; echo; done"
    shown = run(capable, "record", "--", "sh", "-c", script, cwd=open_folder(), **unprivileged())
    assert "engine bpf" in shown.stderr and "CapEff:\t0000000000000000" in shown.stdout.split("\n\n")


@pytest.mark.parametrize("engine", ["bpf", "perf"])
def test_they_still_serve_for_the_process_of_another_user(capable, engine):
    folder = open_folder()
    with subprocess.Popen([program(EXAMPLES / "deep.c"), "8", "60"], stdout=subprocess.DEVNULL) as target:
        ticks = f'$(cut -d" " -f14 /proc/{target.pid}/stat)'
        try:
            run(capable, "record", "--engine", engine, "-e", "cpu-clock", "-p", target.pid, "--",
                "sh", "-c", f'start={ticks}; until [ {ticks} -gt $((start + 15)) ]; do sleep 0.05; done',
                cwd=folder, **unprivileged())
        finally:
            target.kill()
    assert weight_under(folded(folder / "profile.cairn"), "main", "leaf") > 0
    assert not [text for text in info(folder / "profile.cairn")["warnings"] if "kallsyms" in text]


def test_they_are_given_up_before_a_file_is_read(capable):
    folder = open_folder()
    os.mkfifo(folder / "pipe", 0o644)
    terminal, its_side = os.openpty()
    with subprocess.Popen([capable, "top", folder / "pipe"], stdout=its_side, stderr=its_side,
                          **unprivileged()) as reader:
        with open(folder / "pipe", "w"), open(f"/proc/{reader.pid}/status") as status:
            assert "CapPrm:\t0000000000000000\n" in status.read()
    os.close(terminal)
    os.close(its_side)


def test_with_them_no_server_is_asked(capable, without_debug_information):
    with socket.create_server(("127.0.0.1", 0)) as server:
        run(capable, "record", "--", without_debug_information, "8", "0.1", cwd=open_folder(), env=asking(server),
            **unprivileged())
        assert not select.select([server], [], [], 0)[0]


def test_ctrl_c_stops_a_download_and_keeps_the_recording(without_debug_information):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        recording = Recording("--", without_debug_information, "8", "0.1", engine="perf", env=asking(silent))
        assert select.select([silent], [], [], 120)[0]
        recording.process.send_signal(signal.SIGINT)
        profile = recording.finish()
    assert "were interrupted" in recording.stderr and weight_under(folded(profile), "main", "leaf") > 0
