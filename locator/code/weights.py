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
    "meaning": (15.47, 9.34),
    "summary_meaning": (0.0, 0.0),
    "words": (1.3, 1.33),
    "coverage": (1.6, 1.68),
    "phrase": (1.04, 1.31),
    "symbol_name": (0.0, 0.26),
    "symbol_words": (0.0, 0.37),
    "definition": (1.55, 2.02),
    "definition_size": (1.67, 2.17),
    "mentioned": (0.4, 0.48),
    "function": (2.48, 1.51),
    "chunk_size": (1.04, 0.23),
    "file_meaning": (5.7, 3.62),
    "file_best_meaning": (0.0, 0.6),
    "file_words": (0.74, 0.69),
    "file_coverage": (1.05, 0.99),
    "file_names": (0.0, 0.0),
    "file_best_words": (0.0, 0.06),
    "file_name": (0.54, 1.41),
    "file_name_words": (0.38, 0.49),
    "file_name_exact": (0.71, 0.55),
    "folder": (0.73, 0.85),
    "file_size": (0.0, 0.21),
    "outside_symbol": (0.0, 0.0),
    "test": (-2.82, -2.84),
    "header": (-0.54, -0.55),
    "prose": (-2.5, -2.5),
    "data": (-2.5, -2.5),
    "legacy": (-1.0, -1.0),
    "vendored": (-2.5, -2.5),
    "example": (-2.5, -2.5),
    "history": (9.0, 9.0),
    "same_file": (-0.25, -3),
}

KEYWORD: Table = {
    "words": (3.68, 3.35),
    "coverage": (1.53, 1.42),
    "phrase": (1.09, 1.26),
    "symbol_name": (0.0, 0.74),
    "symbol_words": (0.06, 0.8),
    "definition": (1.45, 1.88),
    "definition_size": (1.7, 2.21),
    "mentioned": (0.27, 0.44),
    "function": (2.32, 1.15),
    "chunk_size": (0.45, 0.09),
    "file_words": (1.91, 1.5),
    "file_coverage": (0.44, 0.33),
    "file_names": (0.0, 0.66),
    "file_best_words": (0.38, 0.24),
    "file_name": (1.66, 2.47),
    "file_name_words": (0.87, 1.0),
    "file_name_exact": (0.58, 0.44),
    "folder": (1.06, 1.26),
    "file_size": (0.0, 0.18),
    "outside_symbol": (0.0, 0.0),
    "test": (-2.79, -2.9),
    "header": (-0.44, -0.45),
    "prose": (-2.5, -2.5),
    "data": (-2.5, -2.5),
    "legacy": (-1.0, -1.0),
    "vendored": (-2.5, -2.5),
    "example": (-2.5, -2.5),
    "history": (9.0, 9.0),
    "same_file": (-1, -2),
}

# For --like, where only the likeness of two pieces of code counts.
SIMILAR: Table = {
    "meaning": (10.0, 10.0),
    "words": (2.0, 2.0),
    "coverage": (2.0, 2.0),
    "outside_symbol": (-1.0, -1.0),
    "same_file": (-0.3, -0.3),
}
