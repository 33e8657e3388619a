import random

import pytest

from locator import LocatorError
from locator.tokens import count_tokens
from tests.support.memory import CLIENT, CODEX, converse, texts

SAMPLES = [
    "The checkout workers retry together, so the inventory service falls over under load.",
    "重试时必须加入随机抖动，否则所有工作进程会同时请求库存服务。",
    "재시도에는 지터를 사용합니다. リトライにはジッターを使います。",
    "Повторные запросы идут со случайной задержкой 🎉👩‍👩‍👧",
    CLIENT,
    "a9F3kQzX0bW7vYp2LmN8cR4tUe6HsJd1 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
    "if (!(x->a[i] &= ~0x1F)) { *p++ = '\\n'; } // https://example.com/a?b=c&d=%20",
]


def test_there_is_nothing_when_there_is_nothing(project):
    project.recall("anything")
    assert project.context().text == project.context("anything").text == ""


def test_the_order_is_pinned_profile_lessons_digests(project, tmp_path):
    converse(project, tmp_path, "s1", ("user", "Add retries to fetch"), ("assistant", "Added them."))
    project.remember("lesson", "Flush the cache")
    project.remember("decision", "Use full jitter", why="a herd")
    project.remember("task", "Tune the cap", actor=CODEX)
    project.remember("note", "Never push to main", pin=True)
    project.remember("goal", "Ship 1.0")
    text = project.context().text
    places = [
        text.index(words)
        for words in ("Ship 1.0", "Never push", "a herd", "not reviewed", "Flush", "Added them")
    ]
    assert places == sorted(places)
    assert "Added them" not in project.context(session="s1").text


def test_a_query_picks_by_trigger_and_relevance(project):
    project.remember("procedure", "1. Tag it\n2. Push the tag", triggers=["release", "ship it"])
    project.remember("decision", "Money is kept in cents")
    project.remember("fact", "The parser is generated")
    picked = project.context("Could you look at how money is kept in cents before we think about releasing?")
    assert [project.memory(id).memory.kind for id in picked.ids] == ["procedure", "decision"]
    assert project.context("is it raining").text == ""


@pytest.mark.slow
def test_the_budget_is_never_exceeded(project):
    chance = random.Random(1)
    project.remember("architecture", "\n".join(SAMPLES * 8))
    for number in range(40):
        kind = chance.choice(["fact", "decision", "lesson", "task", "command"])
        project.remember(kind, f"Retry {number}: " + chance.choice(SAMPLES) * chance.randint(1, 4))
    project.remember("fact", "Waiting", actor=CODEX)
    for budget in [*range(0, 300, 7), 500, 1000, 5000]:
        for query in ("", "retry")[: 1 + (budget % 5 == 0)]:
            answer = project.context(query, budget=budget)
            assert count_tokens(answer.text) == answer.tokens <= budget
    answer = project.context()
    assert answer.tokens > 900 and "## Lessons" in answer.text and f"{answer.omitted} more" in answer.text
    assert project.context(budget=100_000).omitted == 0
    with pytest.raises(LocatorError, match="budget"):
        project.context(budget=-1)


def test_a_long_narrative_crowds_out_no_other(project):
    project.remember("architecture", f"{SAMPLES[0]} " * 200)
    project.remember("state", "Releasing 1.0")
    project.remember("decision", "Use full jitter")
    text = project.context().text
    assert "Releasing 1.0" in text and "Use full jitter" in text and text.count("checkout workers") > 20
    assert text.count("The checkout") == text.count(SAMPLES[0])


def test_an_entry_is_whole_or_absent(project):
    long = " ".join([SAMPLES[0]] * 15)
    project.remember("decision", long)
    for budget in range(60, 700, 40):
        answer = project.context(budget=budget)
        assert (long in answer.text) == ("checkout" in answer.text) == bool(answer.ids)
    assert answer.ids


def test_a_session_is_told_in_whole_sentences_with_its_id(project, tmp_path):
    endless = "and then " * 100
    converse(
        project, tmp_path, "s1", ("user", f"Add retries to fetch. {endless}"), ("assistant", "I changed:")
    )
    converse(project, tmp_path, "s2", ("user", f"Rename the cart {endless}"), ("assistant", "Renamed it."))
    (line,) = [line for line in project.context().text.splitlines() if line.startswith("- ")]
    assert line.startswith("- session s1 (codex, ") and line.endswith(': asked "Add retries to fetch."')


def test_a_session_that_opens_with_a_plan_is_told_by_its_title(project, tmp_path):
    plan = "Implement the following plan:\n\n# Retry inventory requests\n\n## Context\n\nThe API drops some."
    converse(project, tmp_path, "s1", ("user", plan), ("assistant", "They are retried now."))
    assert project.context().text.endswith(': about "Retry inventory requests" ended "They are retried now."')


def test_the_estimate_is_above_real_tokenizers(with_model):
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json"))
    for text in SAMPLES[:3] + SAMPLES[5:]:
        assert count_tokens(text) >= len(tokenizer.encode(text).ids), text


def test_a_decision_is_found_by_a_paraphrase_that_shares_no_word(project, with_model):
    decision = "Store monetary amounts as integer cents, never floats"
    project.accept(project.remember("decision", decision, actor=CODEX).memory.id)
    project.remember("decision", "Timestamps are UTC")
    project.remember("lesson", "Flush the cache before benchmarks")
    project.index()
    query = "how do we represent prices and currency values?"
    assert texts(project.recall(query)) == [decision]
    assert decision in project.context(query).text
    assert project.recall("best recipe for sourdough bread").results == []


def test_accepted_memories_rank_above_conversations(project, tmp_path):
    converse(
        project,
        tmp_path,
        "s1",
        ("user", "Should retries use full jitter?"),
        ("assistant", "Retries use full jitter."),
    )
    project.remember("decision", "Retries use full jitter", at=["backoff_delay"])
    project.remember("fact", "Doubling stops at half a minute", at=["backoff_delay"])
    assert [hit.kind for hit in project.recall("retries jitter").results] == ["decision", "turn"]
    assert len(project.recall("client.py", kinds=["memory"]).results) == 2
    assert project.recall("jitter", kinds=["decision"], file="other.py").results == []


def test_a_word_from_the_middle_of_a_chinese_sentence_is_found(project):
    project.remember("decision", SAMPLES[1])
    assert texts(project.recall("抖动")) == [SAMPLES[1]]
