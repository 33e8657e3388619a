"""A title says what a session was about."""

import pytest

from locator.sessions.titles import title_from

COMMIT = "git add -A && git commit -m \"$(cat <<'EOF'\nClose the log file on exit\n\nIt leaked.\nEOF\n)\""


@pytest.mark.parametrize(
    ("requests", "commands", "title"),
    [
        (["Implement the following plan:\n\n# Plan: Chain git hooks\n\n## Context"], [], "Chain git hooks"),
        (["/debug - the stop hook is slow"], [], "the stop hook is slow"),
        (["Hi Claude! The cart total is off"], [COMMIT], "The cart total is off"),
        (["hello", "/clear", "Hello world prints twice"], [], "Hello world prints twice"),
        (["/usr/bin/env is missing on the runner"], [], "/usr/bin/env is missing on the runner"),
        (["address the PR comments"], ["git commit -m wip", COMMIT], "Close the log file on exit"),
        (["address the PR comments", "no, the upper bound"], [], "address the PR comments"),
        (["购物车的总价不对"], [], "购物车的总价不对"),
        (["/clear"], [], ""),
    ],
)
def test_titles(requests, commands, title):
    assert title_from(requests, commands) == title
