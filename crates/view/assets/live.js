// Keeps the page current, and moves a chain's window as the reader scrolls. Both are one act: ask
// the server for the page again. Polling holds no connection, so any number of tabs can be open.

import { morph } from "./morph.js";

const PAUSE_MS = 600;
/** The pause after a slow answer, in lengths of that answer. It bounds the load on a large store. */
const SLOW_PAUSES = 8;
/** More entries are fetched when the end of those shown is this near. */
const AHEAD_PX = 900;
const BOTTOM_PX = 120;

const byId = (/** @type {string} */ id) => document.getElementById(id);
const opened = new URL(location.href);
let version = { address: "", tag: "" };
let turn = Promise.resolve();
let isFollowing = false;
let lastSeen = chainWindow()?.last ?? 0;

/** Which positions of which chain the page shows, if it shows a chain. */
export function chainWindow() {
  const data = byId("content")?.dataset;
  if (!data?.chain) return undefined;
  const [from, to, last] = [Number(data.from), Number(data.to), Number(data.last)];
  return { chain: data.chain, from, to, last, page: Number(data.page), most: Number(data.most) };
}

/** @param {string} id */
function isNear(id) {
  const box = byId(id)?.getBoundingClientRect();
  return box !== undefined && box.bottom > -AHEAD_PX && box.top < innerHeight + AHEAD_PX;
}

function wantedAddress() {
  const shown = chainWindow();
  if (!shown) return opened.href;
  let { from, to } = shown;
  if (isNear("later") || isFollowing) {
    to += shown.page;
    from = Math.max(from, to - shown.most + 1);
  } else if (isNear("earlier")) {
    from = Math.max(1, from - shown.page);
  } else if (to === shown.last) {
    to += shown.page;
  }
  const address = new URL(shown.chain, opened);
  address.search = opened.search;
  address.searchParams.set("from", String(from));
  address.searchParams.set("to", String(to));
  return address.href;
}

function isAtBottom() {
  return scrollY + innerHeight >= document.documentElement.scrollHeight - BOTTOM_PX;
}

async function load() {
  const before = chainWindow();
  isFollowing = before !== undefined && isAtBottom() && (isFollowing || before.to === before.last);
  const address = wantedAddress();
  const headers = new Headers(version.address === address ? { "if-none-match": version.tag } : {});
  const response = await fetch(address, { headers });
  if (response.status === 304) return;
  // A chain that was removed is shown as missing. Any other failure may pass.
  if (!response.ok && response.status !== 404) throw new Error(`status ${response.status}`);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  version = { address, tag: response.headers.get("etag") ?? "" };
  isFollowing &&= isAtBottom();
  show(fresh);
  const after = chainWindow();
  if (before && after) greet(before.last, after);
}

/** @param {Document} fresh */
function show(fresh) {
  const focused = document.activeElement;
  const entries = [...document.querySelectorAll(".entry")];
  const anchor = entries.find((entry) => entry.getBoundingClientRect().bottom > 0);
  const top = anchor?.getBoundingClientRect().top ?? 0;
  const isAtStart = scrollY === 0 && !byId("earlier");
  for (const id of ["crumbs", "page"]) {
    const [part, freshPart] = [byId(id), fresh.getElementById(id)];
    if (part && freshPart) morph(part, freshPart);
  }
  document.title = fresh.title;
  if (anchor?.isConnected && !isAtStart) scrollBy(0, anchor.getBoundingClientRect().top - top);
  if (focused instanceof HTMLElement && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

/**
 * Draws the eye to new entries, and follows them if the reader was at the end.
 * @param {number} known the last position before the update
 * @param {{from: number, to: number}} shown
 */
function greet(known, shown) {
  if (!matchMedia("(prefers-reduced-motion)").matches) {
    for (let position = Math.max(known + 1, shown.from); position <= shown.to; position++) {
      byId(`s${position}`)?.animate({ opacity: [0, 1] }, 500);
    }
  }
  if (isFollowing && shown.to > lastSeen) scrollTo(0, document.documentElement.scrollHeight);
  announceNews();
}

function announceNews() {
  const [shown, news] = [chainWindow(), byId("news")];
  if (!shown || !news) return;
  if (isAtBottom()) lastSeen = Math.max(lastSeen, shown.to);
  news.hidden = shown.last <= lastSeen;
  news.textContent = `↓ ${shown.last - lastSeen} new`;
  news.setAttribute("href", `${shown.chain}?at=${shown.last}#s${shown.last}`);
}

/** @param {boolean} isLive */
function report(isLive) {
  const [pulse, words] = [byId("pulse"), isLive ? "Live" : "Offline"];
  if (!pulse || pulse.textContent === words) return;
  pulse.textContent = words;
  pulse.className = isLive ? "good" : "bad";
}

/** Updates run one at a time, and each looks afresh at what is wanted. */
export function update() {
  turn = turn.then(load).then(
    () => report(true),
    () => report(false),
  );
  return turn;
}

export async function stayLive() {
  if (!byId("page")?.hasAttribute("data-live")) return;
  report(true);
  let isFetchingMore = false;
  addEventListener("scroll", async () => {
    announceNews();
    if (isFetchingMore || !(isNear("later") || isNear("earlier"))) return;
    isFetchingMore = true;
    await update();
    isFetchingMore = false;
  });
  for (let pause = PAUSE_MS; ; ) {
    await new Promise((resume) => setTimeout(resume, pause));
    const start = performance.now();
    if (!document.hidden) await update();
    pause = Math.min(5000, Math.max(PAUSE_MS, SLOW_PAUSES * (performance.now() - start)));
  }
}
