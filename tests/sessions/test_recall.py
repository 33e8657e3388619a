import json
from datetime import UTC, datetime, timedelta

import pytest

from locator import Project
from locator.errors import LocatorError
from locator.sessions.times import named_period
from tests.support.samples import install_sample
from tests.support.talk import START, Talk

JITTER = "I chose full jitter, because with a fixed delay all workers would retry at the same moment."
MONEY = "Prices are kept as integer cents, since floating point rounding gave wrong totals."
LOGIN = "Passwords are hashed with argon2 before they are saved."
OFF_TOPIC = ["how do I bake sourdough bread", "what is the capital of Mongolia", "why is the sky blue", "?!"]


@pytest.fixture
def project(repo):
    retry = (
        Talk(repo.root, "retry").user("Add retries to the inventory client, please.").agent("Let me look.")
    )
    retry.user("yes").agent(JITTER).edit("net/client.py", "sleep(1)", "sleep(backoff(n))")
    retry.run("pytest", "ECONNRESET in test_fetch", ok=False).agent("All done.").user("Thanks.")
    Talk(repo.root, "money", start=START + timedelta(days=60)).user("Fix the checkout sums.").agent(MONEY)
    Talk(repo.root, "login", start=START + timedelta(days=90)).user("Add accounts.").agent(LOGIN)
    return Project(repo.root)


def texts(project, query, **options):
    return [hit.text for hit in project.recall(query, **options).results]


def test_the_command_gives_the_turn_its_origin_and_how_to_open_it(cli, home, repo):
    install_sample("claude", home, repo.root)
    run = cli("recall", "why did we choose jitter", "-k", "1")
    head, asked, said, *_ = run.stdout.splitlines()
    assert head.startswith("Claude Code, session bf09dc9f, 25 Dec 2026")
    assert "Add retry with backoff" in asked
    assert "I chose exponential backoff with full jitter" in said
    assert "keyword only" in run.stderr
    opened = cli(*head.partition("locator ")[2].split()).stdout
    assert "the 30 second cap bounds the wait" in opened
    assert "+def backoff_delay" in opened


def test_json_stdin_and_exit_codes(project, cli):
    (hit,) = cli.json("recall", "argon2")["results"]
    assert {"id", "kind", "text", "session", "agent", "time", "score"} <= hit.keys()
    assert (hit["kind"], hit["agent"], hit["time"]) == ("turn", "claude", "2025-06-01T09:00:20Z")
    lines = [
        json.loads(line) for line in cli("recall", "--stdin", input="argon2\n\nzebra\n").stdout.splitlines()
    ]
    assert [(len(line["results"]), "error" in line) for line in lines] == [(1, False), (0, True), (0, False)]
    assert cli("recall", "zebra", code=1).stdout == ""
    cli("recall", code=2)


def test_an_empty_store_does_not_look_like_no_match(cli):
    assert "No conversations are stored yet" in cli("recall", "anything", code=1).stderr


def test_neighbours_are_the_request_and_the_answer(project):
    hit = project.recall("jitter").results[0]
    assert hit.before.text == "Add retries to the inventory client, please."
    assert hit.after.text == "All done."
    assert project.recall("checkout sums").results[0].after.text == MONEY


def test_an_answer_comes_before_talk_about_looking_for_it(project, repo):
    Talk(repo.root, "later").agent("Let me check the jitter.").user("Why jitter?")
    assert texts(project, "why did we choose jitter")[0] == JITTER


def test_filters(project):
    everything = "jitter cents argon2 retries"
    assert texts(project, "jitter", file="net") == texts(project, "jitter", file="net/client.py") == [JITTER]
    assert texts(project, "jitter", file="ne") == texts(project, "cents", file="net") == []
    assert texts(project, "cents argon2", since="2025-05-15") == [LOGIN]
    assert texts(project, everything, agents=["codex"]) == []
    assert texts(project, "retries", kinds=["user"]) == ["Add retries to the inventory client, please."]
    assert (
        texts(project, "ECONNRESET")
        == texts(project, "ECONNRESET", kinds=["tool"])
        == ["ECONNRESET in test_fetch"]
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"query": " "}, "empty"),
        ({"k": 0}, "k must be"),
        ({"kinds": ["chat"]}, "no kind 'chat'"),
        ({"agents": ["clod"]}, "no agent 'clod'"),
        ({"since": "a while"}, "not a time"),
        ({"file": "../x"}, "outside the project"),
    ],
)
def test_bad_input_is_named(project, options, cause):
    with pytest.raises(LocatorError, match=cause):
        project.recall(**{"query": "jitter"} | options)


@pytest.mark.parametrize("query", ['argon2"', "argon2 AND (", "-argon2*", "argon2\0", "terms: argon2 \udcff"])
def test_a_query_is_never_syntax(project, query):
    assert texts(project, query) == [LOGIN]


