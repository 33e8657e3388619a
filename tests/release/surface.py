"""What programs can rely on in this build, as {thing: {member: {trait: value}}}.

This module follows the code when something internal moves. The frozen lists in fixtures/ never change.
"""

import asyncio
import dataclasses
import inspect
import json
from importlib import import_module
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

import click

from locator import settings
from locator.agents import ask
from locator.harness import Tools
from locator.mcp.server import build_server
from locator.viewer import api
from locator.viewer.access import LaunchAccess
from locator.viewer.app import build_app
from locator_lsp import actions, indexing, requests
from tests.support.reference import commands

# A string lists a module's public names. With None, they are the classes that it defines.
MODULES = {
    "locator": "Project LocatorError __version__",
    "locator.errors": "LocatorError",
    "locator.harness": "Compacted Compactor Tools count_tokens",
    "locator.code.chunking": "KINDS VERSION Chunk Outline Symbol check_grammars language_named language_of "
    "outline",
    "locator.sessions.readers": "AGENTS NOT_UNDERSTOOD UNKNOWN UNREADABLE Reading Source detect discover "
    "display_name read read_bytes recorded_cwd",
    "locator.store.progress": "Progress no_progress",
    # Started by name, also by a server that outlives an upgrade.
    "locator.project.worker": "",
    "locator.agents.worker": "",
    "locator.code.parse": "",
    "locator.code.results": None,
    "locator.code.evaluate": None,
    "locator.sessions.results": None,
    "locator.sessions.evaluation": None,
    "locator.history.results": None,
    "locator.memory.results": None,
    "locator.memory.model": None,
    "locator.memory.actor": None,
    "locator.share.results": None,
    "locator.project.reports": None,
}
_LIMITS = {"minimum": "least", "minLength": "least", "maximum": "most", "maxLength": "most"}


def surface(project, frozen=()):
    """The names in `frozen` are also looked for where a module only passes them on."""
    parts = [_commands(), _settings(), _tools(project), _routes(project), _lsp(), _python(frozen)]
    return json.loads(json.dumps({thing: members for part in parts for thing, members in part}))


def _commands():
    for name, command in commands():
        members = {}
        arguments = [one for one in command.params if isinstance(one, click.Argument)]
        for position, argument in enumerate(arguments):
            members[f"argument {position + 1}"] = {"name": argument.name, **_parameter(argument)}
        for option in command.params:
            if isinstance(option, click.Option):
                members |= dict.fromkeys(option.opts + option.secondary_opts, _parameter(option))
        yield f"command {name}", members


def _parameter(parameter):
    info = parameter.to_info_dict()
    kind = info["type"]
    traits = {
        "type": ["text" if "choices" in kind else kind["name"].removesuffix(" range")],
        "required": info["required"],
        "repeats": info["multiple"] or info["nargs"] == -1,
        "default": info["default"],
        "choices": kind.get("choices"),
        "least": kind.get("min"),
        "most": kind.get("max"),
    }
    return {trait: value for trait, value in traits.items() if value is not None and value is not False}


def _settings():
    for key, declared in settings.DECLARED.items():
        about = declared.metadata
        traits = {"type": [type(declared.default).__name__], "default": declared.default}
        traits |= {limit: about[limit] for limit in ("choices", "most") if about[limit]}
        places = [settings.variable_for(key), *([".locator.toml"] if about["repository"] else [])]
        yield f"setting {key}", {"value": traits, **{place: {} for place in places}}


def _tools(project):
    for tool in asyncio.run(build_server(lambda: project).list_tools()):
        yield f"MCP tool {tool.name}", _schema(tool.input_schema)
    tools = Tools(project)
    for tool in tools.anthropic():
        yield f"Anthropic tool {tool['name']}", _schema(tool["input_schema"])
    for tool in tools.openai():
        yield f"OpenAI tool {tool['function']['name']}", _schema(tool["function"]["parameters"])
    for tool in tools.openai_responses():
        yield f"OpenAI Responses tool {tool['name']}", _schema(tool["parameters"])


