// The reader's place: the item that they are at, kept in the history through Back and reloads.

/** What the sticky bar covers. */
const BAR_PX = 54;
const SAVE_PAUSE_MS = 100;

/** @param {string} selector */
export const all = (selector) =>
  [...document.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);

export const byId = (/** @type {string} */ id) => document.getElementById(id);
const topOf = (/** @type {Element} */ element) => element.getBoundingClientRect().top;

/** @param {Element} element */
function isVisible(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > BAR_PX && top < innerHeight;
}

/** The item with the focus, unless the reader has scrolled away from it. */
export function selected() {
  return all("[data-item]").find((it) => it.contains(document.activeElement) && isVisible(it));
}

/** The selected item, else the first that starts near the top, else the one that fills the top. */
export function current() {
  const visible = all("[data-item]").filter(isVisible);
  const startsHigh = (/** @type {Element} */ it) =>
    topOf(it) >= BAR_PX && topOf(it) < innerHeight / 3;
  return selected() ?? visible.find(startsHigh) ?? visible[0];
}

/** A step's link goes in the address bar, so that a reload shows the same part of a long chain. */
export function save(item = current(), isSelected = item === selected()) {
  const row = item?.closest("[id]");
  if (!item || !row) return;
  const link = item.querySelector("a.self")?.getAttribute("href");
  const isAtStart = scrollY === 0 && !isSelected && !location.hash;
  const address = isAtStart || location.hash === `#${row.id}` ? undefined : link;
  history.replaceState({ id: row.id, top: topOf(row), isSelected }, "", address);
}

/** Says whether the page has the saved place. */
export function restore() {
  const row = history.state && byId(history.state.id);
  if (!row) return false;
  const item = row.querySelector("[data-item]") ?? row;
  if (history.state.isSelected) item.focus({ preventScroll: true });
  scrollBy(0, topOf(row) - history.state.top);
  return true;
}

/**
 * @param {HTMLElement} item
 * @param {ScrollLogicalPosition} block
 */
export function select(item, block) {
  item.focus({ preventScroll: true });
  item.scrollIntoView({ block });
  save(item, true);
}

/**
 * Makes a change to the page, and scrolls so that most of the rows in view stay where they were.
 * @param {() => void} change
 */
export function holdStill(change) {
  const focused = document.activeElement;
  const rows = scrollY === 0 && !byId("earlier") ? [] : all("[data-item]").filter(isVisible);
  const tops = new Map(rows.map((row) => [row, topOf(row)]));
  change();
  const shifts = [...tops].filter(([row]) => row.isConnected).map(([row, top]) => topOf(row) - top);
  const shift = shifts.sort((a, b) => a - b)[(shifts.length - 1) >> 1];
  // Any scrolling from here would cut short the reader's own.
  if (shift) scrollBy(0, shift);
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

export function keepPlace() {
  history.scrollRestoration = "manual";
  let timer = 0;
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(save, SAVE_PAUSE_MS);
  });
  const saveBeforeLeaving = (/** @type {Event} */ { target }) => {
    clearTimeout(timer);
    const item = target instanceof Element ? target.closest("[data-item]") : null;
    if (item instanceof HTMLElement) save(item, true);
    else save();
  };
  for (const type of ["click", "submit"]) addEventListener(type, saveBeforeLeaving, true);
}
