"""The viewer tells what the repository says of code that no agent wrote."""


def test_a_story_has_its_pull_request_entry_and_release(repo, viewer):
    repo.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    repo.commit("Start", {"notes.txt": "Notes\n"})
    repo.git("checkout", "-qb", "wait")
    repo.commit("wip", {"wait.py": "seconds = 30\n", "NEWS.md": "- Waits <b>longer</b>.\n"})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-ff", "-m", "Merge pull request #12 from ana/wait\n\nOutlast a restart", "wait")
    repo.git("tag", "v1.1")
    page = viewer.get("/why?target=wait.py:1")
    assert (
        '<a href="https://github.com/acme/shop/pull/12" rel="noreferrer">#12</a></b> Outlast a restart'
        in page
    )
    assert "Waits &lt;b&gt;longer" in page and "First released in v1.1" in page
