// The side panel: reaching and leaving it by keyboard, and a file's history in it. It uses viewer.js's helpers.
"use strict";

const NUMBERS_WIDTH = 54;
let chosenFrom = 0;
let asking;
let cameFrom;

function enterPanel() {
  const panel = one(".side");
  if (!panel || panel.contains(document.activeElement)) return;
  cameFrom = document.activeElement;
  panel.classList.remove("dismissed");
  panel.focus();
}

function leavePanel() {
  document.activeElement.blur();
  // The gutter may have been filled in meanwhile.
  (cameFrom?.isConnected ? cameFrom : document.getElementById(cameFrom?.id))?.focus();
  one(".side").classList.add("dismissed");
}

async function fetchPage(address, signal) {
  const answer = await fetch(address, { signal });
  return new DOMParser().parseFromString(await answer.text(), "text/html");
}

// The code is shown before its history is known. Rows keep their height, so nothing moves.
async function completeFile() {
  const { complete, version } = one("#source")?.dataset ?? {};
  if (!complete) return;
  // Leaving the page ends the request.
  const page = await fetchPage(complete).catch(() => null);
  if (!page) return;
  if (page.querySelector("#source")?.dataset.version !== version) return location.replace(complete);
  const focused = document.activeElement.id;
  const chosen = all("#source .chosen").map((line) => line.id);
  page.querySelectorAll(".chosen").forEach((line) => line.classList.remove("chosen"));
  for (const part of asking ? ["#source", "#writers"] : ["#source", "#writers", "#story"]) {
    one(part).replaceWith(page.querySelector(part));
  }
  chosen.forEach((id) => document.getElementById(id)?.classList.add("chosen"));
  document.getElementById(focused)?.focus({ preventScroll: true });
}

addEventListener("DOMContentLoaded", completeFile);

// Without `first`, it is the whole file.
async function explain(first, last = first, question = "") {
  const { lines: linesField, question: questionField } = one("#ask").elements;
  const lines = !first ? "" : first === last ? `${first}` : `${first}-${last}`;
  [linesField.value, questionField.value] = [lines, question];
  const asked = new URLSearchParams(question || !lines ? { lines, question } : { lines });
  for (const line of all("#source [data-line]")) {
    line.classList.toggle("chosen", first <= line.dataset.line && line.dataset.line <= last);
  }
  history.replaceState(null, "", `?${asked}${first ? `#L${first}` : ""}`);
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const [story, panel] = [one("#story"), one(".side")];
  story.ariaBusy = "true";
  panel.classList.remove("dismissed");
  try {
    // The version says which text these line numbers are of.
    const page = await fetchPage(`?${asked}&panel=${one("#source").dataset.version}`, signal);
    if (story.contains(document.activeElement)) panel.focus();
    story.replaceChildren(...(page.querySelector("main") ?? page.body).childNodes);
  } catch {
    if (signal.aborted) return;
    story.textContent = "The viewer does not answer. Start it again with: locator view";
  }
  story.ariaBusy = "false";
  panel.scrollTop = 0;
}

function showAndExplain(lines, question) {
  const [first, last = first] = (lines.match(/\d+/g) ?? []).map(Number).sort((a, b) => a - b);
  one(`#L${first}`)?.scrollIntoView({ block: "nearest" });
  explain(first, last, question);
}

function selectedLines() {
  const selection = getSelection();
  const lineOf = (node) => (node?.closest ? node : node?.parentElement)?.closest("#source [data-line]");
  const ends = [selection.anchorNode, selection.focusNode].map((node) => Number(lineOf(node)?.dataset.line));
  return ends.every(Boolean) && ends[0] !== ends[1] ? ends.sort((a, b) => a - b) : null;
}

const isOnNumber = (event) => event.target.matches("#source [data-line]") && event.offsetX < NUMBERS_WIDTH;

// Shift would select the text in between.
addEventListener("mousedown", (event) => event.shiftKey && isOnNumber(event) && event.preventDefault());

addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey) return;
  const block = event.target.closest("a[data-lines]");
  if (event.target.closest("#dismiss")) {
    leavePanel();
  } else if (block) {
    event.preventDefault();
    showAndExplain(block.dataset.lines);
    // A click that was made with Enter has no count.
    if (!event.detail) block.closest(".side") ? one(".side").focus() : enterPanel();
  } else if (isOnNumber(event) && (event.shiftKey || !selectedLines())) {
    const number = Number(event.target.dataset.line);
    if (!event.shiftKey || !chosenFrom) chosenFrom = number;
    explain(Math.min(chosenFrom, number), Math.max(chosenFrom, number));
  } else if (event.target.closest("#source") && !event.target.closest("a") && selectedLines()) {
    explain(...selectedLines());
  }
});

addEventListener("submit", (event) => {
  if (event.target.id !== "ask") return;
  event.preventDefault();
  const { lines, question } = event.target.elements;
  showAndExplain(lines.value, question.value.trim());
});

KEYS.s = () => (document.activeElement.closest(".side") ? leavePanel() : enterPanel());
KEYS.a = () => {
  if (one(".side .ask")) enterPanel();
  one(".ask [name=question]")?.focus();
};

// Before viewer.js, which only takes the focus out of a field.
addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Escape" && event.target.closest(".side") && !one(":popover-open")) leavePanel();
  },
  true,
);
