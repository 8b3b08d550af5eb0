"""How `cairn view` and `cairn record --view` start the browser."""
import time

import pytest

from harness import cairn
from known_profiles import ABC, written
from recording import environment, need_engine


class Desktop:
    """A browser that only notes its arguments, and an environment that has a display."""

    def __init__(self, folder):
        self.folder = folder
        for name in "browser", "my browser":
            written(folder, name, f'#!/bin/sh\necho "$@" > {folder}/part; mv {folder}/part {folder}/opened\n')
            (folder / name).chmod(0o755)

    def cairn(self, *arguments, browser="browser", display=":0", **options):
        variables = environment(BROWSER=browser, DISPLAY=display, WAYLAND_DISPLAY="", TMPDIR=str(self.folder),
                                PATH=f"{self.folder}:/usr/bin:/bin")
        return cairn(*arguments, env=variables, cwd=self.folder, **options)

    def page(self):
        page, = self.folder.glob("*.html")
        return page

    def opened(self):
        deadline = time.monotonic() + 60
        while not (self.folder / "opened").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        return (self.folder / "opened").read_text().strip()


@pytest.fixture
def desktop(tmp_path):
    return Desktop(tmp_path)


@pytest.mark.parametrize("browser, arguments", [
    ("browser", "{}"), ("my browser", "{}"), ("browser --new-window", "--new-window {}"),
    ("absent::browser --app=%s -x", "--app={} -x")])
def test_the_forms_of_the_variable(desktop, browser, arguments):
    result = desktop.cairn("view", "-", browser=browser, input=ABC)
    assert (result.stdout, result.stderr) == (f"{desktop.page()}\n", "")
    assert desktop.opened() == arguments.format(desktop.page())


@pytest.mark.parametrize("setting, message", [
    ({"display": ""}, "there is no display"), ({"browser": "absent -x: "}, "cannot start absent")])
def test_without_a_browser_the_page_remains(desktop, setting, message):
    result = desktop.cairn("view", "-", input=ABC, **setting)
    assert message in result.stderr and result.stdout == f"{desktop.page()}\n"


def test_record_opens_the_page_and_keeps_the_commands_status(desktop):
    need_engine("perf")
    assert not desktop.cairn("record", "--view", "--", "false", status=1).stdout
    assert desktop.opened() == str(desktop.page())


def test_record_says_that_it_cannot_show_a_stream(desktop):
    need_engine("perf")
    assert "--view opens nothing" in desktop.cairn("record", "--view", "-o", "/dev/null", "--", "true").stderr
