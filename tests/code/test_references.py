import json
import sqlite3

import pytest

from locator import LocatorError, Project
from locator.render.references import render_references

FILES = {
    "shop/net.py": '''\
def encode(body):
    return body


class Client:
    def send(self, body):
        """Retries are the caller's business."""
        return self.wire.flush(encode(body))

    def flush(self, data):
        pass
''',
    "shop/mail.py": "class Mailer:\n    def send(self, body):\n        pass\n",
    "shop/checkout.py": """\
from shop.net import Client


def pay(client: Client):
    client.send(1)
    client.send(2)


def notify(anything):
    anything.send(3)
""",
    "tests/test_shop.py": """\
from shop.checkout import pay
from shop.net import Client


def test_sending():
    Client().send(0)


def test_paying():
    pay(None)
""",
}


@pytest.fixture
def project(repo):
    repo.commit("Add the shop", FILES)
    return Project(repo.root)


def lines(answer):
    return [f"{one.path}:{one.line}" for one in answer.results]


def test_a_test_files_import_is_no_test(project):
    text = render_references(project.refs("pay"))
    assert "Tests (1)\n  tests/test_shop.py:10  test_paying" in text
    assert text.endswith(
        "Imported by tests (1)\n  tests/test_shop.py:1\n    1  from shop.checkout import pay"
    )


def test_the_command_groups_uses_by_symbol_with_tests_apart_and_doubts_last(project, cli):
    assert cli("refs", "Client.send").stdout == (
        "shop/net.py:6  Client › send  method\n\n"
        "Used by (2)\n  shop/checkout.py:5  pay\n    5  client.send(1)\n    6  client.send(2)\n\n"
        "Tests (1)\n  tests/test_shop.py:6  test_sending\n    6  Client().send(0)\n\n"
        "Possibly, or a namesake (1)\n  shop/checkout.py:10  notify\n    10  anything.send(3)\n"
    )
    last = cli.json("-C", "shop", "refs", "net.py:6")["results"][-1]
    wanted = {
        "path": "shop/checkout.py",
        "line": 10,
        "symbol": "notify",
        "kind": "call",
        "certain": False,
        "test": False,
    }
    assert wanted.items() <= last.items()
    assert "Nothing uses it by name" in cli("refs", "notify", code=1).stdout


def test_a_place_means_the_symbol_that_it_defines_is_in_or_points_at(project):
    for target in ["shop/net.py:6", "shop/net.py:8", "shop/net.py:6-8", "shop/checkout.py:5:13"]:
        assert project.refs(target) == project.refs("Client.send")


def test_calls_gives_each_use_with_its_definition(project):
    answer = project.refs("Client.send", calls=True)
    found = [
        (one.line, one.definition.breadcrumb, one.definition.line, one.certain) for one in answer.results
    ]
    assert found == [(8, "encode", 1, True), (8, "Client › flush", 10, False)]
    assert "Uses (1)\n  shop/net.py:1  encode  function, on line 8" in render_references(answer)


def test_tests_are_found_directly_and_through_one_caller_only(project):
    found = [(one.symbol, one.via) for one in project.refs("Client.send", tests=True).results]
    assert found == [("test_sending", ""), ("test_paying", "pay")]
    assert [one.via for one in project.refs("encode", tests=True).results] == ["Client › send"]


def test_the_answer_ends_with_decisions_and_the_files_that_change_along(project, repo):
    for number in range(3):
        changed = ["shop/net.py", "shop/checkout.py", *["shop/mail.py"] * (number == 0)]
        repo.commit("Change", {path: FILES[path] + f"# {number}\n" for path in changed})
    repo.commit(
        "Sweep", {path: text + "\n" for path, text in FILES.items()} | {f"{n}.txt": "x" for n in range(20)}
    )
    project.remember("decision", "Sending never retries.", at=["Client.send"])
    project.remember("decision", "Bodies stay bytes.", at=["encode"])
    answer = project.refs("Client.send")
    assert [one.text for one in answer.memories] == ["Sending never retries."]
    assert [(one.path, one.together, one.of) for one in answer.changes_with] == [("shop/checkout.py", 3, 3)]
    assert render_references(answer).endswith("shop/checkout.py  changed with this file in 3 of 3 commits")


def test_a_target_that_is_not_one_symbol_is_refused_with_the_reason(project):
    for target, message in [
        ("send", "2 symbols are named send.*\n  shop/mail.py:2  Mailer.send\n  shop/net.py:6  Client.send"),
        ("nothing", "No symbol is named nothing"),
        ("shop/net.py", "is a file"),
        ("shop/net.py:99", "has lines 1 to 11"),
        ("shop/checkout.py:2", "is in no symbol"),
        ("gone.py:1", "not indexed"),
        ("../outside.py:1", "outside the project"),
        (" ", "empty"),
        ("x" * 5000, "No symbol"),
    ]:
        with pytest.raises(LocatorError, match=message):
            project.refs(target)


def test_an_edit_shows_at_once_and_rewrites_only_that_files_references(project, repo):
    def stored():
        query = "SELECT path, id, refs FROM files JOIN texts USING (id)"
        return set(project._services.code.index.read(lambda db: db.execute(query).fetchall()))

    before = stored()
    repo.write("shop/mail.py", "from shop.net import encode\n\n# é\nSUBJECT = 'é', encode('')\n")
    answer = project.refs("encode")
    assert lines(answer) == ["shop/mail.py:1", "shop/mail.py:4", "shop/net.py:8"]
    assert answer.results[1].column == 16
    assert {path for path, *_ in stored() ^ before} == {"shop/mail.py"}


def test_denied_files_and_secrets_stay_out(project, repo):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    repo.write("shop/keys.py", f"from shop.net import encode\nKEY = '{token}', encode(1)\n")
    repo.write(".locator.toml", '[privacy]\ndeny = ["checkout.py"]\n')
    project = Project(repo.root)
    assert lines(project.refs("Client.send")) == ["tests/test_shop.py:6"]
    answer = project.refs("encode")
    assert "shop/keys.py:2" in lines(answer) and token not in repr(answer)


def test_circles_and_long_chains_end(repo):
    chain = "".join(f"v{n + 1} = v{n}\n" for n in range(2000))
    repo.write(
        "a.py", "from b import *\nfrom b import x\nclass A(B):\n    def go(self): pass\nx.go()\nB().go()\n"
    )
    repo.write("b.py", f"from a import *\nfrom a import x\nclass B(A): pass\nv0 = A()\n{chain}v2000.go()\n")
    repo.write(
        "c.py", "from a import A\nA()" + ".go()" * 150 + "\n" + "(" * 100 + "A()" + ")" * 100 + ".go()\n"
    )
    assert set(lines(Project(repo.root).refs("go"))) == {"a.py:6", "b.py:2005", "c.py:2", "c.py:3"}


def test_damaged_references_are_rebuilt(project):
    expected = project.refs("encode")
    db = sqlite3.connect(next(project.workspace.cache_dir.glob("code/*.sqlite")))
    with db:
        db.execute("UPDATE texts SET refs = x'0102'")
    db.close()
    assert project.refs("encode") == expected


def test_a_notebook_uses_python_modules(project, repo):
    cells = [{"cell_type": "code", "source": ["from shop.net import encode\n", "encode('é')"]}]
    repo.write("try.ipynb", json.dumps({"nbformat": 4, "metadata": {}, "cells": cells}, indent=1))
    assert [one.text for one in project.refs("encode").results if one.kind == "call"][1:] == ["encode('é')"]
