// Keyboard use and the theme switch. Every view also works without it.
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
  // The page and its side panel each have a list of their own.
  const panel = document.activeElement.closest(".side");
  const items = all("[data-item]").filter((item) => item.closest(".side") === panel && item.checkVisibility());
  const at = items.indexOf(document.activeElement.closest("[data-item]"));
  const top = one(".top").offsetHeight;
  const next = at < 0 ? items.find((item) => item.getBoundingClientRect().top >= top) : items[at + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "nearest" });
  if (at === 0 && step < 0 && !panel) one("#query").focus();
}

addEventListener("click", (event) => event.target.closest("#theme") && switchTheme());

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
