// The account dialog's main screens: choosing a name, setting a password, and signing in and out.

import * as api from "./api.js";
import { dataChoices } from "./account/data.js";
import { bringGuest, close, currentPassword, form, nameField, newPassword, show } from "./account/dialog.js";
import { showCode, showCodeRenewal, showEmail, showForgotten } from "./account/recovery.js";
import { reporting, toast } from "./announcing.js";
import { button, h } from "./dom.js";
import { session } from "./session.js";

session.addEventListener("lost", close);

export function showSignIn() {
  const fields = [nameField(), currentPassword("Password", "password"), bringGuest()];
  show(
    "Sign in",
    form(fields, "Sign in", (given) => session.switchTo("tokens/", given)),
    h("p.aside", button(".link", showForgotten, "I forgot my password")),
    !session.me && h("p.aside", "New here? ", button(".link", showRegistration, "Choose a name")),
  );
}

export function showRegistration() {
  async function register(given) {
    const { name, recovery_code } = await session.switchTo("players/", given);
    if (recovery_code) showCode(name, recovery_code);
  }
  show(
    "Choose a name",
    form([nameField(), newPassword("Password", false)], "Start playing", register),
    h("p.aside", "Played before? ", button(".link", showSignIn, "Sign in")),
  );
}

const signOut = () => session.signOut();

async function saveGuest({ name, password }) {
  // An earlier Save may have been done though its answer was lost, so this starts from what the server holds.
  await session.refresh();
  if (!session.me) return;
  if (name !== session.me.name) await api.post("me/name/", { name });
  if (password) {
    const code = await api.setPassword({ password, current_password: password });
    showCode(name, code, "Saved. You can now sign in from any browser.");
  } else toast("Saved.", { tone: "good" });
  await session.refresh();
  session.dispatchEvent(new Event("switch"));
}

function showSignOutForGood(back, words) {
  const warning = h("p", "A guest has no password, so you could not come back to these points and assertions.");
  show("Sign out for good?", form(warning, "Sign out for good", signOut), h("p.aside", button(".link", back, words)));
}

function showGuest() {
  show(
    "You are playing as a guest",
    h("p", "Your points live in this browser. Set a password to keep them anywhere. That also fixes your name."),
    form([nameField(session.me.name), newPassword("Password", false)], "Save", saveGuest),
    h("p.aside", "Have an account already? ", button(".link", showSignIn, "Sign in")),
    dataChoices(),
    h(
      "p.aside",
      button(".link", () => showSignOutForGood(showGuest, "Set a password first"), "Sign out"),
    ),
  );
}

function showPasswordChange() {
  async function change(given) {
    const news = "Your password is changed, and your other browsers are signed out.";
    showCode(session.me.name, await api.setPassword(given), news);
    await session.refresh();
  }
  show("Change your password", form([currentPassword(), newPassword("New password")], "Change password", change));
}

function showPlayer() {
  const { name, staff, email, has_recovery_code, sends_mail } = session.me;
  show(
    "Your account",
    form(h("p", "Signed in as ", h("strong", h("bdi", name)), "."), "Sign out", signOut),
    !has_recovery_code && h("p", "You have no recovery code. Make one now, in case you forget your password."),
    h(
      "p.aside",
      button(".link", showPasswordChange, "Change password"),
      button(".link", showCodeRenewal, "New recovery code"),
      (sends_mail || email) && button(".link", showEmail, email ? "Change email address" : "Add an email address"),
      staff && h("a", { href: "/admin/" }, "Review desk"),
    ),
    dataChoices(),
  );
}

function showBan() {
  show(
    "This player has been banned",
    h("p", "This browser keeps the account, so you can play on if the ban is lifted."),
    h(
      "p.aside",
      button(".link", () => showSignOutForGood(showBan, "Keep the account"), "Sign out"),
    ),
  );
}

export const showAccount = reporting(async () => {
  // The token may have been revoked, or the name changed, elsewhere. With no answer, signing out must still work.
  await session.refresh(2000).catch((error) => {
    if (!session.me && !session.banned) throw error;
  });
  if (session.banned) showBan();
  else if (!session.me) showSignIn();
  else if (session.me.guest) showGuest();
  else showPlayer();
});
