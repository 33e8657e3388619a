/** The server's own requests. docs/editors.md describes them. */
import { Location, NotificationType, Range, RequestType, TextDocumentIdentifier } from "vscode-languageclient/node";

export interface Place {
  textDocument: TextDocumentIdentifier;
  range: Range;
}

export interface Found<Hit> {
  results: Hit[];
  notes: string[];
  indexing?: boolean;
}

export interface CodeHit {
  path: string;
  kind: string;
  breadcrumb: string;
  preview: string;
  location: Location;
}

export interface Reference {
  root: string;
  id: string;
}

export interface RecallHit {
  text: string;
  label: string;
  kind: string;
  conversation: Reference;
}

export interface Page {
  title: string;
  markdown: string;
}

export interface Status {
  root: string;
  state: "indexing" | "embedding" | "ready" | "failed";
  message: string;
  percentage: number | null;
}

export const Locate = new RequestType<{ query?: string; like?: Place; k: number }, Found<CodeHit>, void>(
  "locator/locate",
);
export const Why = new RequestType<Place, Page & { conversations: (Reference & { line: number })[] }, void>(
  "locator/why",
);
export const Recall = new RequestType<{ query: string; k: number }, Found<RecallHit>, void>("locator/recall");
export const Conversation = new RequestType<Reference, Page & { line: number }, void>("locator/conversation");
export const StatusChanged = new NotificationType<Status>("locator/status");
