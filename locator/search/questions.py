"""The words of a question about the past, and the forms that they take in its answer."""

from functools import cache

from locator.search import words

_FRAMING = """about again agree ask choose conclude decide decision discuss earlier ever happen instead
    mention pick rather reason recall remember say settle talk tell"""
# "Why did we choose" is answered by "I chose", which no stemmer joins to it.
_IRREGULAR = """
    become became, begin began begun, bind bound, break broke broken, bring brought, build built, buy
    bought, catch caught, child children, choose chose chosen, come came, draw drew drawn, drive drove
    driven, eat ate eaten, fall fell fallen, feel felt, find found, fly flew flown, forget forgot
    forgotten, freeze froze frozen, get got gotten, give gave given, go went gone, grow grew grown, hang
    hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led, leave left, lose
    lost, make made, mean meant, meet met, override overrode overridden, overwrite overwrote overwritten,
    pay paid, rebuild rebuilt, rewrite rewrote rewritten, run ran, say said, see saw seen, sell sold, send
    sent, show shown, sleep slept, speak spoke spoken, spend spent, take took taken, teach taught, tell
    told, think thought, throw threw thrown, understand understood, undo undid undone, win won, write
    wrote written"""


@cache
def base_forms() -> dict[str, str]:
    """For each term of an irregular English word, that of its plain form."""
    families = [words.terms(family) for family in _IRREGULAR.split(",")]
    return {term: family[0] for family in families for term in family}


@cache
def framing_terms() -> frozenset[str]:
    """They frame a question, and say little about its subject."""
    return frozenset(words.terms(_FRAMING))


def question_terms(query: str) -> list[str]:
    """The query's terms, with every form of the irregular ones."""
    terms, forms = words.query_terms(query), base_forms()
    bases = {forms[term] for term in terms if term in forms}
    return list(dict.fromkeys([*terms, *(term for term, base in forms.items() if base in bases)]))
