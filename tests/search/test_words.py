import pytest

from locator.search.words import plain_words, query_terms, terms, terms_by_line


@pytest.mark.parametrize(
    ("identifier", "words"),
    [
        ("parseHTTPHeader", "parse http header"),
        ("__send_with_retry", "send with retry"),
        ("listURLs", "list urls"),
        ("utf8Decode", "utf8 decode"),
        ("größeBerechnen", "grösse berechnen"),
    ],
)
def test_identifiers_split_into_words(identifier, words):
    assert plain_words(identifier) == words.split()


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("retries", "retry"),
        ("websocket", "WebSocket"),
        ("cafe", "Café"),
        ("cafe\u0301", "café"),
        ("在庫", "サーバーの在庫が足りない"),
        ("재고", "서버의재고가없다"),
    ],
)
def test_a_query_meets_other_spellings(query, text):
    assert set(query_terms(query)) <= set(terms(text))


def test_stop_words_go_unless_nothing_else_is_left():
    assert (query_terms("where is the cart"), query_terms("with")) == (["cart"], ["with"])


def test_no_line_is_passed_over_for_a_word_that_stemming_or_splitting_changes():
    lines = dict(
        enumerate(["dying", "SKIES", "Retry", "abiliti", "web_Socket", "x", "Größe", "ﬁle", "", "--"])
    )
    for wanted in {term for line in lines.values() for term in terms(line)}:
        assert terms_by_line(lines, [wanted]) == {n: {wanted} & {*terms(line)} for n, line in lines.items()}
