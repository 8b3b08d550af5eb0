"""The flame graph as a plain image. viewer/tests/flame.test.js covers its script."""
import json
import os
import pty
import random
import subprocess

import pytest

from flame_picture import FULL_WIDTH, Picture, flame
from harness import CAIRN, cairn

SHARES = "a;e;f 20\na;b;d 50\na;b;c 25\na;b 5\n"
ROWS = [[("c", 25), ("d", 50), ("f", 20)], [("b", 80), ("e", 20)], [("a", 100)], [("all", 100)]]
THREADS = "".join(f"{thread} {time}.0: cycles:\n\t10 {name} (/bin/app)\n\n" for thread, time, name in [
    ("one 1/1", 2, "late"), ("two 1/2", 1, "other"), ("one 1/1", 1, "soon"), ("two 1/3", 3, "other")])


def test_boxes_and_tooltips():
    picture = flame(SHARES)
    assert picture.rows() == ROWS
    assert picture["b"].tooltip == "b (80 samples, 80.00%)\nself: 5 samples, 5.00%"
    assert (picture["c"].x, picture["f"].x) == (picture["b"].x, picture["e"].x)
    assert all(box.label == box.name for box in picture.boxes)


def test_icicle_and_order_by_cost():
    assert flame(SHARES, "--icicle").rows() == ROWS[::-1]
    assert flame(SHARES, "--order", "cost").rows()[0] == [("d", 50), ("c", 25), ("f", 20)]


def test_inverted():
    assert flame("a;x 1\nb;x 2\na 1\n", "--inverted").rows() == [
        [("a", 25), ("b", 50)], [("a", 25), ("x", 75)], [("all", 100)]]


def test_time_order_merges_only_neighbours():
    picture = flame("m;z 1\nm;z 1\nm;a 1\nm 1\nm;z 4\n", "--order", "time")
    assert picture.rows()[:2] == [[("z", 25), ("a", 12.5), ("z", 50)], [("m", 100)]]
    assert picture["m"].tooltip == "m (8 samples, 100.00%)\nself: 1 sample, 12.50%"


def test_time_order_shows_where_each_thread_ends():
    leaves = [("soon", 25), ("late", 25), ("other", 25), ("other", 25)]
    assert flame(THREADS, "--order", "time").rows()[:2] == [
        leaves, [("one-1/1", 50), ("two-1/2", 25), ("two-1/3", 25)]]
    assert flame(THREADS, "--order", "time", "--thread-names").rows()[:2] == [
        leaves, [("one", 50), ("two", 25), ("two", 25)]]
    assert flame(THREADS, "--order", "time").element("borders").get("d").count("V") == 2


def test_threads():
    assert len(flame(THREADS).rows()) == 2
    assert flame(THREADS, "--thread-names").rows()[1] == [("one", 50), ("two", 50)]
    assert flame(THREADS, "--per-thread").rows()[1] == [("one-1/1", 50), ("two-1/2", 25), ("two-1/3", 25)]


def test_a_trace():
    calls = [("main", 0, 100), ("step", 10, 10), ("wait", 20, 20), ("step", 50, 30)]
    text = json.dumps([{"name": name, "ph": "X", "ts": start, "dur": duration, "pid": 1, "tid": 1}
                       for name, start, duration in calls])
    tooltip = flame(text)["step"].tooltip
    assert "(40.0 us, 40.00%)" in tooltip and "calls: 2" in tooltip and "max 30.0 us" in tooltip
    chart = flame(text, "--order", "time")
    assert [(box.name, round(100 * (box.x - 10) / FULL_WIDTH), round(100 * box.width / FULL_WIDTH))
            for box in chart.boxes[1:]] == calls


@pytest.mark.parametrize("palette", ["hot", "module", "java", "js", "perl", "mem", "io", "wakeup", "chain",
                                     "red", "green", "blue", "aqua", "yellow", "purple", "orange"])
def test_kinds_of_frame_look_different(palette):
    picture = flame("a;f 1\nb;f_[i] 1\nc;f_[k] 1\nd;f_[j] 1\n[truncated];g 1\n", "--palette", palette)
    fills = [box.fill for box in picture.boxes if box.name in ("f", "[truncated]")]
    assert len(set(fills)) == 5
    assert set("".join(picture.element("legend").itertext()).strip().split("\n")) == {
        "inlined", "kernel", "JIT", "outer frames missing"}


