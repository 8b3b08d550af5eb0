"""Reading the stack aggregations of DTrace and bpftrace."""
import os

import pytest

from harness import EXAMPLES, cairn, compile_program, folded, info, need, rows, run, tool

DTRACE = """\
CPU     ID                    FUNCTION:NAME
  0  64091                        :tick-60s

              genunix`read+0x20
              libc.so.1`_ZN2ns4loadEv+0xce
              0x7f00
                3

  my server
              app`operator+(Big, Big)+0x1
              app`main
               40
"""


def convert(text, *options, **more):
    return cairn("convert", "-", "--to", "folded", "--mark-kernel", *options, input=text, **more)


@pytest.mark.parametrize("text", [DTRACE, DTRACE.replace("\n", "\r\n"), DTRACE.rstrip()])
def test_dtrace(text):
    result = convert(text)
    assert result.stdout == ("0x7f00;libc.so.1`ns::load;genunix`read_[k] 3\n"
                             "my server;app`main;app`operator+ 40\n")
    assert not result.stderr
    assert rows("-", input=text)["app`main"]["module"] == "app"


def test_dtrace_with_a_message_and_cut_short():
    result = convert("dtrace: description 'profile-99' matched 1 probe\n" + DTRACE[:-18])
    assert result.stdout.endswith("genunix`read_[k] 3\n")
    assert "skipped 1 line" in result.stderr and "cut short" in result.stderr


def test_a_dtrace_key_that_is_a_number_is_no_count():
    stack = "              app`work+0x1\n              app`main\n"
    text = f"\n{5:17}\n\n{77:9}\n{2:17}\n{1234:9}\n{stack}{17:17}\n"
    assert convert(text).stdout == "1234;app`main;app`work 17\n77 2\n[unknown] 5\n"


def test_a_dtrace_key_after_the_stack():
    stack = "\n              app`work+0x1\n              app`main\n"
    result = convert(f"{stack}  {'my server':50}{3:17}\n{stack}{1234:9}{17:17}\n")
    assert (result.stdout, result.stderr) == ("1234;app`main;app`work 17\nmy server;app`main;app`work 3\n", "")


def test_dtrace_without_stacks():
    assert info("-", input=DTRACE.split("\n\n")[0])["samples"] == 0


KERNEL = "\n    vfs_read+12\n    entry_SYSCALL_64_after_hwframe+118\n"
USER = "\n    read+16\n    main+40\n"
BOTH = "main;read;entry_SYSCALL_64_after_hwframe_[k];vfs_read_[k]"


@pytest.mark.parametrize("entry, expected", [
    (f"@[{USER}]: 5", "main;read 5"),
    (f"@[{KERNEL}, {USER}, app]: 5", f"app;{BOTH} 5"),
    (f"@[{USER}, {KERNEL}, app]: 5", f"app;{BOTH} 5"),
    (f"@bytes[my app, 42, {USER}]: 4096", "my app-42/42;main;read 4096"),
    (f"@[, {USER}, app]: 5\n@[, , idle]: 2", "app;main;read 5\nidle 2"),
    ("@[\n\t7f10 read+16 (/lib/libc.so.6)\n\t5510 0x5510 ([unknown])\n]: 1", "0x5510;read 1"),
    ("@[\n, \n        leaf+1\n        main+2\n]: 1", "main;leaf 1"),
    ("@[\n    [inlined] inner+4@a.h:3\n    main+4@a.c:9\n]: 1", "main;inner_[i] 1"),
])
def test_bpftrace(entry, expected):
    result = convert(f"Attaching 1 probe...\n\n{entry}\n", "--per-thread", "--mark-inlined")
    assert (result.stdout, result.stderr) == (expected + "\n", "")


def test_bpftrace_maps_are_metrics():
    text = f"@calls[{USER}]: 2\n@bytes[{USER}]: 70\n@sizes[{USER}]: \n[1]   6 |@@@@|\n@total: 9\n"
    assert [(metric["name"], metric["total"]) for metric in info("-", input=text)["metrics"]] == [
        ("calls", 2), ("bytes", 70)]
    assert "skipped 3 lines" in convert(text).stderr


def test_bpftrace_count_too_large():
    assert "standard input:4: the count" in convert(f"@[{USER}]: {'9' * 30}\n", status=1).stderr


def test_what_bpftrace_really_prints(tmp_path):
    need(os.geteuid() == 0, "root, for bpftrace")
    program = compile_program(tmp_path / "shares", EXAMPLES / "shares.c", "-fno-omit-frame-pointer")
    script = "profile:hz:499 /pid == cpid/ { @[kstack, ustack, comm] = count(); @all = count(); }"
    result = run(tool("bpftrace"), "-e", script, "-c", f"{program} 3000", status=None)
    need("@all: " in result.stdout, "a kernel that lets bpftrace sample")
    stacks = folded("-", input=result.stdout)
    assert sum(stacks.values()) == int(result.stdout.split("@all: ")[1].split()[0])
    assert any(stack.startswith("shares;") for stack in stacks)


def test_a_line_that_only_resembles_a_bpftrace_entry_is_skipped():
    assert folded("-", input="@[\n    leaf+1\n    main+2\n]: 3\n@[\n    main+2\n@ [") == {"main;leaf": 3}
