"""Each sample is resolved against the code that was mapped when it was taken."""
import functools
import shlex
import shutil
import subprocess

import pytest

from harness import cairn, folded, need, run, tool
from recording import ENGINES, IS_ROOT, Recording, open_folder, record
from stacks import SOURCES, assert_share, build, matching, total, user_stacks

PADDING = {"first": 200, "other": 1000}


@functools.cache
def plugin(name, *flags):
    """Code of the same size and place for each name, but with other unwind rules."""
    return build(name, SOURCES / "plugin.c", f"-DNAME=in_{name}", f"-DPADDING={PADDING[name]}", *flags)


def whole(name):
    return rf"^[^;]+;_start;.*;main;run;in_{name}(;|$)"


def record_script(script, engine, **words):
    quoted = {name: shlex.quote(str(word)) for name, word in words.items()}
    return user_stacks(record("sh", "-ec", script.format(**quoted), engine=engine))


@pytest.mark.parametrize("engine", ENGINES)
def test_one_library_after_another_at_the_same_address(engine):
    libraries = [plugin(name, "-shared", "-fPIC") for name in PADDING]
    recording = Recording("--", build("host", SOURCES / "host.c"), *libraries * 2, engine=engine)
    stacks = user_stacks(recording.finish())
    assert len(set(recording.stdout.split())) == 1
    for name in PADDING:
        assert_share(matching(stacks, f"^{name};"), whole(name), share=0.95)


@pytest.mark.parametrize("engine", ENGINES)
def test_exec_of_a_program_at_the_same_address(engine):
    programs = {name: plugin(name, "-no-pie") for name in PADDING}
    stacks = record_script("{first}; exec {other}", engine, **programs)
    for name in PADDING:
        assert_share(matching(stacks, f"^{name};.*;in_"), whole(name))


@pytest.mark.parametrize("engine", ENGINES)
def test_processes_that_live_two_milliseconds(engine):
    stacks = record_script("for i in $(seq 100); do {program} 0.002; done", engine, program=plugin("first"))
    assert total(matching(stacks, whole("first"))) >= 100
    assert_share(matching(stacks, "^first;"), r"^first;(?!\[truncated\])", share=0.98)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_program_deleted_while_it_runs(engine):
    copy = open_folder() / "deleted"
    script = "cp {first} {copy}; exec 3<{copy}; rm {copy}; /proc/self/fd/3 0.5"
    assert_share(matching(record_script(script, engine, first=plugin("first"), copy=copy), ";in_|truncated"),
                 whole("first"), share=0.95)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("replace", ["rm {path}; cp {other} {path}", "cp {other} {path}"],
                         ids=["anew", "in place"])
@pytest.mark.parametrize("flags", [(), ("-Wl,--build-id=none",)], ids=["build id", "no build id"])
def test_a_program_rebuilt_during_the_recording(flags, replace, engine):
    folder = open_folder()
    for name in PADDING:
        (folder / name).symlink_to("program")
    script = "cp {first} {path}; {folder}/first 0.2; " + replace + "; {folder}/other 0.05"
    stacks = record_script(script, engine, folder=folder, path=folder / "program",
                           **{name: plugin(name, *flags) for name in PADDING})
    assert total(matching(stacks, "^first;")) > 50 and not matching(stacks, "^first;.*in_other")
    assert_share(matching(stacks, "^other;.*;in_"), whole("other"))


@pytest.mark.parametrize("replace", ["rm {path}; cp -p {other} {path}", "cp -p {other} {path}"],
                         ids=["anew", "in place"])
def test_a_program_rebuilt_before_the_recorder_could_open_it(replace):
    folder = open_folder()
    script = "cp {first} {path}; kill -STOP $PPID; {path} 0.05; " + replace + "; kill -CONT $PPID"
    stacks = record_script(script, "bpf", path=folder / "program", **{name: plugin(name) for name in PADDING})
    assert total(matching(stacks, r"^program;.*program\+0x")) > 10 and not matching(stacks, "in_other")


def perf_record(data, *options):
    return [tool("perf"), "record", "-N", "-e", "cpu-clock:u", "--call-graph", "dwarf", "-o", data, *options]


def test_perf_records_unharmed_while_cairn_does(tmp_path):
    recording = Recording("--", "cat", stdin=subprocess.PIPE).wait_for("recording with")
    recorded = run(*perf_record(tmp_path / "perf.data"), plugin("first"), status=None)
    recording.finish()
    assert recorded.returncode == 0, recorded.stderr
    assert "in_first" in run(tool("perf"), "script", "-i", tmp_path / "perf.data", "-F", "ip,sym").stdout


def test_cairn_records_unharmed_while_perf_asks_for_build_ids(tmp_path):
    profile = record(*perf_record(tmp_path / "perf.data", "--buildid-mmap"), plugin("first"), 0.2,
                     options=["--sampling", "task"])
    assert_share(matching(user_stacks(profile), "^first;.*(;in_|truncated)"), whole("first"), share=0.95)


def test_a_program_rebuilt_after_perf_recorded_it(tmp_path):
    program = shutil.copy(plugin("first"), tmp_path / "program")
    data = tmp_path / "perf.data"
    recorded = run(*perf_record(data, "--buildid-mmap"), program, status=None)
    need(recorded.returncode == 0, "permission to run perf record")
    assert matching(folded(data), whole("first"))
    shutil.copy(plugin("other"), program)
    result = cairn("convert", "--to", "folded", data)
    assert "in_other" not in result.stdout and "program+0x" in result.stdout
    assert str(program) in result.stderr


def test_a_container_that_has_gone():
    need(IS_ROOT and run(tool("unshare"), "-mpf", "true", status=None).returncode == 0, "mount namespaces")
    inside = "mount -t tmpfs none $1; cp $2 $1/contained; $1/contained 0.5"
    stacks = user_stacks(record("unshare", "-mpf", "sh", "-ec", inside, "sh", open_folder(), plugin("first")))
    assert_share(matching(stacks, "^contained;.*(;in_|truncated)"), whole("first"), share=0.95)