def test_a_function_has_one_colour_and_a_picture_the_same_bytes():
    assert len({box.fill for box in flame("a;f 1\nb;c;f 9\n").boxes if box.name == "f"}) == 1
    assert cairn("flame", "-", input=SHARES).stdout == cairn("flame", "-", input=SHARES).stdout


def test_size_and_words():
    picture = flame("a;wide 999\na;narrow 1\n", "--width", "520", "--min-width", "1", "--row-height", "30",
                    "--title", "T", "--subtitle", "S", "--count-name", "bytes")
    assert picture.root.get("width") == "520" and picture["a"].width == 500
    assert picture["a"].y - picture["wide"].y == 30 and "narrow" not in [box.name for box in picture.boxes]
    assert (picture.element("title").text, picture.element("subtitle").text) == ("T", "S")
    assert picture["wide"].tooltip.startswith("wide (999 bytes, 99.90%)")


def test_the_subtitle_owns_up_to_filters():
    assert flame(SHARES, "--focus", "e").element("subtitle").text == "20 samples · --focus e keeps 20.00%"
    assert flame(SHARES, "--focus", "absent").element("empty").text == "Nothing to show"


def test_names_stay_text():
    name = b"</script>]]><b>&'\"\x1b\xff\xef\xbf\xbf"
    svg = cairn("flame", "-", "--title", os.fsdecode(name), input=b"a;" + name + b" 1\n", text=False).stdout
    picture, shown = Picture(svg), "</script>]]><b>&'\"\\x1b\\xff\\xef\\xbf\\xbf"
    assert picture[shown].label == shown == picture.element("title").text


@pytest.mark.parametrize("character, kept", [("&", 15), ("é", 15), ("語", 7)])
def test_labels_are_cut_between_characters_before_escaping(character, kept):
    assert flame(f"{character * 50} 1\nrest 9\n")[character * 50].label == character * kept + "…"


def test_negative_and_huge_weights():
    picture = flame("a;up 30\na;down -30\n")
    assert picture.rows()[:2] == [[("down", 50), ("up", 50)], [("a", 100)]]
    assert "negative" in picture["down"].classes and "(-30 samples, -50.00%)" in picture["down"].tooltip
    assert "50.00%)" in flame(f"a {2**63 - 1}\nb {2**63 - 1}\n")["a"].tooltip


@pytest.mark.parametrize("options", [[], ["--inverted"], ["--order", "time"]])
def test_a_very_deep_stack(options):
    svg = cairn("flame", "-", *options, input="main" + ";descend" * 100_000 + " 1\n").stdout
    assert int(Picture(svg).root.get("height")) <= 1200 and len(svg) < 100_000
    assert "of 100002 rows are squeezed" in svg


def test_a_squeezed_picture_shows_where_the_cost_is_spent():
    trunk = ";".join(f"layer{depth}" for depth in range(300))
    stacks = f"{trunk};hot 60\n{trunk};warm;{trunk};deepest 30\nlayer0;layer1;early 10\n"
    picture = flame(stacks)
    assert int(picture.root.get("height")) <= 1200
    assert {"all", "hot", "warm", "deepest", "early"} <= {box.label for box in picture.boxes}
    assert len(flame(stacks, "--max-height", 20_000).boxes) == 605


@pytest.mark.parametrize("options, most_bytes", [([], 1_500_000), (["--inverted"], 3_000_000)])
def test_a_large_profile_makes_a_small_file(options, most_bytes):
    generator = random.Random(1)
    names = [f"llvm::Pass{i}<llvm::DenseMap<llvm::Value*, unsigned int> >::run" for i in range(3000)]
    stack, lines = [], []
    for _ in range(3000):
        stack = stack[:max(len(stack) - generator.randrange(40), 0)][:150]
        stack += generator.choices(names, k=generator.randrange(1, 42))
        lines.append(";".join(stack) + " 1\n")
    assert len(cairn("flame", "-", *options, input="".join(lines)).stdout) < most_bytes


