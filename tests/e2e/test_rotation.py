"""`record --rotate`, `--keep`, and a folder as one profile."""
import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import PROGRAMS, ROOT, cairn, folded, info, need, report, rows, run, tool
from recording import ENGINES, IS_ROOT, NOBODY, environment, need_engine, open_folder, program, public_cairn
from rotating import busy_for, parts, rotate, rotating, seconds, total, wait_until


def is_whole(facts):
    return not any("cut short" in warning or "left out" in warning for warning in facts["warnings"])


@pytest.fixture(scope="module")
def two_runs():
    """A folder with two recordings of several parts each, and so with one gap."""
    folder = open_folder() / "parts"
    for _ in range(2):
        rotate("0.1", "--", *busy_for(0.4), folder=folder).finish()
    return folder


@pytest.mark.parametrize("engine", ENGINES)
def test_parts_stand_alone_and_add_up(engine):
    # Every page fault is a sample, so the count has no noise: one that fell between two parts would show.
    recording = rotate("0.05", "-e", "page-faults:u", "-c", "1", "--", program(PROGRAMS / "touch_pages.c"),
                       engine=engine)
    recording.finish()
    facts = [info(part) for part in parts(recording.folder)]
    whole = info(recording.folder)
    assert len(facts) > 1 and whole["gaps"] == [] and is_whole(whole)
    assert sum(each["samples"] for each in facts) == whole["samples"]
    assert sum(each["lost"] for each in facts) == whole["lost"]
    assert all(one["recorded_to"] == following["recorded_from"] for one, following in zip(facts, facts[1:]))
    assert 1000 - whole["lost"] <= rows(recording.folder)["touch"]["total"] <= 1000


def test_the_parts_add_up_to_the_cpu_time():
    recording = rotate("0.1", "--", *busy_for(1))
    recording.finish()
    used = int(recording.stdout)
    assert sum(total(part) for part in parts(recording.folder)) == total(recording.folder)
    assert info(recording.folder)["cpu_time_ns"] == pytest.approx(used, rel=0.02)
    assert total(recording.folder) == pytest.approx(used, rel=0.05)
    whole = "busy_for;_start;__libc_start_main;__libc_start_call_main;main;keep_busy"
    assert sum(whole in folded(part) for part in parts(recording.folder)) >= 2


def test_a_wait_is_split_between_the_parts():
    recording = rotate("0.1", "--off-cpu", "--", "sleep", "0.7")
    recording.finish()
    assert len(parts(recording.folder)) > 1
    assert total(recording.folder, metric="off-cpu") >= 0.69e9
    assert report(recording.folder, "--metric", "off-cpu")["waits"][0]["waits"] == 1
    for part in parts(recording.folder):
        facts = info(part)
        assert total(part, metric="off-cpu") <= (seconds(facts["recorded_to"]) - seconds(facts["recorded_from"])
                                                 + 1e-5) * 1e9


def test_info_lists_the_gap(two_runs):
    facts = info(two_runs)
    [gap] = facts["gaps"]
    assert facts["recorded_from"] < gap["from"] < gap["to"] < facts["recorded_to"]
    assert "with 1 gap" in cairn("info", two_runs).stdout
    middle = (seconds(gap["from"]) + seconds(gap["to"])) / 2
    assert "lies in a gap" in cairn("report", two_runs, "--time", f"{middle:.6f}..{middle:.6f}", status=1).stderr


def test_a_range_that_is_partly_a_gap_is_not_taken_for_whole(two_runs):
    [gap] = info(two_runs)["gaps"]
    start, end = seconds(gap["from"]), seconds(gap["to"])
    half_recorded, recorded = f"{2 * start - end:.6f}..{end:.6f}", f"{start - 0.2:.6f}..{start:.6f}"
    assert "Caution: not recorded: " in cairn("report", two_runs, "--time", half_recorded).stdout
    assert "not recorded" not in cairn("report", two_runs, "--time", recorded).stdout
    assert "was not recorded" in cairn("diff", two_runs, "--before-time", recorded, "--after-time", half_recorded,
                                       "--fail-above", "1000", status=1).stderr


