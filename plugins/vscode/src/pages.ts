/** Read-only Markdown documents. They hold private text, so they live in memory and have no file. */
import * as vscode from "vscode";
import { Page, Reference } from "./protocol";

export const SCHEME = "locator";

type Link = Reference & { line: number };

export class Pages implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider {
  private readonly pages = new Map<string, { markdown: string; links: Link[] }>();
  private count = 0;

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.pages.get(uri.query)?.markdown ?? "This page was not kept. Ask locator again.\n";
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    return (this.pages.get(document.uri.query)?.links ?? []).map(({ line, ...reference }) => {
      const command = { title: "Open the conversation", command: "locator.lsp.conversation", arguments: [reference] };
      return new vscode.CodeLens(new vscode.Range(line, 0, line, 0), command);
    });
  }

  forget(document: vscode.TextDocument): void {
    if (document.uri.scheme === SCHEME) {
      this.pages.delete(document.uri.query);
    }
  }

  async show(page: Page, line: number, links: Link[] = []): Promise<void> {
    const query = `${Date.now()}-${this.count++}`;
    this.pages.set(query, { markdown: page.markdown, links });
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `${page.title.replace(/[/\\]/g, "∕")}.md`, query });
    const shown = vscode.window.visibleTextEditors.find(({ document }) => document.uri.scheme === SCHEME);
    const beside = vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    const selection = new vscode.Range(line, 0, line, 0);
    const editor = await vscode.window.showTextDocument(uri, { viewColumn: shown?.viewColumn ?? beside, selection });
    editor.options = { lineNumbers: vscode.TextEditorLineNumbersStyle.Off };
    editor.revealRange(selection, vscode.TextEditorRevealType.AtTop);
  }
}
