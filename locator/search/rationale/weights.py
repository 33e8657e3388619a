"""The weight of each signal."""

WEIGHTS = {
    "cause": 1.0,
    "purpose": 0.6,
    "choice": 0.7,
    "fault": 0.8,
    "denial": 0.5,
    "contrast": 0.4,
    "supposing": 0.3,
    "rule": 0.2,
    "chatter": -1.2,
    "deed": -0.6,
    "lead_in": -0.8,
    "asks": -0.3,
    "heading": -0.7,
    "row": -0.7,
    "length": 1.5,
    "question": 2.5,
    "question_nearby": 1.5,
    "question_text": 1.0,
    "lines": 1.5,
    "lines_nearby": 1.0,
}
