"""speedscope's files, V8's CPU profiles, and the Firefox Profiler's format."""
import json
from collections import Counter
from decimal import Decimal

import pytest
from exchange_inputs import random_stacks, random_trace, totals, two_events, write_folded
from harness import cairn, corpus, corpus_names, folded, info, rows


def stated_total(profile):
    scale = 10**9 if profile["unit"] == "seconds" else 1
    if profile["type"] == "sampled":
        return sum(profile["weights"]) * scale
    return (profile["events"][-1]["at"] - profile["events"][0]["at"]) * scale


@pytest.mark.parametrize("name", corpus_names("speedscope/*.json"))
def test_speedscope_corpus_totals(name):
    profiles = json.loads(corpus(name).read_text(), parse_float=Decimal)["profiles"]
    assert sum(totals(corpus(name)).values()) == round(sum(map(stated_total, profiles)))


def speedscope(*profiles):
    frames = [{"name": "a"}, {"name": "f", "file": "x.py", "line": 3}, {"name": "f", "file": "y.py"}]
    return json.dumps({"profiles": profiles, "shared": {"frames": frames}})


def events(text):
    """From "O0@1 C0@2"."""
    return [{"type": word[0], "frame": int(word[1]), "at": float(word[3:])} for word in text.split()]


def test_speedscope_events_in_time_are_calls():
    text = speedscope({"events": events("O0@0 O1@1 C1@2.5 O1@2.5 C1@3 C0@4"), "unit": "milliseconds"})
    row = rows("-", input=text)["f"]
    assert (row["calls"], row["total"], row["module"]) == (2, 2_000_000, "x.py")


def test_a_speedscope_thread_without_events_adds_no_metric():
    text = speedscope(*({"type": "evented", "events": events(each), "unit": "seconds"} for each in ("", "O0@0 C0@1")))
    assert [metric["name"] for metric in info("-", input=text)["metrics"]] == ["time"]


def test_speedscope_events_in_bytes_are_samples():
    text = speedscope({"events": events("O0@0 O1@10 C1@40 C0@45"), "unit": "bytes"})
    assert folded("-", input=text) == {"a": 15, "a;f": 30}


def test_a_cut_speedscope_file_gives_what_is_there():
    text = speedscope({"samples": [[0, 2], [0]], "weights": [2, 0.5], "unit": "none"})
    cut = text[:text.index("y.py")]
    assert folded("-", input=cut) == {"a;[frame 2]": 2, "a": 0.5}
    assert "cut short" in cairn("info", "-", input=cut).stderr


@pytest.mark.parametrize("profile, message", [
    ({"samples": [[3]], "weights": [1]}, "there is no frame 3"),
    ({"samples": [[0], [0]], "weights": [1]}, "profile 1: fewer weights than samples"),
    ({"samples": [[0]], "weights": [1e300]}, "1e+300 is out of range"),
    ({"samples": [0]}, "byte 28: expected an array, but found a number"),
    ({"events": [{"type": "X"}]}, "an event needs"),
    ({"events": events("O0@0 C1@1")}, "frame 1 closes at 1.0, but is not the innermost"),
])
def test_bad_speedscope(profile, message):
    assert message in cairn("info", "-", input=speedscope(profile), status=1).stderr


@pytest.mark.parametrize("name", corpus_names("cpuprofile/*"))
def test_cpuprofile_corpus_totals(name):
    stated = json.loads(corpus(name).read_text())
    times = stated.get("timestamps")
    assert info(corpus(name))["samples"] == len(stated["samples"])
    microseconds = times[-1] - times[0] if times else sum(stated["timeDeltas"])
    assert totals(corpus(name)) == {"cpu": 1000 * microseconds}


def test_both_shapes_of_a_cpuprofile_agree():
    for name in "chrome-65-simple", "node-10":
        assert folded(corpus(f"cpuprofile/{name}.cpuprofile"), "--weight", "samples") == {
            "(anonymous)": 1, "(anonymous);a;b;d": 14, "(anonymous);a;c;d": 14}


def node(number, name, **links):
    return {"callFrame": {"functionName": name, "url": "file:///s/app.js", "lineNumber": number}, **links,
            "id": number}


NODES = [node(3, "", parent=2), node(1, "(root)", children=[2]), node(2, "main")]


def test_cpuprofile_nodes_in_any_order_and_time_that_steps_back():
    text = json.dumps({"nodes": NODES, "samples": [2, 3, 3, 2], "timeDeltas": [10, 20, -5, 10]})
    assert folded("-", input=text) == {"main": 15000, "main;(anonymous app.js:4)": 20000}
    assert folded("-", input=text[:text.index("-5")]) == {"main": 10000, "main;(anonymous app.js:4)": 20000}
    assert "cut short" in cairn("info", "-", input=text[:-9]).stderr


def test_a_deep_old_cpuprofile_with_only_hit_counts():
    depth = 40_000
    text = '{"head":' + '{"functionName":"f","children":[' * depth + '{"functionName":"g","hitCount":7}'
    assert folded("-", input=text + "]}" * depth + "}") == {"f;" * depth + "g": 7}


def test_a_cycle_among_cpuprofile_nodes():
    text = json.dumps({"nodes": [node(1, "a", children=[2]), node(2, "b", children=[1])]})
    assert "is its own ancestor" in cairn("info", "-", input=text, status=1).stderr


