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
from locator.viewer.pages.common import links_of, project_of, require_reviewer, sent_fields
from locator.viewer.templating import checksum, code_checksum, render


@dataclass(frozen=True)
class Form:
    text: str
    why: str
    version: str
    code: str
    """A checksum of the change to the memory's code that the page showed."""
    back: str
    confirm: str
    at: str
    """Where code that is gone is now."""

    def showed(self, memory: Memory) -> bool:
        return self.version.rpartition(OVER)[2] == memory.version


async def change(request: Request) -> Response:
    require_reviewer(request)
    sent = await sent_fields(request)
    form = Form(*(sent.get(field.name, "") for field in fields(Form)))
    return await run_in_threadpool(_answer, request, form)


def _answer(request: Request, form: Form) -> Response:
    id, action = request.path_params["id"], request.path_params["action"]
    try:
        changed_id, outcome = _once(request, id, action, form)
    except VersionChanged as changed:
        return _show_changes(request, changed, form, editing=action == "edit")
    except LocatorError as error:
        if action != "edit":
            raise
        return render(request, "edit.html", 400, problem=str(error), id=id, form=form)
    page = "/review" if form.back == "review" else f"/memory/{changed_id}"
    return RedirectResponse(links_of(request).page(page, outcome=outcome), 303)


def _once(request: Request, id: str, action: str, form: Form) -> tuple[str, str]:
    """The memory's id and the outcome. A repeat gets the first answer, while that is still true."""
    project, sent = project_of(request), request.app.state.sent

    def key() -> str:
        return checksum(id, action, form, [(one.version, one.status) for one in project.memory(id).versions])

    with sent.lock:
        answer: tuple[str, str] | None = sent.get(key())
        if not answer:
            saved = _apply(project, id, action, form)
            answer = saved.memory.id, saved.outcome
            sent.put(key(), answer)
    return answer


def _apply(project: Project, id: str, action: str, form: Form) -> Saved:
    if form.code and action in ("edit", "verify"):
        _require_same_code(project, id, form)
    if action == "edit":
        confirms = bool(form.confirm)
        return project.edit_memory(id, text=form.text, why=form.why, version=form.version, verify=confirms)
    if action == "verify":
        return project.verify_memory(id, at=[form.at.strip()] if form.at else [], version=form.version)
    verdicts = {"accept": project.accept, "reject": project.reject, "done": project.finish_memory}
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
