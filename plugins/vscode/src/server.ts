/** Starts and stops `locator lsp`. */
import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";
import { findProgram } from "./program";
import { StatusChanged } from "./protocol";
import { StatusBar } from "./status";

const SETTINGS = {
  hover: "hover",
  lenses: "lenses",
  staleHints: "stale_hints",
  documentSymbols: "document_symbols",
  navigation: "navigation",
};

export function needsRestart(change: vscode.ConfigurationChangeEvent): boolean {
  return ["path", ...Object.keys(SETTINGS)].some((name) => change.affectsConfiguration(`locator.${name}`));
}

/** What runs in the editor in place of one of the server's commands. */
export type Commands = Record<string, (argument: never) => Promise<void>>;

/** The library would show several pop-ups in its own jargon for one failure. They go to the log. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Server {
  readonly log = vscode.window.createOutputChannel("locator", { log: true });
  readonly status = new StatusBar();
  private starting: Promise<LanguageClient | undefined> = Promise.resolve(undefined);

  constructor(private readonly commands: Commands) {}

  /** The running client. If there is none, it tries again, and says why that fails. */
  async client(): Promise<LanguageClient | undefined> {
    const client = await this.starting;
    return client?.isRunning() ? client : this.restart();
  }

  /** The client, if it runs. For what nobody asked for, which must not start it or complain. */
  async running(): Promise<LanguageClient | undefined> {
    const client = await this.starting;
    return client?.isRunning() ? client : undefined;
  }

  restart(): Promise<LanguageClient | undefined> {
    this.starting = this.stop().then(() => this.start());
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = await this.starting;
    await client?.dispose().catch((error) => this.log.warn(String(error)));
  }

  private async start(): Promise<LanguageClient | undefined> {
    const settings = vscode.workspace.getConfiguration("locator");
    const configured = settings.get("path", "");
    const command = findProgram(configured);
    if (!command) {
      const reason = configured
        ? "The setting locator.path is not the full path of a program."
        : "The locator command is not installed, or not in a usual place. Install it, or set locator.path.";
      void this.explain("not found", reason);
      return undefined;
    }
    this.log.info(`Starting ${command} lsp`);
    const client = new QuietClient(
      "locator",
      "locator",
      { command, args: ["lsp"] },
      {
        documentSelector: [{ scheme: "file" }],
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: chosenOptions(settings),
        initializationFailedHandler: () => false,
        // The next command, or a click on the status bar, starts it again.
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => ({ action: CloseAction.DoNotRestart, handled: true }),
        },
        middleware: {
          executeCommand: (name, args, next) => this.commands[name]?.(args[0] as never) ?? next(name, args),
          // The status bar item already shows it.
          handleWorkDoneProgress: (token, progress, next) => {
            if (progress.kind === "end") {
              next(token, progress);
            }
          },
        },
      },
    );
    client.onNotification(StatusChanged, (status) => this.status.update(status));
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Starting) {
        this.status.reset();
      } else if (newState !== State.Running) {
        this.status.broken("stopped", "Click to start it again. “Locator: Show Log” has the details.");
      }
    });
    try {
      await client.start();
      return client;
    } catch (error) {
      this.log.error(String(error));
      void this.explain("failed", `${command} could not start its language server.`);
      return undefined;
    }
  }

  private async explain(label: string, reason: string): Promise<void> {
    this.status.broken(label, reason);
    const actions: Record<string, () => unknown> = {
      "Set Path": () => vscode.commands.executeCommand("workbench.action.openSettings", "locator.path"),
      "Show Log": () => this.log.show(),
      "Try Again": () => this.restart(),
    };
    const choice = await vscode.window.showWarningMessage(reason, ...Object.keys(actions));
    await actions[choice ?? ""]?.();
  }
}

/** Only what the user has set, so that locator's own settings files decide the rest. */
function chosenOptions(settings: vscode.WorkspaceConfiguration): Record<string, unknown> {
  const isSet = (name: string) => {
    const found = settings.inspect(name);
    return (found?.workspaceValue ?? found?.globalValue) !== undefined;
  };
  const chosen = Object.entries(SETTINGS).filter(([name]) => isSet(name));
  return Object.fromEntries(chosen.map(([name, option]) => [option, settings.get(name)]));
}
