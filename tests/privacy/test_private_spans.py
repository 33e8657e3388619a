from locator import Project
from tests.support.talk import Talk, files_holding


def test_a_span_around_a_pasted_image_goes_whole(repo):
    image = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}
    halves = ("Mend this <private>okapi ledger", "of the zebu account</private> by Friday")
    first, second = ({"type": "text", "text": text} for text in halves)
    Talk(repo.root).user([first, image, second])
    project = Project(repo.root)
    project.update_sessions()
    kept = [
        word
        for word in ("Mend", "okapi", "zebu", "Friday")
        if files_holding(word, project.workspace.data_dir)
    ]
    assert kept == ["Mend", "Friday"]
