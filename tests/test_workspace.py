import stat

from locator.workspace import Workspace, normal_origin
from tests.support.repo import Repo


def project_id(folder):
    return Workspace.find(folder).project_id


def test_the_project_id_outlives_a_move_and_is_shared_by_worktrees(repo, tmp_path):
    repo.commit("Start")
    first = project_id(repo.root)
    repo.git("worktree", "add", "../linked")
    assert project_id(tmp_path / "linked") == first
    assert project_id(repo.root.rename(tmp_path / "moved")) == first
    assert project_id(Repo.create(tmp_path / "shop").root) != first


def test_a_new_clone_of_the_same_origin_adopts_it(repo, tmp_path):
    repo.git("remote", "add", "origin", "git@example.com:team/shop.git")
    clone = Repo.create(tmp_path / "clone")
    clone.git("remote", "add", "origin", "https://dev:password@example.com/team/shop/")
    assert project_id(repo.root) == project_id(clone.root)
    assert normal_origin("ssh://git@example.com:22/team/shop") == "example.com/team/shop"


def test_it_outlives_a_late_git_init(tmp_path):
    first = project_id(tmp_path)
    late = Repo(tmp_path)
    late.git("init")
    assert project_id(tmp_path) == first
    assert late.git("status", "--porcelain") == ""


def test_the_data_folder_is_owner_only(repo):
    assert stat.S_IMODE(Workspace.find(repo.root).data_dir.stat().st_mode) == 0o700
