"""The forms that change a memory. Each carries the version that it showed, and acts on no other."""

from dataclasses import dataclass, fields

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from locator import Project
from locator.errors import LocatorError
from locator.memory.results import OVER, Memory, Saved
from locator.memory.storing.version_check import VersionChanged
from locator.viewer.pages.common import links_of, project_of, require_reviewer
from locator.viewer.templating import code_checksum, render


@dataclass(frozen=True)
class Form:
    text: str
    why: str
    version: str
    code: str
    """A checksum of the change to the memory's code that the page showed."""
    back: str

    def showed(self, memory: Memory) -> bool:
        return self.version.rpartition(OVER)[2] == memory.version


async def change(request: Request) -> Response:
    require_reviewer(request)
    sent = await request.form(max_files=0)
    # Browsers send each line break of a text area as CRLF.
    form = Form(*(str(sent.get(field.name, "")).replace("\r\n", "\n") for field in fields(Form)))
    return await run_in_threadpool(_answer, request, form)


def _answer(request: Request, form: Form) -> Response:
    id, action = request.path_params["id"], request.path_params["action"]
    try:
        saved = _apply(project_of(request), id, action, form)
    except VersionChanged as changed:
        return _show_changes(request, changed, form, editing=action == "edit")
    except LocatorError as error:
        if action != "edit":
            raise
        return render(request, "edit.html", 400, problem=str(error), id=id, form=form)
    page = "/review" if form.back == "review" else f"/memory/{saved.memory.id}"
    return RedirectResponse(links_of(request).page(page, outcome=saved.outcome), 303)


def _apply(project: Project, id: str, action: str, form: Form) -> Saved:
    if form.code and action in ("edit", "verify"):
        _require_same_code(project, id, form)
    if action == "edit":
        return project.edit_memory(id, text=form.text, why=form.why, version=form.version)
    verdicts = {
        "accept": project.accept,
        "reject": project.reject,
        "verify": project.verify_memory,
        "done": project.finish_memory,
    }
    if action not in verdicts:
        raise HTTPException(404)
    return verdicts[action](id, version=form.version)


def _require_same_code(project: Project, id: str, form: Form) -> None:
    """Verifying and rewording tie a memory to the code as it is now, which must be what was shown."""
    for now in project.memory(id).versions:
        if form.showed(now) and now.anchors and code_checksum(now) != form.code:
            raise VersionChanged(now.id, now.version, "Its code has changed since it was shown.", [])


def _show_changes(request: Request, changed: VersionChanged, form: Form, *, editing: bool) -> Response:
    project = project_of(request)
    proposal = next((one for one in project.review().proposals if one.id == changed.successor), None)
    view = project.memory(changed.memory)
    memory = proposal.memory if proposal else view.memory
    draft = {"text": form.text, "why": form.why}
    # A field that was left alone follows the other change, or saving again would undo that.
    for shown in filter(form.showed, view.versions):
        draft |= {name: getattr(memory, name) for name in draft if draft[name] == getattr(shown, name)}
    values: dict[str, object] = {
        "cause": changed.cause,
        "differences": changed.differences,
        "back": form.back,
    }
    values |= {"memory": memory, "proposal": proposal, "draft": draft if editing else None}
    return render(request, "changed.html", 409, **values)


ROUTES = [Route("/memory/{id}/{action}", change, methods=["POST"])]
