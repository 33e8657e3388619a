"""A scripted model on loopback, in the wire formats of Anthropic, OpenAI (Responses and Chat) and Gemini.

    python mock_model.py FOLDER PORT

FOLDER/script.json holds {"repo": PATH, "scripts": {TRIGGER: [step, ...]}} and is read for each request, which
is appended to FOLDER/requests.jsonl. The server finds the newest user message that holds a trigger, counts
the tool results after it, and plays the step with that number. A step has `text`, and may have an `action`
with `args`: read (path), edit (path, old, new), write (path, content), shell (command) or tool (suffix,
input). Actions are translated to whichever tools the client offers.
"""

import json
import re
import sys
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Event = tuple[str | None, Json | str]  # A server-sent event's name and data.

UNSCRIPTED = "Nothing is scripted for this."


@dataclass(frozen=True)
class Step:
    text: str = ""
    action: str = ""
    args: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Call:
    """A tool call in the client's own vocabulary. A string input is a free-form tool."""

    name: str
    input: Json | str
    namespace: str | None = None


@dataclass(frozen=True)
class Reply:
    """What to send, before it is put into a wire format."""

    text: str
    call: Call | None = None


def new_id(prefix: str) -> str:
    return prefix + uuid.uuid4().hex[:24]


def offered_tools(body: Json) -> dict[str, str | None]:
    """Map each offered tool's name to its namespace (only Responses has namespaces)."""
    tools: dict[str, str | None] = {}
    inline = [item for item in body.get("input", []) if item.get("type") == "additional_tools"]
    for tool in [tool for holder in [body, *inline] for tool in holder.get("tools") or []]:
        if tool.get("type") == "namespace":
            tools.update({inner["name"]: tool["name"] for inner in tool["tools"]})
        elif "functionDeclarations" in tool:
            tools.update({inner["name"]: None for inner in tool["functionDeclarations"]})
        elif name := tool.get("function", tool).get("name"):
            tools[name] = None
    return tools


def history(body: Json) -> Iterator[str | None]:
    """Yield each piece of user text, and None for each tool result, oldest first."""
    for item in body.get("messages") or body.get("input") or body.get("contents") or []:
        if item.get("role") == "tool" or item.get("type", "").endswith("call_output"):
            yield None
        elif item.get("role") == "user" or item.get("type") == "agent_message":
            parts = item.get("content") or item.get("parts") or []
            for part in [{"text": parts}] if isinstance(parts, str) else parts:
                if part.get("type") == "tool_result" or "functionResponse" in part:
                    yield None
                elif text := part.get("text") or part.get("encrypted_content"):
                    yield text


def patch(header: str, old: str, new: str) -> str:
    lines = [f"-{line}" for line in old.splitlines()] + [f"+{line}" for line in new.splitlines()]
    return "\n".join(["*** Begin Patch", header, *lines, "*** End Patch", ""])


