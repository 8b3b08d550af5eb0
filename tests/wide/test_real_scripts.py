"""Programs that others wrote: the share of their samples whose stacks are whole and have all their names."""
import os
import re

import pytest

from conda import conda
from harness import ROOT, folded, info, run, tool
from recording import environment, open_folder, record
from tracebacks import script_stacks

NUMPY = """
import numpy
def multiply(matrix):
    return matrix @ matrix
def train():
    matrix = numpy.random.default_rng(1).random((700, 700))
    for _ in range(60):
        numpy.sort(multiply(matrix))
train()
"""

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>example</groupId><artifactId>example</artifactId><version>1</version></project>"""


def assert_whole_and_named(profile, function, least=0.99):
    """Of the samples in the script, but for the last ones, which are read when the process has gone."""
    facts = info(profile)
    before_the_end = f"..{facts['duration_ns'] - 50_000_000}ns"
    stacks = {stack: count for stack, count in script_stacks(profile, "--time", before_the_end).items() if stack}
    good = sum(count for stack, count in stacks.items() if not {"[unknown]", "[truncated]"} & set(stack))
    share = good / sum(stacks.values())
    whole = 1 - facts["stacks"]["truncated"] / facts["samples"]
    print(f"{facts['samples']} samples, {whole:.2%} whole; {share:.2%} of those in the script whole and named")
    assert share >= least and any(re.search(function, name) for stack in stacks for name in stack)


def python_tools():
    return conda("python=3.13", "numpy", "libblas=*=*openblas", "sphinx") / "bin"


@pytest.mark.parametrize("engine", ["bpf", "perf"])
def test_numpy(engine):
    profile = record(python_tools() / "python3", "-c", NUMPY, engine=engine, env=environment(OPENBLAS_NUM_THREADS="1"))
    # An import is over before it can be looked at twice.
    assert_whole_and_named(profile, "^multiply$", least=0.99 if engine == "bpf" else 0.5)
    assert any(re.search(r";<module>;train;multiply;.*dgemm_kernel", stack) for stack in folded(profile))


def test_sphinx():
    folder = open_folder()
    (folder / "conf.py").write_text("extensions = ['sphinx.ext.autodoc']")
    (folder / "index.rst").write_text("Modules\n=======\n" + "".join(
        f"\n.. automodule:: {name}\n   :members:\n" for name in ("argparse", "asyncio", "logging", "json")))
    assert_whole_and_named(record(python_tools() / "sphinx-build", "-q", folder, folder / "html"), r"^Builder\.build$")


@pytest.mark.parametrize("version", [17, 25])
def test_javac(version):
    javac = tool("javac") if version == 17 else conda(f"openjdk={version}") / "lib" / "jvm" / "bin" / "javac"
    profile = record(javac, "-d", open_folder(), *ROOT.glob("tests/**/*.java"))
    assert_whole_and_named(profile, r"^com\.sun\.tools\.javac\.comp\.Attr\.attribTree$", least=0.98)


def test_maven():
    folder = open_folder()
    (folder / "pom.xml").write_text(POM)
    profile = record(tool("mvn"), "--offline", "--quiet", f"-Dmaven.repo.local={folder}", "-f", folder, "validate")
    assert_whole_and_named(profile, r"^org\.apache\.maven\.cli\.MavenCli\.main$", least=0.98)


@pytest.mark.parametrize("version", [None, 26], ids=["Debian's", "26"])
def test_typescript_compiler(version):
    node = conda(f"nodejs={version}") / "bin" / "node" if version else tool("node")
    compiler = os.path.realpath(ROOT / "viewer" / "node_modules" / ".bin" / "tsc")
    run(node, compiler, "--version")
    assert_whole_and_named(record(node, compiler, "--noEmit", "-p", ROOT / "viewer"), "^checkSourceFile$", least=0.98)
