// The public API, and the token that this browser holds for it.

import { scoped } from "./scope.js";

const ROOT = "/api/v1/";
const TOKEN = "loopwright.token";
const PATIENCE_MS = 30_000;
const LARGEST_PAGE = 500;

/** The API's {code, detail}, with its status. A status of 0 means that no answer came. */
export class ApiError extends Error {
  constructor(status, body, retryAfter = 0) {
    super(body.detail);
    Object.assign(this, { status, body, retryAfter });
  }

  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }

  /** Only the API's own word shows that a token will never work again. A proxy, too, can answer 401. */
  get revoked() {
    return this.body.code === "authentication_failed";
  }

  get banned() {
    return this.body.code === "banned";
  }
}

export const token = () => localStorage.getItem(TOKEN);

export function keepToken(value) {
  if (value) localStorage.setItem(TOKEN, value);
  else localStorage.removeItem(TOKEN);
}

/** Sends "refused" when the server refuses the token that this browser holds. Its detail is the error. */
export const tokenNews = new EventTarget();

/** Calls back when another tab signs in or out. */
export function onTokenChange(listener) {
  addEventListener("storage", (event) => event.key === TOKEN && listener());
}

async function send(method, path, { body, headers = {}, as = token(), patience = PATIENCE_MS } = {}) {
  if (as) headers.Authorization = `Token ${as}`;
  if (body) headers["Content-Type"] = "application/json";
  const request = { method, headers, body: body && JSON.stringify(body), signal: AbortSignal.timeout(patience) };
  const response = await fetch(ROOT + scoped(path), request).catch(() => {
    throw new ApiError(0, { detail: "The server is not answering." });
  });
  if (response.ok) return response;
  const said = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  const error = new ApiError(response.status, said, Number(response.headers.get("Retry-After")));
  if (as && as === token() && (error.revoked || error.banned))
    tokenNews.dispatchEvent(new CustomEvent("refused", { detail: error }));
  throw error;
}

export async function get(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return (await send("GET", given.size ? `${path}?${given}` : path)).json();
}

const answer = (response) => (response.status === 204 ? null : response.json());

export const post = (path, body, headers) => send("POST", path, { body, headers }).then(answer);

export const remove = (path) => send("DELETE", path);

/** For signing in, where a refusal is of the password and says nothing of the token. */
export const postAsNobody = (path, body) => send("POST", path, { body, as: null }).then(answer);

export const me = (patience) => send("GET", "me/", { patience }).then(answer);

export const revoke = (as) => send("DELETE", "tokens/current/", { as });

/** Gives the new recovery code. */
export const setPassword = async (body) => (await send("POST", "me/password/", { body })).headers.get("Recovery-Code");

export const file = async (path) => (await send("GET", path)).blob();

/** The page at a list's `next`. Its host is ignored, since a proxy may have hidden the one that we know. */
function follow(next) {
  const { pathname, search } = new URL(next);
  return get(pathname.slice(ROOT.length) + search);
}

/** A list as one page, with at least `most` items in its `field` if it has so many. */
export async function getPage(path, query, most, field = "results") {
  const page = await get(path, { ...query, limit: Math.min(most, LARGEST_PAGE) });
  while (page.next && page[field].length < most) {
    const later = await follow(page.next);
    page[field].push(...later[field]);
    page.next = later.next;
  }
  return page;
}

export const getAll = async (path, query = {}) => (await getPage(path, query, Infinity)).results;

/** A route of a level, in the pool that is on show. */
export const levelPath = ({ slug, rehearsal }, route = "") =>
  `levels/${encodeURIComponent(slug)}/${route}${rehearsal ? "?rehearsal=true" : ""}`;

const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Queues an assertion. If an answer is lost it asks again under the same key, so that it is stored once. */
export async function submit(level, loop, text) {
  const key = randomKey();
  for (let attempt = 1; ; attempt++) {
    try {
      return await post(levelPath(level, "assertions/"), { text, loop }, { "Idempotency-Key": key });
    } catch (error) {
      if (!error.passing || error.status === 429 || attempt === 3) throw error;
      await new Promise((resolve) => setTimeout(resolve, 500 * attempt));
    }
  }
}
