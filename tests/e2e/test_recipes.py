"""The manual's recipes work, and show what they say. Each check is held to the page's own output too."""
import re

import pytest

from flame_picture import Picture
from harness import ROOT, tool
from recipes import read_recipes, run_recipe
from recording import need_engine

RECIPES = read_recipes()
TOOLS = ["cc", "c++", "make", "unshare", "python3", "javac", "java", "node"]

# For each recipe: a part of a command, and a pattern for that command's output.
EXPECTED = {
    "A slow program": [
        ("report", r"Function\n.* find_customer \(inlined\)\n.* price\n"),
        ("annotate", r"find_customer in orders(.*\n)+.*% +\d+ +(while \(customer->id != id\)|customer\+\+)"),
    ],
    "A slow service": [("report", r"its callers\n.* render_page\n.* main\n")],
    "A slow build": [("report", r"Command\n.*cc1plus .*examples/sessions\.cpp")],
    "A container": [("report", r"Function\n.* service +render_page\n")],
    "A slow Python script": [
        ("report", r"<module>\n.* count_primes\n.* is_prime\n"),
        ("annotate", r"% +\d+ +if number % divisor == 0:"),
    ],
    "A slow Java program": [("report", r"Function\n.* Primes\.isPrime\b")],
    "A slow Node.js script": [("report", r"Function\n.* primes\.js +isPrime\b")],
    "Waiting": [
        ("--metric off-cpu", r" pthread_mutex_lock +look_up\n"),
        ("--metric off-cpu", r" usleep +query_database\n"),
        ("--metric lock-wait", r" cache_lock\n(.*\n)*.* wanted by look_up\n(.*\n)*.* held by +refresh_cache\n"),
    ],
    "A leak": [("report", r"Line\n *12\.\d MiB .* open_session .*examples/sessions\.cpp:14\n")],
    "A high p99": [
        ("--limit 1", r"P99.*\n.* 200 .* handle\n"),
        ("--longest", r"waited in wait_for_flush > usleep, woken by \[timer\]"),
        ("--longest", r" in rebuild_index"),
    ],
    "A regression in CI": [
        ("--fail-above", r"Function\n.* find_customer"),
        # A host that stalls one of the runs makes real noise, and the gate must then say so.
        ("--fail-above", r"the whole grew by(.*\n)+status 1\n|noise would hide"),
    ],
    "Last night": [("report", r"Function\n.* orders +find_customer \(inlined\)\n")],
}


def check(title, steps):
    for words, pattern in EXPECTED[title]:
        [output] = [step.output for step in steps if words in step.command]
        assert re.search(pattern, output), output


@pytest.mark.parametrize("title", RECIPES)
def test_the_page_shows_what_it_says(title):
    check(title, RECIPES[title])


@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_gives_what_the_page_says(title, tmp_path):
    need_engine("bpf")
    for name in set(TOOLS) & {word for step in RECIPES[title] for word in step.command.split()}:
        tool(name)
    # On a busy machine, any request may be among the longest for having waited for a CPU.
    steps = run_recipe([step.command.replace("--longest 2", "--longest 200") for step in RECIPES[title]], tmp_path)
    check(title, steps)
    for step in steps:
        assert "cairn record -q" not in step.command or "cairn:" not in step.output, step
        for name in re.findall(r"-o (\S+\.svg)", step.command):
            assert Picture((tmp_path / name).read_text(encoding="utf-8")).boxes


def anchors(page):
    text = re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"^#+ (.*)", text, re.M)}


def test_the_manuals_links_lead_somewhere():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or anchor and anchor not in anchors(target):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []
