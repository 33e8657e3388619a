"""An agent may spell the project's folder otherwise than the disk does."""

import os
from unicodedata import normalize

import pytest

from locator import Project
from locator.paths import from_uri
from tests.sessions.test_ingest import stored
from tests.support.repo import Repo
from tests.support.samples import install_sample
from tests.support.talk import Talk


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "cursor", "copilot-vscode"])
@pytest.mark.parametrize(("on_disk", "recorded"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_the_form_of_an_accent_hides_no_conversation(agent, on_disk, recorded, home, tmp_path):
    repo = Repo.create(tmp_path / normalize(on_disk, "résumé") / "shop")
    install_sample(agent, home, normalize(recorded, str(repo.root)))
    assert "client.py" in {edit.path for edit in stored(Project(repo.root))}


def test_a_name_in_other_letters_counts_only_where_the_disk_takes_it_for_the_same(tmp_path):
    repo = Repo.create(tmp_path / "shop")
    Talk(tmp_path / "Shop").edit("a.py", "x", "y")
    expected = ["a.py"] if (tmp_path / "Shop").exists() else []
    assert [edit.path for edit in stored(Project(repo.root))] == expected


def test_two_folders_that_differ_by_the_form_of_an_accent_stay_apart(tmp_path):
    repo, other = Repo.create(tmp_path / normalize("NFD", "café")), tmp_path / normalize("NFC", "café")
    other.mkdir(exist_ok=True)
    Talk(other).edit("a.py", "x", "y")
    assert bool(stored(Project(repo.root))) == os.path.samefile(other, repo.root)


@pytest.mark.parametrize(
    ("cwd", "path"),
    [
        (r"C:\Users\ann\shop", r"c:\users\Ann\shop\a.py"),
        (r"\\?\C:\Users\ann\shop", r"C:\Users\ann\shop\a.py"),
        (r"C:\Users\ann\shop", "/c/Users/ann/shop/a.py"),
        (r"\\?\UNC\localhost\code\shop", r"\\LOCALHOST\code\shop\a.py"),
    ],
)
def test_windows_has_many_names_for_one_file(cwd, path, repo, tmp_path):
    repo.commit("Start", {"a.py": "x\n"})
    talk = Talk(cwd, folder=tmp_path / "logs").call("Edit", file_path=path, old_string="x", new_string="y")
    project = Project(repo.root)
    project.import_sessions(talk.result("Done.").file)
    assert [edit.path for edit in stored(project)] == ["a.py"]


def test_uris_of_every_system():
    expected = {
        "file:///home/ann/my%20shop": "/home/ann/my shop",
        "file://localhost/home/ann": "/home/ann",
        "file:///c%3A/Users/ann": "c:/Users/ann",
        "file://C:/Users/ann": "C:/Users/ann",
        "file://server/code/shop": "//server/code/shop",
        "/home/100%25": "/home/100%25",
    }
    assert {uri: from_uri(uri) for uri in expected} == expected
