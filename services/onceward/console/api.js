// Calls to the public API, and what the signed-in token may do.

import { newUuid, operationsOf, scopesOf } from "./shared/openapi.js";

const TOKEN_ITEM = "onceward.token";
const WRITE_ATTEMPTS = 3;
// Past this, a person would rather be told than kept waiting.
const LONGEST_RETRY_SECONDS = 4;
// The Date header is no more exact than this.
const CLOCK_TOLERANCE_MS = 3000;

/** `me` as the API gives it, and the operations and kinds of record that this server has. */
export const session = { me: null, operations: new Map(), kinds: [] };

// A write whose outcome is unknown keeps its key, so pressing its button again cannot run it twice.
const unsettledKeys = new Map();
let clockSkewMs = 0;

export class ApiError extends Error {
  constructor(status, { code, message, requestId, details }, retryAfterSeconds = 0) {
    super(message);
    Object.assign(this, { status, code, requestId, details: details ?? {}, retryAfterSeconds });
  }

  get mayPass() {
    return [0, 429].includes(this.status) || this.status >= 500 || this.retryAfterSeconds > 0;
  }
}

/** The write has not run: it waits for someone to approve it. */
export class Held extends Error {
  constructor(approval) {
    super("Held for approval");
    this.approval = approval;
  }
}

export const token = () => sessionStorage.getItem(TOKEN_ITEM);
export const has = (scope) => session.me.scopes.includes(scope);
export const serverNow = () => Date.now() + clockSkewMs;
export const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

export function may(operation) {
  const scopes = scopesOf(operation);
  return scopes.length === 0 || scopes.some(has);
}

/** A template tag that keeps each value within one segment of a path. */
export const path = (parts, ...values) =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

export async function signIn(text) {
  const [me, document] = await Promise.all([get("/me", {}, text), get("/openapi.json", {}, text)]);
  const operations = new Map(operationsOf(document).map((each) => [each.operationId, each]));
  sessionStorage.setItem(TOKEN_ITEM, text);
  Object.assign(session, { me: me.data, operations, kinds: kindsIn([...operations.values()]) });
}

export function signOut() {
  sessionStorage.removeItem(TOKEN_ITEM);
  unsettledKeys.clear();
  session.me = null;
}

/** Every kind of record has a history, so those routes name the kinds. */
function kindsIn(operations) {
  const at = (method, route) => operations.find((o) => o.method === method && o.path === route);
  return operations.flatMap(({ operationId, path: route }) => {
    const [, name] = operationId.match(/^get_(\w+)_history$/) ?? [];
    const base = route.replace("/{id}/history", "");
    const list = name && at("get", base);
    if (!list) return [];
    const filters = list.parameters.map((p) => p.name).filter((p) => !/^(cursor|limit)$/.test(p));
    return [{ name, base, list, filters, erase: at("post", `${base}/{id}/erase`) }];
  });
}

export const kindNamed = (name) => session.kinds.find((kind) => kind.name === name);
export const recordRoute = (kind, id) => kind.base + path`/${id}`;

function urlOf(route, query = {}) {
  const pairs = Object.entries(query)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => value != null && value !== "");
  return `v1${route}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
}

async function send(url, options, bearer = token()) {
  const headers = { ...options.headers, Authorization: `Bearer ${bearer}` };
  const response = await fetch(url, { ...options, headers, cache: "no-store" }).catch(() => {
    const orFile =
      options.body instanceof File ? ", or the file has changed since you chose it" : "";
    throw new ApiError(0, { message: `The server did not answer${orFile}.` });
  });
  const skew = Date.parse(response.headers.get("date")) - Date.now();
  clockSkewMs = Math.abs(skew) > CLOCK_TOLERANCE_MS ? skew : 0;
  if (response.ok) return response;
  if (response.status === 401 && session.me && bearer === token())
    dispatchEvent(new Event("refused"));
  // A proxy's own error page is not JSON.
  const { error } = await response.json().catch(() => ({}));
  const fallback = { message: `The server answered ${response.status}.` };
  throw new ApiError(
    response.status,
    error ?? fallback,
    Number(response.headers.get("retry-after")),
  );
}

/** Returns the whole body: `data`, and a list's `nextCursor`. */
export const get = async (route, query, bearer) =>
  (await send(urlOf(route, query), {}, bearer)).json();
export const read = async (route, query) => (await get(route, query)).data;

/** Like `read`, but null where there is no such thing or this token may not see it. */
export const peek = (route, query) =>
  read(route, query).catch((error) => {
    if (error.mayPass === false && error.status !== 401) return null;
    throw error;
  });

/** Sends a write with a key, and again with the same key while its failure may pass. */
export async function write(method, route, { query, json, file } = {}) {
  const url = urlOf(route, query);
  const request = JSON.stringify([method, url, json, file?.name, file?.size, file?.lastModified]);
  if (!unsettledKeys.has(request)) unsettledKeys.set(request, newUuid());
  const headers = { "Idempotency-Key": unsettledKeys.get(request) };
  if (json) headers["Content-Type"] = "application/json";
  const bearer = token(); // A key belongs to its token, whoever signs in meanwhile.
  const options = { method, headers, body: json ? JSON.stringify(json) : file };
  try {
    const { data } = await (await retrying(() => send(url, options, bearer))).json();
    unsettledKeys.delete(request);
    if (data.approval && !data.id) throw new Held(data.approval);
    return data;
  } catch (error) {
    if (error.mayPass === false) unsettledKeys.delete(request);
    throw error;
  }
}

async function retrying(attempt) {
  for (let count = 1; ; count++) {
    try {
      return await attempt();
    } catch (error) {
      const seconds = error.retryAfterSeconds || count;
      if (!error.mayPass || count === WRITE_ATTEMPTS || seconds > LONGEST_RETRY_SECONDS)
        throw error;
      await sleep(seconds);
    }
  }
}

/** Saves an answer as a file. A plain link could not carry the token, except in its URL. */
export async function download(route, query, name) {
  const href = URL.createObjectURL(await (await send(urlOf(route, query), {})).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  sleep(60).then(() => URL.revokeObjectURL(href));
}
