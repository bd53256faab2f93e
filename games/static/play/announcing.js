// Telling the player what has just happened. Both places are live regions.

import { button, h } from "./dom.js";

const TOAST_MS = 12_000;
const MOST_TOASTS = 3;

/** For screen readers only, where the page already shows it. */
export function speak(text) {
  document.getElementById("spoken").textContent = text;
}

export function toast(content, { tone = "info" } = {}) {
  const shelf = document.getElementById("toasts");
  const note = h(
    `div.toast.${tone}`,
    h("p", content),
    button(".round", () => note.remove(), { "aria-label": "Dismiss" }, "✕"),
  );
  const expire = () => (note.matches(":hover, :focus-within") ? setTimeout(expire, TOAST_MS) : note.remove());
  setTimeout(expire, TOAST_MS);
  shelf.append(note);
  if (shelf.children.length > MOST_TOASTS) shelf.firstChild.remove();
}

/** A handler that shows the player its failure. */
export function reporting(action) {
  return async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      if (!("status" in error)) throw error;
      toast(error.message, { tone: "bad" });
    }
  };
}
