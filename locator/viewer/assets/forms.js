// The search box, controls that match the results, and forms that are sent once.
"use strict";

{
  const searchBox = () => document.querySelector("#query");
  const searchForms = () => document.querySelectorAll("#search, form.filters");
  const fields = (form) => `${new URLSearchParams(new FormData(form))}`;
  const shown = new Map();

  function compare() {
    const box = searchBox();
    const lines = box?.value.split("\n").length;
    box?.classList.toggle("tall", lines > 1);
    box?.form.setAttribute("data-lines", `${lines} lines`);
    document.body.classList.toggle("unsent", [...shown].some(([form, was]) => fields(form) !== was));
  }

  function note() {
    searchForms().forEach((form) => shown.set(form, fields(form)));
    compare();
  }

  addEventListener("DOMContentLoaded", note);
  addEventListener("input", compare);
  // After Back, a page that the browser kept has the controls as they were left, over the earlier results.
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    searchForms().forEach((form) => form.reset());
    note();
  });

  addEventListener("keydown", (event) => {
    const box = searchBox();
    if (event.target !== box || event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.form.requestSubmit(box.form.querySelector("button"));
  });

  // The second click of a double click may land on the next page, on the next proposal's Accept.
  addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("button")?.form?.method === "post") event.preventDefault();
  });
}
