"""What does not make an anchor stale: added type hints, hidden secrets, and a sparse checkout."""

import pytest

from locator import Project
from locator.memory.anchors.checkout import Checkout
from locator.memory.anchors.fingerprints import Source
from locator.memory.anchors.tracking import anchor_at, find
from tests.support.memory import CLIENT
from tests.support.repo import Repo


@pytest.fixture
def is_fresh(repo):
    """Anchors to lines of `then`, in which anything may be hidden, and looks for that code in `now`."""
    workspace = Project(repo.root).workspace

    def ask(path, then, now, form="symbol", lines=(1, 1), clean=str):
        source = Source(path, then)
        anchor = anchor_at(source, form, *((1, len(source.lines)) if form == "file" else lines))
        assert anchor.form == form
        repo.write(path, now)
        place = find(Checkout(workspace), anchor.cleaned(clean))
        return bool(place and place.same)

    return ask


WAIT = "def wait(n, cap: int = 30):\n    steps = [n]\n    return min(cap, n)\n"
TYPED = (
    "def wait[T](\n    n: 'T | None',\n    cap: int = 30,\n) -> dict[str, int]:\n"
    "    total: Annotated[int, Doc('Of f(n)')]\n"
    "    steps: list[T] = [n]\n    return min(cap, n)\n"
)
METHOD = "class A {\n  wait(n, m = 1) {\n    const a = new Map();\n    return n.map(x => x + m,);\n  }\n}\n"
PHP = "<?php\nclass A {\n  public function wait($n, $m = 1) {\n    return $n * $m;\n  }\n}\n"


@pytest.mark.parametrize(
    ("path", "then", "now", "form", "lines"),
    [
        ("a.py", WAIT, TYPED, "symbol", (1, 1)),
        ("a.py", WAIT, TYPED.replace("wait", "pause"), "symbol", (1, 1)),
        ("a.py", WAIT, TYPED, "lines", (1, 1)),
        ("a.py", WAIT, TYPED, "lines", (2, 3)),
        ("a.py", WAIT, "from typing import Any\nif TYPE_CHECKING:\n    import b\n" + TYPED, "file", ()),
        ("a.py", "from typing import A\n" + WAIT, "from typing import A, B\n" + TYPED, "file", ()),
        ("a.py", "class A(B):\n    cap = 30\n", "class A(B):\n    cap: int = 30\n", "symbol", (1, 1)),
        ("a.py", CLIENT, CLIENT.replace("(self, url)", "(self, url: str) -> R"), "symbol", (11, 11)),
        (
            "a.ts",
            METHOD,
            METHOD.replace("wait(n, m = 1)", "wait<T>(n?: T[], m: number = 1): T[]")
            .replace("Map()", "Map<string, T>()")
            .replace("x =>", "(x: T): T =>"),
            "symbol",
            (2, 2),
        ),
        ("a.php", PHP, PHP.replace("($n, $m = 1)", "(int|float $n, ?int $m = 1): int"), "symbol", (3, 3)),
        (
            "a.luau",
            "local function f(a)\n  local b = a\nend\n",
            "local function f(a: number): number\n  local b: number = a\nend\n",
            "file",
            (),
        ),
        ("a.gd", "func f(a):\n\tvar b = a\n", "func f(a: int) -> int:\n\tvar b: int = a\n", "file", ()),
        (
            "a.ex",
            "defmodule A do\n  def f(a), do: a\nend\n",
            "defmodule A do\n  @spec f(term) :: term\n  def f(a), do: a\nend\n",
            "symbol",
            (2, 2),
        ),
    ],
)
def test_added_type_hints_change_nothing(is_fresh, path, then, now, form, lines):
    assert is_fresh(path, then, now, form, lines)


@pytest.mark.parametrize(
    ("path", "then", "now"),
    [
        ("a.py", WAIT, TYPED.replace("30", "45")),
        ("a.py", WAIT, WAIT.replace("int", "float")),
        ("a.py", WAIT, WAIT.replace("int", "int | None")),
        ("a.py", WAIT, WAIT.replace(": int ", "")),
        ("a.py", WAIT, WAIT.replace("(n,", "(n: Annotated[User, Depends(admin)],")),
        ("a.py", "@dataclass\nclass A:\n    cap = 30\n", "@dataclass\nclass A:\n    cap: int = 30\n"),
        ("a.py", "class A(Base):\n    a: int\n", "class A(Base):\n    a: int\n    b: int\n"),
        ("a.ts", "interface A {\n  a: number\n}\n", "interface A {\n  a?: number\n}\n"),
        ("a.php", "<?php\nfunction f($a) { return $a; }\n", "<?php\nfunction f($a) { return (int) $a; }\n"),
        ("a.rs", "fn f() { let a = 200; }\n", "fn f() { let a: u8 = 200; }\n"),
        ("a.kt", "fun f() { val a = 1 }\n", "fun f() { val a: Long = 1 }\n"),
    ],
)
def test_a_type_that_says_something_new_is_a_change(is_fresh, path, then, now):
    assert not is_fresh(path, then, now, "file")


