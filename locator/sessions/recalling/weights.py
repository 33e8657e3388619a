"""The weights of exchanges and of their sentences, as `python -m tests.bench.fit_recall` writes them."""

EXCHANGE_WEIGHTS = {
    "match": 4.21,
    "session_match": 1.89,
    "words": 5.51,
    "meaning": 3.95,
    "subagent": -1.01,
}

SENTENCE_WEIGHTS = {
    "cause": 0.88,
    "purpose": 0.93,
    "choice": 0.37,
    "fault": 0.93,
    "denial": 1.06,
    "contrast": 0.68,
    "supposing": -0.65,
    "chatter": -0.9,
    "deed": -1.83,
    "lead_in": -1.09,
    "asks": -0.61,
    "heading": -0.88,
    "row": -2.03,
    "item": -0.52,
    "length": 3.08,
    "user": 0.83,
    "size": 0.72,
    "opening": 1.54,
    "closing": 0.83,
    "late": -0.84,
    "question": 1.42,
    "question_nearby": 1.01,
    "question_text": -0.23,
    "meaning": 3.22,
}
