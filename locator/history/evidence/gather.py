"""Gathers what trailers and other tools say of a commit."""

from functools import cached_property

from locator.history.commits import messages
from locator.history.commits.diffs import Diffs
from locator.history.commits.log import Commit
from locator.history.commits.repository import Repository
from locator.history.evidence import agent_trace, entire, git_ai
from locator.history.evidence.mentions import Mention


class OtherTools:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._diffs = Diffs(repository)
        self._known: dict[str, list[Mention]] = {}

    @cached_property
    def _refs(self) -> dict[str, str]:
        listing = self._repository.refs("--format=%(refname) %(objectname)", *git_ai.REFS, *entire.REFS)
        return dict(line.split(" ") for line in listing.split("\n") if line)

    @cached_property
    def _traces(self) -> dict[str, list[bytes]]:
        return agent_trace.stored_records(self._repository)

    @cached_property
    def _has_checkpoint_refs(self) -> bool:
        return bool(self._repository.refs("--count=1", "--format=x", entire.OWN_REFS))

    @property
    def kinds(self) -> str:
        """Changes when a tool's records are first fetched. Later ones arrive with their commits."""
        return repr((list(self._refs), self._has_checkpoint_refs, bool(self._traces)))

    @property
    def version(self) -> str:
        return repr((self._refs, sum(map(len, self._traces.values()))))

    @property
    def notes(self) -> list[str]:
        common = self._repository.workspace.common_dir
        if common and (common / "ai").is_dir() and not any(ref.startswith(git_ai.REFS) for ref in self._refs):
            return [f"git-ai is set up here, but this clone has none of its notes. Run `{git_ai.FETCH}`."]
        return []

    def mentions(self, commit: Commit) -> list[Mention]:
        if commit.sha not in self._known:
            refs = list(self._refs)
            if messages.checkpoints(commit.message) and self._has_checkpoint_refs:
                refs.append(entire.OWN_REFS)
            self._known[commit.sha] = [
                *git_ai.mentions(self._repository, refs, commit),
                *agent_trace.mentions(self._repository, self._diffs, self._traces, commit),
                *entire.mentions(self._repository, refs, commit),
                *(Mention(*named) for named in messages.named_sessions(commit.message)),
            ]
        return self._known[commit.sha]
