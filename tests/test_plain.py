from locator.render.plain import reflowed, wrapped


def test_lists_and_tables_keep_their_lines_and_prose_runs_on():
    said = (
        "Two ways\nwere tried:\n\n| Way | Cost |\n|---|---|\n| lock | high | … "
        + "So we chose … - a queue,\n  since "
        + "it is fair " * 9
        + "\n  1. and nested\n\nDone. … **2. Then**\n> quoted"
    )
    assert wrapped("  agent:  ", reflowed(said)).split("\n") == [
        "  agent:  Two ways were tried:",
        "          | Way | Cost |",
        "          |---|---|",
        "          | lock | high | …",
        "          So we chose …",
        "          - a queue, since " + "it is fair " * 6 + "it is",
        "            fair it is fair it is fair",
        "            1. and nested",
        "          Done. …",
        "          **2. Then**",
        "          > quoted",
    ]
