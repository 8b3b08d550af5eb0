"""Reads the recipes of docs/recipes.md, and runs their commands as a reader would."""
import contextlib
import os
import re
import signal
import subprocess
from dataclasses import dataclass

from harness import CAIRN, EXAMPLES, ROOT
from recording import environment

PAGE = ROOT / "docs" / "recipes.md"
SEPARATOR = "\f"


@dataclass
class Step:
    command: str
    output: str


def read_recipes():
    """{heading: [Step]}, with the outputs that the page shows."""
    recipes = {}
    for section in PAGE.read_text(encoding="utf-8").split("\n## ")[1:]:
        transcript = "".join(re.findall(r"^```console\n(.*?)^```", section, re.M | re.S))
        steps = re.split(r"^\$ ", transcript, flags=re.M)[1:]
        recipes[section.partition("\n")[0]] = [Step(*step.split("\n", 1)) for step in steps]
    return recipes


def run_recipe(commands, folder):
    """Runs the commands in one shell, as root, and gives them with their real outputs. Each must succeed."""
    (folder / "examples").symlink_to(EXAMPLES)
    script = "set -e\n" + "".join(f"{command.replace('sudo ', '')}\nprintf '{SEPARATOR}'\n" for command in commands)
    path = os.pathsep.join([str(CAIRN.parent), "/usr/bin", os.environ["PATH"]])
    variables = {key: value for key, value in environment(PATH=path).items() if not key.startswith(("MAKE", "MFLAGS"))}
    with open(folder / "transcript", "w+", encoding="utf-8") as transcript:
        shell = subprocess.Popen(["bash", "-c", script], cwd=folder, env=variables, stdin=subprocess.DEVNULL,
                                 stdout=transcript, stderr=transcript, process_group=0)
        try:
            status = shell.wait(timeout=300)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)  # what the recipe left in the background
        transcript.seek(0)
        text = transcript.read()
    assert status == 0 and "Sanitizer" not in text and "runtime error" not in text, text
    return [Step(command, output) for command, output in zip(commands, text.split(SEPARATOR))]
