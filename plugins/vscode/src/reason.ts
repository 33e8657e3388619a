/** The reason for the cursor's line, dimmed at its end. */
import * as vscode from "vscode";
import { Reason } from "./protocol";
import { Server } from "./server";

const REST_MS = 300;
/** Longer after a change, so that a pause between two words asks nothing. */
const REST_AFTER_TYPING_MS = 1000;
const SETTING = "lineReason";

export class LineReason implements vscode.Disposable {
  private readonly look = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor("editorCodeLens.foreground"), fontStyle: "italic", margin: "0 0 0 3em" },
  });
  private readonly subscriptions: vscode.Disposable[];
  private pending = new vscode.CancellationTokenSource();
  private timer?: NodeJS.Timeout;
  /** The line that is shown or asked for. */
  private current?: { editor: vscode.TextEditor; line: number };

  constructor(private readonly server: Server) {
    const { window, workspace } = vscode;
    this.subscriptions = [
      this.look,
      window.onDidChangeActiveTextEditor(() => this.refresh()),
      window.onDidChangeTextEditorSelection(({ textEditor, selections }) => {
        const stays = textEditor === this.current?.editor && selections[0]?.active.line === this.current.line;
        if (!stays && textEditor === window.activeTextEditor) {
          this.refresh();
        }
      }),
      workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length && document === window.activeTextEditor?.document) {
          this.refresh(REST_AFTER_TYPING_MS);
        }
      }),
      workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("locator") && this.refresh()),
    ];
  }

  /** Where the setting is decided, or the switch would do nothing. */
  async toggle(): Promise<void> {
    const settings = vscode.workspace.getConfiguration("locator");
    const isGlobal = settings.inspect(SETTING)?.workspaceValue === undefined;
    await settings.update(SETTING, !settings.get(SETTING), isGlobal);
  }

  refresh(rest = REST_MS): void {
    this.clear();
    const editor = vscode.window.activeTextEditor;
    if (editor?.document.uri.scheme === "file" && vscode.workspace.getConfiguration("locator").get(SETTING)) {
      const { token } = this.pending;
      const line = editor.selection.active.line;
      this.current = { editor, line };
      // Nobody asked, so a failure is not worth a message.
      this.timer = setTimeout(() => this.show(editor, line, token).catch(() => undefined), rest);
    }
  }

  dispose(): void {
    this.clear();
    this.subscriptions.forEach((one) => one.dispose());
  }

  private clear(): void {
    clearTimeout(this.timer);
    this.pending.cancel();
    this.pending = new vscode.CancellationTokenSource();
    this.current?.editor.setDecorations(this.look, []);
    this.current = undefined;
  }

  private async show(editor: vscode.TextEditor, line: number, token: vscode.CancellationToken): Promise<void> {
    const client = await this.server.running();
    if (!client || token.isCancellationRequested) {
      return;
    }
    const { end } = editor.document.lineAt(line).range;
    const range = new vscode.Range(end, end);
    const convert = client.code2ProtocolConverter;
    const place = { textDocument: convert.asTextDocumentIdentifier(editor.document), range: convert.asRange(range) };
    const { text } = await client.sendRequest(Reason, place, token);
    if (text && !token.isCancellationRequested) {
      editor.setDecorations(this.look, [{ range, renderOptions: { after: { contentText: text } } }]);
    }
  }
}
