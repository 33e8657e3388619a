"""Which project is this?"""

import shutil
import stat
import subprocess

import pytest

from locator import Project
from locator.identity.marks import digest, normal_origin
from locator.workspace import Workspace, data_home
from tests.support import needs
from tests.support.repo import Repo, remove_tree
from tests.support.talk import Talk


def project_id(folder):
    return Workspace.find(folder).project_id


def started(folder, origin=""):
    repo = Repo.create(folder)
    repo.commit(f"Start {folder}", {"app.py": "def main():\n    pass\n"})
    return point(repo, origin) if origin else repo


def cloned(repo, folder, origin=""):
    repo.git("clone", "-q", ".", folder)
    return point(Repo(folder), origin) if origin else Repo(folder)


def point(repo, origin):
    repo.git("config", "remote.origin.url", origin)
    return repo


def note(folder, text):
    return Project(folder).remember("note", text).memory.id


def notes(folder):
    return {memory.text for memory in Project(folder).memories().memories}


def requests(folder):
    project = Project(folder)
    return {
        turn.blocks[0].text for one in project.sessions().sessions for turn in project.session(one.id).turns
    }


def as_released(repo):
    """Leaves only what a release without notes on checkouts would have written."""
    store, origin = project_id(repo.root), Workspace.find(repo.root).origin
    shutil.rmtree(data_home() / "projects" / store / "checkouts")
    (repo.root / ".git/locator/project.folder").unlink()
    (data_home() / "origins").mkdir(exist_ok=True)
    (data_home() / "origins" / digest(origin)).write_text(store + "\n")
    return store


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
    needs.posix("permission bits")
    assert stat.S_IMODE(Workspace.find(repo.root).data_dir.stat().st_mode) == 0o700


def test_a_settled_checkout_is_found_without_asking_git(repo, monkeypatch):
    first, workspace = project_id(point(repo, "host:shop").root), Workspace.find(repo.root)
    monkeypatch.delattr(subprocess, "run")
    assert workspace.project_id == first


@pytest.mark.parametrize("order", ["one after the other", "side by side", "used side by side"])
def test_projects_from_one_template_part(tmp_path, order):
    template = started(tmp_path / "template")
    shop, blog = (cloned(template, tmp_path / name) for name in ("shop", "blog"))
    project_id(shop.root)
    early = {"From the start"} if order == "used side by side" else set()
    for text in early:
        note(shop.root, text)
    if order != "one after the other":
        assert project_id(blog.root) == project_id(shop.root)
    note(point(shop, "host:acme/shop").root, "Of the shop")
    if order == "one after the other":
        assert not notes(blog.root)
    note(point(blog, "host:acme/blog").root, "Of the blog")
    assert (notes(shop.root), notes(blog.root)) == ({"Of the shop", *early}, {"Of the blog"})
    assert not notes(cloned(template, tmp_path / "third").root)


@pytest.mark.parametrize("first_to_follow", [0, 1])
def test_clones_stay_together_when_their_repository_moves(tmp_path, first_to_follow):
    one = started(tmp_path / "one", "old:shop")
    clones = [one, cloned(one, tmp_path / "two", "old:shop")]
    note(one.root, "Kept"), project_id(clones[1].root)
    for clone in (clones[first_to_follow], clones[1 - first_to_follow]):
        project_id(point(clone, "new:store").root)
    clones.append(cloned(one, tmp_path / "three", "new:store"))
    assert [notes(clone.root) for clone in clones] == [{"Kept"}] * 3


def test_an_origin_is_a_place_however_it_is_spelt(tmp_path):
    seed = started(tmp_path / "red" / "seed")
    seed.git("clone", "-q", "--bare", ".", bare := tmp_path / "red" / "origin.git")
    needs.link(tmp_path / "link", bare)
    spellings = ["../origin.git", f"{bare}/", bare.as_uri(), "../../link", "short:origin.git"]
    clones = [cloned(seed, tmp_path / "red" / str(n), url) for n, url in enumerate(spellings)]
    clones[-1].git("config", f"url.{bare.parent}/.insteadOf", "short:")
    assert len({project_id(clone.root) for clone in clones}) == 1

    blue = cloned(seed, tmp_path / "blue" / "work", "../origin.git")
    assert project_id(blue.root) != project_id(clones[0].root)
    assert Workspace.find(blue.root).origin != Workspace.find(clones[0].root).origin, "nor for a remote"


def test_an_address_that_is_used_again_is_another_project(tmp_path):
    assert project_id(started(tmp_path / "a", "host:app").root) != project_id(
        started(tmp_path / "b", "host:app").root
    )


