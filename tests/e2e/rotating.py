"""Recording into a folder, in tests."""
import contextlib
import signal
import time
from datetime import datetime

from harness import PROGRAMS, info
from recording import Recording, open_folder, program


def busy_for(seconds):
    return [program(PROGRAMS / "busy_for.c"), str(seconds)]


def parts(folder):
    return sorted(folder.glob("2*Z.cairn"))


def total(profile, *options, metric="cpu-clock"):
    return next(row["total"] for row in info(profile, *options)["metrics"] if row["name"] == metric)


def seconds(date):
    return datetime.fromisoformat(date).timestamp()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def rotate(*arguments, folder=None, **options):
    """A recording with --rotate that has been started, with its `folder`."""
    folder = folder or open_folder() / "parts"
    recording = Recording("-o", folder, "--rotate", *arguments, **options)
    recording.folder = folder
    return recording


@contextlib.contextmanager
def rotating(*arguments, **options):
    """The same of a command that works until the block ends."""
    recording = rotate(*arguments, "--", *busy_for(600), **options)
    try:
        yield recording.wait_for("recording with")
    finally:
        recording.process.send_signal(signal.SIGTERM)
    recording.finish(128 + signal.SIGTERM)
