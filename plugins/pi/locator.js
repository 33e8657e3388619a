// locator for pi: passes its events to `locator hook`. managed-by: locator
import { execFile } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

const LOCATOR = ["locator"];
const FILE_TOOLS = new Set(["read", "edit", "write"]);
const EVENTS = { agent_end: "Stop", session_before_compact: "PreCompact", session_shutdown: "SessionEnd" };

/** Its full path. A bare name would be looked for in the project too, on Windows or through a relative PATH. */
function program() {
  if (isAbsolute(LOCATOR[0])) return LOCATOR[0];
  const folders = [...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute), join(homedir(), ".local", "bin")];
  const files = folders.map((folder) => join(folder, LOCATOR[0] + (process.platform === "win32" ? ".exe" : "")));
  return files.find((file) => existsSync(file) && statSync(file).isFile()) ?? files.at(-1);
}

/** Resolves to the context that locator wants added, or "". It never rejects. */
function hook(name, ctx, more) {
  const payload = { hook_event_name: name, session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, ...more };
  return new Promise((resolve) => {
    const args = [...LOCATOR.slice(1), "hook", "pi"];
    const child = execFile(program(), args, { timeout: 10_000, windowsHide: true }, (_, output) => {
      try {
        resolve(JSON.parse(output).hookSpecificOutput.additionalContext);
      } catch {
        resolve("");
      }
    });
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload));
  });
}

export default function (pi) {
  // An entry in mcp.json takes precedence. Before 1.0 pi has no MCP, and the skills use the command line.
  pi.registerMcpServer?.("locator", { command: program(), args: [...LOCATOR.slice(1), "mcp"], exposure: "direct" });

  pi.on("before_agent_start", async ({ prompt }, ctx) => {
    const content = await hook("UserPromptSubmit", ctx, { prompt });
    if (content) return { message: { customType: "locator", content, display: false } };
  });
  pi.on("tool_result", async ({ toolName, input, content }, ctx) => {
    if (!FILE_TOOLS.has(toolName)) return;
    const text = await hook("PostToolUse", ctx, { tool_name: toolName, tool_input: input });
    if (text) return { content: [...content, { type: "text", text }] };
  });
  for (const [event, name] of Object.entries(EVENTS)) pi.on(event, async (_, ctx) => void (await hook(name, ctx)));
}
