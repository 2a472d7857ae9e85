// A chart's readout, its keys, and the list that tells crowded marks apart. A session's text is
// only ever set as `textContent`.
import { byId, go, isFromKey, viewTop } from "./place.js";

/** How near, in pixels, marks must be to count as one spot. */
const REACH = { mouse: 4, touch: 14 };
const SNAP = 14;
/** Between the list of crowded marks and the edge of the window. */
const MARGIN = 8;

/** @param {Element} mark */
const labelOf = (mark) => mark.getAttribute("aria-label") ?? "";
/** @param {Element} mark */
const hashOf = (mark) => mark.getAttribute("href") ?? "";

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => number} distance
 */
const nearest = (items, distance) =>
  items.reduce((best, item) => (distance(item) < distance(best) ? item : best));

/**
 * Puts the list under its lane, or over it where there is more room, and wholly in the window.
 * @param {HTMLElement} crowd
 * @param {DOMRect} chart
 * @param {DOMRect} lane
 * @param {number} x
 */
function keepInView(crowd, chart, lane, x) {
  const below = document.documentElement.clientHeight - lane.bottom - MARGIN;
  const above = lane.top - viewTop() - MARGIN;
  crowd.style.maxHeight = "";
  const isBelow = crowd.offsetHeight <= below || below >= above;
  crowd.style.maxHeight = `${Math.min(crowd.offsetHeight, isBelow ? below : above)}px`;
  crowd.style.top = `${(isBelow ? lane.bottom : lane.top - crowd.offsetHeight) - chart.top}px`;
  const left = x - chart.left - crowd.offsetWidth / 2;
  crowd.style.left = `${Math.max(0, Math.min(left, chart.width - crowd.offsetWidth))}px`;
}

/**
 * @param {HTMLElement} chart
 * @param {HTMLElement} readout
 * @param {HTMLElement} cursor
 * @param {HTMLElement} crowd
 */
