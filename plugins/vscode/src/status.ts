/** The state of the index, in the status bar. */
import * as vscode from "vscode";
import { Status } from "./protocol";

const WORST_FIRST: Status["state"][] = ["failed", "indexing", "embedding", "ready"];

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  private readonly projects = new Map<string, Status>();

  constructor() {
    this.item.name = "locator";
  }

  reset(): void {
    this.projects.clear();
    this.show("$(search) locator", "Locate code", "locator.locate");
  }

  broken(label: string, reason: string): void {
    this.show(`$(warning) locator: ${label}`, reason, "locator.restart", true);
  }

  update(status: Status): void {
    this.projects.set(status.root, status);
    const all = [...this.projects.values()];
    const worst = all.reduce((a, b) => (WORST_FIRST.indexOf(b.state) < WORST_FIRST.indexOf(a.state) ? b : a));
    const tooltip = all.map((one) => `${one.root.split("/").pop()}: ${one.message}`).join("\n");
    if (worst.state === "failed") {
      this.broken("failed", tooltip);
    } else if (worst.state === "ready") {
      this.show("$(check) locator", tooltip, "locator.locate");
    } else {
      const share = worst.percentage === null ? "" : ` ${worst.percentage}%`;
      this.show(`$(sync~spin) locator: ${worst.state}${share}`, tooltip, "locator.locate");
    }
  }

  dispose(): void {
    this.item.dispose();
  }

  private show(text: string, tooltip: string, command: string, warn = false): void {
    const backgroundColor = warn ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    Object.assign(this.item, { text, tooltip, command, backgroundColor }).show();
  }
}
