"""What is indexed, what was skipped, which agents are connected, and activity over time."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from locator.agents.survey import survey
from locator.viewer.charts import activity
from locator.viewer.jobs import Jobs
from locator.viewer.pages.common import project_of
from locator.viewer.templating import render


def status(request: Request) -> Response:
    project = project_of(request)
    jobs: Jobs = request.app.state.jobs
    # Which agents this machine has is its user's affair, and no part of the project.
    agents = jobs.start(survey, project.root) if request.state.visitor.may_review else None
    chart, reports = activity(project.sessions().sessions), project.status()
    return render(
        request, "status.html", reports=reports, agents=agents.result() if agents else [], chart=chart
    )


ROUTES = [Route("/status", status)]