def test_a_narrow_box_keeps_the_name_of_the_function():
    name = "std::vector<std::pair<std::basic_string<char>, int> >::push_back"
    assert flame(f"{name} 7\nrest 93\n")[name].label == "push_back"


def test_a_count_name_does_not_hide_the_recorded_unit():
    result = cairn("flame", "-", "--count-name", "bytes", input=THREADS.replace("cycles", "1000 cpu-clock"))
    assert "the numbers are nanoseconds" in result.stderr
    assert Picture(result.stdout).element("subtitle").text == "4000 bytes (recorded as nanoseconds)"
    assert not cairn("flame", "-", "--count-name", "bytes", input=SHARES).stderr


@pytest.mark.parametrize("command", ["flame", "view", "diff"])
def test_an_output_is_what_its_name_says(tmp_path, command):
    (tmp_path / "in").write_text("a;b 1 2\n")
    for name, start in ("x.SVG", "<?xml"), ("x.htm", "<!DOCTYPE html>"), ("x.HTML", "<!DOCTYPE html>"):
        cairn(command, "in", "-o", name, cwd=tmp_path)
        assert (tmp_path / name).read_text().startswith(start)
    assert "rsvg-convert" in cairn(command, "in", "-o", "x.png", cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "x.png").exists()


@pytest.mark.parametrize("options, message", [(["--width", "20"], "--width"),
                                              (["--min-width", "5000"], "--min-width"),
                                              (["--inverted", "--order", "time"], "--order time")])
def test_wrong_options(options, message):
    assert message in cairn("flame", "-", *options, input=SHARES, status=2).stderr


def test_a_terminal_gets_no_svg(tmp_path):
    controller, terminal = pty.openpty()
    result = subprocess.run([CAIRN, "flame", "-"], input=SHARES, text=True, stdout=terminal,
                            stderr=subprocess.PIPE, cwd=tmp_path, timeout=60)
    os.close(terminal)
    os.close(controller)
    assert result.returncode == 0 and "wrote flame.svg" in result.stderr
    assert Picture((tmp_path / "flame.svg").read_text()).rows() == ROWS


def differential(tmp_path, before, after, *options):
    (tmp_path / "before").write_text(before)
    (tmp_path / "after").write_text(after)
    cairn("diff", tmp_path / "before", tmp_path / "after", "-o", tmp_path / "diff.svg", *options)
    return Picture((tmp_path / "diff.svg").read_text())


GREY, REDDEST, BLUEST = "#dcdcdc", "#f56e61", "#5c9df2"


def test_differential(tmp_path):
    picture = differential(tmp_path, "m;slower 100\nm;faster 300\nm;same 100\nm;gone;below 200\n",
                           "m;slower 300\nm;faster 3\nm;same 100\nm;new 100\n")
    assert picture.rows() == [[("below", 20)],
                              [("faster", 30), ("gone", 20), ("new", 10), ("same", 10), ("slower", 30)],
                              [("m", 100)], [("all", 100)]]
    assert [picture[name].fill for name in ("faster", "gone", "same", "new", "slower")] == [
        BLUEST, BLUEST, GREY, REDDEST, REDDEST]
    assert picture["slower"].tooltip.startswith(
        "slower (100 samples → 300 samples, +200.00% of its cost before, +28.57% of the whole before)")
    assert "200 samples → 0 samples, gone" in picture["gone"].tooltip and ", new" in picture["new"].tooltip
    assert {"noise", "≥ +50%", "≤ −10%"} <= set(picture.element("legend").itertext())


def test_the_scale_of_colours_is_fixed(tmp_path):
    picture = differential(tmp_path, "a 100000\nb 100000\n", "a 105000\nb 100000\n")
    assert picture["a"].fill == "#f6d7d2"


def test_differential_normalized(tmp_path):
    picture = differential(tmp_path, "a 0.5\nb 1.5\n", "a 100\nb 300\n", "--normalize")
    assert picture["a"].tooltip.endswith("self: 25.00% → 25.00% of the whole")
    assert {box.fill for box in picture.boxes} == {GREY}
