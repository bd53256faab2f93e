// Asking how the rows take the text being typed. Only the answer to the latest text is ever shown.

import * as api from "../api.js";

const PAUSE_MS = 160;
const RETRY_SECONDS = 3;

export class Previewer {
  #slug;
  #show;
  #latest = null;
  #timer = null;
  #notBefore = 0;

  /** `show` gets the API's answer, or {trouble: a sentence}, or null while there is no text. */
  constructor(slug, show, signal) {
    this.#slug = slug;
    this.#show = show;
    signal.addEventListener("abort", () => this.#forget());
  }

  ask(trial) {
    this.#forget();
    if (!trial.text.trim()) return this.#show(null);
    this.#latest = trial;
    this.#timer = setTimeout(() => this.#send(trial), Math.max(PAUSE_MS, this.#notBefore - Date.now()));
    if (this.#notBefore > Date.now()) this.#show({ trouble: "The preview is resting. You can still submit." });
  }

  #forget() {
    clearTimeout(this.#timer);
    this.#latest = null;
  }

  async #send(trial) {
    let answer;
    try {
      answer = await api.post(`levels/${this.#slug}/preview/`, { ...trial, draft: true });
    } catch (error) {
      if (error.passing) this.#notBefore = Date.now() + 1000 * (error.retryAfter || RETRY_SECONDS);
      if (error.passing && trial === this.#latest) this.ask(trial);
      answer = { trouble: error.message };
    }
    if (trial === this.#latest) this.#show({ ...answer, text: trial.text });
  }
}
