// Keeps the page current, and moves a chain's window as the reader scrolls. Both are one act: ask
// the server for the page again. Polling holds no connection, so any number of tabs can be open.

import { morph } from "./morph.js";
import { byId, holdStill } from "./place.js";
import { report, request } from "./status.js";

const PAUSE_MS = 600;
/** The pause after a slow answer, in lengths of that answer. It bounds the load on a large store. */
const SLOW_PAUSES = 8;
/** More entries are fetched when the end of those shown is this near. */
const AHEAD_PX = 900;
/** The last entry has been seen from this near the bottom. */
const SEEN_PX = 120;
/** A notch of the wheel takes this long to move the page. */
const WHEEL_MS = 400;
const LISTS = ":is(.list, .cards)";

const opened = new URL(location.href);
let version = { address: "", tag: "" };
let turn = Promise.resolve();
let isFollowing = false;
let wheeledUpAt = -WHEEL_MS;
let hasMouse = false;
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
  // With these, the viewer can say that the chain was removed, and from where.
  opened.pathname = new URL(shown.chain, opened).pathname;
  opened.searchParams.set("project", byId("project")?.getAttribute("value") ?? "");
  const address = new URL(opened);
  address.searchParams.set("from", String(from));
  address.searchParams.set("to", String(to));
  return address.href;
}

function distanceToBottom() {
  return document.documentElement.scrollHeight - scrollY - innerHeight;
}

function isAtBottom() {
  return distanceToBottom() < 2 && performance.now() - wheeledUpAt > WHEEL_MS;
}

/**
 * Whether an update would move the rows that the reader points at, or is typing in.
 * @param {Document} fresh
 */
function wouldDisturb(fresh) {
  const rows = (/** @type {Document} */ page) =>
    [...page.querySelectorAll(`${LISTS} > li`)].map((row) => row.id).join();
  const isPointing = hasMouse && document.querySelector(`${LISTS}:hover`);
  const isTyping = document.querySelector(`${LISTS} input:focus`);
  return Boolean(isPointing || isTyping) && rows(fresh) !== rows(document);
}

/**
 * Says whether the page is now current.
 * @param {boolean} isAsked
 */
async function load(isAsked) {
  const before = chainWindow();
  const isAtEnd = before !== undefined && (isFollowing || before.to === before.last);
  isFollowing = isAtEnd && isAtBottom() && !isAsked;
  const address = wantedAddress();
  const headers = new Headers(version.address === address ? { "if-none-match": version.tag } : {});
  const { response, page } = await request(address, { headers });
  if (response.status === 304) return true;
  if (!isAsked && wouldDisturb(page)) return false;
  version = { address, tag: response.headers.get("etag") ?? "" };
  isFollowing &&= isAtBottom();
  holdStill(() => show(page));
  const after = chainWindow();
  if (before && after) greet(before.last, after);
  announceNews();
  return true;
}

/** @param {Document} fresh */
function show(fresh) {
  for (const id of ["crumbs", "page"]) {
    const [part, freshPart] = [byId(id), fresh.getElementById(id)];
    if (part && freshPart) morph(part, freshPart);
  }
  document.title = fresh.title;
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
  if (isFollowing) scrollTo(0, document.documentElement.scrollHeight);
}

function announceNews() {
  const [shown, news] = [chainWindow(), byId("news")];
  if (news && !shown) news.hidden = true;
  if (!shown || !news) return;
  if (distanceToBottom() < SEEN_PX) lastSeen = Math.max(lastSeen, shown.to);
  news.hidden = shown.last <= lastSeen;
  news.textContent = `↓ ${shown.last - lastSeen} new`;
  news.setAttribute("href", `${shown.chain}?at=${shown.last}#s${shown.last}`);
}

/** Updates run one at a time. One that the reader asked for may move what they point at. */
export function update({ isAsked = false } = {}) {
  turn = turn
    .then(() => load(isAsked))
    .then(
      (isCurrent) => report(isCurrent ? "Live" : "Paused"),
      (error) => report("Offline", error.message),
    );
  return turn;
}

export async function stayLive() {
  if (!byId("page")?.hasAttribute("data-live")) return;
  report("Live");
  addEventListener("pointermove", (event) => {
    hasMouse = event.pointerType === "mouse";
  });
  addEventListener("wheel", (event) => {
    if (event.deltaY < 0) wheeledUpAt = performance.now();
  });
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
