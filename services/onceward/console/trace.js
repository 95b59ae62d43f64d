// What became of one request, as a timeline.

import { h } from "./shared/dom.js";
import { has, path, peek, read, session } from "./api.js";
import {
  badge,
  card,
  code,
  facts,
  heading,
  needs,
  note,
  quiet,
  recordLink,
  requestLink,
  table,
  time,
} from "./parts.js";
import { count, milliseconds, number, titled } from "./words.js";

const STAGES = [
  ["admitMs", "Admit", "Token, shape, rate windows and key", "blue"],
  ["queueMs", "Queue", "To a worker and back", "amber"],
  ["writeMs", "Write", "The transaction that decided it", "green"],
];
const SHOWN_EVENTS = 100;

export async function tracePage(view, query, id) {
  const trace = await read(path`/requests/${id}`);
  const events = await eventsOf(trace);
  const { token: own } = session.me;
  const tokenName = trace.token === own.id ? own.name : events?.[0]?.tokenName;
  const tone = trace.status < 400 ? "green" : "red";
  view.show(
    heading(titled(trace.operation ?? "request"), {
      above: ["Request ", code(trace.requestId)],
      beside: [
        badge(`${trace.status} ${trace.code ?? ""}`.trim(), tone),
        trace.replayOf && badge("replay", "blue"),
      ],
    }),
    facts([
      ["Received", time(trace.time)],
      ["Token", trace.token && [tokenName && `${tokenName} `, quiet(code(trace.token))]],
      ["Replay of", requestLink(trace.replayOf)],
    ]),
    card("Timeline", trace.stages ? timeline(trace) : note("Its timings are no longer kept.")),
    card("Written to the log", written(trace, events)),
  );
}

async function eventsOf({ positions, requestId }) {
  if (positions.length === 0 || !(has("audit:read") || has("events:read"))) return null;
  const limit = Math.min(positions.length, SHOWN_EVENTS);
  const events = await peek("/events", { after: positions[0] - 1, limit });
  return events?.filter((event) => event.requestId === requestId);
}

function timeline({ stages, durationMs }) {
  const spans = STAGES.map(([name, ...rest]) => [stages[name], ...rest]);
  const staged = spans.reduce((sum, [ms]) => sum + ms, 0);
  spans.push([durationMs - staged, "Answer", "Reading, and making the response", "grey"]);
  const percent = (ms) => `${(100 * ms) / Math.max(durationMs, staged)}%`;
  let start = 0;
  const step = ([ms, name, about, tone]) => {
    const style = `margin-left: ${percent(start)}; width: ${percent(ms)}`;
    start += ms;
    return h(
      "li",
      {},
      h("div", {}, h("b", {}, name), h("small", {}, about)),
      h("div", { className: "bar" }, h("span", { className: tone, style })),
      h("span", {}, milliseconds(ms)),
    );
  };
  return h(
    "ol",
    { className: "timeline" },
    spans.filter(([ms]) => ms >= 0.05).map(step),
    h("li", {}, h("b", {}, "In all"), h("span"), h("b", {}, milliseconds(durationMs))),
  );
}

function written({ positions, replayOf }, events) {
  if (replayOf) return note("Nothing. It got the first request's answer, and did not run again.");
  if (positions.length === 0) return note("Nothing.");
  if (!events?.length) {
    const extent = `${count(positions.length, "entry", "entries")}, from position ${number(positions[0])}.`;
    return [h("p", {}, extent), needs("audit:read", "Seeing them")];
  }
  return [
    table(
      ["Event", "Position", "Record"],
      events.map(({ position, type, kind, recordId }) => [
        code(type),
        number(position),
        recordId && recordLink(kind, recordId),
      ]),
    ),
    positions.length > events.length &&
      note(`And ${number(positions.length - events.length)} more.`),
  ];
}
