"""Notebooks, components and templates of .env, from the file to the answer."""

import json

import pytest

from locator import LocatorError, Project

CELL = "def weekly_sales(rows):\n    # Über alles\n    return sum(rows)\n"
KEY = "ghp_" + "Zk3q9XvB2mT7wLp4Rn8sYd1Hc6Jf0Ga5UeQi"


def notebook(source, kernel="python", printed="quokka", indent=1):
    outputs = [{"output_type": "stream", "name": "stdout", "text": [printed], "source": ["quokka"]}]
    cell = {"cell_type": "code", "metadata": {}, "outputs": outputs, "source": source}
    return json.dumps({"cells": [cell], "metadata": {"kernelspec": {"language": kernel}}}, indent=indent)


def found(project, query, **filters):
    return project.locate(query, mode="keyword", **filters).results


def test_a_notebook_is_code_on_the_lines_of_its_file(repo):
    text = notebook(CELL.splitlines(keepends=True), printed="quokka " * 300_000)
    repo.commit("Study sales", {"study.ipynb": text})
    project = Project(repo.root)
    (hit,) = found(project, "weekly_sales", langs=["python"])
    assert (hit.symbol, hit.snippet.split("\n")[0]) == ("weekly_sales", "def weekly_sales(rows):")
    assert "def weekly_sales" in text.split("\n")[hit.line - 1]
    assert "# Über alles" in project.read_file("study.ipynb")
    assert found(project, "quokka") == []


def test_why_and_anchors_take_a_notebooks_symbols(repo):
    text = notebook(CELL.splitlines(keepends=True))
    repo.commit("Study sales", {"study.ipynb": text})
    project = Project(repo.root)
    assert [commit.subject for commit in project.why("weekly_sales").commits] == ["Study sales"]
    project.remember("decision", "Weeks start on Monday", at=["weekly_sales"])
    repo.write("study.ipynb", text.replace('"quokka"', '"a",\n"b"', 1))
    assert [note.stale for note in found(project, "weekly_sales")[0].memories] == [False]
    repo.write("study.ipynb", text.replace("sum(", "max("))
    assert [note.stale for note in found(project, "weekly_sales")[0].memories] == [True]


@pytest.mark.parametrize("indent", [1, None])
def test_a_cell_in_one_string_is_searched_and_redacted(repo, indent):
    text = notebook(f'token = "{KEY}"\n{CELL}', indent=indent)
    repo.write("study.ipynb", text)
    project = Project(repo.root)
    (hit,) = found(project, "weekly sales")
    assert "weekly_sales" in text.split("\n")[hit.line - 1]
    assert KEY not in project.read_file("study.ipynb")


def test_a_notebook_is_read_in_its_kernels_language(repo):
    repo.write("study.ipynb", notebook(["function weeklySales(rows) {\n", "}"], kernel="javascript"))
    assert [symbol.name for symbol in Project(repo.root).symbols("study.ipynb")] == ["weeklySales"]


def test_a_broken_notebook_is_skipped_with_its_reason(repo):
    repo.write("study.ipynb", "<<<<<<< HEAD\n" + notebook([CELL]))
    with pytest.raises(LocatorError, match="not a notebook"):
        Project(repo.root).read_file("study.ipynb")


def test_an_anchor_in_a_component_sees_its_function_change(repo):
    text = "<script>\nfunction addToCart() {\n  count += 1\n}\n</script>\n<p>Cart</p>\n"
    repo.commit("Add a cart", {"Cart.vue": text})
    project = Project(repo.root)
    project.remember("decision", "One at a time", at=["addToCart"])
    repo.write("Cart.vue", text.replace("<p>Cart", "<p>Basket"))
    assert [note.stale for note in found(project, "addToCart")[0].memories] == [False]
    repo.write("Cart.vue", text.replace("+= 1", "+= 2"))
    assert [note.stale for note in found(project, "addToCart")[0].memories] == [True]


def test_a_template_of_env_is_searched_only_while_git_tracks_it(repo):
    text = f"MAIL_HOST=localhost\nGITHUB_TOKEN={KEY}\n"
    templates = [".env.example", "api/.env.local.sample", "example.env"]
    repo.commit("Add", dict.fromkeys([*templates, ".env", ".env.production", "secrets/.env.example"], text))
    repo.write(".env.template", text)
    project = Project(repo.root)
    assert sorted(hit.path for hit in found(project, "MAIL_HOST")) == templates
    assert KEY not in project.read_file(".env.example")
    repo.git("rm", "--cached", ".env.example")
    repo.write(".locator.toml", '[privacy]\ndeny = ["api/.env*"]\n')
    assert [hit.path for hit in found(Project(repo.root), "MAIL_HOST")] == ["example.env"]


def test_braces_in_a_glob_give_each_choice(repo):
    names = ["api/net.py", "old/net.py", "web/net.js", "web/net.rb"]
    repo.commit("Add", dict.fromkeys(names, "retry = 1\n"))
    project = Project(repo.root)

    def within(*paths):
        return sorted(hit.path for hit in found(project, "retry", paths=paths))

    assert within("{api,web}/*.{py,{js,ts}}") == ["api/net.py", "web/net.js"]
    assert within("!{api,web}") == ["old/net.py"]
    with pytest.raises(LocatorError, match="braces"):
        within("{a,b}" * 40)
