// The transcript's filter.
import { byId, hold, keep, topRow, viewTop } from "./place.js";

/**
 * @typedef {object} Filter
 * @property {string} name
 * @property {string} [file] With `edits`: a position in the list of changed files.
 */

/** @type {Record<string, { rows: string, none: string }>} */
const FILTERS = {
  all: { rows: ".row", none: "" },
  conversation: { rows: ".row:not(.tool)", none: "This session has no messages." },
  edits: { rows: ".row[data-files]", none: "No edit was applied in this session." },
  failures: { rows: ".row.failure", none: "No tool call failed in this session." },
};
/** From this many rows, a sheet is laid out only when it comes into view. */
const MANY_ROWS = 400;
/** So many pixels of the transcript are in view after a choice, so that its effect shows. */
const LEAST_IN_VIEW = 240;

const transcript = byId("transcript") ?? document.body;
/** @type {Filter} */
let shown = { name: "all" };
/** @type {HTMLDetailsElement[]} The diffs that the Edits filter opened. */
let opened = [];

/** @param {Filter} filter */
function show({ name, file }) {
  const filter = FILTERS[name];
  for (const input of transcript.querySelectorAll("input")) input.checked = input.value === name;
  if (!filter || (name === shown.name && file === shown.file)) return;
  shown = { name, file };

  const selector = file ? `.row[data-files~="${CSS.escape(file)}"]` : filter.rows;
  const rows = new Set(transcript.querySelectorAll(selector));
  for (const sheet of transcript.querySelectorAll(".sheet")) {
    for (const row of sheet.querySelectorAll(".row")) row.toggleAttribute("hidden", !rows.has(row));
    sheet.toggleAttribute("hidden", !sheet.querySelector(":scope > :not([hidden])"));
  }
  transcript.classList.toggle("long", rows.size > MANY_ROWS);
  document.documentElement.dataset.filter = name;

  for (const fold of opened) fold.open = false;
  opened = name === "edits" ? openDiffs(rows) : [];
  byId("none")?.replaceChildren(rows.size === 0 ? filter.none : "");
  nameFile(file);
}

/** @param {Iterable<Element>} rows */
function openDiffs(rows) {
  const closed = [];
  for (const row of rows) {
    const fold = row.querySelector("details");
    if (!fold || fold.open) continue;
    fold.open = true;
    closed.push(fold);
  }
  return closed;
}

/** @param {string | undefined} file */
function nameFile(file) {
  const name = file && document.querySelector(`[data-file="${CSS.escape(file)}"] b`)?.textContent;
  byId("only")?.toggleAttribute("hidden", !name);
  document.querySelector("#only span")?.replaceChildren(`Only ${name}`);
}

/** @param {Filter} filter */
function showAndKeep(filter) {
  show(filter);
  keep({ filter });
}

/**
 * The row at the top stays where it is. If it is filtered away, the transcript starts over.
 * @param {Filter} filter
 */
function choose(filter) {
  const start = transcript.getBoundingClientRect().top;
  const row = start < 0 ? topRow() : undefined;
  const top = row?.getBoundingClientRect().top ?? 0;
  showAndKeep(filter);
  if (row && !row.hasAttribute("hidden")) hold(row, top);
  else hold(transcript, Math.max(Math.min(start, innerHeight - LEAST_IN_VIEW), viewTop()));
}

byId("filter")?.addEventListener("click", ({ target }) => {
  if (target instanceof HTMLInputElement) choose({ name: target.value });
});
document.querySelector("#only button")?.addEventListener("click", () => choose({ name: "edits" }));
document.addEventListener("followed", ({ target }) => {
  if (target instanceof HTMLElement && target.dataset.show)
    showAndKeep({ name: target.dataset.show, file: target.dataset.file });
});
document.addEventListener("hiddentarget", () => showAndKeep({ name: "all" }));
// An address that was typed has no state yet, and leaves the filter as it is.
addEventListener("popstate", () => showAndKeep(history.state?.filter ?? shown));
showAndKeep(history.state?.filter ?? shown);
