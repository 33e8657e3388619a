/** Finds the `locator` command. An editor started from the desktop often lacks the shell's PATH. */
import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";

const NAME = process.platform === "win32" ? "locator.exe" : "locator";

export function findProgram(configured: string): string | undefined {
  const candidates = configured
    ? [configured.replace(/^~(?=[/\\])/, () => homedir())]
    : usualFolders().map((folder) => join(folder, NAME));
  // A relative path would run a program of the workspace's choosing.
  return candidates.find((path) => isAbsolute(path) && isExecutable(path));
}

function usualFolders(): string[] {
  const { PATH, UV_TOOL_BIN_DIR, PIPX_BIN_DIR, XDG_BIN_HOME, APPDATA } = process.env;
  const home = homedir();
  return [
    ...(PATH ?? "").split(delimiter),
    ...[UV_TOOL_BIN_DIR, PIPX_BIN_DIR, XDG_BIN_HOME].map((folder) => folder ?? ""),
    join(home, ".local", "bin"),
    join(home, ".pyenv", "shims"),
    ...inEach(join(home, "Library", "Python"), "bin"),
    ...inEach(join(APPDATA ?? home, "Python"), "Scripts"),
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/home/linuxbrew/.linuxbrew/bin",
  ];
}

/** pip installs for a user into one folder for each version of Python. */
function inEach(parent: string, child: string): string[] {
  try {
    return readdirSync(parent).map((version) => join(parent, version, child));
  } catch {
    return [];
  }
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
