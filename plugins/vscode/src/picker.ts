/** A search-as-you-type list. The built-in symbol picker would drop matches that share no letters with the query. */
import * as vscode from "vscode";
import { Found } from "./protocol";

const TYPING_PAUSE_MS = 80;

export interface Search<Hit> {
  title: string;
  placeholder: string;
  /** The search runs once, at the start, and typing only filters what it found. */
  fixed?: boolean;
  /** Shown when nothing is found. */
  nothing?: string;
  find(query: string, token: vscode.CancellationToken): Promise<Found<Hit> & { title?: string }>;
  describe(hit: Hit): vscode.QuickPickItem;
  preview?(hit: Hit): Promise<void>;
}

export interface Choice<Hit> {
  hit: Hit;
  /** Whether the row's button was used. */
  byButton: boolean;
}

const PICKING = "locator.picking";
let open: { pressButton(): void } | undefined;

/** Uses the button of the highlighted row, for a key binding. */
export function pressButton(): void {
  open?.pressButton();
}

/** Resolves to the choice, or to nothing if the list is dismissed. */
export function pick<Hit>(search: Search<Hit>): Promise<Choice<Hit> | undefined> {
  const list = vscode.window.createQuickPick<vscode.QuickPickItem & { hit?: Hit }>();
  list.title = search.title;
  list.placeholder = search.placeholder;
  // Keeps the ranking. VS Code obeys this property, though its published types lack it.
  Object.assign(list, { sortByLabel: false });
  list.matchOnDescription = list.matchOnDetail = Boolean(search.fixed);
  let pending = new vscode.CancellationTokenSource();
  let timer: NodeJS.Timeout | undefined;
  let acceptWhenFound = false;

  const notice = (label: string) => ({ label: plain(label), alwaysShow: true });

  function cancel(): void {
    clearTimeout(timer);
    pending.cancel();
    pending = new vscode.CancellationTokenSource();
  }

  return new Promise((resolve) => {
    function accept(hit: Hit | undefined, byButton = false): void {
      if (hit) {
        // A key that arrives before the list has closed must not preview another hit over the chosen one.
        previews.dispose();
        resolve({ hit, byButton });
        list.hide();
      }
    }

    async function fill(token: vscode.CancellationToken): Promise<void> {
      let items: typeof list.items;
      let indexing = false;
      let title: string | undefined;
      try {
        const found = await search.find(list.value, token);
        indexing = Boolean(found.indexing);
        title = found.title;
        items = found.results.map((hit) => ({ ...search.describe(hit), hit, alwaysShow: !search.fixed }));
        items = items.length ? items : [...(indexing ? [] : [search.nothing ?? "Nothing matches."]), ...found.notes].map(notice);
      } catch (error) {
        items = [notice((error as Error).message)];
      }
      if (token.isCancellationRequested) {
        return;
      }
      list.items = items;
      list.title = title ?? search.title;
      list.busy = indexing;
      if (indexing) {
        await fill(token);
      } else if (acceptWhenFound) {
        accept(items[0]?.hit);
      }
    }

    function refresh(): void {
      cancel();
      acceptWhenFound = false;
      list.busy = Boolean(search.fixed || list.value.trim());
      if (list.busy) {
        timer = setTimeout(fill, TYPING_PAUSE_MS, pending.token);
      } else {
        list.items = [];
      }
    }

    list.onDidChangeValue(() => search.fixed || refresh());
    const previews = list.onDidChangeActive(([item]) => item?.hit && search.preview?.(item.hit));
    list.onDidAccept(() => {
      // Enter straight after typing means the best match for what was typed, not for an earlier query.
      acceptWhenFound = list.busy && !search.fixed;
      accept(list.busy ? undefined : list.activeItems[0]?.hit);
    });
    list.onDidTriggerItemButton(({ item }) => accept(item.hit, true));
    const self = { pressButton: () => list.activeItems[0]?.buttons && accept(list.activeItems[0].hit, true) };
    list.onDidHide(() => {
      cancel();
      if (open === self) {
        open = undefined;
        void vscode.commands.executeCommand("setContext", PICKING, false);
      }
      list.dispose();
      resolve(undefined);
    });
    open = self;
    void vscode.commands.executeCommand("setContext", PICKING, true);
    list.show();
    refresh();
  });
}

/** Stored text on one line, in which `$(name)` stays text and does not become an icon. */
export function plain(text: string): string {
  return text.replace(/\s+/g, " ").replaceAll("$(", "$\u200b(");
}
