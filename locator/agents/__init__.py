"""Installing into coding agents, their hooks, and asking them questions."""
