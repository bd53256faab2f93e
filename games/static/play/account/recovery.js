// The ways back in without a password: the recovery code, and a link by email.

import * as api from "../api.js";
import { reporting, toast } from "../announcing.js";
import { button, h, saveFile } from "../dom.js";
import { session } from "../session.js";
import { bringGuest, close, currentPassword, field, form, nameField, newPassword, show } from "./dialog.js";

const emailField = (more) => field("Email address", { name: "email", type: "email", autocomplete: "email", ...more });

export function showCode(name, code, news) {
  const note = `Loopwright at ${location.origin}\nName: ${name}\nRecovery code: ${code}\n`;
  const save = () => saveFile(new Blob([note], { type: "text/plain" }), "loopwright-recovery-code.txt");
  show(
    "Your recovery code",
    news && h("p", news),
    h("p", "If you forget your password, this code lets you set another. It works once, and is shown only now."),
    h("p.recovery-code", code),
    h("p.aside", button("", save, { autofocus: true }, "Save as a file"), button(".primary", close, "I have kept it")),
  );
}

export function showCodeRenewal() {
  async function renew(given) {
    showCode(session.me.name, (await api.post("me/recovery-code/", given)).recovery_code);
    await session.refresh();
  }
  show("A new recovery code", h("p", "Any earlier code stops working."), form(currentPassword(), "Make a code", renew));
}

export function showEmail() {
  async function save({ email = "", ...given }) {
    await api.post("me/email/", { email, ...given });
    await session.refresh();
    toast(email ? "Your address is saved." : "Your address is removed.", { tone: "good" });
  }
  show(
    "Your email address",
    h("p", "It is used only to send you a link if you forget your password. Leave it empty to remove it."),
    form([emailField({ value: session.me.email, required: false }), currentPassword()], "Save", save),
  );
}

async function reset(route, given) {
  const { name, recovery_code } = await session.enter(route, given);
  if (given.key) history.replaceState(null, "", "#/");
  session.dispatchEvent(new Event("switch"));
  showCode(name, recovery_code, "Your password is changed, and your other browsers are signed out.");
}

function showLinkRequest() {
  async function ask(given) {
    await api.postAsNobody("recovery/email/", given);
    show("Look in your mail", h("p", "If a player gave that address, a link is on its way. It works for an hour."));
  }
  show("Get a link by email", form(emailField(), "Send a link", ask));
}

export const showForgotten = reporting(async () => {
  const { by_email } = await api.get("recovery/");
  const code = field("Recovery code", { name: "recovery_code", autocomplete: "off", spellcheck: "false" });
  const fields = [nameField(), code, newPassword("New password"), bringGuest()];
  show(
    "Set a new password",
    form(fields, "Set password", (given) => reset("recovery/code/", given)),
    h(
      "p.aside",
      "No code? ",
      by_email ? button(".link", showLinkRequest, "Get a link by email") : "Ask an admin for a new password.",
    ),
  );
});

/** Where the link in an email leads. */
export function resetView({ name: key }) {
  // The link may be pasted into the tab that asked for it.
  close();
  const send = (given) => reset("recovery/link/", { ...given, key });
  const content = h(
    "section.card.fields.alone",
    h("h1", "Set a new password"),
    form([newPassword("New password"), bringGuest()], "Set password", send),
    h("p.aside", button(".link", showForgotten, "This link no longer works")),
  );
  return { title: "Set a new password", content, focus: content.querySelector("input") };
}
