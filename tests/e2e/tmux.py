"""A terminal for tests: a private tmux server with one window."""
import contextlib
import os
import shlex
import tempfile
import time

from harness import CAIRN, run, tool

PATIENCE_SECONDS = 60


class Terminal:
    def __init__(self, socket):
        self.socket = socket

    def tmux(self, *words, **options):
        environment = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "TMUX")}
        return run(tool("tmux"), "-u", "-f", os.devnull, "-S", self.socket, *words,
                   env={**environment, "SHELL": "/bin/sh"}, **options).stdout

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def wait_for(self, *present, absent=()):
        """The screen, once it has all of the texts in `present` and none of those in `absent`."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            screen = self.screen()
            squeezed = "\n".join(" ".join(line.split()) for line in screen.split("\n"))
            if all(text in squeezed for text in present) and not any(text in squeezed for text in absent):
                return screen
            assert time.monotonic() < deadline, f"waited for {present} without {absent}:\n{screen}"
            time.sleep(0.02)

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def quit(self, key="q"):
        self.press(key)
        return self.wait_for_success()

    def wait_for_success(self):
        screen = self.wait_for("exit status", "terminal modes")
        assert "exit status 0" in screen and "terminal modes kept" in screen, screen
        return screen


@contextlib.contextmanager
def terminal(*arguments, columns=100, rows=30, before=""):
    """Runs Cairn, after the shell words in `before`. Its exit status is then shown on the screen."""
    command = shlex.join(str(word) for word in (CAIRN, *arguments))
    script = (f'echo earlier output; modes=$(stty -g); {before} {command}; echo "exit status $?"; '
              '[ "$(stty -g)" = "$modes" ] && echo terminal modes kept || echo terminal modes lost; read _')
    # The path of a socket must be short.
    with tempfile.TemporaryDirectory() as folder:
        session = Terminal(os.path.join(folder, "tmux"))
        session.tmux("new-session", "-d", "-x", columns, "-y", rows, script)
        try:
            yield session
        finally:
            session.tmux("kill-server", status=None)
