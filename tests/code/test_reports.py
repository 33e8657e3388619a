"""Bug reports, logs and stack traces as queries."""

import json

import pytest

from locator import LocatorError, Project
from locator.code.ranking.query import Query

# In each, `settle` fails, called by `checkout`. A namesake of the file, and of the function, lies elsewhere.
PYTHON = "def {0}(cart):\n    return cart.total\n\n\ndef {1}(cart):\n    return cart.lines\n"
GO = "package p\n\nfunc {0}() {{\n}}\n\nfunc (l *Ledger) {1}() {{\n\tpanic(l)\n}}\n"
RUST = "fn {0}() {{\n    go();\n}}\n\nfn {1}() {{\n    none.unwrap();\n}}\n"
CLASS = "class Ledger {{\n  void {0}() {{\n  }}\n\n  void {1}() {{\n    x.y();\n  }}\n}}\n"
SCRIPT = "function {0}() {{\n  go();\n}}\n\nfunction {1}() {{\n  x.y();\n}}\n"
RUBY = "def {0}\n  go\nend\n\ndef {1}\n  x.y\nend\n"
TRACES = {
    "python": (PYTHON, "src/pay/ledger.py", """Traceback (most recent call last):
  File "C:\\My Apps\\venv\\Lib\\site-packages\\pay\\till.py", line 6, in checkout
  File "C:\\My Apps\\venv\\Lib\\site-packages\\pay\\ledger.py", line 6, in settle
  File "C:\\My Apps\\venv\\Lib\\site-packages\\other\\till.py", line 2, in divide
ZeroDivisionError: division by zero"""),
    "another version": (PYTHON, "pay/ledger.py", """pay/till.py:90: in checkout
pay/ledger.py:2: in settle
E   ZeroDivisionError"""),
    "go": (GO, "pay/ledger.go", """panic: runtime error: index out of range [3] with length 3

goroutine 1 [running]:
example.com/shop/pay.(*Ledger).settle(0xc000010000, {0x4b2f40, 0x3})
\t/home/ci/shop/pay/ledger.go:7 +0x1d
example.com/shop/pay.(*Ledger).checkout.func1()
\t/home/ci/shop/pay/till.go:7 +0x25"""),
    "rust": (RUST, "pay/ledger.rs", """stack backtrace:
   0: core::panicking::panic
             at /rustc/90b35a62/library/core/src/panicking.rs:117:5
   1: shop::pay::ledger::settle::{{closure}}
             at ./pay/ledger.rs:60:10
   2: shop::pay::till::checkout
             at ./pay/till.rs:6:5"""),
    "java": (CLASS, "src/main/java/com/pay/Ledger.java", """java.lang.IllegalStateException: failed
\tat com.pay.Till.checkout(Till.java:6)
Caused by: java.lang.NullPointerException
\tat java.base/java.util.Objects.requireNonNull(Objects.java:209)
\tat com.pay.Ledger.lambda$settle$0(Ledger.java:6)
\t... 3 more"""),
    "node": (SCRIPT, "src/pay/ledger.ts", """TypeError: Cannot read properties of undefined (reading 'y')
    at Object.settle (/app/dist/pay/ledger.js:41:5)
    at async checkout (file:///app/dist/pay/till.js:6:3)
    at node:internal/main/run_main_module:28:49"""),
    "firefox": (SCRIPT, "pay/ledger.js", """settle@http://localhost:3000/pay/ledger.js:6:3
checkout@http://localhost:3000/pay/till.js:6:3"""),
    "ruby": (RUBY, "lib/pay/ledger.rb", """/gems/pay-1.2/lib/pay/ledger.rb:6:in 'block in Ledger#settle': boom
\tfrom /gems/pay-1.2/lib/pay/till.rb:6:in `checkout'"""),
    "c#": (CLASS, "Pay/Ledger.cs", """System.NullReferenceException: Object reference not set.
   at Pay.Ledger.<settle>d__4.MoveNext() in C:\\My Work\\Pay\\Ledger.cs:line 6
   at Pay.Till.checkout(Cart cart) in C:\\My Work\\Pay\\Till.cs:line 6"""),
}  # fmt: skip


@pytest.mark.parametrize(("source", "path", "trace"), TRACES.values(), ids=TRACES)
def test_a_trace_leads_to_its_innermost_frame_in_the_project(repo, source, path, trace):
    caller = path.replace("ledger", "till").replace("Ledger", "Till")
    repo.write(path, source.format("audit", "settle"))
    repo.write(caller, source.format("scan", "checkout"))
    repo.write(f"archive/{path.rpartition('/')[2]}", source.format("checkout", "settle"))
    hits = Project(repo.root).locate(trace).results
    assert [(hit.path, hit.symbol) for hit in hits[:2]] == [(path, "settle"), (caller, "checkout")]


def test_a_trace_may_keep_its_colours(project):
    plain = '  File "/srv/shop/client.py", line 17, in send_with_retry\nOSError: timed out'
    coloured = plain.replace('"/', '\x1b[35m"/').replace("17", "\x1b[1;35m17\x1b[0m")
    assert project.locate(coloured) == project.locate(plain)
    assert project.locate(coloured).results[0].line == 17


def test_a_frame_gives_the_line_to_open(project):
    answer = project.locate("/srv/app/shop/client.py:17")
    hit = answer.results[0]
    assert not answer.weak
    assert (hit.symbol, hit.line) == ("send_with_retry", 17) and 17 in hit.snippet_lines


ISSUE = """title:\tThe wait before a retry is never capped
state:\tOPEN
author:\tcart
--
<!-- Thanks! Please hash your password, and attach a thumbnail of the cart. -->
### What happened?

After many attempts the backoff grows for minutes. I expected it to stop at the cap.

- [x] I checked the price of the cart
### Environment
thumbnail: 2.1.0
hash-password==0.4
"""


def test_templates_and_versions_are_not_read():
    report = Query.parse(ISSUE).report
    assert report.title == "The wait before a retry is never capped"
    assert {"backoff", "cap"} <= report.weights.keys()
    assert not {"cart", "thumbnail", "password", "environ", "open"} & report.weights.keys()


def test_a_dash_reads_one_query_from_stdin(project, cli):
    answer = json.loads(cli("locate", "-", "--json", input=ISSUE.replace("\n", "\r\n")).stdout)
    assert answer["results"][0]["symbol"] == "backoff_delay"
    assert answer["notes"] == [], "a report needs no vectors"
    assert "200,000" in cli("locate", "-", input="word " * 300_000, code=2).stderr


def test_filters_hold_for_what_a_report_points_at(project):
    hits = project.locate(f"{ISSUE}\nat shop/client.py:6", paths=["tests"]).results
    assert {hit.path for hit in hits} == {"tests/test_client.py"}


@pytest.mark.parametrize("filler", ["a.", "<!--", "at a.b (", "/a", "x", '"%s ', "é\n", "a.py:1\n", "<img "])
def test_a_query_may_have_200_000_characters_of_anything(project, filler):
    text = f"resizeThumbnail fails\n{filler * 200_000}"
    assert "resizeThumbnail" in [hit.symbol for hit in project.locate(text[:200_000]).results]
    with pytest.raises(LocatorError, match="the limit is 200,000"):
        project.locate(text[:200_001])
