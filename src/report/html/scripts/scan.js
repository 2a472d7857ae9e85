// A scan's table sorts and filters, its commands copy, and its bars answer a pointer over their
// whole column. The bars' keys are those of any chart.
import { byId, go, isFromKey, keep } from "./place.js";

const body = document.querySelector("#sessions tbody");
const box = document.querySelector("#narrow > input");
const filters = [...(byId("filter")?.querySelectorAll("input") ?? [])];
const headings = [...document.querySelectorAll("#sessions th")];
/** Newest first. */
const rows = [...(body?.children ?? [])].filter((row) => row instanceof HTMLTableRowElement);
const NEWEST_FIRST = { column: 0, isRising: false };
const OUTCOMES = ["failing", "stopped", "unchecked", "passing", "unchanged"];
const COPIED_MS = 2000;
let order = NEWEST_FIRST;
/** @type {{ filter?: string, search: string }} */
let view = { search: "" };

/** @type {Map<Element, string>} */
const texts = new Map();

/**
 * Its folded details count too, but not its command, which has the same words in every row.
 * @param {Element} row
 */
function textOf(row) {
  const parts = row.querySelectorAll("td:not(:has(details)), summary, .opened > :not(.command)");
  const text = texts.get(row) ?? [...parts].map((part) => part.textContent).join(" ");
  texts.set(row, text);
  return text.toLowerCase();
}

/**
 * @param {HTMLTableRowElement} row
 * @param {string} filter `all`, `attention` or an outcome.
 */
function passes({ dataset }, filter) {
  if (filter === "attention") return "attention" in dataset;
  return filter === "all" || filter === dataset.outcome;
}

/**
 * The name of an outcome means that outcome. Findings use the same words for other things.
 * @param {HTMLTableRowElement} row
 * @param {string} word
 */
const matches = (row, word) =>
  OUTCOMES.includes(word) ? row.dataset.outcome === word : textOf(row).includes(word);

/** @param {typeof view} wanted */
function narrow(wanted) {
  if (!(box instanceof HTMLInputElement)) return;
  view = wanted;
  box.value = view.search;
  // Until the reader chooses, the tasks that need them are shown, and a search looks at all.
  const filter = view.filter ?? (view.search ? "all" : (filters[0]?.value ?? "all"));
  for (const input of filters) input.checked = input.value === filter;
  const words = view.search.toLowerCase().split(/\s+/).filter(Boolean);
  for (const row of rows)
    row.hidden = !passes(row, filter) || !words.every((word) => matches(row, word));
  const shown = rows.filter((row) => !row.hidden).length;
  const output = box.nextElementSibling;
  if (output) output.textContent = shown < rows.length ? `${shown} of ${rows.length}` : "";
}

/** @param {typeof view} wanted */
function narrowAndKeep(wanted) {
  narrow(wanted);
  keep({ view });
}

/** @param {typeof order} wanted */
function sort(wanted) {
  const { column, isRising } = wanted;
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[column]?.setAttribute("aria-sort", isRising ? "ascending" : "descending");
  if (column === order.column && isRising === order.isRising) return;
  order = wanted;
  const collator = new Intl.Collator();
  const keyed = rows.map((row) => {
    const cell = row.cells[column];
    const text = (cell?.querySelector("summary span") ?? cell)?.textContent ?? "";
    return { row, text, number: Number(cell?.dataset.order) };
  });
  keyed.sort((left, right) => {
    const rise = Number.isNaN(left.number)
      ? collator.compare(left.text, right.text)
      : left.number - right.number;
    return isRising ? rise : -rise;
  });
  body?.replaceChildren(...keyed.map(({ row }) => row));
}

function restoreTable() {
  narrow(history.state?.view ?? { search: "" });
  sort(history.state?.order ?? NEWEST_FIRST);
}

/** @param {Element} button */
async function copy(button) {
  const command = button.previousElementSibling;
  if (!command) return;
  getSelection()?.selectAllChildren(command);
  try {
    await navigator.clipboard.writeText(command.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    button.textContent = "Selected";
  }
  setTimeout(() => button.replaceChildren("Copy"), COPIED_MS);
}

/**
 * The bar whose column the pointer is nearest to. A low bar is too small a target by itself.
 * @param {MouseEvent} event
 */
function barAt({ target, clientX }) {
  const svg = target instanceof Element && target.closest(".bars > svg");
  let nearest;
  for (const link of svg ? svg.querySelectorAll("a") : []) {
    const { left, width } = link.getBoundingClientRect();
    const distance = Math.abs(left + width / 2 - clientX);
    if (!nearest || distance < nearest.distance) nearest = { link, distance };
  }
  return nearest?.link;
}

/** @param {MouseEvent} event */
function pointAtBar(event) {
  // A key or a screen reader has already chosen its bar.
  const bar = event.type === "click" && isFromKey(event) ? undefined : barAt(event);
  const readout = byId("readout");
  if (!bar || !readout) return;
  event.stopPropagation();
  readout.textContent = bar.getAttribute("aria-label");
  readout.className = "live";
  if (event.type !== "click") return;
  event.preventDefault();
  go(bar.getAttribute("href") ?? "");
}

for (const [column, heading] of headings.entries()) {
  const button = heading.querySelector("button");
  button?.removeAttribute("disabled");
  button?.addEventListener("click", () => {
    // Words start at A, and figures at the greatest.
    const isText = rows[0]?.cells[column]?.dataset.order === undefined;
    sort({ column, isRising: column === order.column ? !order.isRising : isText });
    keep({ order });
  });
}
if (box instanceof HTMLInputElement)
  box.addEventListener("input", () => narrowAndKeep({ ...view, search: box.value }));
for (const input of filters)
  input.addEventListener("click", () => narrowAndKeep({ ...view, filter: input.value }));
document.addEventListener("hiddentarget", () => narrowAndKeep({ filter: "all", search: "" }));
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.matches(".command button")) void copy(target);
});
byId("timeline")?.addEventListener("pointermove", pointAtBar, { capture: true });
byId("timeline")?.addEventListener("click", pointAtBar, { capture: true });
addEventListener("popstate", () => history.state && restoreTable());
restoreTable();
