"""The ranker's weights. tests/bench/fit_ranker.py writes HYBRID and KEYWORD, and reports.py REPORT.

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
    "meaning": (6.29, 2.32),
    "words": (0.28, 0.45),
    "coverage": (0.66, 0.75),
    "phrase": (0.46, 0.67),
    "symbol_words": (0.0, 0.22),
    "type_name": (0.45, 1.1),
    "definition": (1.19, 1.66),
    "definition_size": (0.95, 1.33),
    "mentioned": (0.41, 0.6),
    "defines": (0.7, 0.27),
    "function": (1.5, 1.02),
    "chunk_size": (0.53, 0.19),
    "file_meaning": (4.81, 2.29),
    "file_best_meaning": (10.73, 0.0),
    "file_top_meanings": (0.92, 3.18),
    "file_words": (0.97, 0.9),
    "file_coverage": (1.35, 1.37),
    "file_symbols": (0.0, 0.61),
    "file_best_words": (0.4, 0.98),
    "file_matches": (0.0, 0.35),
    "file_name": (1.08, 1.86),
    "file_name_whole": (0.0, 0.78),
    "file_name_exact": (0.47, 0.1),
    "folder": (0.9, 1.07),
    "file_size": (0.0, 0.06),
    "file_symbol_count": (0.0, 0.44),
    "test": (-2.87, -2.98),
    "header": (-0.99, -0.98),
    "prose": (-2.0, -2.0),
    "data": (-2.5, -2.5),
    "legacy": (-1.0, -1.0),
    "vendored": (-2.5, -2.5),
    "example": (-2.5, -2.5),
    "history": (9.0, 9.0),
    "quoted": (16.0, 16.0),
    "near_name": (5.0, 5.0),
    "same_file": (-1, -4),
}

KEYWORD: Table = {
    "words": (1.26, 0.75),
    "coverage": (0.55, 0.59),
    "phrase": (0.54, 0.82),
    "symbol_words": (0.0, 0.52),
    "type_name": (0.21, 0.89),
    "definition": (1.24, 1.73),
    "definition_size": (1.04, 1.46),
    "mentioned": (0.33, 0.67),
    "defines": (0.39, 0.16),
    "function": (1.5, 0.9),
    "chunk_size": (0.22, 0.09),
    "file_words": (2.19, 1.35),
    "file_coverage": (0.83, 0.94),
    "file_symbols": (0.57, 1.34),
    "file_best_words": (1.8, 1.56),
    "file_matches": (0.59, 0.58),
    "file_name": (2.01, 2.45),
    "file_name_whole": (0.39, 1.17),
    "file_name_words": (0.66, 0.66),
    "file_name_exact": (0.39, 0.0),
    "folder": (1.24, 1.48),
    "file_size": (0.0, 0.02),
    "file_symbol_count": (0.0, 0.47),
    "test": (-2.98, -3.14),
    "header": (-0.82, -0.84),
    "prose": (-2.0, -2.0),
    "data": (-2.5, -2.5),
    "legacy": (-1.0, -1.0),
    "vendored": (-2.5, -2.5),
    "example": (-2.5, -2.5),
    "history": (9.0, 9.0),
    "quoted": (16.0, 16.0),
    "near_name": (5.0, 5.0),
    "same_file": (-1, -3),
}

# For --like, where only the likeness of two pieces of code counts.
SIMILAR: Table = {
    "meaning": (10.0, 10.0),
    "words": (2.0, 2.0),
    "coverage": (2.0, 2.0),
    "defines": (1.0, 1.0),
    "same_file": (-0.3, -0.3),
}

# For a report. The first weight is for one that a person wrote, and the second for a program's output alone.
REPORT: Table = {
    "words": (1.79, 1.79),
    "title_words": (1.06, 1.06),
    "coverage": (0.86, 0.86),
    "symbol_words": (1.57, 1.57),
    "symbol_covered": (1.04, 1.04),
    "member_named": (1.22, 1.22),
    "frame": (1.58, 8.0),
    "innermost": (0.65, 30.0),
    "quoted": (0.3, 24.0),
    "copied": (0.98, 0.98),
    "function": (0.63, 0.63),
    "chunk_size": (1.03, 1.03),
    "file_words": (1.36, 1.36),
    "file_title_words": (0.86, 0.86),
    "file_title_symbols": (0.47, 0.47),
    "file_title_phrase": (0.43, 0.43),
    "file_top_words": (0.59, 0.59),
    "file_top_titles": (0.93, 0.93),
    "file_member_named": (1.04, 1.04),
    "file_named": (0.96, 0.96),
    "file_title_named": (1.02, 1.02),
    "file_frame": (1.09, 1.09),
    "file_name": (0.62, 0.62),
    "path_words": (0.65, 0.65),
    "folder": (0.96, 0.96),
    "language": (0.93, 0.93),
    "file_given": (0.7, 0.7),
    "test": (-5.0, -5.0),
    "prose": (-5.0, -5.0),
    "data": (-5.0, -5.0),
    "example": (-5.0, -5.0),
    "vendored": (-2.5, -2.5),
    "legacy": (-1.0, -1.0),
    "header": (-1.0, -1.0),
    "same_file": (-1.0, -1.0),
}
