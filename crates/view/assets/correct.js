// Sends the forms that withdraw and restore findings without leaving the page.

import { update } from "./live.js";
import { messageOf, request, toast } from "./status.js";

/** @param {HTMLFormElement} form */
async function send(form) {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value)]);
  const { page } = await request(form.action, {
    method: "POST",
    body: new URLSearchParams(fields),
  });
  await update({ isAsked: true });
  return messageOf(page);
}

export function takeCorrections() {
  addEventListener("submit", async (event) => {
    const form = event.target;
    if (!(form instanceof HTMLFormElement) || form.method !== "post") return;
    event.preventDefault();
    form.inert = true;
    toast(await send(form).catch((error) => error.message));
    form.inert = false;
  });
  const askWhy = (/** @type {Event} */ { target }) => {
    if (!(target instanceof Element && target.matches(".correction[open]"))) return;
    target.querySelector("form")?.reason.focus();
  };
  addEventListener("toggle", askWhy, true);
}
