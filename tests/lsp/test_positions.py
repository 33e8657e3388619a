import pytest
from hypothesis import given
from hypothesis import strategies as st
from lsprotocol import types as lsp

from locator_lsp.positions import Text, covered_lines

ENCODINGS = ("utf-8", "utf-16", "utf-32")


@pytest.mark.parametrize(("encoding", "units"), [("utf-8", 7), ("utf-16", 4), ("utf-32", 3)])
def test_columns_are_in_the_agreed_units(encoding, units):
    assert Text("\né😀ab", encoding).position(2, 3) == lsp.Position(1, units)


@given(
    st.text(st.characters(exclude_characters="\r\n"), max_size=20),
    st.integers(0, 20),
    st.sampled_from(ENCODINGS),
)
def test_a_column_survives_the_round_trip(line, column, encoding):
    text = Text(line, encoding)
    assert text.column(text.position(1, column)) == min(column, len(line))


def test_a_position_inside_a_character_or_past_the_end_is_clamped():
    text = Text("a😀b\n", "utf-16")
    assert [text.column(lsp.Position(0, units)) for units in (2, 99)] == [1, 3]
    assert text.column(lsp.Position(9, 9)) == 0


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_only_line_ends_end_lines(end):
    assert Text(f"a\fb{end}c\u2028d\x85{end}", "utf-8").lines == ["a\fb", "c\u2028d\x85"]


def test_saved_lines_are_followed_through_edits():
    saved, now = Text("a\nb\nc\nd\n", "utf-8"), Text("new\nnew\na\nB\nc\n", "utf-8")
    assert [now.line_from(saved, line) for line in (1, 2, 3, 4)] == [3, 4, 5, 5]


def test_a_selection_that_ends_at_a_line_start_leaves_that_line_out():
    def covered(*ends):
        return covered_lines(lsp.Range(lsp.Position(*ends[:2]), lsp.Position(*ends[2:])))

    assert [covered(2, 0, 2, 0), covered(2, 0, 4, 0), covered(2, 0, 4, 1)] == [(3, 3), (3, 4), (3, 5)]