def test_a_cpuprofile_in_chunks_inside_a_trace():
    def event(name, tid, **data):
        return {"args": {"data": data}, "id": "0x1", "name": name, "ph": "P", "pid": 1, "tid": tid, "ts": 9}
    trace = [{"ph": "M", "name": "thread_name", "pid": 1, "tid": 2, "args": {"name": "Main"}},
             event("Profile", 2, startTime=5),
             event("ProfileChunk", 3, cpuProfile={"nodes": NODES[1:], "samples": [2]}, timeDeltas=[4]),
             event("Other", 2, startTime="soon"),
             event("ProfileChunk", 3, timeDeltas=[1, 2],
                   cpuProfile={"nodes": [node(4, "g", parent=2), node(5, "h", parent=9)],
                               "samples": [4, 5]})]
    assert folded("-", input=json.dumps(trace)) == {
        "Main;main": 4000, "Main;main;g": 1000, "Main;[truncated];h": 2000}


@pytest.mark.parametrize("name, samples", [("69", 2051), ("116", 1600), ("unchunked", 20)])
def test_cpuprofiles_in_chromes_own_traces(name, samples):
    assert info(corpus(f"trace-event/chrome-{name}.json"), "--metric", "cpu")["samples"] == samples


# The required members of the Firefox Profiler's types, at version 70 of its processed format.
FIREFOX_TABLES = {
    "stackTable": "frame prefixOffset",
    "frameTable": "address lib inlineDepth category subcategory func nativeSymbol innerWindowID line column "
                  "originalLocation",
    "funcTable": "name isJS relevantForJS resource source lineNumber columnNumber originalLocation",
    "resourceTable": "name host type",
    "nativeSymbols": "libIndex address name functionSize",
    "sources": "id filename startLine startColumn sourceMapURL content",
    "sourceLocationTable": "source line column",
}
FIREFOX_META = ("interval startTime processType product stackwalk version preprocessedProfileVersion "
                "markerSchema")
FIREFOX_THREAD = ("processType processStartupTime processShutdownTime registerTime unregisterTime "
                  "pausedRanges name isMainThread pid tid samples markers")


def firefox(*arguments):
    document = json.loads(cairn("convert", "--to", "firefox", *arguments).stdout, parse_float=Decimal)
    for name, columns in FIREFOX_TABLES.items():
        table = document["shared"][name]
        assert {len(table[column]) for column in columns.split()} == {table["length"]}
    assert set(FIREFOX_META.split()) <= set(document["meta"])
    for thread in document["threads"]:
        assert set(FIREFOX_THREAD.split()) <= set(thread)
        assert thread["samples"]["time"] == sorted(thread["samples"]["time"])
    return document


def firefox_stacks(document):
    shared, names, stacks = document["shared"], [], Counter()
    table = shared["stackTable"]
    for row, (frame, offset) in enumerate(zip(table["frame"], table["prefixOffset"])):
        name = shared["stringArray"][shared["funcTable"]["name"][shared["frameTable"]["func"][frame]]]
        names.append(f"{names[row - offset]};{name}" if offset else name)
    for samples in (thread["samples"] for thread in document["threads"]):
        for stack, weight in zip(samples["stack"], samples["weight"], strict=True):
            if weight:
                stacks[names[stack]] += weight * (10**6 if samples["weightType"] == "tracing-ms" else 1)
    return stacks


def test_firefox_keeps_stacks(tmp_path):
    stacks = random_stacks(2)
    assert firefox_stacks(firefox(write_folded(tmp_path / "in", stacks), "--full-names")) == stacks


@pytest.mark.parametrize("options", [[], ["--focus", "^b$", "--time", "..50%"]], ids=" ".join)
def test_firefox_keeps_the_times_of_a_trace(tmp_path, options):
    trace = random_trace(tmp_path / "in", 3)
    assert firefox_stacks(firefox(trace, *options)) == folded(trace, *options)


def test_firefox_threads_times_categories_and_inlining(tmp_path):
    document = firefox(two_events(tmp_path / "in"))
    assert [(thread["name"], thread["pid"], thread["tid"], thread["isMainThread"], thread["samples"]["time"])
            for thread in document["threads"]] == [
        ("app", "7", 7, True, [0, 2]), ("io pool", "7", 8, False, [1])]
    shared, frames = document["shared"], document["shared"]["frameTable"]
    described = {shared["stringArray"][shared["funcTable"]["name"][function]]:
                 (document["meta"]["categories"][category]["name"], depth, document["libs"][library]["name"])
                 for function, category, depth, library
                 in zip(frames["func"], frames["category"], frames["inlineDepth"], frames["lib"])}
    assert described["sys_read"] == ("Kernel", 0, "[kernel.kallsyms]")
    assert described["tiny"] == ("User", 1, "app")


@pytest.mark.parametrize("more, count", [({}, 3), ({"samples": [1, 1]}, 2)])
def test_a_cpuprofile_merges_with_fractional_counts(tmp_path, more, count):
    (tmp_path / "half").write_text("a;b 0.5\n")
    text = json.dumps({"nodes": [node(1, "f", hitCount=3)], **more})
    assert folded(tmp_path / "half", "-", input=text) == {"a;b": 0.5, "f": count}
