// The records of one kind, a page at a time.

import { scopesOf } from "./shared/openapi.js";
import { get, kindNamed, may, path, peek, session } from "./api.js";
import {
  code,
  empty,
  heading,
  link,
  needs,
  pager,
  recordLink,
  table,
  tabs,
  time,
  value,
} from "./parts.js";
import { isBlank, nameOf, ownFields, spaced, titled } from "./words.js";

const PAGE_RECORDS = 50;
const SHOWN_FIELDS = 3;
const NAME_FIELDS = ["firstName", "lastName", "name", "title"];

export async function recordsPage(view, query, name) {
  const readable = session.kinds.filter((each) => may(each.list));
  const kind = kindNamed(name) ?? (await firstInUse(readable)) ?? readable[0] ?? session.kinds[0];
  const route = path`/records/${kind.name}`;
  const top = [
    heading("Records"),
    tabs(
      "Kinds",
      session.kinds.map((each) => [titled(each.base), path`/records/${each.name}`, each === kind]),
    ),
  ];
  if (!may(kind.list))
    return view.show(top, needs(scopesOf(kind.list)[0], `Listing ${spaced(kind.base)}`));

  const { data, nextCursor } = await get(kind.base, { limit: PAGE_RECORDS, cursor: query.cursor });
  if (data.length === 0) {
    const advice = ["Send one to the API, or ", link("/import", "import a file"), "."];
    return view.show(top, empty(`No ${spaced(kind.base)} yet`, advice));
  }
  const fields = shownFields(data);
  view.show(
    top,
    table(
      [titled(kind.name), ...fields, "Changed"],
      data.map((record) => [
        recordLink(kind.name, record.id, nameOf(record) || code(record.id)),
        ...fields.map((each) => value(record[each])),
        time(record.updatedAt),
      ]),
    ),
    pager(route, query, nextCursor),
  );
}

async function firstInUse(kinds) {
  const firsts = await Promise.all(kinds.map((kind) => peek(kind.base, { limit: 1 })));
  // Any kind that the plan includes is better than one that it lacks.
  return kinds.find((_, i) => firsts[i]?.length) ?? kinds.find((_, i) => firsts[i]);
}

/** The first fields that tell these records apart. */
function shownFields(records) {
  const filled = records.flatMap(ownFields).filter(([, each]) => !isBlank(each));
  const names = [...new Set(filled.map(([name]) => name))];
  return names.filter((name) => !NAME_FIELDS.includes(name)).slice(0, SHOWN_FIELDS);
}
