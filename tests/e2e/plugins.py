"""Functions that are freed, and whose addresses go to others, while Cairn is held up.

The programs answer each character of their input with a line. A digit loads the plugin of that number, "r" has it
burn 20 ms of CPU time in `spin`, and "d" drops it and collects the garbage.
"""
import contextlib
import re
import signal
import subprocess
import time

from recording import Recording
from tracebacks import clock_time, script_stacks


class Plugins:
    def __init__(self, *command):
        self.recording = Recording("--", *command, stdin=subprocess.PIPE)
        self.process = self.recording.process
        self.runs = []

    def order(self, character):
        self.process.stdin.write(character)
        self.process.stdin.flush()
        assert self.process.stdout.readline() == "\n", self.process.stderr.read()

    def run(self, number, is_watched=False):
        start = time.time()
        self.order("r")
        self.runs.append((number, is_watched, f"{clock_time(start)}..{clock_time(time.time())}"))

    def catch_up(self):
        self.process.send_signal(signal.SIGUSR1)
        self.recording.wait_for("paused")
        self.process.send_signal(signal.SIGUSR2)
        self.recording.wait_for("resumed")

    @contextlib.contextmanager
    def unwatched(self):
        self.catch_up()
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
            time.sleep(0.1)  # a sample just before a look would be taken to show what that finds
        finally:
            self.process.send_signal(signal.SIGCONT)
        self.catch_up()

    def replace(self, number):
        self.order("d")
        self.order(str(number))

    def take_turns(self, count):
        """Each runs before and after Cairn has looked at it, and again just before it is replaced."""
        self.order("1")
        self.run(1)
        for number in range(1, count + 1):
            self.catch_up()
            self.run(number, is_watched=True)
            with self.unwatched():
                self.run(number)
                self.replace(number + 1)
                self.run(number + 1)

    def names(self):
        """For each run: its plugin's name, whether it was watched, and the plugins that its samples have."""
        profile = self.recording.finish()
        return [(f"Plugin{number}", is_watched,
                 set(re.findall(r"Plugin\d", str(list(script_stacks(profile, "--time", span))))))
                for number, is_watched, span in self.runs]
