import pytest

from locator.git import GitFailed, commit_named, git, git_line, shallow_commits


@pytest.mark.parametrize("name", ["", "nowhere", "--all", "^HEAD", "HEAD:a.py", "HEAD\nHEAD", "HEAD@{u}"])
def test_only_a_commit_is_named(repo, name):
    sha = repo.commit("Add", {"a.py": "x = 1\n"})
    repo.git("tag", "-a", "v1", "-m", "First")
    assert commit_named(repo.root, "v1") == commit_named(repo.root, sha[:8]) == sha
    assert commit_named(repo.root, name) == ""


def test_the_users_configuration_changes_no_answer(repo):
    repo.commit("Add", {"café.py": "x = 1\n"})
    repo.git("config", "color.ui", "always")
    repo.git("config", "log.showRoot", "false")
    assert git_line(repo.root, "log", "--format=%C(auto,red)%s", "--name-only").split() == ["Add", "café.py"]


def test_a_failure_names_the_command(repo):
    with pytest.raises(GitFailed, match="git show failed"):
        git(repo.root, "show", "nowhere")


def test_shallow_commits_are_where_a_clone_is_cut(repo, tmp_path):
    repo.commit("First")
    last = repo.commit("Second")
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "cut"))
    assert shallow_commits(tmp_path / "cut" / ".git") == {last}
    assert shallow_commits(repo.root / ".git") == shallow_commits(None) == set()
