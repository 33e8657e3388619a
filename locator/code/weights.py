"""The ranker's weights. tests/bench/fit_ranker.py writes HYBRID and KEYWORD.

Each signal has two: one for a query in everyday words, and one for a query in the code's own words.
A query's weights slide between them with its coverage.
"""

Table = dict[str, tuple[float, float]]

SAME_FILE_POWER = 0.5
"""The nth further hit in a file gets `same_file` times n to this power."""
_EVERYDAY_COVERAGE = 0.25
_OWN_WORDS_COVERAGE = 0.8


def slide(coverage: float) -> float:
    """From 0 for everyday words to 1 for the code's own."""
    share = (coverage - _EVERYDAY_COVERAGE) / (_OWN_WORDS_COVERAGE - _EVERYDAY_COVERAGE)
    return min(1.0, max(0.0, share))


HYBRID: Table = {
    "meaning": (1, 1),
    "summary_meaning": (1, 1),
    "words": (1, 1),
    "coverage": (1, 1),
    "phrase": (1, 1),
    "symbol_name": (1, 1),
    "symbol_words": (1, 1),
    "definition": (1, 1),
    "definition_size": (1, 1),
    "mentioned": (1, 1),
    "function": (1, 1),
    "chunk_size": (1, 1),
    "file_meaning": (1, 1),
    "file_best_meaning": (1, 1),
    "file_words": (1, 1),
    "file_coverage": (1, 1),
    "file_names": (1, 1),
    "file_best_words": (1, 1),
    "file_name": (1, 1),
    "file_name_words": (1, 1),
    "file_name_exact": (1, 1),
    "folder": (1, 1),
    "file_size": (1, 1),
    "history": (1, 1),
    "test": (-3, -3),
    "same_file": (-1, -1),
}

KEYWORD: Table = {
    "meaning": (1, 1),
    "summary_meaning": (1, 1),
    "words": (1, 1),
    "coverage": (1, 1),
    "phrase": (1, 1),
    "symbol_name": (1, 1),
    "symbol_words": (1, 1),
    "definition": (1, 1),
    "definition_size": (1, 1),
    "mentioned": (1, 1),
    "function": (1, 1),
    "chunk_size": (1, 1),
    "file_meaning": (1, 1),
    "file_best_meaning": (1, 1),
    "file_words": (1, 1),
    "file_coverage": (1, 1),
    "file_names": (1, 1),
    "file_best_words": (1, 1),
    "file_name": (1, 1),
    "file_name_words": (1, 1),
    "file_name_exact": (1, 1),
    "folder": (1, 1),
    "file_size": (1, 1),
    "history": (1, 1),
    "test": (-3, -3),
    "same_file": (-1, -1),
}

# For --like, where only the likeness of two pieces of code counts.
SIMILAR: Table = {
    "meaning": (10.0, 10.0),
    "words": (2.0, 2.0),
    "coverage": (2.0, 2.0),
    "outside_symbol": (-1.0, -1.0),
    "same_file": (-0.3, -0.3),
}
