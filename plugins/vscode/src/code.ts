/** Finding code, with a preview of the highlighted result in the editor. */
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { pick, plain, Search } from "./picker";
import { CodeHit, Locate, Outline, Place, Refs, Subject } from "./protocol";

const RESULTS = 20;
const ICONS: Record<string, string> = {
  function: "symbol-function",
  method: "symbol-method",
  class: "symbol-class",
  type: "symbol-interface",
  constant: "symbol-constant",
  module: "symbol-namespace",
  section: "symbol-text",
};
const FILTER = { placeholder: "Filter by name or path", fixed: true };
const REFERENCES_BUTTON = { iconPath: new vscode.ThemeIcon("references"), tooltip: "Find References (Shift+F12)" };

export function locate(client: LanguageClient): Promise<void> {
  return pickCode(client, {
    title: "Locate",
    placeholder: "What does the code do? For example: retry backoff",
    find: (query, token) => client.sendRequest(Locate, { query, k: RESULTS }, token),
  });
}

export function similar(client: LanguageClient, like: Place): Promise<void> {
  return pickCode(client, {
    ...FILTER,
    title: "Similar code",
    find: (_, token) => client.sendRequest(Locate, { like, k: RESULTS }, token),
  });
}

export function references(client: LanguageClient, subject: Subject): Promise<void> {
  return pickCode(client, {
    ...FILTER,
    title: "References",
    nothing: "Nothing uses it by name.",
    find: async (_, token) => {
      const { results, notes, targets } = await client.sendRequest(Refs, subject, token);
      const uses = results.map((use) => ({ ...use, preview: (use.certain ? "" : "(possibly) ") + use.text }));
      return { title: `References to ${targets[0]?.breadcrumb}`, results: uses, notes };
    },
  });
}

/** Of one file, or of the project that holds `root`. */
export function outline(client: LanguageClient, of: { textDocument?: { uri: string }; root?: string }): Promise<void> {
  return pickCode(client, {
    ...FILTER,
    title: "Outline",
    nothing: "No symbol is defined there.",
    find: (_, token) => client.sendRequest(Outline, of, token),
  });
}

async function pickCode(client: LanguageClient, search: Omit<Search<CodeHit>, "describe">): Promise<void> {
  const origin = vscode.window.activeTextEditor;
  const before = origin && { selection: origin.selection, top: origin.visibleRanges[0] };
  const tabsBefore = new Set(openTabs().map(({ uri }) => uri));
  const highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.rangeHighlightBackground"),
  });
  let previewing = Promise.resolve();
  let latest: CodeHit | undefined;

  async function open(hit: CodeHit, preview: boolean): Promise<void> {
    const { uri, range } = client.protocol2CodeConverter.asLocation(hit.location);
    const selection = new vscode.Range(range.start, range.start);
    const editor = await vscode.window.showTextDocument(uri, { preview, preserveFocus: preview, selection });
    // The list covers the top of the editor, so the middle is where a preview can be seen.
    editor.revealRange(range, vscode.TextEditorRevealType.InCenter);
    editor.setDecorations(highlight, preview ? [range] : []);
  }

  const chosen = await pick<CodeHit>({
    ...search,
    describe: (hit) => ({
      iconPath: new vscode.ThemeIcon(ICONS[hit.kind] ?? "file-code"),
      label: plain(hit.breadcrumb || (hit.path.split("/").pop() ?? "")),
      description: plain(
        `${vscode.workspace.asRelativePath(vscode.Uri.parse(hit.location.uri))}:${hit.location.range.start.line + 1}`,
      ),
      detail: hit.preview && plain(hit.preview),
      buttons: [REFERENCES_BUTTON],
    }),
    preview: async (hit) => {
      latest = hit;
      // In turn, so that a slow preview cannot land after a later one. A deleted file has none.
      previewing = previewing.then(() => (hit === latest ? open(hit, true) : undefined)).catch(() => undefined);
    },
  });
  const previewed = latest !== undefined;
  latest = undefined;
  await previewing;
  highlight.dispose();
  if (chosen && !chosen.byButton) {
    await open(chosen.hit, false);
  } else if (previewed) {
    const leftOver = openTabs().filter(({ tab, uri }) => tab.isPreview && !tabsBefore.has(uri));
    await vscode.window.tabGroups.close(leftOver.map(({ tab }) => tab));
    if (origin && before) {
      const options = { viewColumn: origin.viewColumn, selection: before.selection };
      const editor = await vscode.window.showTextDocument(origin.document, options);
      editor.revealRange(before.top ?? before.selection, vscode.TextEditorRevealType.AtTop);
    }
  }
  if (chosen?.byButton) {
    const { location, path, line } = chosen.hit;
    await references(client, { root: location.uri, target: `${path}:${line}` });
  }
}

function openTabs(): { tab: vscode.Tab; uri: string }[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.flatMap((tab) => (tab.input instanceof vscode.TabInputText ? [{ tab, uri: `${tab.input.uri}` }] : []));
}
