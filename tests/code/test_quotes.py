"""Text that the source spells out leads to the line that has it."""

import pytest

from locator import Project

RIVALS = {
    "queue/upload_queue.py": '''class UploadQueue:
    def reject_upload(self, upload, bytes_over):
        """Reject an upload that is over the quota by some bytes."""

    def max_upload_size(self, user):
        """The uploads of a user, by the api."""
''',
    "tests/test_gate.py": 'assert error == "upload a.png is over the quota by 12 bytes"\n',
}
SEEN = "upload a.png is over the quota by 12 bytes"


def first(repo, path, code, query):
    for name, text in {**RIVALS, path: f"\n{code}\n"}.items():
        repo.write(name, text)
    answer = Project(repo.root).locate(query, mode="keyword")
    return answer.results[0].path, answer.results[0].line, answer.weak


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", 'fail(f"upload {name!r} is over the quota by {n:,} bytes")'),
        ("a.go", 'var e = fmt.Errorf("upload %q is over the quota by %d bytes\\n", name, n)'),
        ("a.rs", 'fn a() { panic!("upload {} is over the \\\n    quota by {n} bytes", name) }'),
        ("a.js", "fail(`upload ${name} is over the quota by ${n} bytes`)"),
        ("a.rb", 'raise "upload #{name} is over the quota by #{n} bytes"'),
        ("A.java", 'class A { String e = "upload " + name + " is over the quota by " + n + " bytes"; }'),
    ],
)
def test_a_message_with_its_values_filled_in(repo, path, code):
    assert first(repo, path, code, SEEN) == (path, 2, False)


@pytest.mark.parametrize(
    "query",
    [
        f"2031-02-03 10:11:12 ERROR [worker-3] QuotaError: {SEEN}",
        "upload a.png is over the quota",
        "upload cdn.example.com:8080 is over the quota by 12 bytes",
        f"2031/02/03 10:11:12 logger.go:88: {SEEN}",
        "upload a.png is over the quota by 12",
        f"10:11 INFO upload queue opened for user 7\n10:12 ERROR {SEEN}\n10:13 INFO upload queue closed",
    ],
)
def test_a_message_cut_short_or_within_a_log(repo, query):
    assert first(repo, "a.py", 'fail("upload %s is over the quota by %d bytes")', query) == ("a.py", 2, False)


@pytest.mark.parametrize(
    ("path", "code", "query"),
    [
        ("a.py", 'read(os.environ["MAX_UPLOAD_SIZE"])', "MAX_UPLOAD_SIZE"),
        ("a.yaml", "max-upload-size: 3", "max-upload-size"),
        ("a.js", 'config.get("flags.reject_upload")', "flags.reject_upload"),
        ("a.js", 'app.get("/api/users/:id/uploads", show)', "GET /api/users/42/uploads"),
        ("a.go", 'var r = get("/uploads/{id}", show)', "/uploads/42"),
        ("a.py", 'route("/api/users/<int:id>/uploads", show)', "/api/users/42/uploads"),
    ],
)
def test_variables_keys_and_routes(repo, path, code, query):
    assert first(repo, path, code, query) == (path, 2, False)


def test_in_a_log_the_failure_comes_before_a_longer_remark(repo):
    remark = "the service has started and is listening for connections from anywhere"
    repo.write("boot.py", f'log("{remark}")\n')
    log = f"10:11 INFO {remark}\n10:12 ERROR {SEEN}"
    assert first(repo, "a.py", 'fail("upload %s is over the quota by %d bytes")', log)[0] == "a.py"


def test_of_two_like_messages_the_one_that_accounts_for_more_wins(repo):
    repo.write("quota.py", 'def upload_over_quota():\n    fail("upload %s is over the quota")\n')
    assert first(repo, "a.py", 'fail("upload %s is over the quota by %d bytes")', SEEN)[0] == "a.py"


@pytest.mark.parametrize("query", ["upload_queue.py", "queue.upload_queue"])
def test_a_file_comes_before_the_places_that_mention_it(repo, query):
    code = "import queue.upload_queue  # upload_queue.py"
    assert first(repo, "a.py", code, query)[0] == "queue/upload_queue.py"


def test_a_tests_title_within_the_query_is_no_quote(repo):
    found = first(repo, "a.test.js", 'test("reject an upload", run)', "reject an upload over quota")
    assert found[0] == "queue/upload_queue.py"


def test_a_member_leads_to_its_definition_and_not_to_its_calls(repo):
    assert first(repo, "a.py", "jobs.reject_upload(1)", "jobs.reject_upload")[0] == "queue/upload_queue.py"
