import os

import pytest

from locator import LocatorError, settings


def write_own(text):
    settings.user_file().parent.mkdir(parents=True)
    settings.user_file().write_text(text)


def test_the_environment_beats_the_repository_which_beats_the_user(repo):
    write_own('[code]\nmax_file_bytes = 1\n[privacy]\ndeny = ["mine"]')
    repo.write(".locator.toml", '[code]\nmax_file_bytes = 2\n[privacy]\ndeny = ["ours"]'.encode("utf-8-sig"))
    loaded = settings.load(repo.root)
    assert (loaded.code.max_file_bytes, loaded.privacy.deny) == (2, ("mine", "ours"))
    os.environ["LOCATOR_CODE_MAX_FILE_BYTES"] = "3"
    assert settings.load(repo.root).code.max_file_bytes == 3


def test_a_repository_cannot_choose_a_model_or_loosen_the_deny_list(repo, cli):
    repo.write(".env", "wombat=1\n")
    repo.write(".locator.toml", '[embedding]\nmodel = "evil/model"\n[privacy]\nallow = [".e*"]\ndenny = []')
    assert settings.load(repo.root).embedding.model == ""
    notes = cli("locate", "wombat", code=1).stderr
    assert "cannot set embedding.model" in notes and "Did you mean privacy.deny?" in notes
    write_own('[privacy]\nallow = [".env"]')
    assert ".env" in cli("locate", "wombat").stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[code", "not valid TOML"),
        ('[code]\nmax_file_bytes = "2MB"', "must be a whole number"),
        ("[code]\nmax_file_bytes = 99_000_000_000", "at most 50,000,000"),
        ('[privacy]\ndeny = "payroll"', "must be a list of strings"),
    ],
)
def test_a_bad_value_is_refused_by_name(repo, text, message):
    repo.write(".locator.toml", text)
    with pytest.raises(LocatorError, match=message):
        settings.load(repo.root)
