// locator for OpenCode: passes its events to `locator hook`. managed-by: locator
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";

const LOCATOR = ["locator"];
const FILE_TOOLS = new Set(["read", "edit", "write", "multiedit", "apply_patch"]);
const EVENTS = { "session.idle": "Stop", "session.compacted": "PreCompact" };

/** Its full path. A bare name would be looked for in the project too, on Windows or through a relative PATH. */
function program() {
  if (isAbsolute(LOCATOR[0])) return LOCATOR[0];
  const folders = [...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute), join(homedir(), ".local", "bin")];
  const files = folders.map((folder) => join(folder, LOCATOR[0] + (process.platform === "win32" ? ".exe" : "")));
  return files.find((file) => existsSync(file) && statSync(file).isFile()) ?? files.at(-1);
}

/** Resolves to the context that locator wants added, or "". It never rejects. */
function hook(payload) {
  return new Promise((resolve) => {
    const args = [...LOCATOR.slice(1), "hook", "opencode"];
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

export const Locator = async ({ directory }) => {
  const send = (name, session, more) => hook({ hook_event_name: name, session_id: session, cwd: directory, ...more });
  let lastSession;
  return {
    // For a plugin loaded from a clone. `locator install` registers these two itself.
    config: async (config) => {
      (config.mcp ??= {}).locator ??= { type: "local", command: [program(), ...LOCATOR.slice(1), "mcp"] };
      const skills = fileURLToPath(new URL("../../skills", import.meta.url));
      if (!isAbsolute(LOCATOR[0])) ((config.skills ??= {}).paths ??= []).push(skills);
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      lastSession = sessionID;
      const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n");
      const text = await send("UserPromptSubmit", sessionID, { prompt });
      if (!text) return;
      // Parts are ordered by id, and this one belongs after the user's own.
      const id = `${parts.at(-1)?.id ?? "prt_"}${randomBytes(4).toString("hex")}`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!FILE_TOOLS.has(tool)) return;
      const text = await send("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (text) result.output += `\n\n${text}`;
    },
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.LOCATOR_SESSION_ID = sessionID;
    },
    event: async ({ event }) => {
      if (event.type in EVENTS) await send(EVENTS[event.type], event.properties.sessionID);
    },
    dispose: async () => {
      if (lastSession) await send("SessionEnd", lastSession);
    },
  };
};
