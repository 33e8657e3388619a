"""A workspace's git repository, as history reads it."""

import os
import tempfile
from collections.abc import Iterable
from functools import cached_property, partial

from locator.git import GitFailed, as_input, command, commit_named, environment, git, literal, shallow_commits
from locator.history.commits.damage import Damage
from locator.history.commits.kept import kept_for
from locator.history.commits.lines import split_lines
from locator.privacy.deny import DenyList
from locator.text import decode
from locator.workspace import Workspace


class Repository:
    """Made anew for each question, since it remembers HEAD and the deny list."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.root = workspace.root
        self.deny = DenyList(workspace.settings.privacy)
        self.damage = Damage(workspace)
        self.kept = kept_for(workspace)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        return git(self.root, *args, stdin=stdin)

    def _run_once(self, *args: str, stdin: bytes = b"") -> bytes:
        """For what depends on commits, refs and settings, and not on the files or the index."""
        return self.kept.answer((args, stdin), partial(self.run, *args, stdin=stdin))

    def walk(self, *args: str, stdin: bytes = b"") -> bytes:
        """`log` or `rev-list`, as far as git can read."""
        return self.damage.walk(*args, stdin=stdin)

    def each(self, *args: str, stdin: bytes, in_bulk: bool = False) -> bytes:
        """A command that takes a commit a line, without the commits for which git lacks an object."""
        run = self._run_in_bulk if in_bulk else self._run_once
        return self.damage.each(lambda lines: run(*args, stdin=lines), stdin)

    def _run_in_bulk(self, *args: str, stdin: bytes) -> bytes:
        """The same through GitPython, for ingestion."""
        os.environ["GIT_PYTHON_GIT_EXECUTABLE"] = command()[0]  # It runs this as it is imported.
        from git import Git, GitCommandError  # noqa: PLC0415

        # GitPython adds to our own environment, in which a hook may have named another repository.
        git_dir, common_dir = self.workspace.git_dir, self.workspace.common_dir
        places = {"GIT_DIR": str(git_dir), "GIT_COMMON_DIR": str(common_dir)}
        places |= {"GIT_WORK_TREE": str(self.root), "GIT_INDEX_FILE": f"{git_dir}/index"}
        with tempfile.TemporaryFile() as given:
            given.write(stdin)
            given.seek(0)
            try:
                output: bytes = Git(self.root).execute(
                    command(*args),
                    istream=given,
                    env=environment() | places,
                    stdout_as_string=False,
                )
            except GitCommandError as error:
                raise GitFailed(f"git {args[0]} failed in {self.root}: {error.stderr.strip()}") from None
        return output

    def ask(self, *args: str) -> str:
        """Git's answer, or "" where it refuses."""
        try:
            return os.fsdecode(self.run(*args))
        except GitFailed:
            return ""

    def refs(self, *args: str) -> str:
        """What `for-each-ref` lists."""
        try:
            return os.fsdecode(self._run_once("for-each-ref", *args))
        except GitFailed:
            return ""

    @cached_property
    def head(self) -> str:
        """Empty before the first commit, in a folder without git, and where git lacks that commit."""
        if not self.workspace.has_git:
            return ""
        if not (sha := self.kept.answer("HEAD", lambda: self.commit_named("HEAD").encode()).decode()):
            self.damage.readable(self.ask("rev-parse", "--quiet", "--verify", "HEAD").split())
        return sha

    @cached_property
    def shallow(self) -> frozenset[str]:
        return shallow_commits(self.workspace.common_dir)

    @cached_property
    def remotes(self) -> dict[str, str]:
        """Git's settings about them. A URL may hold credentials."""
        asked = ("config", "-z", "--get-regexp", r"^remote\.|^extensions\.partialclone$")
        found = os.fsdecode(self.kept.answer(asked, lambda: os.fsencode(self.ask(*asked))))
        return dict(entry.partition("\n")[::2] for entry in found.split("\0"))

    @cached_property
    def promisor(self) -> str:
        """The remote from which a partial clone gets what it lacks."""
        keys = (key for key, value in self.remotes.items() if key.endswith(".promisor") and value != "false")
        names = (key.removeprefix("remote.").removesuffix(".promisor") for key in keys)
        return next(names, self.remotes.get("extensions.partialclone", ""))

    @property
    def is_partial(self) -> bool:
        """In a partial clone, reading old contents in bulk would download them."""
        return bool(self.promisor)

    @cached_property
    def staged_renames(self) -> dict[str, str]:
        """What `git mv` did since HEAD: the old path by the new."""
        asked = ("diff-index", "--cached", "-M", "--diff-filter=R", "--name-status", "-z", self.head, "--")
        words = self.ask(*asked).split("\0") if self.head else []
        return dict(zip(words[2::3], words[1::3], strict=True))

    def path_in_head(self, path: str) -> str:
        """Under which name to look for a file's past."""
        is_there = not self.head or self.ask("ls-tree", self.head, "--", literal(path))
        old = path if is_there else self.staged_renames.get(path, path)
        return path if self.deny.denies(old) else old

    def commit_named(self, name: str) -> str:
        return commit_named(self.root, name)

    def last_changed(self, revision: str, path: str) -> float:
        """The author time of the last commit up to `revision` that changed the file, or 0."""
        asked = ("rev-list", "-1", "--format=%at", revision, "--", literal(path))
        time = self.ask(*asked).strip().rpartition("\n")[2] if revision and path else ""
        return float(time) if time.isdigit() else 0.0

    def blobs(self, names: Iterable[str]) -> list[bytes | None]:
        """The content of each `REVISION:PATH` or hash, or None where there is none."""
        wanted = [name.replace("\n", " ") for name in names]
        data = self.run("cat-file", "--batch", stdin=as_input(wanted)) if wanted else b""
        found: list[bytes | None] = []
        position = 0
        for _ in wanted:
            end = data.index(b"\n", position)
            *words, size = data[position:end].split(b" ")
            position = end + 1
            if size.isdigit():
                found.append(data[position : position + int(size)] if words[-1] == b"blob" else None)
                position += int(size) + 1
            else:
                found.append(None)
        return found

    def lines_at(self, revision: str, path: str) -> list[str]:
        """Empty where that commit has no such text file."""
        data = self.blobs([f"{revision}:{path}"])[0] if revision else None
        return split_lines(decode(data or b"") or "")
