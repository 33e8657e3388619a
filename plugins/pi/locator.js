// locator for pi: passes its events to `locator hook`. managed-by: locator
import { execFile } from "node:child_process";

const LOCATOR = ["locator"];
const FILE_TOOLS = new Set(["read", "edit", "write"]);
const EVENTS = { agent_end: "Stop", session_before_compact: "PreCompact", session_shutdown: "SessionEnd" };

/** Resolves to the context that locator wants added, or "". It never rejects. */
function hook(name, ctx, more) {
  const payload = { hook_event_name: name, session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, ...more };
  return new Promise((resolve) => {
    const args = [...LOCATOR.slice(1), "hook", "pi"];
    const child = execFile(LOCATOR[0], args, { timeout: 10_000, windowsHide: true }, (_, output) => {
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
  pi.registerMcpServer?.("locator", { command: LOCATOR[0], args: [...LOCATOR.slice(1), "mcp"], exposure: "direct" });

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
