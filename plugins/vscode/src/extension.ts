import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { locate, outline, references, similar } from "./code";
import { Pages, SCHEME } from "./pages";
import { pick, plain, pressButton } from "./picker";
import { Conversation, Place, Question, Recall, RecallHit, Reference, Why } from "./protocol";
import { LineReason } from "./reason";
import { needsRestart, Server } from "./server";

const RECALLED = 20;
const RECALL_ICONS: Record<string, string> = { turn: "comment-discussion", commit: "git-commit" };
const pages = new Pages();
let server: Server;

export function activate(context: vscode.ExtensionContext): void {
  server = new Server({
    "locator.lsp.why": withClient(why),
    "locator.lsp.similar": withClient((client, { like }: { like: Place }) => similar(client, like)),
    "locator.lsp.conversation": withClient(openConversation),
  });
  const reason = new LineReason(server);
  const commands = {
    "locator.locate": withClient((client) => locate(client)),
    "locator.why": withClient((client) => why(client, cursor(client))),
    "locator.similar": withClient((client) => similar(client, cursor(client))),
    "locator.ask": withClient(ask),
    "locator.brief": withClient(brief),
    "locator.references": withClient((client) => references(client, cursor(client))),
    "locator.referencesOfResult": pressButton,
    "locator.outline": withClient((client) => outline(client, { textDocument: cursor(client).textDocument })),
    "locator.outlineProject": withClient((client) => outline(client, { root: currentFolder(client) })),
    "locator.toggleLineReason": () => reason.toggle(),
    "locator.recall": withClient(recall),
    "locator.restart": async () => void (await server.restart()),
    "locator.showLog": () => server.log.show(),
  };
  context.subscriptions.push(
    server.log,
    server.status,
    reason,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, pages),
    vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, pages),
    vscode.workspace.onDidCloseTextDocument((document) => pages.forget(document)),
    vscode.workspace.onDidChangeConfiguration((change) => needsRestart(change) && server.restart()),
  );
  if (vscode.workspace.workspaceFolders?.length) {
    void server.restart().then(() => reason.refresh());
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

/** That of the open file. Without one, the server takes the first. */
function currentFolder(client: LanguageClient): string | undefined {
  const file = vscode.window.activeTextEditor?.document.uri;
  const folder = file && vscode.workspace.getWorkspaceFolder(file);
  return folder && client.code2ProtocolConverter.asUri(folder.uri);
}

async function ask(client: LanguageClient): Promise<void> {
  const place = cursor(client);
  const placeHolder = "What do you want to know? For example: why not a fixed delay?";
  const question = await vscode.window.showInputBox({ title: "Ask about this code", placeHolder });
  if (question !== undefined) {
    await why(client, { ...place, question });
  }
}

async function brief(client: LanguageClient): Promise<void> {
  const root = currentFolder(client);
  const target = await vscode.window.showInputBox({ title: "Brief of a range of commits", value: "main..HEAD" });
  if (target) {
    await why(client, { root, target });
  }
}

async function why(client: LanguageClient, about: Question): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Window, title: "locator: reading the history" };
  const answer = await vscode.window.withProgress(progress, () => client.sendRequest(Why, about));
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
    await openConversation(client, chosen.hit.conversation);
  }
}
