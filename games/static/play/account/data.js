// Downloading one's data, and erasing the account.

import * as api from "../api.js";
import { reporting, toast } from "../announcing.js";
import { button, h, saveFile } from "../dom.js";
import { session } from "../session.js";
import { currentPassword, field, form, show } from "./dialog.js";

const download = reporting(async () => saveFile(await api.file("me/data/"), "loopwright-data.json"));

function showErasure() {
  async function erase(given) {
    await api.post("me/erase/", given);
    session.forget();
    toast("Your account is erased.");
  }
  const sure = field("Type your name, to be sure", { name: "name", autocomplete: "off" });
  show(
    "Erase your account?",
    h("p", "Your name, password, address and rank go for good. What you proved stays, without your name."),
    h("p", "You also leave your classes and studies, with any marks, and any pay that is still owed."),
    form([sure, !session.me.guest && currentPassword()], "Erase for good", erase),
    h("p.aside", button(".link", download, "Download my data first")),
  );
}

export const dataChoices = () =>
  h("p.aside", button(".link", download, "Download my data"), button(".link", showErasure, "Erase my account"));
