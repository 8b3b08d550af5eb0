"""`cairn record -- COMMAND`: how it treats the command, the file and the user, and how it fails."""
import os
import pty
import resource
import shutil
import signal
import subprocess
import time

import pytest

from harness import EXAMPLES, PROGRAMS, cairn, compile_program, folded, info, need, run, tool
from recording import (CAPABILITIES, ENGINES, IS_ROOT, NOBODY, Recording, environment, give_capabilities,
                       need_engine, on_one_cpu, open_folder, program, public_cairn, record, unprivileged, weight_under)


@pytest.fixture
def deep():
    return program(EXAMPLES / "deep.c")


def attempt(*arguments, status, **options):
    """Cairn's messages, when it is run with nothing added to the arguments."""
    need_engine("perf")
    return run(public_cairn(), "record", *arguments, status=status,
               **{"env": environment(), "cwd": open_folder(), **options}).stderr


def metrics(profile):
    return {metric["name"]: metric for metric in info(profile)["metrics"]}


def wait_for_samples(profile, count):
    deadline = time.monotonic() + 60
    while not profile.exists() or info(profile)["samples"] < count:
        assert time.monotonic() < deadline
        time.sleep(0.2)


@pytest.mark.parametrize("engine", ENGINES)
def test_says_what_it_chose_and_found(engine, deep):
    recording = Recording("--", deep, 8, 0.3, engine=engine)
    facts = info(recording.finish())
    assert f"engine {engine}, cpu-clock at 999 Hz" in recording.stderr and "leaf" in recording.stderr
    assert recording.stdout == ""
    assert facts["engine"] == engine and facts["lost"] == 0
    assert facts["metrics"][0]["unit"] == "nanoseconds" and facts["metrics"][0]["total"] > 0.15e9


def test_defaults_and_the_fallback_for_an_ordinary_user():
    folder = open_folder()
    line = attempt("--", "true", status=0, cwd=folder, **unprivileged()).split("\n")[0]
    assert "engine perf" in line and "not bpf, as" in line
    assert set(metrics(folder / "profile.cairn")) in ({"cycles"}, {"cpu-clock"})


def test_the_command_keeps_its_streams_status_limits_and_signal_mask():
    script = "cat; ulimit -n; ls /proc/$$/fd; exec grep -E 'SigBlk|SigIgn' /proc/self/status /no/such/file"
    options = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (500, 1000)), "status": 2,
               "input": "hello\n", "env": environment()}
    need_engine("perf")
    recorded = run(public_cairn(), "record", "-o", "/dev/null", "--", "sh", "-c", script, **options)
    assert recorded.stdout == run("sh", "-c", script, **options).stdout
    record("sh", "-c", "kill -KILL $$", engine="perf", status=128 + signal.SIGKILL)


def test_ctrl_c_at_a_terminal_leaves_a_good_file(deep):
    keyboard, terminal = pty.openpty()
    recording = Recording("--", deep, 8, 60, engine="perf", stdin=terminal, prefix=[tool("setsid"), "--ctty"])
    wait_for_samples(recording.profile, 50)
    os.write(keyboard, b"\x03")
    assert cairn("report", recording.finish(128 + signal.SIGINT)).stderr == ""
    os.close(keyboard)
    os.close(terminal)


def test_a_signal_to_cairn_reaches_the_command():
    script = "trap 'exit 7' TERM; echo trapped >&2; while :; do sleep 0.02; done"
    recording = Recording("--", "sh", "-c", script, engine="perf").wait_for("trapped")
    recording.process.terminate()
    recording.finish(7)


@pytest.mark.parametrize("engine", ENGINES)
def test_what_was_flushed_survives_kill_9(engine, deep):
    recording = Recording("--", deep, 8, 60, engine=engine, start_new_session=True)
    wait_for_samples(recording.profile, 100)
    os.killpg(recording.process.pid, signal.SIGKILL)
    profile = recording.finish(-signal.SIGKILL)
    assert weight_under(folded(profile, "--weight", "samples"), "main", "descend", "leaf") >= 90
    assert "warning" in cairn("report", profile).stderr


def test_duration_ends_the_command_and_delay_skips_its_start(deep):
    assert info(record(deep, 8, 600, engine="perf", options=["-d", 0.3]))["samples"] > 0
    assert info(record(deep, 8, 0.05, engine="perf", options=["--delay", 600]))["samples"] == 0
    assert info(record(deep, 8, 600, engine="perf", options=["--delay", 0.1, "-d", 0.3]))["samples"] > 0


@pytest.mark.parametrize("engine", ENGINES)
def test_several_events_and_a_period(engine):
    options = ["-e", "page-faults:u,minor-faults", "-e", "cpu-clock"]
    profile = record(program(PROGRAMS / "service.c"), 0, engine=engine, options=options)
    assert list(metrics(profile)) == ["page-faults:u", "minor-faults", "cpu-clock"]
    faults = metrics(record("ls", engine=engine, options=["-e", "faults", "-c", 5]))["faults"]
    assert faults["unit"] == "events" and faults["total"] == 5 * faults["samples"] > 0