def _schema(schema):
    members = {}
    for name, described in schema["properties"].items():
        traits = members[name] = {"type": []}
        for form in described.get("anyOf", [described]):
            item = form.get("items", {})
            traits["type"].append(" of ".join(filter(None, [form["type"], item.get("type")])))
            traits |= {trait: form[word] for word, trait in _LIMITS.items() if word in form}
            if choices := form.get("enum") or item.get("enum"):
                traits["choices"] = choices
        if described.get("default") is not None:
            traits["default"] = described["default"]
        if name in schema.get("required", ()):
            traits["required"] = True
    return members


def _routes(project):
    access = LaunchAccess()
    for path, methods in _paths(build_app(project, access, for_programs=True).routes):
        for method in methods:
            yield f"route {method} {path.replace(access.base, '/v/LAUNCH')}", {}
    for name, model in (api._READING | {"remember": api.Remember}).items():
        yield f"API arguments of {name}", _schema(model.model_json_schema())


def _paths(routes, prefix=""):
    for route in routes:
        if hasattr(route, "routes"):
            yield from _paths(route.routes, prefix + route.path)
        else:
            yield prefix + route.path, sorted(route.methods or ["ANY"])


def _lsp():
    for method, (_, types) in requests.REQUESTS.items():
        yield f"LSP request {method}", {name: {"type": [kind.__name__]} for name, kind in types.items()}
    for command, method in actions.COMMANDS.items():
        yield f"LSP command {command}", {method: {}}
    yield f"LSP notification {indexing.STATUS}", {}


def _python(frozen):
    for path, listed in MODULES.items():
        module = import_module(path)
        yield f"Python {path}", {}
        names = [thing.rpartition(".")[2] for thing in frozen if thing.rpartition(".")[0] == f"Python {path}"]
        for name in {*names, *(_classes_of(module) if listed is None else listed.split())}:
            if hasattr(module, name):
                yield from _value(f"Python {path}.{name}", getattr(module, name))
    # Answering needs an agent, so this one is not among the answers that are run.
    for kind in vars(ask).values():
        if dataclasses.is_dataclass(kind) and kind.__module__ == ask.__name__:
            yield f"JSON of ask: {kind.__name__}", _fields(kind)


def _classes_of(module):
    classes = inspect.getmembers(module, inspect.isclass)
    return [name for name, kind in classes if kind.__module__ == module.__name__ and not name.startswith("_")]


def _value(thing, value):
    if inspect.isfunction(value):
        yield thing, _signature(value)
    elif not inspect.isclass(value) or issubclass(value, Exception):
        yield thing, {item: {} for item in value} if isinstance(value, tuple) else {}
    else:
        yield thing, _signature(value)
        if dataclasses.is_dataclass(value):
            yield f"fields of {thing}", _fields(value)
        for name, member in inspect.getmembers(value):
            if not name.startswith("_") and name not in getattr(value, "__dataclass_fields__", ()):
                yield f"{thing}.{name}", _signature(member) if inspect.isroutine(member) else {}


def _signature(function):
    members = {}
    for position, one in enumerate(inspect.signature(function).parameters.values()):
        traits = members[one.name] = {}
        if one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD):
            traits["position"] = position
        if one.kind in (one.POSITIONAL_OR_KEYWORD, one.KEYWORD_ONLY):
            traits["by name"] = True
        if one.default is not one.empty:
            traits["default"] = getattr(one.default, "__name__", None) or repr(one.default)
        elif one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            traits["required"] = True
    return members


def _fields(kind):
    # Some types are imported only for the type checker.
    others = {name: value for path in MODULES for name, value in vars(import_module(path)).items()}
    hints = get_type_hints(kind, localns=others | vars(import_module(kind.__module__)))
    public = [one.name for one in dataclasses.fields(kind) if not one.name.startswith("_")]
    return {name: {"gives": _spelt(hints[name])} for name in public}


def _spelt(hint):
    """A type without the modules of its parts. A set of words may grow, so it counts as text."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Literal:
        return type(parts[0]).__name__
    if origin in (Union, UnionType):
        return " | ".join(sorted(set(map(_spelt, parts))))
    if origin:
        return f"{origin.__name__}[{', '.join(map(_spelt, parts))}]"
    return "None" if hint is NoneType else getattr(hint, "__name__", "...")