def translate(step: Step, tools: dict[str, str | None], repo: Path) -> Call | None:
    """Express a step's action with the tools of the client that is asking."""
    args = step.args
    if step.action == "tool" and "exec" in tools:
        found = f"ALL_TOOLS.find(t => t.name.endsWith({json.dumps(args['suffix'])})).name"
        source = f"text(await tools[{found}]({json.dumps(args['input'])}));"
        return Call("exec", source, tools["exec"])
    if step.action == "tool":
        name = next((name for name in tools if name.endswith(args["suffix"])), None)
        return Call(name, args["input"], tools[name]) if name else None
    relative, old, new, content, command = (
        args.get(key, "") for key in ("path", "old", "new", "content", "command")
    )
    path = str(repo / relative)
    table: dict[str, tuple[str, Json | str]]
    if "Bash" in tools:  # Claude Code
        table = {
            "read": ("Read", {"file_path": path}),
            "edit": ("Edit", {"file_path": path, "old_string": old, "new_string": new}),
            "write": ("Write", {"file_path": path, "content": content}),
            "shell": ("Bash", {"command": command}),
        }
    elif "exec_command" in tools or "exec" in tools:  # Codex
        table = {
            "read": ("exec_command", {"cmd": f"cat {relative}"}),
            "edit": ("apply_patch", patch(f"*** Update File: {relative}\n@@", old, new)),
            "write": ("apply_patch", patch(f"*** Add File: {relative}", "", content)),
            "shell": ("exec_command", {"cmd": command}),
        }
    elif "terminal" in tools:  # Hermes
        table = {
            "read": ("read_file", {"path": path}),
            "edit": ("patch", {"mode": "replace", "path": path, "old_string": old, "new_string": new}),
            "write": ("write_file", {"path": path, "content": content}),
            "shell": ("terminal", {"command": command}),
        }
    elif "view" in tools:  # Copilot CLI
        table = {
            "read": ("view", {"path": path}),
            "edit": ("edit", {"path": path, "old_str": old, "new_str": new}),
            "write": ("create", {"path": path, "file_text": content}),
            "shell": ("bash", {"command": command, "description": "Run a command"}),
        }
    elif "read_file" in tools:  # Gemini CLI
        change = {"instruction": "Apply the change.", "old_string": old, "new_string": new}
        table = {
            "read": ("read_file", {"file_path": relative}),
            "edit": ("replace", {"file_path": relative, **change}),
            "write": ("write_file", {"file_path": relative, "content": content}),
            "shell": ("run_shell_command", {"command": command}),
        }
    elif "glob" in tools:  # opencode
        table = {
            "read": ("read", {"filePath": path}),
            "edit": ("edit", {"filePath": path, "oldString": old, "newString": new}),
            "write": ("write", {"filePath": path, "content": content}),
            "shell": ("bash", {"command": command, "description": "Run a command"}),
        }
    else:  # pi
        table = {
            "read": ("read", {"path": relative}),
            "edit": ("edit", {"path": relative, "edits": [{"oldText": old, "newText": new}]}),
            "write": ("write", {"path": relative, "content": content}),
            "shell": ("bash", {"command": command}),
        }
    name, tool_input = table.get(step.action, ("", ""))
    if name and name not in tools and "exec" in tools:  # Codex code mode: call it from JavaScript
        return Call("exec", f"text(await tools.{name}({json.dumps(tool_input)}));", tools["exec"])
    return Call(name, tool_input, tools[name]) if name in tools else None


def decide(body: Json, scripts: dict[str, list[Step]], repo: Path) -> Reply:
    steps: list[Step] = []
    done = 0
    for text in history(body):
        if text is None:
            done += 1
            continue
        # Injected context quotes earlier prompts, triggers and all.
        typed = re.sub(r"(?s)<(locator-context|hook_context|system[-_]reminder)>.*?</\1>", "", text)
        if trigger := next((key for key in scripts if key in typed), None):
            steps, done = scripts[trigger], 0
    if not steps:
        return Reply(UNSCRIPTED)
    step = steps[min(done, len(steps) - 1)]
    call = translate(step, offered_tools(body), repo) if step.action else None
    # Where the client offers no tool for a step, the script skips to its last words.
    return Reply(step.text, call) if call else Reply(steps[-1].text)


