"""One module a command, each with a `command`. Only the one that runs is imported."""
