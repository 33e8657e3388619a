"""Secrets that older rules let into the store."""

import pytest

from locator import Project
from tests.support.talk import Talk, files_holding

PASSWORD, TOKEN = "Maple" + "42quill", "q7Lm2Xv9" + "Rt4Zp8Kd"
SAID = [
    f"Connect with mysql -u root -p{PASSWORD} shop",
    f"I typed {PASSWORD} twice",
    "Then docker login -u ci -p postgres",
    "We moved to postgres in May",
]


@pytest.fixture
def project(repo, monkeypatch):
    repo.commit("Start", {"net.py": "def send():\n    pass\n"})
    talk, project = Talk(repo.root), Project(repo.root)
    for text in SAID:
        talk.user(text)
    with monkeypatch.context() as older_rules:
        older_rules.setattr("locator.sessions.storing.cleaning.redact", lambda text: text)
        project.update_sessions()
        project.remember("note", f"Release with deploy --token {TOKEN}")
    return project


def said(project):
    return [turn.blocks[0].text for turn in project.session(project.sessions().sessions[0].id).turns]


def test_they_are_counted_and_left_as_they_are(project):
    check = next(check for check in project.doctor() if check.name == "secrets")
    assert not check.ok and check.detail.startswith("3 likely secrets")
    assert sorted(one.kind for one in project.stored_secrets()) == ["memory", "turn", "turn"]
    assert project.forget_secrets(dry_run=True).turns == 3
    assert said(project) == SAID


def test_forgetting_takes_every_copy_but_no_ordinary_word(project):
    project.forget_secrets()
    assert said(project) == [
        "Connect with mysql -u root -p[FORGOTTEN] shop",
        "I typed [FORGOTTEN] twice",
        "Then docker login -u ci [FORGOTTEN]",
        "We moved to postgres in May",
    ]
    assert project.stored_secrets() == []
    assert not any(files_holding(secret, project.workspace.data_dir) for secret in (PASSWORD, TOKEN))


@pytest.mark.slow
def test_the_command_asks_first_and_then_pushes_go_through(project, cli, tmp_path):
    drive = tmp_path / "drive"
    drive.mkdir()
    push = ("sync", drive, "--conversations=all", "--yes")
    assert "forget --secrets" in cli(*push).stderr
    assert files_holding("in May", drive) and not files_holding("-p" + PASSWORD, drive)

    asked = cli("forget", "--secrets", code=2).stderr
    assert "mysql -u root -p[REDACTED]" in asked and PASSWORD not in asked
    assert said(project) == SAID

    cli("forget", "--secrets", "--yes")
    assert "Held back" not in cli(*push).stderr
    assert files_holding("Connect with", drive)
    assert not files_holding(PASSWORD, drive) and not files_holding(TOKEN, drive)
