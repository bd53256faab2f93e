// The account dialog: choosing a name, setting a password, and signing in and out.

import * as api from "./api.js";
import { toast } from "./announcing.js";
import { button, fill, h } from "./dom.js";
import { session } from "./session.js";

const dialog = document.getElementById("account");

const nameField = (value) =>
  h("label", "Name", h("input", { name: "name", value, required: true, maxlength: 64, autocomplete: "username" }));

const currentPassword = (label, name) =>
  h("label", label, h("input", { name, type: "password", required: true, autocomplete: "current-password" }));

const newPassword = (label, required) =>
  h(
    "label",
    label,
    h("input", { name: "password", type: "password", minlength: 8, required, autocomplete: "new-password" }),
  );

/** A form that closes the dialog once `action` has taken its filled fields, or shows why it has not. */
function form(fields, label, action) {
  const problem = h("p.problem", { role: "alert" });
  const send = h("button.primary", label);
  async function onsubmit(event) {
    event.preventDefault();
    if (send.ariaDisabled) return;
    send.ariaDisabled = "true";
    try {
      await action(Object.fromEntries([...new FormData(event.target)].filter(([, value]) => value)));
      dialog.close();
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

function show(title, ...content) {
  const close = button(".round", () => dialog.close(), { "aria-label": "Close" }, "✕");
  fill(dialog, h("div.dialog-head", h("h2", { id: "account-title" }, title), close), content);
  if (!dialog.open) dialog.showModal();
  (dialog.querySelector("input") ?? close).focus();
}

/** The view on show belongs to whoever was playing before, so it is drawn again. */
async function switching(change) {
  await change;
  session.dispatchEvent(new Event("switch"));
}

export function showSignIn() {
  const fields = [nameField(), currentPassword("Password", "password")];
  show(
    "Sign in",
    form(fields, "Sign in", (given) => switching(session.enter("tokens/", given))),
    h("p.aside", "New here? ", button(".link", showRegistration, "Choose a name")),
  );
}

export function showRegistration() {
  const fields = [nameField(), newPassword("Password (optional, 8 or more characters)", false)];
  show(
    "Choose a name",
    form(fields, "Start playing", (given) => switching(session.enter("players/", given))),
    h("p.aside", "Played before? ", button(".link", showSignIn, "Sign in")),
  );
}

const signOut = () => switching(session.signOut());

function showGuest() {
  async function save({ name, password }) {
    if (name !== session.me.name) await api.post("me/name/", { name });
    if (password) await api.post("me/password/", { password });
    await switching(session.refresh());
    toast(password ? "Saved. You can now sign in from any browser." : "Saved.", { tone: "good" });
  }
  const warning = h("p", "A guest has no password, so you could not come back to these points and assertions.");
  const confirm = () =>
    show(
      "Sign out for good?",
      form(warning, "Sign out for good", signOut),
      h("p.aside", button(".link", showGuest, "Set a password first")),
    );
  show(
    "You are playing as a guest",
    h("p", "Your points live in this browser. Set a password to keep them anywhere. That also fixes your name."),
    form([nameField(session.me.name), newPassword("Password (optional, 8 or more characters)", false)], "Save", save),
    h("p.aside", button(".link", confirm, "Sign out")),
  );
}

function showPasswordChange() {
  async function change(given) {
    await api.post("me/password/", given);
    toast("Your password is changed, and your other browsers are signed out.", { tone: "good" });
  }
  show(
    "Change your password",
    form(
      [currentPassword("Current password", "current_password"), newPassword("New password", true)],
      "Change password",
      change,
    ),
  );
}

export function showAccount() {
  if (!session.me) return showSignIn();
  if (session.me.guest) return showGuest();
  show(
    "Your account",
    form(h("p", "Signed in as ", h("strong", h("bdi", session.me.name)), "."), "Sign out", signOut),
    h(
      "p.aside",
      button(".link", showPasswordChange, "Change password"),
      session.me.staff && h("a", { href: "/admin/" }, "Review desk"),
    ),
  );
}
