"""Building for arm64, and recording on the emulated machine. The host's Cairn reads what was recorded."""
import atexit
import functools
import itertools
import shutil

from harness import ROOT, compile_program, run
from machine import Machine
from recording import open_folder
from roots import debian_root, packages

COMPILERS = {"gcc": ("aarch64-linux-gnu-gcc", []),
             "clang": ("clang", ["--target=aarch64-linux-gnu", "-fuse-ld=lld"])}
_numbers = itertools.count()


@functools.cache
def portable(architecture):
    run("make", "-C", ROOT, "portable", f"ARCH={architecture}", timeout=1800)
    return ROOT / "build-portable" / {"amd64": "cairn-x86_64", "arm64": "cairn-aarch64"}[architecture]


@functools.cache
def shared_folder():
    folder = open_folder()
    shutil.copy(portable("arm64"), folder / "cairn")
    return folder


@functools.cache
def machine():
    """It has the portable file as its `cairn`, and runs until renew_machine()."""
    libraries = (name for name in packages("build") if name.endswith("-dev"))
    booted = Machine("arm64", debian_root("arm64", None, *packages("guest"), *libraries), shared_folder())
    atexit.register(booted.close)
    return booted


def renew_machine(frequency):
    """After long interrupts the kernel lowers its highest sampling rate for good, and only a boot restores it."""
    if int(machine().run("cat", "/proc/sys/kernel/perf_event_max_sample_rate").stdout) < 2 * frequency:
        machine().close()
        machine.cache_clear()


def new_path(name):
    return shared_folder() / f"{next(_numbers)}-{name}"


@functools.cache
def build(source, *flags, compiler="gcc"):
    program, own_flags = COMPILERS[compiler]
    output = new_path("build") / source.stem
    output.parent.mkdir()
    return compile_program(output, source, *own_flags, "-pthread", *flags, compiler=program)


def record(*command, engine="bpf", options=()):
    profile = new_path("profile.cairn")
    renew_machine(int(options[options.index("-F") + 1]) if "-F" in options else 2000)
    machine().run("cairn", "record", "--engine", engine, "-o", profile, *options, "--", *command)
    return profile
