"""Real programs, as Debian ships them: their stacks are whole, and no sample is lost."""
import shutil

import pytest

import servers
from harness import EXAMPLES, PROGRAMS, folded, info, need, run, tool
from recording import ENGINES, Recording, open_folder, record, weight_under, whole_share

LEAST_SHARE = {"bpf": 0.995, "perf": 0.99}
TWICE = ["sh", "-c", '"$@" && "$@"', "sh"]  # for enough samples to tell 99% from 99.5%


@pytest.mark.parametrize("compiler, engine", [("clang++", "bpf"), ("clang++", "perf"), ("g++", "bpf")])
def test_cpp_compilers(compiler, engine):
    source = shutil.copy(EXAMPLES / "words.cpp", open_folder())
    profile = record(*TWICE, tool(compiler), "-O2", "-c", source, engine=engine)
    assert whole_share(profile) >= LEAST_SHARE[engine]


@pytest.mark.parametrize("engine", ENGINES)
def test_rustc(engine):
    source = shutil.copy(PROGRAMS / "count_words.rs", open_folder())
    profile = record(*TWICE, tool("rustc"), "-O", source, engine=engine)
    assert whole_share(profile) >= LEAST_SHARE[engine]


def test_python_and_the_size_of_its_file():
    profile = record(tool("python3-dbg"), EXAMPLES / "parse.py")
    assert whole_share(profile) >= LEAST_SHARE["bpf"]
    stacks = folded(profile)
    assert weight_under(stacks, "_start", "Py_BytesMain") > 0.95 * sum(stacks.values())
    least_perf_data_bytes = 8192 * info(profile)["samples"]  # in DWARF mode it keeps that much of each stack
    assert profile.stat().st_size * 100 <= least_perf_data_bytes


@pytest.mark.parametrize("engine", ENGINES)
def test_shell_pipeline(engine):
    pipeline = "seq 500000 | sort -r | sed s/1/one/ | gzip | sha256sum"
    profile = record("sh", "-c", pipeline, engine=engine)
    assert whole_share(profile) >= LEAST_SHARE[engine]
    assert {"sort", "sed", "gzip"} <= {stack.split(";")[0] for stack in folded(profile)}


@pytest.mark.parametrize("server, load, function", [
    (servers.redis, ["-n", 150000], "processCommand"),
    (servers.postgres, ["-t", 1500], "PostgresMain"),
], ids=["redis", "postgres"])
def test_attached_to_a_server(server, load, function):
    tool("redis-server")
    need((servers.POSTGRES_BIN / "initdb").exists(), "PostgreSQL")
    with server() as (pid, client):
        recording = Recording("-p", pid).wait_for("recording")
        run(*client, *load)
        recording.process.terminate()
        profile = recording.finish()
    assert whole_share(profile) >= LEAST_SHARE["bpf"]
    assert weight_under(folded(profile), function) > 0