@pytest.mark.parametrize("runs", [([], ["--off-cpu"]), (["--off-cpu"], [])])
def test_files_of_different_events_show_the_one_that_all_have(runs):
    folder = open_folder() / "parts"
    for options in runs:
        rotate("60", *options, "--", *busy_for(0.05), folder=folder).finish()
    result = cairn("report", folder)
    assert ": cpu-clock, " in result.stdout and "only some of the 2 have off-cpu (1), wall (1)" in result.stderr


def test_a_file_without_samples_of_a_metric_was_still_recorded_alike():
    recording = rotate("0.05", "-e", "cpu-clock", "--off-cpu", "--", "sh", "-c",
                       shlex.join(map(str, busy_for(0.05))) + "; sleep 0.3")
    recording.finish()
    assert not all(total(part) for part in parts(recording.folder))
    assert "alike" not in cairn("report", recording.folder).stderr


def test_a_copy_in_the_folder_is_not_counted_twice_in_silence(two_runs, tmp_path):
    folder = Path(shutil.copytree(two_runs, tmp_path / "parts"))
    assert "twice" not in cairn("report", folder).stderr
    cairn("convert", folder, "-o", folder / "all.cairn")
    assert "counts twice" in cairn("report", folder).stderr


def test_a_range_gives_what_all_files_give(two_runs):
    facts = info(parts(two_runs)[2])
    for span in ["0.05..0.25", "30%..80%", f"{facts['recorded_from']}..{facts['recorded_to']}"]:
        assert folded(two_runs, "--time", span) == folded(*parts(two_runs), "--time", span)


def test_a_range_opens_only_its_files(two_runs, tmp_path):
    folder = Path(shutil.copytree(two_runs, tmp_path / "parts"))
    wanted = max(parts(folder), key=total)
    facts = info(wanted)
    span = f"{seconds(facts['recorded_from']) + 0.002:.6f}..{seconds(facts['recorded_to']) - 0.002:.6f}"
    expected = folded(folder, "--time", span)
    for part in set(parts(folder)) - {wanted}:
        part.write_text("damaged")
    assert expected and folded(folder, "--time", span) == expected
    assert is_whole(info(folder, "--time", span))
    assert "it is left out" in cairn("report", folder).stderr


def test_a_folder_sums_up_its_many_warnings(tmp_path):
    for number in range(20):
        (tmp_path / f"{number}.cairn").write_bytes((ROOT / "tests" / "data" / "version-1.cairn").read_bytes()[:-1])
    warnings = info(tmp_path)["warnings"]
    assert len(warnings) == 13 and "9 more warnings" in warnings[-1]  # one is stored in the file


def test_diff_takes_a_range_for_each_side(two_runs):
    [gap] = info(two_runs)["gaps"]
    before, after = f"..{gap['from']}", f"{gap['to']}.."
    result = cairn("diff", two_runs, "--before-time", before, "--after-time", after, "--format", "json")
    change = next(row for row in json.loads(result.stdout)["rows"] if row["name"] == "keep_busy")
    assert [change["total_before"], change["total_after"]] == [
        rows(two_runs, "--time", span)["keep_busy"]["total"] for span in (before, after)]


@pytest.mark.parametrize("limit", ["0.2s", "8K"])
def test_keep_removes_only_old_parts(limit):
    folder = open_folder()
    others = [folder / name for name in ("notes.txt", "mine.cairn", "2001-01-01T00-00-00.000Z.cairn")]
    for other in others:
        other.write_text("not a part")
        os.utime(other, (0, 0))
    shutil.copy(ROOT / "tests" / "data" / "version-1.cairn", folder / "mine.cairn")
    with rotating("0.05", "--keep", limit, folder=folder):
        wait_until(lambda: len(parts(folder)) > 1)
        first = parts(folder)[1]
        wait_until(lambda: not first.exists())
    assert all(other.exists() for other in others)
    kept = parts(folder)[1:]
    assert kept and (limit != "8K" or len(kept) == 1 or sum(part.stat().st_size for part in kept) <= 8192)


