// locator for Cline: offers the tools of `locator mcp`. managed-by: locator
// Cline would start an MCP server in the folder of its background process, which serves all projects.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const LOCATOR = ["locator"];
const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "cline", version: "1" } };

/** Starts the server in the project, for one request. */
async function request(folder, method, params) {
  const options = { stdio: ["pipe", "pipe", "ignore"], windowsHide: true };
  const server = spawn(LOCATOR[0], [...LOCATOR.slice(1), "-C", folder, "mcp"], options);
  const lines = createInterface({ input: server.stdout });
  const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: "2.0", ...message }) + "\n");
  server.on("error", () => lines.close()).stdin.on("error", () => {});
  try {
    send({ id: 1, method: "initialize", params: HELLO });
    for await (const line of lines) {
      const { id, result, error } = JSON.parse(line);
      if (error) throw new Error(error.message);
      if (id === 2) return result;
      if (id !== 1) continue;
      send({ method: "notifications/initialized" });
      send({ id: 2, method, params });
    }
    throw new Error("locator gave no answer. Run `locator doctor`.");
  } finally {
    server.stdin.end();
  }
}

async function call(folder, name, input) {
  const { content, isError } = await request(folder, "tools/call", { name, arguments: input });
  const text = content.map((part) => part.text).join("\n");
  if (isError) throw new Error(text);
  return text;
}

let listing; // Kept, since Cline gives each session's setup only four seconds.

function tools(folder) {
  listing ??= request(folder, "tools/list", {}).catch((error) => {
    listing = undefined;
    throw error;
  });
  return listing;
}

export default {
  name: "locator",
  manifest: { capabilities: ["tools"] },
  async setup(api, { workspaceInfo }) {
    const folder = workspaceInfo?.rootPath;
    if (!folder) return;
    for (const { name, description, inputSchema } of (await tools(folder)).tools) {
      const execute = (input) => call(folder, name, input);
      api.registerTool({ name: `locator_${name}`, description, inputSchema, retryable: false, execute });
    }
  },
};
