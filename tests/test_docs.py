import inspect
import re
import shlex

import click
import pytest

from locator.code.ranking import weights
from tests.support import reference
from tests.support.tools import CHECKOUT

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
COMMANDS = dict(reference.commands())


def read(page):
    return (CHECKOUT / "docs" / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", reference.PAGES)
def test_generated_pages_match_the_code(page):
    assert read(page) == reference.PAGES[page](), "run: python -m tests.support.reference"


def test_every_command_option_and_method_is_explained():
    assert [name for name, command in COMMANDS.items() if not command.help] == []
    options = [(name, one) for name, command in COMMANDS.items() for one in command.params]
    assert [(name, one.name) for name, one in options if isinstance(one, click.Option) and not one.help] == []
    assert [name for name, member in reference.public_members().items() if not inspect.getdoc(member)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_example_commands_and_their_flags_exist(page):
    for line in re.findall(
        r"(?m)^(?:\$ )?(locator [a-z]+(?: [^|<>\n]*)?)$", page.read_text(encoding="utf-8")
    ):
        words = shlex.split(line, comments=True) if line.count("'") % 2 == 0 else line.split()
        named = (COMMANDS.get(" ".join(words[:count])) for count in (4, 3, 2))
        if command := next(filter(None, named), None):
            flags = {flag for one in command.params for flag in (*one.opts, *one.secondary_opts)}
            assert {word.partition("=")[0] for word in words if word.startswith("--")} <= flags | {"--"}, line


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def test_every_ranking_signal_is_documented():
    assert [name for name in weights.HYBRID | weights.REPORT if f"`{name}`" not in read("search.md")] == []
