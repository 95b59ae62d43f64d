// Held requests: what each would do, the time left, and deciding or running it.

import { h, prose } from "./shared/dom.js";
import { get, has, path, peek, read, recordRoute, serverNow, session, write } from "./api.js";
import {
  ago,
  badge,
  card,
  code,
  columns,
  empty,
  facts,
  heading,
  link,
  note,
  notice,
  pager,
  quiet,
  recordLink,
  table,
  tabs,
  time,
} from "./parts.js";
import { fieldsOf } from "./record.js";
import { ask, toast } from "./view.js";
import { nameOf, ownFields, titled } from "./words.js";

const DECIDE = "approvals:decide";
const STATES = ["pending", "approved", "run", "rejected", "expired"];
const PAGE_APPROVALS = 50;
const LIST_SECONDS = 5;
const OPEN_SECONDS = 3;

const isOpen = ({ state }) => state === "pending" || state === "approved";

export function approvalsPage(view, query) {
  const { state, cursor } = query;
  const top = [
    heading("Approvals", {
      below: !has(DECIDE) && [
        "Only this token's own. Seeing and deciding others needs ",
        code(DECIDE),
        ".",
      ],
    }),
    tabs("States", [
      ["All", "/approvals", !state],
      ...STATES.map((each) => [titled(each), `/approvals?state=${each}`, each === state]),
    ]),
  ];
  return withClock(view, async () => {
    const { data, nextCursor } = await get("/approvals", { state, cursor, limit: PAGE_APPROVALS });
    const draw = () =>
      view.show(top, data.length ? list(data) : none(), pager("/approvals", query, nextCursor));
    return [draw, LIST_SECONDS];
  });
}

const none = () =>
  empty(
    "No approvals here",
    "A token made with ",
    code("--needs-approval"),
    " waits here before it deletes, reverses, undoes or erases.",
  );

const list = (approvals) =>
  table(
    ["Request", "By", "State", "Time left", "Asked"],
    approvals.map((approval) => [
      link(path`/approvals/${approval.id}`, approval.summary),
      approval.requestedByName,
      badge(approval.state),
      isOpen(approval) ? timeLeft(approval) : quiet("—"),
      ago(approval.createdAt),
    ]),
  );

/** Draws each second, so that the time left runs down between requests. */
function withClock(view, load) {
  let draw;
  const timer = setInterval(() => draw?.(), 1000);
  return view
    .keepFresh(async () => {
      const [fresh, seconds] = await load();
      (draw = fresh)();
      return seconds;
    })
    .finally(() => clearInterval(timer));
}

function timeLeft({ expiresAt }) {
  const seconds = Math.max(0, Math.floor((Date.parse(expiresAt) - serverNow()) / 1000));
  const text = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  return h("b", { role: "timer" }, text);
}

export function approvalPage(view, query, id) {
  let context;
  return withClock(view, async () => {
    const approval = await read(path`/approvals/${id}`);
    if (context?.state !== approval.state) context = await contextOf(approval);
    return [() => view.show(details(view, approval, context)), isOpen(approval) && OPEN_SECONDS];
  });
}

/** The record that it concerns and the tokens' names, as far as this token may know them. */
async function contextOf({ id, state, operation, recordId, arguments: given }) {
  const route = session.operations.get(operation)?.path ?? "";
  const kind = session.kinds.find((each) => route.startsWith(`${each.base}/{id}`));
  const subject = recordId ?? given?.id;
  const [record, events] = await Promise.all([
    kind && subject && peek(recordRoute(kind, subject)),
    has("audit:read") && peek("/events", { recordId: id }),
  ]);
  const names = new Map((events || []).map((event) => [event.token, event.tokenName]));
  names.set(session.me.token.id, session.me.token.name);
  return { state, record, names, subject, kind: route.startsWith("/jobs/") ? "job" : kind?.name };
}

function details(view, approval, { record, names, subject, kind }) {
  const who = (token) => token && (names.get(token) || code(token));
  const given = Object.fromEntries(
    ownFields(approval.arguments).filter(([, each]) => each != null),
  );
  return [
    heading(approval.summary, {
      above: [link("/approvals", "Approvals"), " / ", code(approval.id)],
      beside: badge(approval.state),
      actions: actions(view, approval),
    }),
    h("div", {}, standing(approval)),
    columns(
      card(
        isOpen(approval) ? "What would happen" : "What was asked",
        prose(session.operations.get(approval.operation)?.description),
        facts([
          ["Operation", code(approval.operation)],
          [
            titled(kind ?? "record"),
            subject && recordLink(kind, subject, nameOf(record) || code(subject)),
          ],
        ]),
        fieldsOf(given),
        record && [h("h3", {}, "The record now"), fieldsOf(record)],
      ),
      card(
        "Decision",
        facts([
          ["Time left", isOpen(approval) && timeLeft(approval)],
          ["Asked by", approval.requestedByName],
          ["Asked", time(approval.createdAt)],
          ["Decided by", who(approval.decidedBy)],
          ["Expires", isOpen(approval) && time(approval.expiresAt)],
        ]),
      ),
    ),
  ];
}

const isOwn = (approval) => approval.requestedBy === session.me.token.id;

function standing(approval) {
  if (approval.state === "pending" && !has(DECIDE)) {
    return notice(
      "amber",
      "Nothing has run. Send this page's address to someone whose token has ",
      code(DECIDE),
      ".",
    );
  }
  return {
    approved: notice(
      "green",
      `Approved. It happens once ${isOwn(approval) ? "you run" : "its requester runs"} it.`,
    ),
    rejected: note("It was rejected, and can never run."),
    expired: note("Its time ran out before it ran. It has to be asked for again."),
  }[approval.state];
}

function actions(view, approval) {
  const send = (verb, done) => async () => {
    await write("POST", path`/approvals/${approval.id}/${verb}`);
    toast(done);
  };
  if (approval.state === "approved" && isOwn(approval)) {
    return view.button("Run it", send("run", "It has run."), { className: "primary" });
  }
  if (approval.state !== "pending" || !has(DECIDE)) return null;
  const question = {
    title: "Reject this request?",
    body: h("p", {}, `${approval.summary}. Once rejected, it can never run.`),
    verb: "Reject",
  };
  return [
    view.button("Reject…", () => ask(question, send("reject", "Rejected.")), {
      className: "danger",
    }),
    view.button("Approve", send("approve", "Approved."), { className: "primary" }),
  ];
}
