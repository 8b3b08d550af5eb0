"""The portable file needs nothing of the system that it runs on; and the package for arm64."""
import platform
import shutil

import pytest

from arm64 import machine, new_path, portable
from harness import EXAMPLES, ROOT, compile_program, need, parse_folded, run, tool
from recording import ENGINES, IS_ROOT, environment, weight_under
from roots import debian_root

OWN_ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
OLDER_DEBIAN = "bullseye"
# The mounts end with the namespace.
ENTER = 'cd "$0" && mount -t proc proc proc && mount -t sysfs sysfs sys && exec chroot . "$@"'


def prepare(root):
    need(IS_ROOT, "root")
    for name in "proc", "sys", "tmp":
        (root / name).mkdir(exist_ok=True)
    shutil.copy(portable(OWN_ARCHITECTURE), root / "cairn")
    return lambda *command, **variables: run(tool("unshare"), "--mount", "sh", "-c", ENTER, root, *command,
                                             env=environment(**variables))


@pytest.fixture
def bare_root(tmp_path):
    compile_program(tmp_path / "shares", EXAMPLES / "shares.c", "-static")
    return prepare(tmp_path)


@pytest.mark.parametrize("engine", ENGINES)
def test_it_records_and_reports_in_a_root_without_libraries(bare_root, tmp_path, engine):
    bare_root("/cairn", "record", "--engine", engine, "--", "/shares", 3000)
    stacks = parse_folded(bare_root("/cairn", "convert", "--to", "folded").stdout)
    assert weight_under(stacks, "_start", "main", "a") > 0.9 * sum(stacks.values())
    assert "%" in bare_root("/cairn", "annotate", "c", "--asm").stdout
    bare_root("/cairn", "view", "-o", "page.html")
    assert (tmp_path / "page.html").stat().st_size > 50000


def test_it_profiles_the_heap_of_an_older_debians_program():
    inside = prepare(debian_root(OWN_ARCHITECTURE, OLDER_DEBIAN, "perl-base"))
    inside("/cairn", "record", "--heap", "--", "/usr/bin/perl", "-e", "my @kept = map { 'x' x 1000000 } 1..50")
    stacks = parse_folded(inside("/cairn", "convert", "--to", "folded", "--metric", "alloc-bytes").stdout)
    assert weight_under(stacks, "main", "perl_run") > 45e6


@pytest.mark.parametrize("engine", ENGINES)
def test_it_records_in_an_older_debians_root(engine):
    inside = prepare(debian_root(OWN_ARCHITECTURE, OLDER_DEBIAN, "perl-base"))
    inside("/cairn", "record", "--engine", engine, "--", "/usr/bin/perl", "-e", "$x += $_ for 1..1e7")
    stacks = parse_folded(inside("/cairn", "convert", "--to", "folded").stdout)
    assert weight_under(stacks, "_start", "main", "perl_run") > 0.9 * sum(stacks.values())


def test_doctor_says_what_it_lacks(bare_root):
    report = bare_root("/cairn", "doctor").stdout
    lacking = [line.split()[1] for line in report.split("\n\n")[1].splitlines() if line.startswith("  no ")]
    assert "portable" in report and {"CTF", "debuginfod"} <= set(lacking)


def test_the_package_for_arm64_works_on_arm64():
    run("make", "-C", ROOT, "deb", "ARCH=arm64", timeout=1800)
    package = next(ROOT.glob("build*/cairn_*_arm64.deb"))
    assert "libdw1" in run("dpkg-deb", "--field", package, "Depends").stdout
    files = new_path("package")
    run("dpkg-deb", "--extract", package, files)
    assert (files / "usr" / "share" / "man" / "man1" / "cairn-record.1").exists()
    cairn = files / "usr" / "bin" / "cairn"
    machine().run(cairn, "record", "-o", files / "profile.cairn", "--", "python3", "-c", "sum(range(10**6))")
    assert "Py_BytesMain" in machine().run(cairn, "report", "--all", files / "profile.cairn").stdout