def test_user_and_kernel_modifiers():
    profile = record("dd", "if=/dev/urandom", "of=/dev/null", "bs=512", "count=60000",
                     options=["-e", "cpu-clock:u", "-e", "cpu-clock:k"])
    user, kernel = (folded(profile, "--mark-kernel", "--metric", f"cpu-clock:{mode}") for mode in "uk")
    assert not any("_[k]" in stack for stack in user)
    assert kernel and all(stack.endswith("_[k]") for stack in kernel)


@pytest.mark.parametrize("period", [1, 10])
def test_tracepoints_count_exactly(period):
    profile = record(*on_one_cpu(), "dd", "if=/dev/zero", "of=/dev/null",
                     "count=500", "status=none", options=["-e", "syscalls:sys_enter_write", "-c", period])
    facts = info(profile)
    assert facts["metrics"][0]["total"] == 500
    assert facts["stacks"]["complete"] == facts["samples"] == 500 // period


def test_large_stacks_are_thinned_unless_the_rate_was_given(deep):
    recording = Recording("--", deep, 20000, 0.4)
    thinned = info(recording.finish())
    assert thinned["thinned"] > thinned["samples"] and "passed over" in recording.stderr
    periods = thinned["samples"] + thinned["thinned"]
    assert thinned["metrics"][0]["total"] == pytest.approx(periods * 1e9 / 999, rel=0.011)  # see DETUNING
    assert info(record(deep, 20000, 0.1, options=["-F", 200]))["thinned"] == 0


@pytest.mark.parametrize("engine", ENGINES)
def test_under_overload_the_target_goes_on_and_each_sample_is_counted(engine):
    service = program(PROGRAMS / "service.c")
    recording = Recording("-e", "page-faults:u", "-c", 1, "--", service, 0, engine=engine,
                          stdin=subprocess.PIPE)
    process, rounds = recording.process, 250
    assert process.stdout.readline() == "ready\n"
    process.send_signal(signal.SIGSTOP)
    process.stdin.write("x" * rounds)
    process.stdin.flush()
    assert all(process.stdout.readline() == "done\n" for _ in range(rounds))
    process.send_signal(signal.SIGCONT)
    facts = info(recording.finish())
    assert facts["lost"] > 0 and facts["lost"] + facts["samples"] >= rounds * 60
    assert "lost" in recording.stderr


def test_an_earlier_profile_is_kept_once_the_recording_starts():
    folder = open_folder()
    (folder / "profile.cairn").write_text("earlier")
    assert "command not found" in attempt("--", "no-such-command", status=1, cwd=folder)
    assert "unknown event" in attempt("-e", "nonsense", "--", "true", status=2, cwd=folder)
    assert os.listdir(folder) == ["profile.cairn"]
    attempt("--", "true", status=0, cwd=folder)
    assert (folder / "profile.cairn.old").read_text() == "earlier"


@pytest.mark.parametrize("arguments, status, words", [
    ([], 2, "say what to record"),
    (["-F", "9", "-c", "99999", "--", "true"], 2, "only one of -F and -c"),
    (["-a", "-p", "99999999"], 2, "only one of -p, -a and --cgroup"),
    (["-p", "x"], 2, "is not a process id"),
    (["-p", "99999999"], 1, "there is no process 99999999"),
    (["-C", "3-1", "--", "true"], 2, "not a list of CPUs"),
    (["-C", "9999", "--", "true"], 1, "CPU 9999 is not online"),
    (["--cgroup", "no/such"], 1, "there is no cgroup"),
    (["-F", "999999999", "--", "true"], 1, "sysctl kernel.perf_event_max_sample_rate"),
    (["-e", "cpu-clock", "-c", "5", "--", "true"], 2, "at least 10000"),
    (["-e", "faults,faults", "--", "true"], 2, "given twice"),
    (["-o", "/no/such/folder/x", "--", "true"], 1, "name another place with -o"),
    (["-o", "/dev/full", "--", "true"], 1, "No space left on device"),
    (["--", "/etc/passwd"], 1, "Permission denied"),
])
def test_failures(arguments, status, words):
    assert words in attempt(*arguments, status=status)


@pytest.mark.parametrize("option", ["--engine=bpf", "--off-cpu", "-a", "--event=cpu-clock:k"])
def test_refusals_come_with_remedies(option):
    with open("/proc/sys/kernel/perf_event_paranoid") as setting:
        if int(setting.read()) < 2:
            pytest.skip("this kernel refuses ordinary users too little")
    message = attempt(option, "--", "true", status=1, **unprivileged())
    assert "no permission" in message and "\n  sudo /" in message and "sudo setcap cap_perfmon" in message
    assert ("\n  sudo sysctl kernel.perf_event_paranoid=" in message) == (option != "--engine=bpf")


