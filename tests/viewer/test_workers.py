import pytest

from locator import LocatorError, Project
from locator.viewer import workers


@pytest.mark.slow
def test_workers_answer_as_the_project_does_whatever_befalls_them(repo, showcase, cli, monkeypatch):
    project = showcase.project.confined()
    expected = project.locate("backoff delay"), project.why("client.py:6"), project.recall("jitter").results
    assert all((expected[0].results, expected[1].commits, expected[2]))

    def answers(shared):
        found = shared.recall("jitter").results
        return shared.locate("backoff delay"), shared.why("client.py:6"), [hit.id for hit in found]

    expected = (*expected[:2], [hit.id for hit in expected[2]])
    with workers.with_workers(project) as shared:
        with monkeypatch.context() as patch, pytest.raises(LocatorError, match="Other repositories cannot"):
            patch.delattr(Project, "locate")  # The refusal is the worker's.
            shared.locate("backoff", repos=[repo.root])
        worker = shared._idle.queue[-1]
        worker._child.kill()
        assert shared.locate("backoff delay") == expected[0]

        # The worker that takes its place keeps to the server's store.
        cli("projects", "detach")
        with monkeypatch.context() as patch:
            for name in workers._SEARCHES:
                patch.delattr(Project, name)
            assert answers(shared) == expected
            repo.write("late.py", "def written_after_the_start():\n    return 1\n")
            assert shared.locate("written_after_the_start").results[0].path == "late.py"
        child = worker._child

        monkeypatch.setattr(workers, "_PATIENCE_SECONDS", 0)
        shared._idle.queue.clear()  # All are busy.
        assert shared.locate("written_after_the_start").results[0].path == "late.py"
        shared._idle.put(worker)
    assert child.poll() is not None
    with pytest.raises(LocatorError, match="is stopping"):
        shared.locate("backoff")
