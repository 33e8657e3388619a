import pytest

from locator.place import Place, parse_place
from tests.support.cli import Cli


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("a.py:10", Place("a.py", 10, 10)),
        ("a.py:10:5", Place("a.py", 10, 10)),
        ("a.py#L10", Place("a.py", 10, 10)),
        ("a.py:10-10", Place("a.py", 10, 10, is_range=True)),
        ("a.py:10-20", Place("a.py", 10, 20, is_range=True)),
        ("a.py:10–20", Place("a.py", 10, 20, is_range=True)),
        ("a.py#L10-L20", Place("a.py", 10, 20, is_range=True)),
        ("a.py#L10-20", Place("a.py", 10, 20, is_range=True)),
        ("a.py:-1", Place("a.py", -1, -1)),
        ("my notes/a:b.py:3", Place("my notes/a:b.py", 3, 3)),
        (r"C:\shop\a.py:10:5", Place(r"C:\shop\a.py", 10, 10)),
        ("C:/shop/a.py#L10", Place("C:/shop/a.py", 10, 10)),
    ],
)
def test_spellings_of_a_place(text, place):
    assert parse_place(text) == place


@pytest.mark.parametrize("text", ["", "a.py", "a.py:", ":10", "a.py:retry", r"C:\a.py", "a.py:" + "9" * 5000])
def test_what_names_no_line(text):
    assert parse_place(text) is None


def test_a_file_whose_name_ends_like_a_line_is_taken_at_its_name(tmp_path):
    (tmp_path / "log:10").touch()
    assert parse_place("log:10", tmp_path) is None
    assert parse_place("log:10:5", tmp_path) == Place("log:10", 5, 5)
    assert parse_place("log:11:5", tmp_path) == Place("log", 11, 11)


@pytest.mark.parametrize("spelling", ["a.py:2:1", "a.py#L2"])
def test_commands_in_a_subfolder_take_the_same_spellings(repo, spelling):
    code = "def total(prices):\n    return sum(prices)\n"
    repo.commit("Add totals", {"a.py": "x = 1\n", "src/a.py": code, "src/b.py": code + "# more\n"})
    cli = Cli(repo.root / "src")
    assert "Add totals" in cli("why", spelling).stdout  # The other a.py has no such line.
    assert "b.py:1-2" in cli("locate", "--like", spelling).stdout