def anthropic_events(reply: Reply, model: str) -> Iterator[Event]:
    def event(kind: str, **rest: Any) -> Event:
        return kind, {"type": kind, **rest}

    blocks: list[tuple[Json, list[Json]]] = []
    if reply.text:
        blocks.append(({"type": "text", "text": ""}, [{"type": "text_delta", "text": reply.text}]))
    if call := reply.call:
        start = {"type": "tool_use", "id": new_id("toolu_"), "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.input)}
        blocks.append((start, [delta]))
    usage = {"input_tokens": 100, "output_tokens": 20}
    head = {"id": new_id("msg_"), "type": "message", "role": "assistant", "model": model}
    yield event("message_start", message={**head, "content": [], "usage": usage})
    for index, (start, deltas) in enumerate(blocks):
        yield event("content_block_start", index=index, content_block=start)
        for delta in deltas:
            yield event("content_block_delta", index=index, delta=delta)
        yield event("content_block_stop", index=index)
    stop = {"stop_reason": "tool_use" if reply.call else "end_turn", "stop_sequence": None}
    yield event("message_delta", delta=stop, usage=usage)
    yield event("message_stop")


def responses_events(reply: Reply, model: str) -> Iterator[Event]:
    def event(kind: str, **rest: Any) -> Event:
        return kind, {"type": kind, **rest}

    items: list[Json] = []
    if reply.text:
        head = {"type": "message", "id": new_id("msg_"), "role": "assistant"}
        items.append({**head, "content": [{"type": "output_text", "text": reply.text}]})
    if call := reply.call:
        item: Json = {"id": new_id("fc_"), "call_id": new_id("call_"), "name": call.name}
        if isinstance(call.input, str):
            item.update(type="custom_tool_call", input=call.input)
        else:
            item.update(type="function_call", arguments=json.dumps(call.input))
        if call.namespace:
            item["namespace"] = call.namespace
        items.append(item)
    response = {"id": new_id("resp_"), "model": model}
    yield event("response.created", response=response)
    for index, item in enumerate(items):
        yield event("response.output_item.done", output_index=index, item=item)
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    yield event("response.completed", response={**response, "usage": usage})


def chat_events(reply: Reply, model: str) -> Iterator[Event]:
    head: Json = {"id": new_id("chatcmpl-"), "object": "chat.completion.chunk", "model": model}
    head["created"] = int(time.time())
    deltas: list[Json] = [{"role": "assistant"}]
    if reply.text:
        deltas.append({"content": reply.text})
    if call := reply.call:
        function = {"name": call.name, "arguments": json.dumps(call.input)}
        entry = {"index": 0, "id": new_id("call_"), "type": "function", "function": function}
        deltas.append({"tool_calls": [entry]})
    for delta in deltas:
        yield None, {**head, "choices": [{"index": 0, "delta": delta}]}
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if reply.call else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    yield None, {**head, "choices": [last], "usage": usage}
    yield None, "[DONE]"


def gemini_response(reply: Reply) -> Json:
    parts: list[Json] = []
    if reply.text:
        parts.append({"text": reply.text})
    if call := reply.call:
        parts.append({"functionCall": {"name": call.name, "args": call.input}})
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": 20},
    }


def make_server(folder: Path, port: int) -> ThreadingHTTPServer:
    class Handler(BaseHTTPRequestHandler):
        def log_message(self, format: str, *args: Any) -> None:
            pass

        def send(self, text: str, kind: str = "application/json", status: int = 200) -> None:
            data = text.encode()
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

        def stream(self, events: Iterator[Event]) -> None:
            text = ""
            for name, data in events:
                text += f"event: {name}\n" if name else ""
                text += f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n"
            self.send(text, "text/event-stream")

        def do_GET(self) -> None:
            self.send('{"error": "not found"}', status=404)

        def do_POST(self) -> None:
            try:
                body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            except ValueError:
                self.send('{"error": "the body must be uncompressed JSON"}', status=400)
                return
            with (folder / "requests.jsonl").open("ab") as log:
                log.write(json.dumps(body).encode() + b"\n")
            script = json.loads((folder / "script.json").read_bytes())
            scripts = {key: [Step(**step) for step in steps] for key, steps in script["scripts"].items()}
            route = self.path.partition("?")[0]
            reply, model = decide(body, scripts, Path(script["repo"])), body.get("model", "mock")
            if route.endswith("/messages"):
                self.stream(anthropic_events(reply, model))
            elif route.endswith("/responses"):
                self.stream(responses_events(reply, model))
            elif route.endswith("/chat/completions"):
                self.stream(chat_events(reply, model))
            elif route.endswith(":streamGenerateContent"):
                self.stream(iter([(None, gemini_response(reply))]))
            elif route.endswith(":generateContent"):
                self.send(json.dumps(gemini_response(reply)))
            elif route.endswith(("/count_tokens", ":countTokens")):
                self.send('{"input_tokens": 100, "totalTokens": 100}')
            else:
                self.send('{"error": "not found"}', status=404)

    return ThreadingHTTPServer(("127.0.0.1", port), Handler)


if __name__ == "__main__":
    make_server(Path(sys.argv[1]), int(sys.argv[2])).serve_forever()
