// The public API, and the token that this browser holds for it.

const ROOT = "/api/v1/";
const TOKEN = "loopwright.token";
const PATIENCE_MS = 30_000;

/** The API's {code, detail}, with its status. A status of 0 means that no answer came. */
export class ApiError extends Error {
  constructor(status, body, retryAfter = 0) {
    super(body.detail);
    Object.assign(this, { status, body, retryAfter });
  }

  get passing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export const token = () => localStorage.getItem(TOKEN);

export function keepToken(value) {
  if (value) localStorage.setItem(TOKEN, value);
  else localStorage.removeItem(TOKEN);
}

/** Calls back when another tab signs in or out. */
export function onTokenChange(listener) {
  addEventListener("storage", (event) => event.key === TOKEN && listener());
}

async function send(method, path, body, headers = {}) {
  if (token()) headers.Authorization = `Token ${token()}`;
  if (body) headers["Content-Type"] = "application/json";
  const request = { method, headers, body: body && JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) };
  const response = await fetch(ROOT + path, request).catch(() => {
    throw new ApiError(0, { detail: "The server is not answering." });
  });
  if (response.ok) return response;
  const error = await response.json().catch(() => ({ detail: `The server answered ${response.status}.` }));
  throw new ApiError(response.status, error, Number(response.headers.get("Retry-After")));
}

export async function get(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return (await send("GET", given.size ? `${path}?${given}` : path)).json();
}

export async function post(path, body, headers) {
  const response = await send("POST", path, body, headers);
  return response.status === 204 ? null : response.json();
}

export const remove = (path) => send("DELETE", path);

export const file = async (path) => (await send("GET", path)).blob();

/** The page at a list's `next`. Its host is ignored, since a proxy may have hidden the one that we know. */
export function follow(next) {
  const { pathname, search } = new URL(next);
  return get(pathname.slice(ROOT.length) + search);
}

export async function getAll(path, query = {}) {
  let page = await get(path, { ...query, limit: 500 });
  const results = page.results;
  while (page.next) {
    page = await follow(page.next);
    results.push(...page.results);
  }
  return results;
}

const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** Queues an assertion. If an answer is lost it asks again under the same key, so that it is stored once. */
export async function submit(slug, loop, text) {
  const key = randomKey();
  for (let attempt = 1; ; attempt++) {
    try {
      return await post(`levels/${slug}/assertions/`, { text, loop }, { "Idempotency-Key": key });
    } catch (error) {
      if (!error.passing || error.status === 429 || attempt === 3) throw error;
      await new Promise((resolve) => setTimeout(resolve, 500 * attempt));
    }
  }
}