def test_the_open_file_is_read_and_a_killed_run_is_carried_on():
    need_engine("bpf")
    with subprocess.Popen(busy_for(600)) as target:
        try:
            killed = rotate("600", "-p", target.pid).wait_for("recording with")
            wait_until(lambda: parts(killed.folder) and info(killed.folder)["samples"])
            assert is_whole(info(killed.folder))
            second = rotate("600", "-p", target.pid, folder=killed.folder)
            second.finish(1)
            assert "another 'cairn record'" in second.stderr
            killed.process.kill()
            killed.finish(-9)
            [part] = parts(killed.folder)
            samples = info(part)["samples"]
            part.write_bytes(part.read_bytes() + b"half a chunk")
            rotate("600", "-p", target.pid, "-d", "0.1", folder=killed.folder).finish()
        finally:
            target.kill()
    assert info(part)["samples"] == samples
    assert is_whole(info(killed.folder)) and len(info(killed.folder)["gaps"]) == 1


def test_a_full_disk_pauses_the_recording():
    need(IS_ROOT and run(tool("unshare"), "-m", "true", status=None).returncode == 0, "a mount namespace")
    disk = open_folder()
    on_small_disk = [tool("unshare"), "-m", "sh", "-c", 'mount -t tmpfs -o size=1m none "$0" && exec "$@"', disk]
    with rotating("0.05", folder=disk / "parts", prefix=on_small_disk) as recording:
        inside = Path(f"/proc/{recording.process.pid}/root{disk}")
        wait_until(lambda: len(parts(inside / "parts")) > 2)
        run("sh", "-c", 'cat /dev/zero > "$0"', inside / "filler", status=1)
        recording.wait_for("paused, as")
        before = set(parts(inside / "parts"))
        (inside / "filler").unlink()
        recording.wait_for("resumed, as")
        wait_until(lambda: any(info(part)["samples"] for part in sorted(set(parts(inside / "parts")) - before)[:-1]))
        facts = info(inside / "parts")
    assert facts["gaps"] and is_whole(facts)


@pytest.mark.parametrize("options, message", [
    (["--keep", "7d"], "needs --rotate"), (["--rotate", "1"], "-o DIR"),
    (["--rotate", "1", "-o", "parts", "--keep", "7"], "an age such as")])
def test_wrong_options(tmp_path, options, message):
    assert message in cairn("record", *options, "--", "true", status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_the_service_works_with_the_capabilities_that_it_names(tmp_path):
    need_engine("bpf")
    unit = (ROOT / "packaging" / "cairn.service").read_text()
    (tmp_path / "cairn.service").write_text(unit.replace("ExecStart=cairn", f"ExecStart={public_cairn()}"))
    assert "cairn.service" not in run(tool("systemd-analyze"), "verify", "--man=no", tmp_path / "cairn.service").stderr

    def setting(name):
        return next(line for line in unit.split("\n") if line.startswith(name + "=")).partition("=")[2]

    folder = open_folder()
    capabilities = ",".join("+" + name[4:].lower() for name in setting("AmbientCapabilities").split())
    words = shlex.split(setting("ExecStart").replace("${KEEP}", "500M").replace("$OPTIONS", "")
                        .replace("/var/lib/cairn", str(folder)))
    with subprocess.Popen(busy_for(600)) as target:
        try:
            with subprocess.Popen([tool("setpriv"), f"--reuid={NOBODY.pw_uid}", f"--regid={NOBODY.pw_gid}",
                                   "--clear-groups", "--no-new-privs", f"--inh-caps={capabilities}",
                                   f"--ambient-caps={capabilities}", public_cairn(), *words[1:]],
                                  env=environment(), stderr=subprocess.DEVNULL) as service:
                try:
                    wait_until(lambda: service.poll() is not None or parts(folder) and any(
                        stack.endswith("main;keep_busy") for stack in folded(folder, "--process", target.pid)))
                    assert service.poll() is None
                finally:
                    service.terminate()
        finally:
            target.kill()
    assert service.returncode == 0 and info(folder)["engine"] == "bpf"
