// The parts that pages are made of.

import { h } from "./shared/dom.js";
import { kindNamed, path, serverNow } from "./api.js";
import { isBlank, moment, plain, relative } from "./words.js";

const TONES = {
  green: ["done", "applied", "approved", "run", "stored"],
  blue: ["reading", "running", "scheduled"],
  amber: ["paused", "pending"],
  red: ["failed", "rejected", "erased"],
};

export const link = (route, ...children) => h("a", { href: `#${route}` }, children);
export const code = (text) => h("code", {}, text);
export const quiet = (...children) => h("span", { className: "quiet" }, children);
export const note = (...children) => h("p", { className: "quiet" }, children);
export const row = (...children) => h("div", { className: "row" }, children);
export const columns = (...children) => h("div", { className: "columns" }, children);
export const time = (at) => at && h("time", { dateTime: at, title: at }, moment(at));
export const value = (any) => (isBlank(any) ? quiet("—") : h("bdi", {}, plain(any)));
export const requestLink = (id) => id && link(path`/requests/${id}`, code(id));

export const ago = (at) =>
  at && h("time", { dateTime: at, title: moment(at) }, relative(at, serverNow()));

/** A link to whatever the log calls a record: one of a domain, a job or an approval. */
export function recordLink(kind, id, text = code(id)) {
  if (kindNamed(kind)) return link(path`/records/${kind}/${id}`, text);
  return ["job", "approval"].includes(kind) ? link(path`/${`${kind}s`}/${id}`, text) : text;
}

export function badge(text, tone = Object.keys(TONES).find((t) => TONES[t].includes(text))) {
  return h("span", { className: `badge ${tone ?? ""}` }, text);
}

export function heading(title, { above, beside, below, actions } = {}) {
  return h(
    "div",
    { className: "heading" },
    h(
      "div",
      {},
      h("div", { className: "above" }, above),
      row(h("h1", { tabIndex: -1 }, title), beside),
      below && note(below),
    ),
    h("div", { className: "row" }, actions),
  );
}

export const card = (title, ...children) =>
  h("section", { className: "card", ariaLabel: title }, h("h2", {}, title), children);

export const empty = (title, ...advice) =>
  h("div", { className: "empty" }, h("strong", {}, title), note(advice));

export const needs = (scope, what) =>
  empty("This token lacks a scope", `${what} needs `, code(scope), ".");

export const notice = (tone, ...children) =>
  h("div", { className: `notice ${tone}`, role: tone === "red" ? "alert" : "status" }, children);

export const loading = (text = "Loading…") =>
  h("p", { className: "loading", role: "status" }, text);

export function failure(error, ...after) {
  const faults = Object.entries(error.details?.errors ?? {});
  return notice(
    "red",
    h("strong", {}, error.message),
    faults.map(([field, messages]) => h("p", {}, code(field), `: ${messages.join("; ")}`)),
    error.retryAfterSeconds > 1 && h("p", {}, `Try again in ${error.retryAfterSeconds} seconds.`),
    error.requestId && note("Request ", requestLink(error.requestId)),
    after,
  );
}

/** Pairs of a name and its content. Those with no content are left out. */
export function facts(pairs) {
  const filled = pairs.filter(([, content]) => content || content === 0);
  return h(
    "dl",
    {},
    filled.map(([name, content]) => [h("dt", {}, name), h("dd", {}, content)]),
  );
}

/** On a narrow screen each row becomes a block, and each cell takes its column's name along. */
export function table(names, rows) {
  const cell = (content, i) => {
    const element = h("td", {}, h("div", {}, content));
    element.dataset.name = names[i];
    return element;
  };
  return h(
    "div",
    { className: "table" },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          names.map((name) => h("th", { scope: "col" }, name)),
        ),
      ),
      h(
        "tbody",
        {},
        rows.map((cells) => h("tr", {}, cells.map(cell))),
      ),
    ),
  );
}

export const figures = (triples) =>
  h(
    "dl",
    { className: "figures" },
    triples.map(([name, figure, tone]) =>
      h("div", {}, h("dt", { className: tone && `keyed ${tone}` }, name), h("dd", {}, figure)),
    ),
  );

/** A bar of `[amount, tone]` shares of a total. */
export function bar(label, total, shares) {
  const filled = shares.reduce((sum, [amount]) => sum + amount, 0);
  const aria = { role: "progressbar", ariaLabel: label, ariaValueMax: total, ariaValueNow: filled };
  return h(
    "div",
    { className: "bar", ...aria },
    shares.map(
      ([amount, tone]) =>
        amount > 0 && h("span", { className: tone, style: `width: ${(100 * amount) / total}%` }),
    ),
  );
}

export const tabs = (label, triples) =>
  h(
    "nav",
    { className: "tabs", ariaLabel: label },
    triples.map(([text, route, isCurrent]) =>
      h("a", { href: `#${route}`, ariaCurrent: isCurrent ? "page" : null }, text),
    ),
  );

/** Links between the pages of a list, which is at `route` with this query. */
export function pager(route, query, nextCursor) {
  const to = (cursor, text) => {
    const kept = Object.entries({ ...query, cursor }).filter(([, each]) => each);
    return h("a", { className: "button", href: `#${route}?${new URLSearchParams(kept)}` }, text);
  };
  return row(query.cursor && to(null, "First page"), nextCursor && to(nextCursor, "Next page"));
}

export const field = (label, control) => h("label", {}, label, control);
export const fieldGrid = (...fields) => h("div", { className: "fields" }, fields);

export const select = (properties, pairs) =>
  h(
    "select",
    properties,
    pairs.map(([choice, text]) => h("option", { value: choice }, text)),
  );

/** A form that never navigates. `submit` gets its controls' values by name. */
export function form(properties, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target)));
  };
  return h("form", { ...properties, onsubmit }, children);
}
