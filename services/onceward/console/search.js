// One box for a request id, a key, a record's id, or a unique value such as an email.

import { h } from "./shared/dom.js";
import { scopesOf } from "./shared/openapi.js";
import { has, kindNamed, may, path, peek, recordRoute, session } from "./api.js";
import {
  badge,
  card,
  code,
  empty,
  facts,
  field,
  form,
  heading,
  link,
  note,
  requestLink,
  row,
  table,
  time,
} from "./parts.js";
import { nameOf, spaced, titled } from "./words.js";

const ID = /^[0-9a-f]{27}$/i;

export async function searchPage(view, { text = "", token }) {
  const [key, ...lists] = await Promise.all([
    peek("/keys", { key: text, token }),
    ...(ID.test(text) ? byId(text.toLowerCase()) : byValue(text)),
  ]);
  const hits = lists.flat().filter(Boolean);
  const isKey = key && key.state !== "unknown";
  if (hits.length === 1 && !isKey) {
    if (!view.signal.aborted) location.replace(`#${hits[0].route}`);
    return;
  }
  view.show(
    heading("Search", { below: ["For ", code(text)] }),
    hits.length > 0 &&
      table(
        ["Found", "Kind"],
        hits.map((hit) => [link(hit.route, hit.name), hit.kind]),
      ),
    isKey && keyCard(key),
    !isKey && hits.length === 0 && nothing(),
    !isKey && has("audit:read") && othersKey(view, text, token),
  );
}

const recordHit = (kind, id, record) => ({
  kind: titled(kind.name),
  name: nameOf(record) || id,
  route: path`/records/${kind.name}/${id}`,
});
const readable = () => session.kinds.filter((kind) => may(kind.list));

function byId(id) {
  const own = Object.entries({ requests: "Request", jobs: "Job", approvals: "Approval" });
  return [
    ...own.map(async ([section, kind]) => {
      const route = `/${section}/${id}`;
      return (await peek(route)) && { kind, name: id, route };
    }),
    has("audit:read") ? inLog(id) : inStates(id),
  ];
}

/** The log knows deleted records too. */
async function inLog(id) {
  const [event] = (await peek("/events", { recordId: id, limit: 1 })) ?? [];
  const kind = kindNamed(event?.kind);
  return kind && recordHit(kind, id);
}

const inStates = (id) =>
  Promise.all(
    readable().map(async (kind) => {
      const record = await peek(recordRoute(kind, id));
      return record && recordHit(kind, id, record);
    }),
  );

const byValue = (text) =>
  readable().flatMap((kind) =>
    kind.filters.map(async (filter) => {
      const records = (await peek(kind.base, { [filter]: text })) ?? [];
      return records.map((record) => recordHit(kind, record.id, record));
    }),
  );

function keyCard({ state, status, requestId, expiresAt }) {
  return card(
    "Idempotency key",
    facts([
      ["State", badge(state)],
      ["Answer", status],
      ["Request", requestLink(requestId)],
      ["Kept until", state === "stored" && (time(expiresAt) ?? "For ever")],
    ]),
  );
}

function nothing() {
  const unread = session.kinds.filter((kind) => !may(kind.list));
  const missing = new Set(unread.flatMap((kind) => scopesOf(kind.list)));
  if (!has("audit:read")) missing.add("audit:read");
  const filters = new Set(session.kinds.flatMap((kind) => kind.filters).map(spaced));
  return empty(
    "Nothing found",
    `Search matches a whole id, key or ${[...filters].join(" or ")}.`,
    missing.size > 0 && ` It could not look where ${[...missing].join(", ")} would let it.`,
  );
}

function othersKey(view, text, token) {
  const submit = (values) => view.go(path`/search?text=${text}&token=${values.token.trim()}`);
  return card(
    "Another token's key?",
    note("A key belongs to the token that sent it. A trace or a history gives that token's id."),
    form(
      {},
      submit,
      row(
        field(
          "Token id",
          h("input", {
            name: "token",
            value: token,
            required: true,
            pattern: "\\s*[0-9a-f]{27}\\s*",
          }),
        ),
        h("button", {}, "Look up"),
      ),
    ),
  );
}
