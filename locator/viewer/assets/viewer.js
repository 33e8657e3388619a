// Keyboard use, the theme switch, and a file's side panel. Every view also works without it.
"use strict";

const root = document.documentElement;
const one = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];

// Set before the first paint, so that the page does not flash.
if (localStorage.theme) root.dataset.theme = localStorage.theme;

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
}

// The cookie is sent only below the pages' secret path, so the server's own address asks everyone to sign in.
// Storage, unlike a cookie, is kept from other ports, and can hold the way back.
async function resume() {
  const { base } = document.body.dataset;
  if (base) localStorage.base = base;
  const page = one("[data-resume]")?.dataset.resume;
  if (!page || !localStorage.base || location.pathname.startsWith(`${localStorage.base}/`)) return;
  const answer = await fetch(`${localStorage.base}/signed-in`, { redirect: "manual" }).catch(() => null);
  if (answer?.ok) location.replace(localStorage.base + page);
}

addEventListener("DOMContentLoaded", resume);

function move(step) {
  const items = all("[data-item]").filter((item) => item.checkVisibility());
  const at = items.indexOf(document.activeElement.closest("[data-item]"));
  const top = one(".top").offsetHeight;
  const next = at < 0 ? items.find((item) => item.getBoundingClientRect().top >= top) : items[at + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
  if (at === 0 && step < 0) one("#query").focus();
}

const NUMBERS_WIDTH = 54;
let chosenFrom = 0;
let asking;

async function fetchPage(address, signal) {
  const answer = await fetch(address, { signal });
  return new DOMParser().parseFromString(await answer.text(), "text/html");
}

// The code is shown before its history is known. Rows keep their height, so nothing moves.
async function completeFile() {
  const address = one("#source")?.dataset.complete;
  if (!address) return;
  // Leaving the page ends the request.
  const page = await fetchPage(address).catch(() => null);
  if (!page) return;
  if (!page.querySelector("#source")) return location.replace(address);
  const focused = document.activeElement.id;
  const chosen = all(".chosen").map((line) => line.id);
  page.querySelectorAll(".chosen").forEach((line) => line.classList.remove("chosen"));
  for (const part of asking ? ["#source", "#writers"] : ["#source", "#writers", "#story"]) {
    one(part).replaceWith(page.querySelector(part));
  }
  chosen.forEach((id) => document.getElementById(id)?.classList.add("chosen"));
  document.getElementById(focused)?.focus({ preventScroll: true });
}

addEventListener("DOMContentLoaded", completeFile);

async function chooseLines(first, last) {
  const { path, why } = one("#source").dataset;
  const lines = first === last ? `${first}` : `${first}-${last}`;
  all(".chosen").forEach((line) => line.classList.remove("chosen"));
  for (let number = first; number <= last; number++) one(`#L${number}`)?.classList.add("chosen");
  one(`#L${first}`).scrollIntoView({ block: "nearest" });
  history.replaceState(null, "", `?lines=${lines}#L${first}`);
  asking?.abort();
  const { signal } = (asking = new AbortController());
  const story = one("#story");
  story.ariaBusy = "true";
  try {
    const page = await fetchPage(`${why}?${new URLSearchParams({ target: `${path}:${lines}`, panel: 1 })}`, signal);
    story.replaceChildren(...(page.querySelector("main") ?? page.body).childNodes);
  } catch {
    if (signal.aborted) return;
    story.textContent = "The viewer does not answer. Start it again with: locator view";
  }
  story.ariaBusy = "false";
  story.parentElement.scrollTop = 0;
}

addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey) return;
  const target = event.target;
  const block = target.closest("a[data-lines]");
  if (target.closest("#theme")) {
    switchTheme();
  } else if (block) {
    event.preventDefault();
    chooseLines(...block.dataset.lines.split("-").map(Number));
  } else if (target.matches("#source [data-line]") && event.offsetX < NUMBERS_WIDTH) {
    const number = Number(target.dataset.line);
    if (!event.shiftKey || !chosenFrom) chosenFrom = number;
    chooseLines(Math.min(chosenFrom, number), Math.max(chosenFrom, number));
  }
});

const KEYS = {
  "/": () => {
    one("#query").focus();
    one("#query").select();
  },
  "?": () => one("#keys").togglePopover(),
  j: () => move(1),
  k: () => move(-1),
  "[": () => one("a[rel=prev]")?.click(),
  "]": () => one("a[rel=next]")?.click(),
  e: () => {
    const folds = all(".tool, .run");
    const open = folds.some((fold) => !fold.open);
    folds.forEach((fold) => (fold.open = open));
  },
};
const ARROWS = { ArrowDown: 1, ArrowUp: -1 };
let lastKey = "";

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const going = lastKey === "g";
  lastKey = "";
  // Some layouts need AltGr for brackets, and report it as Ctrl with Alt.
  if (event.metaKey || event.ctrlKey !== event.altKey || event.isComposing || !one("#search")) return;
  if (ARROWS[key] && target.matches("#query, .item [data-item]") && !target.value?.includes("\n")) {
    move(ARROWS[key]);
  } else if (target.matches("input, textarea, select")) {
    if (key !== "Escape") return;
    target.blur();
  } else if (going) {
    all("[data-go]").find((link) => link.dataset.go === key)?.click();
  } else if (KEYS[key]) {
    KEYS[key]();
  } else {
    lastKey = key;
    return;
  }
  event.preventDefault();
});
