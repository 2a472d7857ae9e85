// The transcript's filter.
import { byId, hold, keep, target, topRow, viewTop } from "./place.js";

/**
 * @typedef {object} Filter
 * @property {string} name
 * @property {string} [file] With `edits`: a position in the list of changed files.
 * @property {string} [linked] The id of a row that shows although the filter would hide it.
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
function show({ name, file, linked }) {
  const filter = FILTERS[name];
  for (const input of transcript.querySelectorAll("input")) input.checked = input.value === name;
  if (!filter || (name === shown.name && file === shown.file && linked === shown.linked)) return;
  shown = { name, file, linked };

  const selector = file ? `.row[data-files~="${CSS.escape(file)}"]` : filter.rows;
  const rows = new Set(transcript.querySelectorAll(selector));
  const isEmpty = rows.size === 0;
  const linkedRow = byId(linked ?? "");
  if (linkedRow) rows.add(linkedRow);
  for (const sheet of transcript.querySelectorAll(".sheet")) {
    for (const row of sheet.querySelectorAll(".row")) row.toggleAttribute("hidden", !rows.has(row));
    sheet.toggleAttribute("hidden", !sheet.querySelector(":scope > :not([hidden])"));
  }
  transcript.classList.toggle("long", rows.size > MANY_ROWS);
  document.documentElement.dataset.filter = name;

  for (const fold of opened) fold.open = false;
  opened = name === "edits" ? openDiffs(rows) : [];
  byId("none")?.replaceChildren(isEmpty ? filter.none : "");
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
 * The entry that a link led to stays where it is, while it is in view. Otherwise the row at the top
 * does, and if that is filtered away, the transcript starts over.
 * @param {Filter} filter
 */
function choose(filter) {
  const start = transcript.getBoundingClientRect().top;
  const linked = linkedRowInView();
  const row = linked ?? (start < 0 ? topRow() : undefined);
  const top = row?.getBoundingClientRect().top ?? 0;
  showAndKeep({ ...filter, linked: linked?.id });
  if (row && !row.hasAttribute("hidden")) hold(row, top);
  else hold(transcript, Math.max(Math.min(start, innerHeight - LEAST_IN_VIEW), viewTop()));
}

function linkedRowInView() {
  const row = target();
  if (!row?.matches("#transcript .row")) return undefined;
  const { top, bottom } = row.getBoundingClientRect();
  return bottom > viewTop() && top < innerHeight ? row : undefined;
}

byId("filter")?.addEventListener("click", ({ target: input }) => {
  if (input instanceof HTMLInputElement) choose({ name: input.value });
});
document.querySelector("#only button")?.addEventListener("click", () => choose({ name: "edits" }));
document.addEventListener("followed", ({ target: link }) => {
  if (!(link instanceof Element)) return;
  const name = link.getAttribute("data-show");
  if (name) showAndKeep({ name, file: link.getAttribute("data-file") ?? undefined });
  // An entry means little without its neighbours. A row's link to itself changes nothing.
  else if (target()?.matches("#transcript .row") && !transcript.contains(link))
    showAndKeep({ name: "all" });
});
document.addEventListener("hiddentarget", () => showAndKeep({ name: "all" }));
// An address that was typed has no state yet, and leaves the filter as it is.
addEventListener("popstate", () => showAndKeep(history.state?.filter ?? shown));
showAndKeep(history.state?.filter ?? shown);
