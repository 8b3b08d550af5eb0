"""Reading the Firefox Profiler's files: Gecko, processed in old and new versions, and samply's bare addresses."""
import json
import re

import pytest

from harness import EXAMPLES, cairn, compile_program, corpus, folded, info, rows, run, tool


def read(document, *options):
    return folded("-", *options, input=json.dumps(document))


def processed(names, samples, **thread):
    """One stack of these frames, in the layout of version 49, which samply writes."""
    count = len(names)
    return {"meta": {"preprocessedProfileVersion": 49}, "libs": [], "threads": [{
        "name": "app", "pid": "7.1", "tid": 7, "stringArray": names, "samples": samples,
        "stackTable": {"prefix": [None, *range(count - 1)], "frame": list(range(count))},
        "frameTable": {"func": list(range(count))}, "funcTable": {"name": list(range(count))}, **thread}]}


@pytest.mark.parametrize("name", ["gecko-2.json", "processed-3.json"])
def test_public_files_with_their_keys_in_any_order(name):
    path = corpus(f"firefox/{name}")
    assert info(path)["samples"] == 21 and rows(path)["frobnicate"]["module"] == "blargh"
    assert folded("-", input=json.dumps(json.loads(path.read_text()), sort_keys=True, indent=1)) == folded(path)


@pytest.mark.parametrize("name", ["perf-script/perf-dd-stacks-01.txt", "folded/fractional.folded",
                                  "trace-event/simple.json", "pprof/labelframes.pprof"])
def test_what_cairn_writes_comes_back(name, tmp_path):
    cairn("convert", corpus(name), "--to", "firefox", "-o", tmp_path / "out.json")
    assert ({name: (row["self"], row["total"]) for name, row in rows(tmp_path / "out.json").items()} ==
            {name: (row["self"], row["total"]) for name, row in rows(corpus(name)).items()})


def test_a_recording_of_the_developer_tools_holds_a_profile():
    path = corpus("firefox/gecko-2.json")
    markers = [{"name": "Styles", "start": 1.5, "end": 2.5}] * 2000
    assert read({"label": "", "duration": 7.5, "markers": markers, "profile": json.loads(path.read_text()),
                 "version": 2}) == folded(path)


def test_weights_times_and_cpu_time():
    document = processed(["main", "wait"], {"stack": [0, None, 1], "timeDeltas": [1000, 1, 9], "weight": [1, 1, 9],
                                            "threadCPUDelta": [900, 0, 20]})
    document["meta"]["sampleUnits"] = {"threadCPUDelta": "µs"}
    assert read(document) == {"app;main": 1, "app;main;wait": 9}
    assert read(document, "--metric", "cpu") == {"app;main": 900_000, "app;main;wait": 20_000}
    assert read(document, "--time", "5ms..") == {"app;main;wait": 9}


def test_bare_addresses_are_named_from_the_binary_that_ran(tmp_path):
    program = compile_program(tmp_path / "calls", EXAMPLES / "calls.c", "-pthread", "-no-pie")
    address = int(re.search(r"(\w+) t leaf", run(tool("nm"), program).stdout)[1], 16) - 0x400000
    build_id = re.search(r"Build ID: (\w+)", run(tool("readelf"), "-n", program).stdout)[1]
    document = processed([hex(address)], {"stack": [0], "time": [0]}, resourceTable={"lib": [0], "name": [0]},
                         frameTable={"func": [0], "address": [address]}, funcTable={"name": [0], "resource": [0]})
    document["libs"] = [{"name": "calls", "path": str(program), "codeId": build_id}]
    assert read(document) == {"app;leaf": 1}
    document["libs"][0]["codeId"] = "ab" * 20
    assert read(document) == {f"app;calls+{address:#x}": 1}


def test_the_locations_of_gecko():
    locations = ["start (in libc.so) + 12", "run (https://a.example/x.js:3:7)[2]", "https://a.example/y.js:9", "GC: 2"]
    thread = {"name": "main", "stringTable": locations,
              "samples": {"data": [[3, 0.5]], "schema": {"stack": 0, "time": 1}},
              "stackTable": {"schema": {"prefix": 0, "frame": 1}, "data": [[None, 0], [0, 1], [1, 2], [2, 3]]},
              "frameTable": {"schema": {"location": 0, "line": 1}, "data": [[0], [1, 4], [2], [3]]}}
    document = {"meta": {"stackwalk": 1}, "libs": [], "threads": [thread]}
    assert read(document) == {"main;start;run;(anonymous);GC: 2": 1}


@pytest.mark.parametrize("table, words", [({"prefix": [1, 0], "frame": [0, 1]}, "is its own caller"),
                                          ({"prefix": [None], "frame": [0]}, "stack 1 is not in"),
                                          ({"prefix": [None, 0], "frame": [0, 5]}, "a frame that the tables lack")])
def test_damaged_tables(table, words):
    document = processed(["a", "b"], {"stack": [1], "time": [0]}, stackTable=table)
    assert words in cairn("report", "-", input=json.dumps(document), status=1).stderr
