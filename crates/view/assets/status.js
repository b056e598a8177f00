// Tells the reader whether the page is current, and what came of their last act.

import { byId } from "./place.js";

const TOAST_MS = 1500;
const TOAST_MS_PER_CHARACTER = 50;
const PATIENCE_MS = 20_000;
const START_AGAIN = "Run “seqthink view”, and open the address that it prints.";
let toastTimer = 0;

/**
 * Asks the viewer for a page. Fails with words for the reader.
 * @param {string} address
 * @param {RequestInit} options
 */
export async function request(address, options) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(address, { ...options, signal }).catch(() => {
    throw new Error(
      signal.aborted ? "The store is not answering." : `The viewer has stopped. ${START_AGAIN}`,
    );
  });
  if (response.status === 403) {
    throw new Error("The viewer was restarted. Open the new address that it printed.");
  }
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.status >= 500) throw new Error(messageOf(page));
  return { response, page };
}

/** @param {Document} page */
export function messageOf(page) {
  const parts = [...page.querySelectorAll("#content > :is(h1, p)")].map((it) => it.textContent);
  return parts.join(": ") || "The viewer could not answer.";
}

/**
 * @param {"Live" | "Paused" | "Offline"} state
 * @param {string} trouble
 */
export function report(state, trouble = "") {
  for (const [id, text] of Object.entries({ pulse: state, trouble })) {
    if (byId(id)?.textContent !== text) byId(id)?.replaceChildren(text);
  }
  byId("pulse")?.setAttribute("class", { Live: "good", Paused: "open", Offline: "bad" }[state]);
}

/** @param {string} text */
export function toast(text) {
  byId("toast")?.replaceChildren(text);
  clearTimeout(toastTimer);
  const millis = TOAST_MS + TOAST_MS_PER_CHARACTER * text.length;
  toastTimer = setTimeout(() => byId("toast")?.replaceChildren(), millis);
}