function enliven(chart, readout, cursor, crowd) {
  const hint = readout.textContent;
  /** @type {SVGElement | undefined} */
  let opener;

  /** @type {(svg: Element, percent: number) => number} */
  const pixelOf = (svg, percent) => {
    const { left, width } = svg.getBoundingClientRect();
    return left + (width * percent) / 100;
  };
  /** @type {(svg: Element, event: MouseEvent) => { percent: number, pixel: number }} */
  const pointerOn = (svg, event) => {
    const { left, width } = svg.getBoundingClientRect();
    return { percent: (100 * (event.clientX - left)) / width, pixel: 100 / width };
  };
  /** @type {(svg: Element, percent: number, text: string) => void} */
  const point = (svg, percent, text) => {
    cursor.hidden = false;
    cursor.style.left = `${pixelOf(svg, percent) - chart.getBoundingClientRect().left}px`;
    readout.textContent = text;
    readout.className = "live";
  };
  const rest = () => {
    cursor.hidden = true;
    readout.textContent = hint;
    readout.className = "";
  };

  /** @type {(svg: Element, percent: number, marks: SVGElement[]) => void} */
  const offer = (svg, percent, marks) => {
    const links = marks.map((mark) =>
      Object.assign(document.createElement("a"), {
        href: hashOf(mark),
        textContent: labelOf(mark),
      }),
    );
    crowd.replaceChildren(...links);
    crowd.hidden = false;
    crowd.scrollTop = 0;
    keepInView(
      crowd,
      chart.getBoundingClientRect(),
      svg.getBoundingClientRect(),
      pixelOf(svg, percent),
    );
    opener = marks[0];
    links[0]?.focus({ preventScroll: true });
  };

  /** @type {[x: number, anchor: string, time: string, text: string][]} */
  const readings = JSON.parse(chart.dataset.readings ?? "[]");
  for (const svg of readings.length > 0 ? chart.querySelectorAll(".plot > svg") : []) {
    if (!(svg instanceof SVGElement)) continue;
    /** @param {MouseEvent} event */
    const readingAt = (event) => {
      const { percent } = pointerOn(svg, event);
      return nearest(readings, ([x]) => Math.abs(x - percent));
    };
    svg.addEventListener("pointermove", (event) => {
      const [x, , time, text] = readingAt(event);
      point(svg, x, `${time} · ${text}`);
    });
    svg.addEventListener("click", (event) => go(`#${readingAt(event)[1]}`));
  }

  for (const svg of chart.querySelectorAll("[role=toolbar]")) {
    const marks = [...svg.children].flatMap((link) => {
      const x = link.querySelector("rect")?.x.baseVal.valueInSpecifiedUnits;
      return link instanceof SVGAElement && x !== undefined ? [{ link, x }] : [];
    });
    if (!(svg instanceof SVGElement) || marks.length === 0) continue;

    /** @param {MouseEvent} event The marks at the spot nearest to the pointer. */
    const spotAt = (event) => {
      const { percent, pixel } = pointerOn(svg, event);
      const { x } = nearest(marks, (mark) => Math.abs(mark.x - percent));
      const reach = matchMedia("(pointer: coarse)").matches ? REACH.touch : REACH.mouse;
      return Math.abs(x - percent) > SNAP * pixel
        ? []
        : marks.filter((mark) => Math.abs(mark.x - x) < reach * pixel);
    };
    svg.addEventListener("pointermove", (event) => {
      const [first, ...others] = spotAt(event);
      if (!first) return rest();
      point(
        svg,
        first.x,
        (others.length > 0 ? `${others.length + 1} marks, from ` : "") + labelOf(first.link),
      );
    });
    svg.addEventListener("click", (event) => {
      // A key or a screen reader has already chosen one mark.
      if (isFromKey(event)) return;
      event.preventDefault();
      event.stopPropagation();
      crowd.hidden = true;
      const spot = spotAt(event);
      const links = spot.map((mark) => mark.link);
      if (spot[0] && spot.length > 1) offer(svg, spot[0].x, links);
      else if (spot[0]) go(hashOf(spot[0].link));
    });

    // A lane is one stop for Tab, however many marks it has.
    let current = 0;
    marks.forEach(({ link, x }, index) => {
      link.tabIndex = index === 0 ? 0 : -1;
      link.addEventListener("focus", () => {
        marks[current]?.link.setAttribute("tabindex", "-1");
        current = index;
        link.tabIndex = 0;
        point(svg, x, labelOf(link));
      });
    });
    chart.addEventListener("keydown", (event) => {
      if (event.target !== marks[current]?.link || event.altKey || event.metaKey) return;
      const leap = Math.ceil(marks.length / 10);
      const moves = {
        ArrowLeft: -1,
        ArrowRight: 1,
        PageUp: -leap,
        PageDown: leap,
        Home: -Infinity,
        End: Infinity,
      };
      const move = new Map(Object.entries(moves)).get(event.key);
      if (move === undefined) return;
      event.preventDefault();
      marks[Math.max(0, Math.min(current + move, marks.length - 1))]?.link.focus();
    });
  }

  chart.addEventListener("pointerleave", rest);
  chart.addEventListener("focusout", rest);
  crowd.addEventListener("keydown", (event) => {
    const link = document.activeElement;
    const next = {
      ArrowDown: link?.nextElementSibling,
      ArrowUp: link?.previousElementSibling,
      Escape: opener,
    };
    if (!(event.key in next)) return;
    event.preventDefault();
    const target = new Map(Object.entries(next)).get(event.key);
    if (target instanceof HTMLElement || target instanceof SVGElement) target.focus();
  });
  for (const type of ["click", "focusin"]) {
    document.addEventListener(type, ({ target }) => {
      if (type === "click" || !(target instanceof Node && crowd.contains(target)))
        crowd.hidden = true;
    });
  }
}

const [chart, readout, cursor, crowd] = [
  document.querySelector(".chart"),
  ...["readout", "cursor", "crowd"].map(byId),
];
if (chart instanceof HTMLElement && readout && cursor && crowd)
  enliven(chart, readout, cursor, crowd);
