"""Checked by a real Markdown parser."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from locator.render.markdown import commented, escaped, fenced, labelled, literal, prose, quoted

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
LIVE = {"heading_open", "html_block", "html_inline", "image", "link_open"}
PIECES = [
    *("<b>", "<img src=x>", "<!-- ", "<https://example.com>", "<a@example.com>", "![a](b)", "[a](command:b)"),
    *("[a]", "[a]: b", "](b)", "(b)", "`", "``", "```", "~~~", "\\", "\n", "\n\n", "\r", "    ", " ", "\t"),
    *("- ", "> ", "# ", "|", "|-|", "*", "_", "&lt;", "<", "=", "[", "]", "!", "word"),
    *("1. ", "10) ", "* ", "\n  ", "\n   - ", "\n> ", "\n-|-\n", "\n---\n"),
    *("`<b>|`", "`[a](b)`", "http://a.b/"),
]
markup = st.lists(st.sampled_from(PIECES), max_size=20).map("".join)


def tokens(markdown):
    return [inner for token in PARSER.parse(markdown) for inner in (token, *(token.children or []))]


@settings(max_examples=600, deadline=None, derandomize=True)
@given(markup, markup)
def test_nothing_stored_becomes_live(first, second):
    line = f"**You:** {literal(first)} {literal(second)}"
    page = "\n\n".join([line, prose(first), quoted(prose(second)), fenced(first), prose(second)])
    page += f"\n\n{escaped(first)}\n\n" + quoted(labelled("**You:**", [first, second], commented))
    page += "\n\n" + labelled("**Decision:**", [second, first], prose)
    assert not LIVE & {token.type for token in tokens(page)}


def test_an_address_takes_no_escape_with_it():
    """As GitHub and VS Code read a bare address: up to a space or a <, whatever is in it."""
    for text in ("http://a.b/<img src=x>", "www.a.b/`<img src=x>`", "http://a.b/`a` b `<img src=x>`"):
        for convert in (literal, prose):
            rest = re.sub(r"(http://|www\.)[^\s<]*", "", convert(text))
            assert not LIVE & {token.type for token in tokens(rest)}


def test_blocks_keep_their_nesting_and_code_its_every_character():
    text = (
        "Steps:\n1. Parse `Vec<T>`, ``a ` b`` or `a || b`\n   - first\n   - then\n2. Run\n\n"
        '   ```go\n   if a[0] < b {\n\n   \tc("\\n")\n   }\n   ```\n3. Done'
        "\n\n> said\n\nAs in:\n\n    x[i] = <y>\n"
    )
    assert PARSER.render(prose(text)) == PARSER.render(text)


def test_no_depth_of_nesting_loses_words():
    for depth in range(25):
        assert all("word" in prose(mark * depth + "word") for mark in ("> ", "- ", "> 1. "))


@pytest.mark.parametrize("convert", [prose, commented])
def test_lists_and_code_stay_what_they_are(convert):
    found = tokens(labelled("**Agent:**", ["- rename `<hook>.old` if `quiet_mode`\n- tell them"], convert))
    code = [token.content for token in found if token.type == "code_inline"]
    assert code == ["<hook>.old", "quiet_mode"]
    assert [token.type for token in found].count("list_item_open") == 2


@pytest.mark.parametrize("convert", [escaped, commented])
def test_a_comment_mentions_nobody(convert):
    assert "@team" not in convert("ask @team, `@team` and\n```\n@team\n```")


@pytest.mark.parametrize(
    "text", ["a *b* _c_ ~~d~~", "Vec<T> &amp; a[i](x)", "__init__ C:\\dir\\", "odd ` tick"]
)
def test_a_literal_reads_as_it_was_written(text):
    assert "".join(token.content for token in tokens(literal(text)) if token.type == "text") == text


def test_ordinary_text_gets_no_backslashes():
    text = "Call `items[i]` from backoff_delay() if n < 5 && `a <= b` (see #12)."
    assert literal(text) == prose(text) == text


def test_prose_keeps_code_blocks_and_cannot_pass_for_a_speaker():
    page = (
        prose("## You\nSee:\n  ```html\n  <b>[x](y)</b>\n  ```\nAgent\n---\n```\nleft open") + "\n\n## Next"
    )
    found = tokens(page)
    assert [token.content for token in found if token.type == "fence"] == ["<b>[x](y)</b>\n", "left open\n"]
    assert [token.type for token in found].count("heading_open") == 1