@pytest.mark.parametrize("kind", ["git", "plain"])
def test_a_copy_without_an_origin_is_a_project_of_its_own(tmp_path, kind):
    shop = started(tmp_path / "shop").root
    if kind == "plain":
        remove_tree(shop / ".git")
    note(shop, "Of the shop")
    assert not notes(shutil.copytree(shop, tmp_path / "blog"))
    moved = shutil.copytree(shop, tmp_path / "moved")
    remove_tree(shop)
    assert notes(moved) == {"Of the shop"}


def test_a_copy_with_an_origin_is_a_clone_until_that_changes(tmp_path):
    note((shop := started(tmp_path / "shop", "host:shop")).root, "Of the shop")
    early, late = (Repo(shutil.copytree(shop.root, tmp_path / name)) for name in ("early", "late"))
    assert not notes(point(early, "host:early").root)
    assert notes(late.root) == {"Of the shop"}
    assert not notes(point(late, "host:late").root)
    assert notes(shop.root) == {"Of the shop"}


@pytest.mark.parametrize("fate", ["deleted", "moved"])
def test_a_path_that_is_used_again_brings_no_sessions(tmp_path, fate):
    work = started(tmp_path / "work").root
    Talk(work, "read").user("Of the first")
    assert requests(work) == {"Of the first"}
    Talk(work, "unread").user("Never read")
    remove_tree(work) if fate == "deleted" else work.rename(tmp_path / "moved")

    Repo.create(work).commit("Another start")
    Talk(work, "new").user("Of the second")
    assert requests(work) == {"Of the second"}
    if fate == "moved":
        remove_tree(work)
        assert "Of the second" not in requests(tmp_path / "moved")


def test_a_project_that_moves_to_a_used_path_takes_none_of_its_sessions(tmp_path):
    work, other = started(tmp_path / "work").root, started(tmp_path / "other").root
    Talk(work, "first").user("Of the first"), Talk(other, "second").user("Of the second")
    assert requests(work) and requests(other)
    work.rename(tmp_path / "old"), other.rename(work)
    assert requests(work) == {"Of the second"}


def test_a_lost_pointer_is_found_again(tmp_path):
    note(shop := started(tmp_path / "shop").root, "Kept")
    shutil.rmtree(shop / ".git/locator")
    assert notes(shop) == {"Kept"}


def test_a_pointer_that_came_with_the_repository_is_not_followed(tmp_path):
    note(shop := started(tmp_path / "shop").root, "Private")
    other = started(tmp_path / "other")
    other.commit("Point at it", {".locator/project": project_id(shop)})
    assert not notes(other.root)


def test_a_home_in_git_has_only_what_it_tracks(home):
    dotfiles = Repo(home)
    dotfiles.git("init", "-q")
    dotfiles.write(".config/tool/init.py", "def set_keys():\n    pass\n"), dotfiles.git("add", ".config")
    shop = dotfiles.write("code/shop/net.py", "def set_delay():\n    pass\n").parent
    Talk(shop).user("Of the shop"), Talk(home / ".config", "keys").user("Of the keys")
    assert Project(shop).root == shop and Project(home / ".config/tool").root == home
    assert {hit.path for hit in Project(home).locate("set").results} == {".config/tool/init.py"}
    assert (requests(home), requests(shop)) == ({"Of the keys"}, {"Of the shop"})


@pytest.mark.parametrize("beside", ["blog/app.py", "blog/.git/HEAD", "blog/package.json"])
def test_a_stray_run_above_several_projects_takes_none_of_them(tmp_path, beside):
    code = Repo(tmp_path / "code")
    code.write("shop/src/net.py", ""), code.write(beside, "")
    Talk(shop := code.root / "shop").user("Of the shop")
    assert not requests(code.root)
    assert Project(shop / "src").root == shop and requests(shop) == {"Of the shop"}


def test_a_folder_with_memories_is_one_project_whatever_its_shape(tmp_path):
    shop = Repo(tmp_path / "shop")
    shop.write("web/package.json", ""), shop.write("api/pyproject.toml", "")
    note(shop.root, "Of both")
    assert notes(shop.root / "web") == {"Of both"}


def test_a_released_store_keeps_its_id_and_is_found_by_a_new_clone(tmp_path):
    note((shop := started(tmp_path / "shop", "host:shop")).root, "Kept")
    store = as_released(shop)
    assert project_id(cloned(shop, tmp_path / "clone", "host:shop").root) == store
    assert project_id(shop.root) == store and notes(shop.root) == {"Kept"}


def test_what_was_forgotten_stays_out_of_the_store_that_a_checkout_moves_to(tmp_path):
    project_id((template := started(tmp_path / "template", "host:template")).root)
    shop = cloned(template, tmp_path / "shop", "host:template")
    Talk(shop.root, "kept").user("Stays, with hunter-two")
    Project(shop.root).forget([Talk(shop.root, "gone").user("Goes").id], text="hunter-two")
    assert project_id(point(shop, "host:shop").root) != project_id(template.root)
    assert requests(shop.root) == {"Stays, with [FORGOTTEN]"}
