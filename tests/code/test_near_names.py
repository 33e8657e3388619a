"""Names that are begun, misspelt, or nowhere."""

import pytest


@pytest.mark.parametrize(
    "typed", ["resi", "resizeTh", "resizeThumbnial", "resizeThumnail", "resizeThumbbnail", "rezizethumbnail"]
)
def test_a_prefix_or_one_slip_finds_the_name_and_says_that_it_differs(project, typed):
    answer = project.locate(typed, mode="keyword")
    assert answer.results[0].symbol == "resizeThumbnail" and answer.weak
    assert answer.notes[0].startswith(
        f"{typed} is nowhere in the indexed code. Nearest names: resizeThumbnail"
    )


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("Client.clo", "Client.close"), ("Cart.close", "Client.close"), ("retry_delay", "backoff_delay")],
)
def test_an_absent_name_is_weak_and_the_nearest_are_offered(project, typed, offered):
    answer = project.locate(typed, mode="keyword")
    assert answer.weak and offered in answer.notes[0]


@pytest.mark.parametrize(
    "name",
    ["Client.close", "backoffDelay", "random.uniform", "shop.client", "client.py", "attempts", "Box.lid"],
)
def test_what_the_code_has_in_any_way_is_not_called_absent(project, repo, name):
    repo.write("box.py", "class Box:\n    def __init__(self):\n        self.lid = 1\n")
    answer = project.locate(name, mode="keyword")
    assert (answer.notes, answer.weak) == ([], False)


def test_a_word_of_the_code_is_not_taken_for_a_slip(project, repo):
    repo.write("a.py", "def poll():\n    pass\n\n\ndef borrow():\n    return pool.pop()\n")
    assert [hit.symbol for hit in project.locate("pool", mode="keyword").results] == ["borrow"]


def test_vectors_do_not_vouch_for_an_absent_name(with_model, project):
    project.index()
    assert project.locate("RetryingHttpClient").weak
    assert not project.locate("send_with_retry").weak
