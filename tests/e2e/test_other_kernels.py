"""What `record` says where the kernel is set up otherwise. Mounts over its files make it look that way."""
import re

import pytest

from harness import EXAMPLES, PROGRAMS, compile_program, need, run, tool
from recording import IS_ROOT, NOBODY, environment, need_engine, open_folder, program, public_cairn


def after_mounting(mount, *command):
    """Runs the command in a mount namespace of its own, so the machine does not change."""
    need(IS_ROOT and run(tool("unshare"), "--mount", "true", status=None).returncode == 0, "mount namespaces")
    return run(tool("unshare"), "--mount", "sh", "-c", f'mount {mount} && exec "$@"', "sh", *command,
               status=None, cwd=open_folder(), env=environment())


@pytest.mark.parametrize("options, level", [(["--off-cpu"], 1), (["-a"], 0), (["-a", "--off-cpu"], 0)])
def test_each_remedy_is_enough_at_debians_default(tmp_path, options, level):
    (tmp_path / "setting").write_text("3\n")
    result = after_mounting(f"--bind {tmp_path}/setting /proc/sys/kernel/perf_event_paranoid",
                            tool("setpriv"), f"--reuid={NOBODY.pw_uid}", public_cairn(), "record", *options,
                            "--", "true")
    assert result.returncode == 1
    assert f"+ep {public_cairn()} && sudo sysctl kernel.perf_event_paranoid=2\n" in result.stderr
    assert f"\n  sudo sysctl kernel.perf_event_paranoid={level}    # it is 3 now" in result.stderr


def test_a_kernel_without_btf_gets_the_perf_engine():
    need_engine("bpf")
    deep = program(EXAMPLES / "deep.c")
    result = after_mounting("-t tmpfs none /sys/kernel/btf", public_cairn(), "record", "--", deep, 8, 0.2)
    assert result.returncode == 0 and "leaf" in result.stderr
    assert re.search("engine perf.*; not bpf, as this kernel has no BTF", result.stderr)


def on_other_machine(*options, status=0, **settings):
    library = compile_program(open_folder() / "other.so", PROGRAMS / "other_machine.c", "-shared", "-fPIC")
    return run(public_cairn(), "record", "-o", "/dev/null", *options, "--", "true", status=status,
               env=environment(LD_PRELOAD=str(library), ASAN_OPTIONS="verify_asan_link_order=0", **settings)).stderr


def test_a_kernel_that_can_freeze_gets_the_perf_engine():
    need_engine("bpf")
    debian = {"UNAME_RELEASE": "6.1.0-9-amd64", "UNAME_VERSION": "#1 SMP PREEMPT_DYNAMIC Debian 6.1.27-1 (2023-05-08)"}
    assert re.search("engine perf.*; not bpf, as Linux 6.1.27 can freeze", on_other_machine(**debian))
    assert "can freeze" in on_other_machine("--engine", "bpf", status=1, **debian)


def test_a_counter_that_never_fires():
    need_engine("perf")
    assert re.search("cpu-clock at .*; not cycles, as .* never fires", on_other_machine(DEAD_COUNTERS="1"))
    assert "use -e cpu-clock" in on_other_machine("-e", "cycles", status=1, DEAD_COUNTERS="1")


def test_a_limit_that_the_kernel_lowers_while_recording(tmp_path):
    need_engine("bpf")
    (tmp_path / "limit").write_text("100000\n")
    result = after_mounting(f"--bind {tmp_path}/limit /proc/sys/kernel/perf_event_max_sample_rate", public_cairn(),
                            "record", "--", "sh", "-c", f"echo 750 > {tmp_path}/limit")
    assert "the kernel lowered its limit to 750 samples a second" in result.stderr