def test_lines_that_read_otherwise_by_themselves_hide_no_change(is_fresh):
    then = 'def f():\n    return g(\n        "SELECT a"\n        + rest\n    )\n'
    assert not is_fresh("a.py", then, then.replace("SELECT a", "DELETE a"), "lines", (3, 4))
    then = 'def f():\n    return """\n# Title\nbody\n"""\n'
    assert not is_fresh("a.py", then, then.replace("Title", "Other"), "lines", (3, 4))


def login(value):
    return f"def login(user):\n    password = {value}\n\n    return check(user, password)\n"


PEM = '"""-----BEGIN X-----\nabc\ndef\n-----END X-----"""'


@pytest.mark.parametrize(("form", "lines"), [("symbol", (1, 1)), ("lines", (2, 2)), ("file", ())])
@pytest.mark.parametrize(
    ("stored", "value", "fresh"),
    [
        ("[REDACTED]", "hashed_v2", True),
        ('"[REDACTED]"', "'no rule finds this'", True),
        ('"db -p[REDACTED] shop"', '"db -pplain shop"', True),
        ('"[FORGOTTEN]-eu"', '"quokka.one-eu"', True),
        ("[REDACTED]", "plain", False),
        ("[REDACTED]", "hashed_v2 + salt", False),
        ("[REDACTED]", "ask2(user)", False),
        ("[REDACTED]", "hashed_v2\n    user = None", False),
        ('"[REDACTED]"', "os.environ['PW']", False),
        ('"[REDACTED]"', '""', False),
        ('"db -p[REDACTED] shop"', '"db -pplain other"', False),
    ],
)
def test_any_value_fits_where_one_was_hidden_but_no_other_code(is_fresh, form, lines, stored, value, fresh):
    outside = form == "lines" and "\n" in value
    assert is_fresh("a.py", login(stored), login(value), form, lines) == (fresh or outside)


def test_a_hidden_value_in_a_docstring(is_fresh):
    then = 'def f():\n    """For example:\n    f(secret="[REDACTED]")\n    """\n'
    assert is_fresh("a.py", then, then.replace("[REDACTED]", "no rule finds this"), "lines", (3, 3))


def test_a_hidden_key_of_several_lines_and_new_hints_together(is_fresh):
    assert is_fresh("a.py", login('"""[REDACTED]\n\n\n"""'), login(PEM).replace("(user):", "(user: U):"))


SECRET = "ghp_" + "Zx8Kq2Lm9Np4Rs7Tv1Wy3Ab5Cd6Ef0Gh2Jk4"


def test_a_secret_that_was_stored_before_a_rule_found_it(is_fresh):
    code = login(f'"{SECRET}"')
    assert is_fresh("a.py", code, "# Moved down.\n" + code)
    for form, lines in (("symbol", (1, 1)), ("lines", (2, 2))):
        hide = {"clean": lambda text: text.replace(SECRET, "[REDACTED]"), "form": form, "lines": lines}
        assert is_fresh("a.py", code, code, **hide)
        assert not is_fresh("a.py", code, code.replace("password =", "password +="), **hide)


def test_no_fingerprint_depends_on_what_is_hidden(project, repo):
    def stored(value, hide=None):
        repo.write("a.py", login(f'f("{value}")'))
        id = project.remember(
            "decision", f"About {len(project.memories().memories)}", at=["a.py:1"]
        ).memory.id
        if hide:
            project.forget(text=hide)
        assert not project.memory(id).memory.stale
        project.export(file := repo.root.parent / "all.jsonl")
        line = next(line for line in file.read_text().splitlines() if id in line and '"shape"' in line)
        return line.partition('"shape":')[2].partition(",")[0]

    assert stored(SECRET) == stored(SECRET.replace("Zx8", "Qw3"))
    assert stored("quokka-one", "quokka-one") == stored("wombat two three", "wombat two three")


def test_a_diff_shows_no_secret(project, repo):
    id = project.remember("decision", "Cap the wait", at=["backoff_delay"]).memory.id
    repo.write("client.py", CLIENT.replace("cap=30", f'cap=30, token="{SECRET}"'))
    diff = project.memory(id).memory.anchors[0].diff
    assert "[REDACTED]" in diff and SECRET not in diff


def test_a_sparse_checkout_is_judged_by_what_is_committed(project, repo, tmp_path):
    repo.git("rm", "-q", "client.py")
    repo.commit("Split", {"lib/client.py": CLIENT, "app/main.py": "run()\n"})
    project.remember("decision", "Cap the wait", at=["lib/client.py:4"])

    def sparsely(files):
        repo.git("sparse-checkout", "disable")
        repo.commit("Change", files)
        repo.git("sparse-checkout", "set", "app")
        assert not (repo.root / "lib").exists()
        return project.memories().memories[0].anchors[0].status

    assert sparsely({}) == "fresh"
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", "--sparse", repo.root.as_uri(), tmp_path / "partial")
    project.export(tmp_path / "all.jsonl")
    (partial := Project(tmp_path / "partial")).import_(tmp_path / "all.jsonl")
    objects = Repo(partial.root).git("count-objects", "-v")
    assert partial.check(index=False).anchored == 1 and partial.check(index=False).ok
    assert Repo(partial.root).git("count-objects", "-v") == objects

    assert sparsely({"lib/client.py": CLIENT.replace("30", "45")}) == "changed"
    assert sparsely({"lib/client.py": "", "lib/net.py": CLIENT}) == "moved"
    assert sparsely({"lib/net.py": ""}) == "gone"
