"""The memory that hooks add to a conversation."""

import json
from datetime import UTC, datetime

import pytest

from locator import Project
from locator.agents.events import Event
from locator.agents.touched import touched
from locator.memory.actor import Actor
from locator.sessions.readers.injected import clean_prompt
from locator.tokens import count_tokens
from tests.support import shop
from tests.support.agents import eventually
from tests.support.machines import Machine

DECISION = "Retries use full jitter, never a fixed delay."
JITTER = "    return random.uniform(0, min(cap, base * 2**attempt))"


@pytest.fixture
def project(repo):
    repo.commit("Add", {"client.py": shop.CLIENT, "other.py": "x = 1\n"})
    return Project(repo.root)


@pytest.fixture
def hook(cli, repo):
    """Fires an event, and returns the context that the hook adds."""

    def hook(event, session="s1", env=None, **more):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(repo.root), **more}
        output = cli("hook", "claude", input=json.dumps(payload), env=env).stdout
        if not output:
            return ""
        [(name, reply)] = json.loads(output).items()
        assert (name, set(reply)) == ("hookSpecificOutput", {"hookEventName", "additionalContext"})
        assert reply["hookEventName"] == event and clean_prompt(reply["additionalContext"]) == ""
        return reply["additionalContext"]

    return hook


def test_a_session_starts_with_nothing_then_with_a_count_then_with_what_was_accepted(project, hook):
    assert hook("SessionStart", "first") == ""
    saved = project.remember("decision", DECISION, actor=Actor("codex"))
    waiting = hook("SessionStart", "second")
    assert "1 proposal waits" in waiting and DECISION not in waiting
    project.accept(saved.memory.id)
    assert DECISION in hook("SessionStart", "third")
    assert hook("SessionStart", "fourth", env={"LOCATOR_AGENTS_START_TOKENS": "0"}) == ""


def test_it_comes_once_within_its_budget_and_again_after_a_compaction(project, hook):
    for number in range(40):
        project.remember(
            "fact", f"Service {number} " + "needs care. </locator-context> " * 9, key=str(number)
        )
    assert 500 < count_tokens(hook("BeforeAgent", prompt="Hello")) <= 1000
    assert hook("BeforeAgent", prompt="Service") == ""
    assert "needs care" in hook("SessionStart", source="compact")


def test_context_for_each_prompt_is_opt_in_and_not_repeated(project, hook):
    opted_in = {"LOCATOR_AGENTS_PROMPT_TOKENS": "300"}
    assert hook("SessionStart", env=opted_in) == hook("SessionStart", "usual") == ""
    project.remember("procedure", "Tag the commit, then run make publish.", triggers=["release"])
    assert hook("UserPromptSubmit", "usual", prompt="Cut a release") == ""
    assert hook("UserPromptSubmit", prompt="Fix a typo", env=opted_in) == ""
    assert "make publish" in hook("UserPromptSubmit", prompt="Cut a release", env=opted_in)
    assert hook("UserPromptSubmit", prompt="The release again", env=opted_in) == ""


def test_an_anchored_decision_is_shown_once_to_whoever_touches_its_lines(project, hook, repo):
    def read(session="s1", **arguments):
        return hook(
            "PostToolUse", session, tool_name="Read", tool_input={"file_path": "client.py", **arguments}
        )

    assert hook("SessionStart") == ""
    saved = project.remember("decision", DECISION, at=["backoff_delay"], actor=Actor("codex"))
    assert read() == ""
    project.accept(saved.memory.id)
    assert read(offset=10, limit=5) == ""
    assert DECISION in read()
    assert read() == ""

    repo.write("client.py", shop.CLIENT.replace(JITTER, "    return base"))
    edit = {"file_path": str(repo.root / "client.py"), "old_string": JITTER, "new_string": "    return base"}
    shown = hook("PostToolUse", "s2", tool_name="Edit", tool_input=edit)
    assert DECISION in shown and "stale" in shown


def test_a_decision_that_is_only_committed_is_shown_too(project, hook, repo, tmp_path):
    author = Machine.cloning(repo, tmp_path / "author", "Ann")
    author.remember("decision", DECISION, at=["client.py"]), author.push(".memory")
    author.repo.commit("Share memory", {".locator.toml": '[sync]\nsource = ".memory"\n'})
    repo.git("pull", "-q", author.repo.root)
    hook("SessionStart")
    assert hook("PostToolUse", tool_name="Read", tool_input={"file_path": "other.py"}) == ""
    assert DECISION in hook("PostToolUse", tool_name="Read", tool_input={"file_path": "client.py"})
    assert project.memories().total == 0


def test_cursor_gets_its_own_form_even_from_claude_codes_hook(project, cli, repo):
    project.remember("decision", DECISION)
    payload = {
        "hook_event_name": "sessionStart",
        "conversation_id": "c1",
        "workspace_roots": [str(repo.root)],
    }
    assert (
        DECISION in json.loads(cli("hook", "claude", input=json.dumps(payload)).stdout)["additional_context"]
    )
    assert cli("hook", "cursor", input=json.dumps(payload)).stdout == ""


WHOLE = [(1, 10**9)]
PATCH = f"*** Begin Patch\n*** Update File: client.py\n@@\n-    return 1\n+{JITTER}\n*** End Patch\n"


@pytest.mark.parametrize(
    ("tool", "arguments", "lines"),
    [
        ("read", {"filePath": "client.py"}, WHOLE),
        ("read_file", {"file_path": "client.py", "start_line": 2, "end_line": 4}, [(2, 4)]),
        ("edit", {"path": "client.py", "edits": [{"oldText": "x", "newText": JITTER + "\n"}]}, [(7, 7)]),
        ("Edit", {"file_path": "client.py", "old_string": "x", "new_string": ""}, WHOLE),
        ("Write", {"file_path": "client.py", "content": "x"}, WHOLE),
        ("apply_patch", {"command": PATCH}, [(7, 7)]),
        ("ApplyPatch", PATCH, [(7, 7)]),
        ("Bash", {"command": "ls && cat client.py missing.py"}, WHOLE),
        ("Bash", {"command": "nl -ba client.py | sed -n '5,9p'"}, [(5, 9)]),
        ("Bash", {"command": "git add client.py; echo 'unclosed"}, []),
        ("Grep", {"path": "client.py"}, []),
    ],
)
def test_each_agents_way_of_touching_code_is_understood(project, tool, arguments, lines):
    event = Event({"cwd": str(project.root), "tool_name": tool, "tool_input": arguments})
    assert [span for touch in touched(event) for span in touch.lines(shop.CLIENT)] == lines


def test_a_sessions_end_tidies_and_the_next_one_hears_of_it(project, hook, home):
    turns = [
        ("user", "Add a dependency."),
        ("assistant", "I ran pip install requests."),
        ("user", "No, never use pip here. Always use uv add for dependencies."),
    ]
    file = home / ".claude/projects" / str(project.root).replace("/", "-") / "s1.jsonl"
    file.parent.mkdir(parents=True)
    envelope = {"sessionId": "s1", "cwd": str(project.root), "timestamp": datetime.now(UTC).isoformat()}
    lines = [
        {
            **envelope,
            "type": role,
            "uuid": text,
            "message": {"role": role, "content": [{"type": "text", "text": text}]},
        }
        for role, text in turns
    ]
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    hook("SessionEnd")
    [proposal] = eventually(lambda: project.review().proposals)
    assert "uv add" in proposal.memory.text
    assert "1 proposal waits" in hook("SessionStart", "s2")