def test_a_disk_that_fills_leaves_a_readable_file_and_the_command_running(deep):
    script = f"while ! [ -e go ]; do {deep} 8 0.1; done; echo finished"
    recording = Recording("--", "sh", "-c", script, engine="perf")
    wait_for_samples(recording.profile, 50)
    size = recording.profile.stat().st_size + 100
    run(tool("prlimit"), "--pid", recording.process.pid, f"--fsize={size}", **unprivileged())
    recording.wait_for("goes on")
    (recording.profile.parent / "go").touch()
    assert weight_under(folded(recording.finish(1)), "leaf") > 0
    assert "stays readable" in recording.stderr and recording.stdout == "finished\n"


@pytest.fixture
def sudo():
    """The environment that sudo gives to root's command when nobody calls it."""
    need(IS_ROOT, "root")
    return environment(SUDO_UID=str(NOBODY.pw_uid), SUDO_GID=str(NOBODY.pw_gid))


def test_under_sudo_the_command_and_the_file_are_the_callers(sudo, deep):
    recording = Recording("--", "sh", "-c", f"id -un; id -G; echo $USER; exec {deep} 8 0.1", env=sudo)
    profile = recording.finish()
    assert recording.stdout == f"nobody\n{NOBODY.pw_gid}\nnobody\n"
    assert profile.stat().st_uid == NOBODY.pw_uid and weight_under(folded(profile), "main", "leaf") > 0


def test_under_sudo_only_the_callers_places_are_written(sudo):
    theirs, roots = open_folder(), open_folder()
    roots.chmod(0o755)
    (roots / "precious").write_text("kept")
    for name in ("profile.cairn", "profile.cairn.old"):
        (theirs / name).symlink_to(roots / "precious")
    attempt("--", "true", status=0, env=sudo, cwd=theirs)
    assert "Permission denied" in attempt("-o", roots / "precious", "--", "true", status=1, env=sudo)
    assert os.listdir(roots) == ["precious"] and (roots / "precious").read_text() == "kept"


def test_view_writes_a_page():
    folder = open_folder()
    headless = {key: value for key, value in environment(TMPDIR=str(folder)).items()
                if key not in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")}
    message = attempt("--view", "--", "true", status=0, env=headless)
    assert str(next(folder.glob("**/*.html"))) in message


def test_a_profile_can_go_to_a_pipe(deep):
    need_engine("perf")
    piped = run(public_cairn(), "record", "-o", "-", "--", deep, 8, 0.1, text=False, env=environment()).stdout
    assert b"main;descend" in cairn("convert", "-", "--to", "folded", input=piped, text=False).stdout


@pytest.mark.parametrize("options, warns", [
    (["-e", "cycles"], False),
    (["-e", "instructions"], True),
    (["-e", "r20d1"], True),
    (["-e", "instructions", "-C", "0"], False),
], ids=["on all cores", "on one kind", "raw", "on the chosen cores"])
def test_an_event_that_some_cores_of_a_hybrid_cpu_lack(options, warns):
    need(os.cpu_count() > 1, "two CPUs")
    folder = open_folder()
    atoms = "1" if os.cpu_count() == 2 else f"1-{os.cpu_count() - 1}"
    for pmu, number, cpus in ("cpu_core", "4", "0"), ("cpu_atom", "10", atoms):
        (folder / pmu).mkdir()
        (folder / pmu / "type").write_text(number)
        (folder / pmu / "cpus").write_text(cpus)
    library = compile_program(folder / "hybrid.so", PROGRAMS / "hybrid_cpu.c", "-shared", "-fPIC")
    recording = Recording(*options, "--", "true", engine="perf", env=environment(
        LD_PRELOAD=str(library), PMU_FOLDER=str(folder), ASAN_OPTIONS="verify_asan_link_order=0"))
    recording.finish()
    assert recording.stderr.count(f"{options[1]} is not sampled on CPU") == warns, recording.stderr
    assert (f" {atoms}, a kind of core" in recording.stderr) == warns


def test_only_commands_that_record_keep_capabilities():
    folder = open_folder()
    copy = shutil.copy(public_cairn(), folder)
    give_capabilities(copy)
    shown = run(copy, "record", "--", "sh", "-c", "grep -h CapPrm /proc/$PPID/status /proc/$$/status",
                cwd=folder, **unprivileged())
    assert [int(line.split()[1], 16) for line in shown.stdout.splitlines()] == [CAPABILITIES, 0]
    assert "engine bpf" in shown.stderr
    os.mkfifo(folder / "pipe", 0o644)
    with subprocess.Popen([copy, "info", folder / "pipe"], stdout=subprocess.DEVNULL, **unprivileged()) as reader:
        with open(folder / "pipe", "w") as pipe, open(f"/proc/{reader.pid}/status") as status:
            assert "CapPrm:\t0000000000000000\n" in status.read()
            pipe.write("main 1\n")
