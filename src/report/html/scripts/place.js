// The reader's place. A link always shows its target, and Back, Forward and a reload bring back
// what was in view and which folds were open. The browser's own restoring cannot do that: it keeps
// a height in pixels, which is wrong once a fold, a filter or a sheet that is not laid out differs.

/**
 * @typedef {object} Place
 * @property {string} [row] The id of the row at the top of the window, if there is one.
 * @property {number} top Where that row starts, or else the page.
 * @property {string[]} open The keys of the open folds.
 * @property {[id: string, position: number]} [focus] Among the controls in that element, if any.
 */

const ROW = ".row, tr[id]";
const CONTROL = "a[href], button, input, summary";
/** A long transcript's sheets get their true height only over a few frames. */
const SETTLING_FRAMES = 8;
const SAVE_DELAY_MS = 120;

let frame = 0;
let timer = 0;
let isGoing = false;

/** @param {string} id */
export const byId = (id) => document.getElementById(id);

/**
 * Whether a key or a screen reader made this click. Firefox counts Enter as one click.
 * @param {MouseEvent} click
 */
export const isFromKey = (click) =>
  click.detail === 0 || (click instanceof PointerEvent && click.pointerType === "");

/** Where the part of the window starts that the bar does not cover. */
export const viewTop = () => document.querySelector(".bar")?.getBoundingClientRect().bottom ?? 0;

/**
 * Stores fields with this step of the browser's history.
 * @param {object} fields
 */
export function keep(fields) {
  try {
    history.replaceState({ ...history.state, ...fields }, "");
  } catch {
    // Browsers limit how often this may be done. The next call stores the same fields.
  }
}

/** The first row in view, unless the view is still above the rows. */
export function topRow() {
  for (let y = viewTop() + 1; y < innerHeight / 2; y += 12) {
    const row = document.elementFromPoint(innerWidth / 2, y)?.closest(ROW);
    if (row) return row;
  }
  return undefined;
}

/**
 * Scrolls until the element starts `top` pixels under the top of the window.
 * @param {Element} element
 * @param {number} top
 * @param {HTMLElement | SVGElement | null} [toFocus]
 */
export function hold(element, top, toFocus) {
  settle(() => scrollBy(0, element.getBoundingClientRect().top - top), toFocus);
}

/**
 * Follows a link within the page, as a new step of the history.
 * @param {string} hash
 * @param {Element} [link] Gets the event `followed` before its target is shown.
 */
export function go(hash, link) {
  save();
  const kept = history.state;
  isGoing = true;
  location.hash = hash;
  isGoing = false;
  keep({ ...kept, place: undefined });
  link?.dispatchEvent(new Event("followed", { bubbles: true }));
  tellIfLost();
  reveal();
}

/** Runs after every other script, so that their filters are set when the place is restored. */
export function start() {
  history.scrollRestoration = "manual";
  document.documentElement.dataset.scripted = "";
  document.addEventListener("click", follow);
  addEventListener("popstate", () => isGoing || arrive());
  addEventListener("scroll", saveSoon);
  addEventListener("toggle", saveSoon, { capture: true });
  addEventListener("focusin", saveSoon);
  addEventListener("beforeunload", save);
  for (const type of ["wheel", "pointerdown", "keydown"])
    addEventListener(type, () => cancelAnimationFrame(frame), { passive: true });
  // With nowhere to go, a reader who scrolled while the page was loading stays there.
  if (location.hash || history.state?.place) arrive();
}

/** @param {MouseEvent} event */
function follow(event) {
  const isForNewTab = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
  const link = event.target instanceof Element && event.target.closest("a[href^='#']");
  if (!link || isForNewTab || event.defaultPrevented) return;
  event.preventDefault();
  go(link.getAttribute("href") ?? "", link);
}

function arrive() {
  /** @type {Place | undefined} */
  const place = history.state?.place;
  tellIfLost();
  if (place) restore(place);
  else reveal();
}

export const target = () => byId(location.hash.slice(1));

function tellIfLost() {
  const notice = byId("lost");
  if (!notice) return;
  notice.hidden = ["", "#top"].includes(location.hash) || target() !== null;
  const why = "It may be of another page, or have been left out of this one.";
  notice.textContent = notice.hidden ? "" : `This page has no entry ${location.hash}. ${why}`;
}

/** Unfolds what the address names, and moves the view and the focus to it. */
function reveal() {
  const element = target();
  if (!element) return settle(() => scrollTo(0, 0), null, 0);
  for (
    let fold = element.closest("details");
    fold;
    fold = fold.parentElement?.closest("details") ?? null
  )
    fold.open = true;
  if (element.matches(ROW)) {
    // The page's own script lifts whatever filter hides it.
    if (!element.offsetParent) element.dispatchEvent(new Event("hiddentarget", { bubbles: true }));
    element.querySelector("details")?.setAttribute("open", "");
  }
  settle(() => element.scrollIntoView(), element);
}

/** @param {Place} place */
function restore({ row, top, open, focus }) {
  const wanted = new Set(open);
  for (const [key, fold] of folds("details")) fold.open = wanted.has(key);
  const first = byId(row ?? "");
  hold(first?.offsetParent ? first : document.documentElement, top, controlAt(focus) ?? target());
}

/**
 * @param {() => void} align
 * @param {HTMLElement | SVGElement | null} [toFocus]
 */
function settle(align, toFocus, frames = SETTLING_FRAMES) {
  const focusedBefore = document.activeElement;
  function step() {
    align();
    // Firefox refuses or drops the focus of a row until its sheet is laid out.
    const focused = document.activeElement;
    if (toFocus && (focused === focusedBefore || focused === document.body)) {
      if (!toFocus.matches(CONTROL)) toFocus.tabIndex = -1;
      toFocus.focus({ preventScroll: true });
    }
    if (frames-- > 0) frame = requestAnimationFrame(step);
    saveSoon();
  }
  cancelAnimationFrame(frame);
  step();
}

function saveSoon() {
  clearTimeout(timer);
  timer = window.setTimeout(save, SAVE_DELAY_MS);
}

function save() {
  clearTimeout(timer);
  const row = topRow();
  const { top } = (row ?? document.documentElement).getBoundingClientRect();
  const open = folds("details[open]").map(([key]) => key);
  keep({ place: { row: row?.id, top, open, focus: focusedControl() } });
}

/** @param {Element | null} owner */
const controlsIn = (owner) => [...(owner ?? document).querySelectorAll(CONTROL)];

/** @returns {Place["focus"]} */
function focusedControl() {
  const control = document.activeElement;
  if (!control?.matches(CONTROL)) return undefined;
  const owner = control.parentElement?.closest("[id]") ?? null;
  return [owner?.id ?? "", controlsIn(owner).indexOf(control)];
}

/** @param {Place["focus"]} focus */
function controlAt(focus) {
  const control = focus && controlsIn(byId(focus[0]))[focus[1]];
  return control instanceof HTMLElement || control instanceof SVGElement ? control : undefined;
}

/**
 * A fold's key still fits when the page is made again from a session that has grown.
 * @param {string} selector
 * @returns {[key: string, fold: HTMLDetailsElement][]}
 */
function folds(selector) {
  return [...document.querySelectorAll(selector)].flatMap((fold) => {
    const owner = fold.closest("[id]");
    if (!owner || !(fold instanceof HTMLDetailsElement)) return [];
    const position = [...owner.getElementsByTagName("details")].indexOf(fold);
    return [[`${owner.id} ${position}`, fold]];
  });
}
