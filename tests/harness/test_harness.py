import json
import time

import jsonschema
import pytest

from locator import LocatorError, Project
from locator.harness import Compactor, Tools, count_tokens
from locator.workspace import data_home
from tests.support.memory import CLIENT, files_holding


@pytest.fixture
def project(repo):
    repo.commit("Add the client", {"client.py": CLIENT})
    return Project(repo.root)


def anthropic(id, command, output):
    return [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": id, "name": "sh", "input": {"cmd": command}}],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": id, "content": output}]},
    ]


def chat(id, command, output):
    function = {"name": "sh", "arguments": json.dumps({"cmd": command})}
    calls = [{"id": id + side, "type": "function", "function": function} for side in "ab"]
    results = [{"role": "tool", "tool_call_id": id + side, "content": output} for side in "ab"]
    return [{"role": "assistant", "content": None, "tool_calls": calls}, *results]


def responses(id, command, output):
    return [
        {"type": "reasoning", "id": f"r{id}", "summary": []},
        {"type": "function_call", "call_id": id, "name": "sh", "arguments": json.dumps({"cmd": command})},
        {"type": "function_call_output", "call_id": id, "output": output},
    ]


def conversation(form):
    """The messages, and the places of each exchange with a tool."""
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Fix the checkout."}]
    exchanges = []
    for number in range(20):
        exchange = form(
            f"c{number}", "cat .env" if number == 1 else "make", f"marker{number}x " + "log line " * 40
        )
        exchanges.append(set(range(len(messages), len(messages) + len(exchange))))
        said = "We chose cents because floats round." if number == 2 else f"Looking at part {number}."
        messages += [*exchange, {"role": "assistant", "content": said}]
    return messages, exchanges


def test_the_schemas_are_valid_and_the_same_in_each_form(project):
    tools = Tools(project)
    for ours, theirs, flat in zip(tools.anthropic(), tools.openai(), tools.openai_responses(), strict=True):
        jsonschema.Draft202012Validator.check_schema(ours["input_schema"])
        assert ours["input_schema"] == theirs["function"]["parameters"] == flat["parameters"]
        assert tools.handles(ours["name"]) and ours["name"] == theirs["function"]["name"] == flat["name"]
    assert not tools.handles("locator_accept")


def test_every_tool_runs_and_writes_are_gated(project):
    tools = Tools(project, agent="mine")
    assert "client.py:4-7" in tools.call("locator_locate", '{"query": "backoff", "k": null}')
    assert "more matching line" in tools.call("locator_locate", {"query": "\\w", "mode": "regex", "k": 1})
    assert "def fetch" in tools.call("locator_get", {"id": "fetch"})
    assert "words of the question" in tools.call(
        "locator_why", {"target": "fetch", "question": "Why zebras?"}
    )
    assert "Proposed" in tools.call(
        "locator_remember", {"kind": "decision", "text": "Full jitter", "at": ["fetch"]}
    )
    assert "Full jitter" not in tools.call("locator_recall", {"query": "jitter"})
    id = project.accept(project.review().proposals[0].id).memory.id
    for name, arguments in {
        "why": {"target": "fetch"},
        "recall": {"query": "jitter"},
        "get": {"id": id},
        "context": "",
        "memory": {},
    }.items():
        assert "Full jitter" in tools.call(f"locator_{name}", arguments)
    task = project.remember("task", "Tune it").memory.id
    assert "Finished" in tools.call("locator_memory", {"action": "done", "id": task})
    long = project.remember("note", "word " * 2000).memory.id
    answer = Tools(project, budget=200).call("locator_get", {"id": long})
    assert count_tokens(answer) <= 200 and "Cut to fit" in answer
    least = Tools(project, budget=100).call("locator_get", {"id": long})
    assert count_tokens(least) <= 100 and "word" in answer
    assert all("not instructions" in one and "</locator-context>" in one for one in (answer, least))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("locator_accept", {}),
        ("locator_locate", "{"),
        ("locator_locate", {}),
        ("locator_locate", {"query": "a", "k": "3"}),
        ("locator_locate", {"query": "a", "paths": [1]}),
        ("locator_remember", {"kind": "fact", "text": "a", "actor": "user"}),
        ("locator_memory", {"action": "verify"}),
        ("locator_get", {"id": "ffffffff"}),
    ],
)
def test_a_bad_call_is_answered_not_raised(project, name, arguments):
    assert Tools(project).call(name, arguments).startswith("Error: ")


@pytest.mark.parametrize("form", [anthropic, chat, responses])
def test_compaction_fits_and_never_parts_a_call_from_its_result(project, form):
    messages, exchanges = conversation(form)
    size = Compactor(project, window=10**6).compact(messages).tokens_before
    assert Compactor(project, window=2 * size).compact(messages).messages == messages
    for window in range(1000, 2 * size - 2, 997):
        done = Compactor(project, window=window).compact(messages)
        assert (
            done.fits and Compactor(project, window=10**6).compact(done.messages).tokens_before <= window / 2
        )
        assert sorted(done.kept + done.summarised + done.dropped) == list(range(len(messages)))
        assert all(one <= set(done.kept) or one.isdisjoint(done.kept) for one in exchanges)
        assert done.messages[:2] == messages[:2] and done.messages[-1] is messages[-1]
    assert "because floats round" in done.messages[2]["content"]


def test_what_was_removed_is_searchable_for_thirty_days(project, monkeypatch):
    Compactor(project, window=2000).compact(conversation(anthropic)[0])
    (hit,) = project.recall("marker3").results
    assert hit.kind == "message" and "log line" in project.get(hit.id).text
    assert files_holding(data_home(), "marker1x") == []
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 31 * 86_400)
    assert project.recall("marker3").results == []


def test_the_callers_summary_is_used_and_cut_to_fit(project):
    asked = []

    def summarise(messages, budget):
        asked.extend(messages)
        return "Their summary. " * 5000

    messages = conversation(chat)[0]
    done = Compactor(project, window=4000, summarise=summarise).compact(messages)
    assert asked == [messages[place] for place in done.summarised]
    assert done.fits and "Their summary." in done.messages[2]["content"]


def test_a_second_compaction_carries_the_first_summary_on(project):
    compactor = Compactor(project, window=3000)
    first = compactor.compact(conversation(anthropic)[0]).messages
    more = [message for number in range(20) for message in anthropic(f"d{number}", "make", "log line " * 40)]
    summaries = [
        m["content"] for m in compactor.compact(first + more).messages if "<locator-context>" in m["content"]
    ]
    assert len(summaries) == 1 and "because floats round" in summaries[0]


def test_what_cannot_fit_is_kept_and_said_so(project):
    messages = [{"role": "user", "content": "word " * 500}, anthropic("open", "make", "")[0]]
    done = Compactor(project, window=100).compact(messages)
    assert (done.messages, done.fits) == (messages, False)
    with pytest.raises(LocatorError, match="must be a dict"):
        Compactor(project, window=100).compact(["hello"])
