// The account dialog, and the forms and fields that its screens are made of.

import { button, fill, h } from "../dom.js";
import { session } from "../session.js";

const dialog = document.getElementById("account");

export const close = () => dialog.close();

export function show(title, ...content) {
  const cross = button(".round", close, { "aria-label": "Close" }, "✕");
  fill(dialog, h("div.dialog-head", h("h2", { id: "account-title" }, title), cross), content);
  if (!dialog.open) dialog.showModal();
  (dialog.querySelector("input, [autofocus]") ?? cross).focus();
}

/** A form that hands its filled fields to `action`, and shows why that failed. Else the dialog closes, or moves on. */
export function form(fields, label, action) {
  const problem = h("p.problem", { role: "alert" });
  const send = h("button.primary", label);
  async function onsubmit(event) {
    event.preventDefault();
    if (send.ariaDisabled) return;
    send.ariaDisabled = "true";
    try {
      await action(Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value)));
      if (dialog.contains(send)) close();
    } catch (error) {
      problem.textContent =
        Object.values(error.body?.fields ?? {})
          .flat()
          .join(" ") || error.message;
    } finally {
      send.ariaDisabled = null;
    }
  }
  return h("form.fields", { onsubmit }, fields, problem, send);
}

export const field = (label, attributes) => h("label", label, h("input", { required: true, ...attributes }));

export const nameField = (value) => field("Name", { name: "name", value, maxlength: 64, autocomplete: "username" });

export const currentPassword = (label = "Current password", name = "current_password") =>
  field(label, { name, type: "password", autocomplete: "current-password" });

/** With two ways to catch a slip: seeing it, and typing it again. */
export function newPassword(label, required = true) {
  const shared = { type: "password", autocomplete: "new-password" };
  const first = h("input", { ...shared, name: "password", minlength: 8, required });
  const again = h("input", shared);
  const compare = () => again.setCustomValidity(again.value && again.value !== first.value ? "These two differ." : "");
  const reveal = button(
    ".link",
    () => {
      const hidden = first.type === "password";
      first.type = again.type = hidden ? "text" : "password";
      reveal.textContent = hidden ? "Hide what I type" : "Show what I type";
    },
    "Show what I type",
  );
  return h(
    "div.fields",
    { oninput: compare },
    h("label", `${label} (${required ? "" : "optional, "}8 or more characters)`, first),
    h("label", "Type it again (optional)", again),
    h("p.aside", reveal),
  );
}

/** For a form that signs in. The guest that this browser holds cannot be reached afterwards. */
export const bringGuest = () =>
  session.me?.guest && [
    h(
      "label.choice",
      h("input", { type: "checkbox", name: "bring", checked: true }),
      "Bring along what I did as a guest",
    ),
    h("p.faint", "What is left behind cannot be reached again."),
  ];
