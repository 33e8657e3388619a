"""`locator projects`, and what `status` and `doctor` say when the rules may have chosen wrongly."""

import json
import shutil

from locator import Project
from tests.identity.test_projects import (
    as_released,
    cloned,
    note,
    notes,
    point,
    project_id,
    requests,
    started,
)
from tests.support.cli import Cli
from tests.support.repo import remove_tree
from tests.support.talk import Talk


def test_list_detach_and_adopt(tmp_path, home):
    shop = started(tmp_path / "shop", "https://dev:password@host/shop")
    note(shop.root, "Kept"), note(blog := started(tmp_path / "blog").root, "Another")
    cli, first = Cli(shop.root), project_id(shop.root)
    remove_tree(blog)
    own, other = json.loads(cli("projects", "list", "--json").stdout)["projects"]
    assert (own["id"], own["checkouts"], own["origins"]) == (first, [str(shop.root)], ["host/shop"])
    assert own["current"] and own["memories"] == 1 and own["bytes"]
    assert (other["checkouts"], other["former_checkouts"]) == ([], [str(blog)])

    assert f"locator projects adopt {first}" in cli("projects", "detach").stdout
    assert not notes(shop.root)
    assert first in Cli(home)("projects", "list").stdout
    assert "projects list" in cli("projects", "adopt", "../..", code=2).stderr
    assert json.loads(cli("projects", "adopt", first[:8], "--json").stdout)["project"]["id"] == first
    assert notes(shop.root) == {"Kept"}


def test_a_detached_clone_takes_its_own_sessions_and_stays_apart(tmp_path):
    one = started(tmp_path / "one", "host:shop")
    two = cloned(one, tmp_path / "two", "host:shop")
    Talk(one.root, "one").user("In one"), Talk(two.root, "two").user("In two")
    assert requests(one.root) and requests(two.root) == {"In one", "In two"}
    project = Project(two.root)
    project.detach_project(), project.remember("note", "Apart"), project.remove_index()
    two.git("config", "core.quotepath", "off")
    assert (requests(two.root), notes(two.root), notes(one.root)) == ({"In two"}, {"Apart"}, set())
    assert project_id(cloned(one, tmp_path / "three", "host:shop").root) == project_id(one.root)


def test_a_released_store_whose_pointer_is_lost_is_named(tmp_path):
    note((shop := started(tmp_path / "shop")).root, "Kept")
    store = as_released(shop)
    shutil.rmtree(shop.root / ".git/locator")
    project = Project(shop.root)
    (told,) = project.status()["storage"].notes
    assert f"locator projects adopt {store}" in told and told in {check.detail for check in project.doctor()}
    assert project.confined().status()["storage"].notes == []


def test_projects_that_a_release_put_in_one_store_keep_it_and_are_told(tmp_path):
    shop = started(tmp_path / "shop", "host:template")
    blog = cloned(shop, tmp_path / "blog", "host:blog")
    note(shop.root, "Kept")
    store = as_released(shop)
    shutil.copytree(point(shop, "host:shop").root / ".git/locator", blog.root / ".git/locator")
    assert project_id(shop.root) == project_id(blog.root) == store
    assert "locator projects detach" in Project(blog.root).status()["storage"].notes[0]