def test_a_word_from_the_middle_of_an_unspaced_sentence(project, repo):
    said = [
        "我们决定使用指数退避来处理库存接口的超时",
        "在庫の再試行には指数バックオフを使う",
        "재고요청은지수백오프로재시도한다",
    ]
    Talk(repo.root, "cjk").user(said[0]).agent(said[1]).user(said[2])
    assert [texts(project, word) for word in ("退避", "試行", "지수")] == [[text] for text in said]


def test_a_long_turn_is_found_by_its_end_and_only_once(project, repo):
    Talk(repo.root, "long").agent(
        "Some filler about the weather.\n\n" * 200 + "The weather vane is a pelican."
    )
    (hit,) = project.recall("weather pelican").results
    assert hit.clipped
    assert hit.text.endswith("pelican.")
    assert len(project.get(hit.id).text) > 6_000


def test_no_one_session_fills_the_list_and_the_main_conversation_leads(project, repo):
    busy = Talk(repo.root, "busy").agent("The ledger is sharded by tenant.")
    for number in range(200):
        busy.agent(f"The ledger is sharded, part {number}.", isSidechain=True, agentId=f"a{number}")
    quiet = Talk(repo.root, "quiet").user("We also want a ledger that is cheap to keep sharded, one day.")
    hits = project.recall("ledger sharded", k=5).results
    assert hits[0].text == "The ledger is sharded by tenant."
    assert quiet.id in {hit.session for hit in hits}


def test_the_later_of_equals_leads_unless_the_question_names_a_time(project, repo):
    Talk(repo.root, "old").agent("The cache holds 100 entries.")
    Talk(repo.root, "new", start=datetime.now(UTC)).agent("The cache holds 500 entries.")
    assert "500" in texts(project, "cache entries")[0]
    assert "100" in texts(project, "cache entries in March 2025")[0]


def test_the_time_that_a_question_speaks_of():
    now = datetime.now().timestamp()
    assert named_period("what broke on 13 Feb 2026") == named_period("what broke on February 13, 2026")
    assert named_period("what broke on 13 Feb 2026")[0]
    for query in ("what may fail", "march through the list", "on 31 February 2025", "in May 0000"):
        assert named_period(query) == (None, query)
    (first, last), rest = named_period("what broke yesterday")
    assert (first < now - 86_400 < last, rest.split()) == (True, ["what", "broke"])


def test_off_topic_finds_nothing_without_a_model(project):
    assert [texts(project, query) for query in OFF_TOPIC] == [[]] * 4


def test_meaning_finds_a_paraphrase_and_nothing_off_topic(project, repo, with_model):
    project.index()
    assert texts(project, "how is money represented to avoid decimal errors")[0] == MONEY
    assert texts(project, "securing user credentials")[0] == LOGIN
    assert [texts(project, query) for query in OFF_TOPIC] == [[]] * 4
    Talk(repo.root, "fresh").agent("Prices now include tax.")
    assert texts(project, "prices tax")[0] == "Prices now include tax."


def test_a_chinese_question_finds_an_english_turn(project, with_pytorch, monkeypatch):
    monkeypatch.setenv(
        "LOCATOR_EMBEDDING_MODEL", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )
    project.index()
    assert texts(project, "为什么价格用整数保存")[0] == MONEY


def test_a_reranker_reorders_and_a_missing_one_is_only_a_note(project, repo, with_pytorch, monkeypatch):
    answer = "Thirty seconds is the longest that a retry will ever wait."
    Talk(repo.root, "cap").agent(answer)
    Talk(repo.root, "log").agent("The long retry wait is in the changelog, under retry wait.")
    query = "how long does a retry wait"
    before = {hit.text: hit.score for hit in project.recall(query).results}
    monkeypatch.setenv("LOCATOR_SESSIONS_RERANKER", str(repo.root / "no-model"))
    missing = project.recall(query)
    assert [hit.text for hit in missing.results] == list(before)
    assert "Not reranked" in missing.notes[-1]
    monkeypatch.setenv("LOCATOR_SESSIONS_RERANKER", "cross-encoder/ms-marco-MiniLM-L6-v2")
    project.index(vectors=False)
    gains = {hit.text: hit.score - before[hit.text] for hit in project.recall(query).results}
    assert max(gains, key=gains.get) == answer


def test_eval_scores_golden_questions(project, cli, tmp_path):
    session = project.recall("argon2").results[0].session
    golden = tmp_path / "golden.tsv"
    golden.write_text(f"password hashing\t{session[:8]}\nwhy jitter\tFixed Delay\nrounding\tnot said\n")
    run = cli("eval", "recall", golden)
    assert run.stdout.splitlines() == [
        "miss  rounding",
        "  wanted not said",
        "3 questions: recall@5 0.667, recall@10 0.667, MRR 0.667",
    ]
