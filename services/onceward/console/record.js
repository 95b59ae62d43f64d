// One record: each change to it, and the record as any of them left it.

import { h } from "./shared/dom.js";
import { ApiError, get, has, kindNamed, may, path, read, recordRoute, write } from "./api.js";
import {
  badge,
  card,
  code,
  columns,
  empty,
  facts,
  field,
  heading,
  link,
  needs,
  note,
  quiet,
  recordLink,
  row,
  time,
  value,
} from "./parts.js";
import { ask, fill, toast } from "./view.js";
import {
  count,
  isBlank,
  moment,
  nameOf,
  number,
  ownFields,
  plain,
  spaced,
  titled,
} from "./words.js";

const PAGE_REVISIONS = 1000;

export async function recordPage(view, query, name, id) {
  const kind = kindNamed(name);
  if (!kind) throw new ApiError(404, { message: "There is no such kind of record." });
  const top = (record, state) =>
    heading(nameOf(record) || titled(name), {
      above: [link(path`/records/${name}`, titled(kind.base)), " / ", code(id)],
      beside: state && badge(state),
      actions: kind.erase && may(kind.erase) && state !== "erased" && eraseButton(view, kind, id),
    });

  if (!has("audit:read")) {
    const record = await read(recordRoute(kind, id));
    return view.show(
      top(record),
      columns(card("Now", fieldsOf(record)), needs("audit:read", "Its history")),
    );
  }

  const revisions = [];
  const box = h("div");
  let cursor;
  const more = async () => {
    const page = await get(`${recordRoute(kind, id)}/history`, { limit: PAGE_REVISIONS, cursor });
    revisions.push(...page.data);
    cursor = page.nextCursor;
    const last = revisions.at(-1);
    const state = last.type === "record.erased" ? "erased" : !last.record && "removed";
    const later = cursor && view.button("Load later changes", more);
    box.replaceChildren(history(revisions, later));
    view.show(top(revisions.findLast((each) => each.record)?.record, state), box);
  };
  await more();
}

export const fieldsOf = (record) =>
  facts(ownFields(record).map(([name, each]) => [name, value(each)]));

function eraseButton(view, kind, id) {
  const question = {
    title: `Erase this ${spaced(kind.name)}'s personal data?`,
    body: h(
      "p",
      {},
      "It goes from the log and from everything else that is stored, as does that of " +
        "other records of the same person. This cannot be undone.",
    ),
    verb: "Erase for good",
  };
  const erase = async () => {
    const { entries } = await write("POST", `${recordRoute(kind, id)}/erase`);
    toast(`Erased from ${count(entries, "entry", "entries")} of the log.`);
    view.reload();
  };
  return view.button("Erase…", () => ask(question, erase), { className: "danger" });
}

/** `later` is the button that loads the rest of a long history. */
function history(revisions, later) {
  const last = revisions.length - 1;
  const [state, changes] = [h("div"), h("ol", { className: "history", reversed: true })];
  const slider = h("input", { type: "range", min: 0, max: last, ariaLabel: "Step through time" });
  const date = h("input", { type: "datetime-local", step: 1 });
  const items = revisions.map((revision, i) => change(revision, () => stepTo(i)));
  const step = (by) => () => stepTo(Math.min(last, Math.max(0, slider.valueAsNumber + by)));

  function stepTo(index, isByDate = false) {
    if (!isByDate) date.value = "";
    slider.value = index;
    slider.ariaValueText =
      index < 0 ? null : `${revisions[index].type}, ${moment(revisions[index].time)}`;
    items.forEach((item, i) => (item.ariaCurrent = i === index ? "step" : null));
    const place = `Change ${number(index + 1)} of ${number(last + 1)}${later ? " so far, with later ones not loaded" : ""}`;
    if (index < 0) {
      fill(state, [empty("It did not exist yet", `It was made on ${moment(revisions[0].time)}.`)]);
    } else if (isByDate && later && index === last) {
      fill(state, [empty("That is past the changes loaded", "Load later changes to reach it.")]);
    } else {
      fill(state, [note(`${place} · `, time(revisions[index].time)), stateAfter(revisions[index])]);
    }
  }

  slider.oninput = () => stepTo(slider.valueAsNumber);
  date.oninput = () => {
    // Times are shown to the second, so one that is typed takes in the whole of its second.
    const end = Date.parse(date.value) + 1000;
    if (date.value)
      stepTo(
        revisions.findLastIndex((each) => Date.parse(each.time) < end),
        true,
      );
  };
  changes.append(...items.toReversed());
  stepTo(last);
  return columns(
    h(
      "div",
      { className: "sticky" },
      card(
        "The record",
        h(
          "div",
          { className: "stepper" },
          h("button", { onclick: step(-1) }, "Earlier"),
          slider,
          h("button", { onclick: step(1) }, "Later"),
        ),
        state,
        field("As it was at", date),
      ),
    ),
    card("History", later && row(later), changes),
  );
}

function stateAfter({ record, erased, type }) {
  if (record) return [fieldsOf(record), erased && note("Its personal fields were erased.")];
  if (erased || type === "record.erased") return empty("Erased", "Nothing personal is left of it.");
  return empty("Removed", "Step back to see what it held.");
}

function change(revision, choose) {
  const { type, token, tokenName, requestId, job, approval, position, erased } = revision;
  const origins = [
    job && recordLink("job", job, `job, row ${number(revision.row ?? 0)}`),
    approval && recordLink("approval", approval, "approval"),
    requestId && link(path`/requests/${requestId}`, "trace"),
    `position ${number(position)}`,
  ];
  return h(
    "li",
    {},
    row(
      h("button", { className: "plain", onclick: choose }, type),
      h("span", { title: token }, quiet("by "), tokenName || token || "an operator"),
      erased && badge("erased"),
    ),
    h(
      "small",
      {},
      time(revision.time),
      origins.filter(Boolean).map((each) => [" · ", each]),
    ),
    facts(
      revision.changes.map(({ field: name, before, after }) => [name, difference(before, after)]),
    ),
  );
}

function difference(before, after) {
  const [old, fresh] = [
    ["del", before],
    ["ins", after],
  ].map(([tag, each]) => !isBlank(each) && h(tag, {}, h("bdi", {}, plain(each))));
  return (old || fresh) && [old, old && fresh && quiet(" → "), fresh];
}
