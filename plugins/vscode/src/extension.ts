import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { locate } from "./code";
import { Pages, SCHEME } from "./pages";
import { pick, plain } from "./picker";
import { Conversation, Place, Recall, RecallHit, Reference, Why } from "./protocol";
import { Server } from "./server";

const RECALLED = 20;
const RECALL_ICONS: Record<string, string> = { turn: "comment-discussion", commit: "git-commit" };
const pages = new Pages();
let server: Server;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server({
    "locator.lsp.why": withClient(why),
    "locator.lsp.similar": withClient((client, { like }: { like: Place }) => locate(client, like)),
    "locator.lsp.conversation": withClient(openConversation),
  });
  const commands = {
    "locator.locate": withClient((client) => locate(client)),
    "locator.why": withClient((client) => why(client, cursor(client))),
    "locator.similar": withClient((client) => locate(client, cursor(client))),
    "locator.recall": withClient(recall),
    "locator.restart": async () => void (await server.restart()),
    "locator.showLog": () => server.log.show(),
  };
  context.subscriptions.push(
    server.log,
    server.status,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, pages),
    vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, pages),
    vscode.workspace.onDidCloseTextDocument((document) => pages.forget(document)),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("locator") && server.restart()),
  );
  if (vscode.workspace.workspaceFolders?.length) {
    void server.restart();
  }
}

export function deactivate(): Promise<void> {
  return server.stop();
}

function withClient<Argument>(action: (client: LanguageClient, argument: Argument) => Promise<void>) {
  return async (argument: Argument): Promise<void> => {
    const client = await server.client();
    try {
      await (client && action(client, argument));
    } catch (error) {
      // A notification makes a link of [text](command:...), and a message may quote a file's name.
      void vscode.window.showWarningMessage((error as Error).message.replaceAll("](", "] ("));
    }
  };
}

function cursor(client: LanguageClient): Place {
  const editor = vscode.window.activeTextEditor;
  if (!editor) {
    throw new Error("Open a file first, and put the cursor on the code.");
  }
  const convert = client.code2ProtocolConverter;
  return { textDocument: convert.asTextDocumentIdentifier(editor.document), range: convert.asRange(editor.selection) };
}

async function why(client: LanguageClient, place: Place): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Window, title: "locator: reading the history" };
  const answer = await vscode.window.withProgress(progress, () => client.sendRequest(Why, place));
  await pages.show(answer, 0, answer.conversations);
}

async function openConversation(client: LanguageClient, reference: Reference): Promise<void> {
  const page = await client.sendRequest(Conversation, reference);
  await pages.show(page, page.line);
}

async function recall(client: LanguageClient): Promise<void> {
  const chosen = await pick<RecallHit>({
    title: "Recall",
    placeholder: "What was said or decided? For example: why did we choose jitter",
    find: (query, token) => client.sendRequest(Recall, { query, k: RECALLED }, token),
    describe: (hit) => ({
      iconPath: new vscode.ThemeIcon(RECALL_ICONS[hit.kind] ?? "bookmark"),
      label: plain(hit.text),
      detail: plain(hit.label),
    }),
  });
  if (chosen) {
    await openConversation(client, chosen.conversation);
  }
}
