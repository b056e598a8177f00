// The keyboard, and links within a page. Every page also works without this.

import { takeCorrections } from "./correct.js";
import { chainWindow, stayLive, update } from "./live.js";
import { all, current, keepPlace, restore, save, select, selected } from "./place.js";
import { toast } from "./status.js";

/** @param {1 | -1} direction */
async function move(direction) {
  const next = () => {
    const [items, from] = [all("[data-item]"), selected()];
    return from ? items[items.indexOf(from) + direction] : (current() ?? items[0]);
  };
  if (!next() && chainWindow()) await update();
  const item = next();
  if (item) select(item, "nearest");
}

/**
 * Loads a page, also where the browser would see only a new fragment.
 * @param {URL} address
 */
function visit(address) {
  if (address.pathname + address.search === location.pathname + location.search) location.reload();
  else location.assign(address);
}

async function copyLink() {
  const link = current()?.querySelector("a.self");
  await navigator.clipboard.writeText(
    link instanceof HTMLAnchorElement ? link.href : location.href,
  );
  toast("Link copied");
}

function toggleAsWritten() {
  const box = current()?.querySelector(".as-written input");
  if (box instanceof HTMLInputElement) box.checked = !box.checked;
}

/** @param {"first" | "last"} end */
function goTo(end) {
  const shown = chainWindow();
  const item = all("[data-item]").at(end === "first" ? 0 : -1);
  if (shown && (end === "first" ? shown.from > 1 : shown.to < shown.last)) {
    const position = end === "first" ? 1 : shown.last;
    visit(new URL(`${shown.chain}?at=${position}#s${position}`, location.href));
  } else if (item) {
    select(item, "nearest");
    scrollTo(0, end === "first" ? 0 : document.documentElement.scrollHeight);
  }
}

/** @type {Record<string, () => unknown>} */
const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  g: () => goTo("first"),
  G: () => goTo("last"),
  u: () => document.getElementById("up")?.click(),
  w: toggleAsWritten,
  y: copyLink,
  "/": () => all("input[type=search]")[0]?.focus(),
};

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target instanceof HTMLInputElement && event.target.type !== "checkbox") {
    if (event.key === "Escape") event.target.blur();
  } else if (Object.hasOwn(KEYS, event.key)) {
    event.preventDefault();
    KEYS[event.key]?.();
  }
});

/** @param {URL | Location} address */
function isStepLink(address) {
  return address.origin === location.origin && /^#s\d+$/.test(address.hash);
}

/**
 * The entry that a step's link points at, if this page shows it.
 * @param {URL | Location} address
 */
function entryAt(address) {
  return address.pathname === location.pathname ? all(address.hash)[0] : undefined;
}

// A link to a step that is already shown needs no new page.
addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const address = new URL(link.href);
  if (!isStepLink(address)) return;
  event.preventDefault();
  const entry = entryAt(address);
  // Only the server has the rest of a text that was cut.
  if (!entry || link.matches(".more")) return visit(address);
  if (address.href !== location.href) history.pushState(null, "", address);
  select(entry, link.matches(".self") ? "nearest" : "start");
});

addEventListener("popstate", () => {
  if (restore() || !isStepLink(location)) return;
  const entry = entryAt(location);
  if (entry) select(entry, "start");
  else location.reload();
});

// Times are written in UTC, and shown in the reader's own zone.
addEventListener("mouseover", ({ target }) => {
  if (target instanceof HTMLTimeElement) target.title = new Date(target.dateTime).toLocaleString();
});

const narrow = matchMedia("(width < 900px)");
const fitOutline = () => all("#outline")[0]?.toggleAttribute("open", !narrow.matches);
narrow.addEventListener("change", fitOutline);
fitOutline();

function openAtLink() {
  // The last entry may be an upload, which has no row of its own.
  const linked = isStepLink(location) && (entryAt(location) ?? all(".entry").at(-1));
  if (!linked) return;
  select(linked, "start");
  linked.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  save(linked, true);
}

if (!restore()) openAtLink();
// The browser may scroll to the address's fragment until then.
addEventListener("load", restore);
keepPlace();
takeCorrections();
stayLive();
