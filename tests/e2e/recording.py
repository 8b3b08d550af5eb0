"""Recording in tests: the bpf engine as root, and the perf engine as an ordinary user."""
import atexit
import functools
import os
import pwd
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

from harness import CAIRN, compile_program, info, need, run, tool

ENGINES = ["bpf", "perf"]
IS_ROOT = os.geteuid() == 0
NOBODY = pwd.getpwnam("nobody")
CAPABILITIES = 1 << 14 | 1 << 19 | 1 << 34 | 1 << 38 | 1 << 39  # ipc_lock, sys_ptrace, syslog, perfmon, bpf


def open_folder():
    """A new folder that every user can enter and write, unlike pytest's. It lasts until the tests end."""
    folder = Path(tempfile.mkdtemp(prefix="cairn-test-", dir="/tmp"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    folder.chmod(0o777)
    return folder


@functools.cache
def public_cairn():
    """A copy of Cairn that every user can run, wherever the build is."""
    return Path(shutil.copy(CAIRN, open_folder()))


def give_capabilities(path):
    """As the manual's setcap command does, for nobody's group alone."""
    need(IS_ROOT and not os.statvfs(path).f_flag & os.ST_NOSUID, "root, and a /tmp that honours capabilities")
    need_engine("bpf")
    os.chown(path, 0, NOBODY.pw_gid)
    os.chmod(path, 0o750)
    os.setxattr(path, "security.capability",
                struct.pack("<5I", 0x02000001, CAPABILITIES % 2**32, 0, CAPABILITIES >> 32, 0))


def unprivileged():
    """Options for subprocess that make the program run as an ordinary user."""
    return {"user": NOBODY.pw_uid, "group": NOBODY.pw_gid, "extra_groups": []} if IS_ROOT else {}


def user_of(engine):
    return unprivileged() if engine == "perf" else {}


def environment(**additions):
    """Without the variables by which Cairn, under `sudo make test`, would run commands as the caller."""
    return {**{key: value for key, value in os.environ.items() if not key.startswith("SUDO_")}, **additions}


@functools.cache
def _works(engine):
    return run(public_cairn(), "record", "--engine", engine, "-o", "/dev/null", "--", "true",
               status=None, env=environment(), **user_of(engine)).returncode == 0


def need_engine(engine):
    need(_works(engine), "root and a kernel with BPF" if engine == "bpf" else "perf_event_paranoid <= 2")


class Recording:
    """`cairn record ARGUMENTS`, started in the background in a new open folder, with cpu-clock by default."""

    def __init__(self, *arguments, engine="bpf", prefix=(), **options):
        need_engine(engine)
        arguments = [str(word) for word in arguments]
        own = arguments[:arguments.index("--")] if "--" in arguments else arguments
        self.profile = open_folder() / "profile.cairn"
        self.process = subprocess.Popen(
            [*prefix, public_cairn(), "record", "--engine", engine, "-o", self.profile,
             *([] if "-e" in own else ["-e", "cpu-clock"]), *arguments],
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
               "text": True, "cwd": self.profile.parent, "env": environment(), **user_of(engine), **options})
        self.stdout = self.stderr = ""

    def wait_for(self, words):
        """Reads Cairn's messages up to the first line with these words."""
        line = ""
        while words not in line:
            line = self.process.stderr.readline()
            self.stderr += line
            assert line, self.stderr
        return self

    def finish(self, status=0, timeout=120):
        """Waits for the end, checks the exit status, and gives the profile's path."""
        try:
            self.stdout, rest = self.process.communicate(timeout=timeout)
        finally:
            self.process.kill()
        self.stderr += rest
        assert self.process.returncode == status, self.stderr
        assert "Sanitizer" not in self.stderr and "runtime error" not in self.stderr, self.stderr
        return self.profile


def record(*command, engine="bpf", options=(), status=0, **process_options):
    """Records a command and gives the profile's path. For the perf engine, build it in an open_folder()."""
    return Recording(*options, "--", *command, engine=engine, **process_options).finish(status)


def record_jit(*command, engine="bpf"):
    """Records a runtime that writes files under its pid in /tmp, and removes them. Pids come round again, and
    the runtime could not write over what another user's process has left, so that goes first."""
    recording = Recording("--", "sh", "-c", 'echo $$; read -r _; exec "$@"', "sh", *command, engine=engine,
                          stdin=subprocess.PIPE)
    pid = int(recording.process.stdout.readline())

    def remove_files():
        for name in [f"perf-{pid}.map", f"jit-{pid}.dump"]:
            Path("/tmp", name).unlink(missing_ok=True)

    remove_files()
    try:
        return recording.finish()
    finally:
        remove_files()


@functools.cache
def program(source):
    """A C program built once, where every user can run it."""
    return compile_program(open_folder() / source.stem, source, "-pthread")


def on_one_cpu():
    return [tool("taskset"), "-c", str(min(os.sched_getaffinity(0)))]


def weight_under(stacks, *names):
    """The sum over the folded stacks that have all of these frames."""
    return sum(weight for stack, weight in stacks.items() if set(names) <= set(stack.split(";")))


def whole_share(profile):
    """The share of complete and joined stacks, of which there must be some. An ordinary user's ring holds
    64 ms, for which a busy machine may keep Cairn waiting, so there a lost sample counts as one that is not whole."""
    facts = info(profile)
    assert facts["samples"] >= 50 and (facts["lost"] == 0 or facts["engine"] == "perf"), facts
    return (facts["stacks"]["complete"] + facts["stacks"]["joined"]) / (facts["samples"] + facts["lost"])
