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

/** A search result, a symbol of an outline, or a use. `line` counts from 1 in the saved file. */
export interface CodeHit {
  path: string;
  line: number;
  kind: string;
  breadcrumb: string;
  location: Location;
  preview?: string;
}

export interface Use extends CodeHit {
  text: string;
  certain: boolean;
}

export type Subject = Place | { root: string; target: string };
export type Question = (Place | { root?: string; target: string }) & { question?: string };

export interface Reference {
  root: string;
  id: string;
  passage?: string;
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
export const Why = new RequestType<Question, Page & { conversations: (Reference & { line: number })[] }, void>(
  "locator/why",
);
export const Reason = new RequestType<Place, { text: string }, void>("locator/reason");
export const Refs = new RequestType<Subject, Found<Use> & { targets: CodeHit[] }, void>("locator/refs");
export const Outline = new RequestType<{ textDocument?: TextDocumentIdentifier; root?: string }, Found<CodeHit>, void>(
  "locator/outline",
);
export const Recall = new RequestType<{ query: string; k: number }, Found<RecallHit>, void>("locator/recall");
export const Conversation = new RequestType<Reference, Page & { line: number }, void>("locator/conversation");
export const StatusChanged = new NotificationType<Status>("locator/status");
