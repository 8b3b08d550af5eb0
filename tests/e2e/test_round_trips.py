"""What goes out in a format that keeps stacks comes back the same, and every writer obeys the filters."""
import pytest
from exchange_inputs import random_stacks, random_trace, two_events, write_folded
from harness import cairn, folded, info, rows, run, tool

KEEP_STACKS = ["pprof", "otlp", "speedscope", "pmcstat"]
FILTERS = [[], ["--focus", "^b$"], ["--ignore", "^c$", "--hide", "^a$"], ["--fold-recursion"],
           ["--thread", "2", "--time", "20%..70%"], ["--weight", "calls"]]


def exported(source, to, *options):
    output = source.with_suffix("." + to)
    cairn("convert", source, "--to", to, "-o", output, *options)
    return output


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("to", KEEP_STACKS)
def test_stacks(tmp_path, to, seed):
    stacks = random_stacks(seed)
    output = exported(write_folded(tmp_path / "in", stacks), to, "--full-names")
    assert folded(output, "--full-names") == stacks


@pytest.mark.parametrize("options", FILTERS, ids=" ".join)
@pytest.mark.parametrize("to", KEEP_STACKS)
def test_traces_under_filters(tmp_path, to, options):
    trace = random_trace(tmp_path / "in", len(options))
    result = {stack.replace("[no frames]", "[unknown]"): cost
              for stack, cost in folded(exported(trace, to, *options)).items()}
    assert result == folded(trace, *options) != {}


@pytest.mark.parametrize("seed", range(5))
def test_speedscope_keeps_each_call(tmp_path, seed):
    trace = random_trace(tmp_path / "in", seed)
    options = "--per-thread", "--weight", "calls"
    assert folded(exported(trace, "speedscope"), *options) == folded(trace, *options)


@pytest.mark.parametrize("to", ["pprof", "otlp", "speedscope"])
def test_threads(tmp_path, to):
    source = two_events(tmp_path / "in")
    assert folded(exported(source, to), "--per-thread") == folded(source, "--per-thread")


@pytest.mark.parametrize("to, stacks", [*((to, {"a;b": 0.000001, "a": -2.5, "c": 3}) for to in ("pprof", "otlp")),
                                        ("speedscope", {"a;b": 0.000001, "a": 2.5, "c": 3}),
                                        *((to, {"a": 2**63 - 1, "a;b": 1}) for to in KEEP_STACKS)])
def test_odd_weights(tmp_path, to, stacks):
    assert folded(exported(write_folded(tmp_path / "in", stacks), to)) == stacks


@pytest.mark.parametrize("to", ["speedscope", "pmcstat", "callgrind", "trace-event"])
def test_negative_weights_are_refused_where_they_cannot_be_written(tmp_path, to):
    source = write_folded(tmp_path / "in", {"a": -1})
    assert "negative costs" in cairn("convert", source, "--to", to, "-o", tmp_path / "out", status=1).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("to", KEEP_STACKS)
def test_truncated_stacks_stay_marked(tmp_path, to):
    source = write_folded(tmp_path / "in", {"[truncated];a": 1, "b": 1})
    assert info(exported(source, to))["stacks"]["truncated"] == 1


@pytest.mark.parametrize("to", ["pprof", "speedscope", "callgrind"])
def test_a_very_deep_stack(tmp_path, to):
    source = write_folded(tmp_path / "in", {";".join(f"f{i}" for i in range(100_000)): 3})
    assert folded(exported(source, to)) == folded(source)


@pytest.mark.parametrize("to", KEEP_STACKS + ["callgrind"])
def test_filters_that_leave_nothing(tmp_path, to):
    assert rows(exported(two_events(tmp_path / "in"), to, "--ignore", "work")) == {}


@pytest.mark.parametrize("to", KEEP_STACKS)
def test_a_name_that_looks_as_if_it_had_an_image(tmp_path, to):
    stacks = {"main;eval @ boot;f": 3, "main;eval @ boot": 2}
    assert folded(exported(write_folded(tmp_path / "in.folded", stacks), to)) == stacks


def test_what_pzstd_compressed():
    packed = run(tool("pzstd"), "-c", input=b"a;b 3\n", text=False).stdout
    assert cairn("convert", "-", "--to", "folded", input=packed, text=False).stdout == b"a;b 3\n"


def test_an_output_with_the_longest_name(tmp_path):
    output = tmp_path / ("x" * 255)
    cairn("convert", "-", "--to", "folded", "-o", output, input="a;b 3\n")
    assert list(tmp_path.iterdir()) == [output] and folded(output) == {"a;b": 3}
