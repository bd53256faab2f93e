// Joining a cohort by its link or its code, with the ids that a platform puts in the link.

import * as api from "../api.js";
import { showRegistration, showSignIn } from "../account.js";
import { button, h } from "../dom.js";
import { session } from "../session.js";
import { cohortLink, payInWords, windowInWords } from "./cohorts.js";

// The names that each platform gives the participant, the study and the session.
const PLATFORMS = {
  prolific: ["PROLIFIC_PID", "STUDY_ID", "SESSION_ID"],
  mturk: ["workerId", "hitId", "assignmentId"],
};

function idsIn(query) {
  const given = new Map([...query].map(([name, value]) => [name.toLowerCase(), value]));
  for (const [platform, names] of Object.entries(PLATFORMS)) {
    const [external_id, study_id, session_id] = names.map((name) => given.get(name.toLowerCase()));
    if (external_id || given.get("assignmentid") && platform === "mturk") return { platform, external_id, study_id, session_id };
  }
  return { external_id: given.get("external_id") };
}

/** A link is /join/CODE/?ids, since a platform adds its ids as a query. The page's own addresses are fragments. */
export function adoptJoinLink() {
  if (location.pathname.startsWith("/join/"))
    history.replaceState(null, "", `/#${location.pathname.replace(/\/$/, "")}${location.search}`);
}

export async function joinView({ name: code, query }) {
  const invitation = await api.get("cohorts/join/", { code });
  const ids = idsIn(query);
  const previewed = ids.session_id === "ASSIGNMENT_ID_NOT_AVAILABLE";
  const known = session.cohorts.some((each) => each.slug === invitation.slug);
  const problem = h("p.problem", { role: "alert" });
  const send = h("button.primary.large", known ? "Continue" : "Join");

  async function onsubmit(event) {
    event.preventDefault();
    if (send.ariaDisabled) return;
    send.ariaDisabled = "true";
    const typed = new FormData(event.target);
    try {
      await session.ensurePlayer();
      const { slug } = await api.post("cohorts/join/", {
        code,
        ...ids,
        external_id: ids.external_id ?? typed.get("id") ?? "",
        consented: typed.has("consented"),
        consent: invitation.consent,
      });
      await session.readCohorts();
      location.replace(cohortLink(slug));
    } catch (error) {
      if (!(error instanceof api.ApiError)) throw error;
      problem.textContent = Object.values(error.body.fields ?? {}).flat().join(" ") || error.message;
    } finally {
      send.ariaDisabled = null;
    }
  }

  const idField = h(
    "label",
    invitation.pay ? "Your participant id" : "Your student id, as your school has it",
    h("input", { name: "id", maxlength: 255, required: !known, autocomplete: "off" }),
  );
  const who = session.me
    ? h("p.aside", h("span", "You are joining as ", h("strong", h("bdi", session.me.name)), "."))
    : h(
        "p.aside",
        "You will join as a guest, in this browser alone.",
        button(".link", showRegistration, "Choose a name"),
        button(".link", showSignIn, "I have an account"),
      );
  const content = h(
    "div.page.narrow",
    h("header", h("p.eyebrow", "You are invited to"), h("h1", h("bdi", invitation.name))),
    h(
      "form.card.fields",
      { onsubmit },
      h("p.faint", windowInWords(invitation)),
      invitation.pay && h("p", payInWords(invitation.pay)),
      invitation.consent && [
        h("div.consent", { tabindex: 0, role: "group", "aria-label": "What you agree to" }, invitation.consent),
        h("label.agree", h("input", { type: "checkbox", name: "consented", required: !known }), "I have read this, and I agree."),
      ],
      ids.external_id ? h("p.faint", "Your id: ", h("code", ids.external_id)) : invitation.asks_for_id && !previewed && idField,
      previewed ? h("p", "This is a preview. Accept the task to take part.") : [who, problem, send],
    ),
  );
  return { title: `Join ${invitation.name}`, content };
}
