"""Git, asked so that the user's configuration cannot change the answer."""

import os
from collections.abc import Iterable
from functools import cached_property

from locator.git import GitFailed, environment, git, program
from locator.history.lines import split_lines
from locator.privacy.deny import DenyList
from locator.text import decode
from locator.workspace import Workspace

_NEUTRAL = (
    *("core.quotePath=false", "core.fsmonitor=false", "color.ui=never", "i18n.logOutputEncoding=UTF-8"),
    *("log.showSignature=false", "log.follow=false", "log.showRoot=true", "log.diffMerges=separate"),
    *("diff.algorithm=myers", "diff.indentHeuristic=true", "diff.renameLimit=1000", "diff.renames=true"),
    *("diff.noprefix=false", "diff.mnemonicPrefix=false", "diff.suppressBlankEmpty=false"),
    *("diff.relative=false", f"diff.orderFile={os.devnull}", "diff.ignoreSubmodules=none"),
)
_OPTIONS = tuple(word for setting in _NEUTRAL for word in ("-c", setting))


def literal(path: str) -> str:
    """A pathspec that means this path and no pattern."""
    return f":(literal){path}"


def as_input(lines: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{line}\n" for line in lines))


class Repository:
    """Made anew for each question, since it remembers HEAD and the deny list."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.root = workspace.root
        self.deny = DenyList(workspace.settings.privacy)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        try:
            return git(self.root, *_OPTIONS, *args, stdin=stdin)
        except GitFailed as error:
            raise GitFailed(str(error).replace("git -c", f"git {args[0]}", 1)) from None

    def run_in_bulk(self, *args: str, stdin: bytes) -> bytes:
        """The same through GitPython, for ingestion."""
        import tempfile

        os.environ["GIT_PYTHON_GIT_EXECUTABLE"] = program()  # It runs this as it is imported.
        from git import Git, GitCommandError

        # GitPython adds to our own environment, in which a hook may have named another repository.
        git_dir, common_dir = self.workspace.git_dir, self.workspace.common_dir
        places = {"GIT_DIR": str(git_dir), "GIT_COMMON_DIR": str(common_dir)}
        places |= {"GIT_WORK_TREE": str(self.root), "GIT_INDEX_FILE": f"{git_dir}/index"}
        with tempfile.TemporaryFile() as given:
            given.write(stdin)
            given.seek(0)
            try:
                output: bytes = Git(self.root).execute(
                    [program(), *_OPTIONS, *args],
                    istream=given,
                    env=environment() | places,
                    stdout_as_string=False,
                )
            except GitCommandError as error:
                raise GitFailed(f"git {args[0]} failed in {self.root}: {error.stderr.strip()}") from None
        return output

    def ask(self, *args: str, stdin: bytes = b"") -> str:
        """Git's answer, or "" where it refuses."""
        try:
            return os.fsdecode(self.run(*args, stdin=stdin))
        except GitFailed:
            return ""

    @cached_property
    def head(self) -> str:
        """Empty before the first commit, and in a folder without git."""
        return self.commit_named("HEAD") if self.workspace.has_git else ""

    @cached_property
    def shallow(self) -> frozenset[str]:
        """The commits at which a shallow clone's history is cut."""
        try:
            return frozenset(((self.workspace.common_dir or self.root) / "shallow").read_text().split())
        except OSError:
            return frozenset()

    @cached_property
    def is_partial(self) -> bool:
        """In a partial clone, reading old contents in bulk would download them one by one."""
        return bool(self.ask("config", "--get-regexp", r"^remote\..*\.promisor$|^extensions\.partialclone$"))

    def commit_named(self, name: str) -> str:
        """The full hash, or "". The name goes on stdin, where git cannot take it for an option."""
        if "\n" in name or "\0" in name:
            return ""
        answer = self.ask("cat-file", "--batch-check", stdin=as_input([name + "^{commit}"])).split()
        return answer[0] if answer[1:2] == ["commit"] and len(answer) == 3 else ""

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
