"""The real coding agents, at pinned versions, each run against a scripted model with no other network."""

import json
import os
import shutil
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support import mock_model, shop
from tests.support.cli import LOCATOR
from tests.support.environment import MACHINE
from tests.support.netns import loopback_only
from tests.support.tools import conda_tool, run_installer, tool

PACKAGES = {
    "claude": ("@anthropic-ai/claude-code", "2.1.358"),
    "codex": ("@openai/codex", "0.177.3"),
    "opencode": ("opencode-ai", "1.19.5"),
    "pi": ("@earendil-works/pi-coding-agent", "1.10.0"),
    "gemini": ("@google/gemini-cli", "0.72.0"),
    "hermes": ("hermes-agent[mcp]", "0.19.0"),
    "copilot": ("@github/copilot", "1.0.102"),
}

_PORT = 8099
_URL = f"http://127.0.0.1:{_PORT}"
_ENVIRONMENT = {
    "claude": {
        "ANTHROPIC_BASE_URL": _URL,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "ENABLE_TOOL_SEARCH": "false",
        # A script calls a tool at once, so on a busy machine the agent has to wait for its servers.
        "MCP_CONNECTION_NONBLOCKING": "false",
        "MCP_CONNECT_TIMEOUT_MS": "60000",
    },
    "codex": {"MOCK_API_KEY": "dummy"},
    "opencode": {"OPENCODE_DISABLE_MODELS_FETCH": "1", "npm_config_offline": "true"},
    "pi": {"PI_OFFLINE": "1"},
    "gemini": {
        "GOOGLE_GEMINI_BASE_URL": _URL,
        "GEMINI_API_KEY": "dummy",
        "GEMINI_MODEL": "gemini-2.5-pro",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    },
    "hermes": {},
    "copilot": {
        "COPILOT_PROVIDER_BASE_URL": f"{_URL}/v1",
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "mock-1",
        "COPILOT_OFFLINE": "true",
    },
}
_OPENCODE_PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{_URL}/v1", "apiKey": "dummy"},
    "models": {"mock-1": {}},
}
_OPENCODE_KIT = {"dependencies": {"@opencode-ai/plugin": PACKAGES["opencode"][1]}}
_PI_PROVIDER = {
    "baseUrl": f"{_URL}/v1",
    "api": "openai-completions",
    "apiKey": "dummy",
    "models": [{"id": "mock-1"}],
}
_SETTINGS = {
    "claude": {},
    "copilot": {},
    "codex": {
        ".codex/config.toml": f'model_provider = "mock"\nmcp_optional_startup_grace_ms = 60000\n\n'
        f'[model_providers.mock]\nname = "mock"\n'
        f'base_url = "{_URL}/v1"\nenv_key = "MOCK_API_KEY"\nwire_api = "responses"\n'
    },
    "opencode": {
        # Its plugin kit, which ours does not use, is marked as there, or it waits a minute for it.
        ".config/opencode/node_modules/.keep": "",
        ".config/opencode/package.json": _OPENCODE_KIT,
        ".config/opencode/package-lock.json": {"packages": {"": _OPENCODE_KIT}},
        ".config/opencode/opencode.json": {
            "$schema": "https://opencode.ai/config.json",
            "model": "mock/mock-1",
            "provider": {"mock": _OPENCODE_PROVIDER},
        },
    },
    "pi": {
        ".pi/agent/models.json": {"providers": {"mock": _PI_PROVIDER}},
        ".pi/agent/settings.json": {"defaultProvider": "mock", "defaultModel": "mock-1"},
    },
    "gemini": {
        ".gemini/settings.json": {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
    },
    "hermes": {
        ".hermes/config.yaml": f"model:\n  provider: custom\n  default: mock-1\n  base_url: {_URL}/v1\n"
        "  api_key: dummy\n  context_length: 200000\nmcp_discovery_timeout: 60\n"
    },
}
_HEADLESS = {
    "claude": [
        "--permission-mode=acceptEdits",
        "--allowedTools=Bash,Skill,mcp__locator,mcp__plugin_locator_locator",
        "-p",
    ],
    "codex": ["exec", "--trust", "--sandbox=danger-full-access", "--dangerously-bypass-hook-trust"],
    "opencode": ["run"],
    "pi": ["--approve", "-p"],
    "gemini": ["--approval-mode=yolo", "-p"],
    "hermes": ["chat", "--quiet", "--yolo", "--query"],
    "copilot": ["--allow-all", "--silent", "-p"],
}


def say(text):
    return {"text": text}


def act(action, text="", **args):
    return {"text": text, "action": action, "args": args}


def call(name, /, **arguments):
    """A step that calls one of our MCP tools."""
    return act("tool", suffix=name, input=arguments)


TASK = f"Add retry with backoff to fetch() in client.py. {shop.REQUEST} Commit when done."
TASK_STEPS = [
    act("read", path="client.py"),
    act(
        "edit", f"{shop.REASON}, so I chose full jitter.", path="client.py", old=shop.BEFORE, new=shop.CLIENT
    ),
    act("write", path="test_client.py", content=shop.TEST),
    act("shell", command=f'git add client.py test_client.py && git commit -m "{shop.SUBJECT}"'),
]


def program(name):
    """The full path of our own copy of an agent, installed on first use."""
    package, version = PACKAGES[name]

    def from_npm(folder):
        path = {"PATH": os.pathsep.join([str(_node()), MACHINE["PATH"]])}
        run_installer("npm", "install", "--prefix", folder, "--no-audit", f"{package}@{version}", env=path)

    def from_pypi(folder):
        run_installer(sys.executable, "-m", "venv", folder)
        run_installer(folder / "bin" / "python", "-m", "pip", "install", f"{package}=={version}")

    if name == "hermes":
        return tool(f"{name}-{version}", from_pypi) / "bin" / name
    return tool(f"{name}-{version}", from_npm) / "node_modules" / ".bin" / name


def _node():
    return conda_tool("nodejs=24") / "bin"


class Rig:
    """Runs agents in `root` with the scratch home. No other agent, nor locator itself, is on their PATH."""

    def __init__(self, net, folder, root):
        self._net, self._folder, self._root = net, folder, root
        self._ready = set()

    def set_up(self, name):
        """Points the agent at the mock, as a user's own settings would."""
        if name not in self._ready:
            self._ready.add(name)
            for path, content in _SETTINGS[name].items():
                file = Path.home() / path
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2) + "\n")
            self.put_on_path(program(name))

    def put_on_path(self, file):
        (self._folder / "bin" / Path(file).name).symlink_to(file)

    def command(self, name, *args, **options):
        """Runs the agent's own command line."""
        return self._run(name, [program(name), *args], **options)

    def locator(self, name, *args, **options):
        """Runs locator where it can start that agent."""
        return self._run(name, [LOCATOR, *args], **options)

    def script(self, trigger, steps):
        (self._folder / "requests.jsonl").write_text("")
        script = {"repo": str(self._root), "scripts": {trigger: steps}}
        (self._folder / "script.json").write_text(json.dumps(script))

    def converse(self, name, prompt, steps=(), *, last="All done.", trigger=None, options=()):
        """A new session, in which the model plays `steps`. Returns all that the model was sent."""
        self.script(trigger or prompt, [*steps, say(last)])
        run = self.command(name, *options, *_HEADLESS[name], prompt)
        assert last in run.stdout, run.stdout + run.stderr
        return self.heard()

    def requests(self):
        return [json.loads(line) for line in (self._folder / "requests.jsonl").read_text().splitlines()]

    def offered(self):
        """The names of all tools that the model was offered."""
        return {name for body in self.requests() for name in mock_model.offered_tools(body)}

    def heard(self):
        """Every string of the longest request, which holds the whole conversation."""
        return "\n".join(_strings(max(self.requests(), key=lambda body: len(json.dumps(body)))))

    def _run(self, name, command, **options):
        self.set_up(name)
        path = os.pathsep.join([str(self._folder / "bin"), *_system_programs(self._folder)])
        own = {
            "PATH": path,
            "PWD": str(self._root),
            "SHELL": "/bin/bash",
            "TMPDIR": str(self._folder / "tmp"),
        }
        return self._net.run(command, cwd=self._root, env=os.environ | own | _ENVIRONMENT[name], **options)


def _system_programs(folder):
    """The system's programs, less any agent that is installed among them."""
    links = folder / "system"
    if not links.exists():
        links.mkdir()
        agents = {*PACKAGES, "cursor-agent", "locator"}
        for file in [Path(shutil.which("git")), *Path("/usr/bin").iterdir()]:
            if file.name not in agents and not (links / file.name).is_symlink():
                (links / file.name).symlink_to(file)
    return [str(_node()), str(links)]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


@contextmanager
def agent_rig(folder, root):
    for name in ("bin", "tmp"):
        (folder / name).mkdir(parents=True)
    with loopback_only() as net:
        net.start([sys.executable, "-I", mock_model.__file__, folder, _PORT])
        net.wait_for_port(_PORT)
        yield Rig(net, folder, root)


def eventually(condition, seconds=60):
    """Waits for something that a detached process does."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return result


def stored_agents(root):
    """Sessions by agent. Unlike a query, `status` reads no transcript, so this shows what hooks stored."""
    from locator import Project

    return Project(root).status()["sessions"].agents
