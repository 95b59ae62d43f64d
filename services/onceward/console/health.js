// How the workspace is faring, and the scheduled tasks.

import { h } from "./shared/dom.js";
import { has, path, read, write } from "./api.js";
import {
  ago,
  badge,
  bar,
  card,
  code,
  columns,
  facts,
  figures,
  heading,
  needs,
  notice,
  quiet,
  table,
} from "./parts.js";
import { toast } from "./view.js";
import { clock, count, number, span, titled } from "./words.js";

const REFRESH_SECONDS = 5;
const MINUTE_MS = 60_000;
const SERIES = [
  ["writes", "Writes", "green"],
  ["replays", "Replays", "blue"],
  ["refusals", "Refusals", "amber"],
  ["errors", "Errors", "red"],
];

export function healthPage(view) {
  if (!has("system:operate"))
    return view.show(heading("Health"), needs("system:operate", "This page"));
  return view.keepFresh(async () => {
    const [health, tasks] = await Promise.all([read("/health"), read("/tasks")]);
    view.show(
      heading("Health"),
      h("div", {}, alarms(health.queue)),
      card("The last hour", activity(health)),
      columns(
        card("Queue and projections", backlog(health)),
        card("Rate windows", windows(health)),
      ),
      card("Scheduled tasks", taskTable(view, tasks)),
    );
    return REFRESH_SECONDS;
  });
}

const alarms = ({ workers, frames }) => [
  workers === 0 &&
    notice("red", "No worker is running, so writes get 503. Start ", code("onceward worker"), "."),
  frames === null && notice("red", "NATS does not answer, so writes get 503."),
];

function activity({ activity: busy, time: now }) {
  const known = new Map(busy.map((minute) => [Date.parse(minute.minute), minute]));
  const end = Math.floor(Date.parse(now) / MINUTE_MS) * MINUTE_MS;
  const starts = Array.from({ length: 60 }, (_, i) => end - (59 - i) * MINUTE_MS);
  const total = (name) => busy.reduce((sum, minute) => sum + minute[name], 0);
  const peak = Math.max(
    0,
    ...busy.map((minute) => SERIES.reduce((sum, [name]) => sum + minute[name], 0)),
  );
  const column = (start) => {
    const amount = (name) => known.get(start)?.[name] ?? 0;
    const title = `${clock(start)}: ${SERIES.map(([name]) => `${number(amount(name))} ${name}`).join(", ")}`;
    return h(
      "div",
      { title },
      SERIES.map(
        ([name, , tone]) =>
          amount(name) > 0 &&
          h("span", { className: tone, style: `height: ${(100 * amount(name)) / peak}%` }),
      ),
    );
  };
  const scale = peak ? `At most ${number(peak)} a minute` : "No writes in the last hour";
  return [
    figures(
      [...SERIES, ["reads", "Reads"]].map(([name, label, tone]) => [
        label,
        number(total(name)),
        tone,
      ]),
    ),
    h("small", {}, scale),
    h(
      "div",
      { className: "chart", role: "img", ariaLabel: `Requests by minute. ${scale}.` },
      starts.map(column),
    ),
    h(
      "div",
      { className: "axis" },
      [0, 30, 59].map((i) => h("small", {}, clock(starts[i]))),
    ),
  ];
}

function backlog({ queue, projections, position }) {
  const lag = (entries) =>
    entries ? badge(`${number(entries)} behind`, "amber") : badge("up to date", "green");
  return [
    figures([
      ["Writes waiting", number(queue.writes)],
      ["Frames queued", queue.frames === null ? "?" : number(queue.frames)],
      ["Workers", number(queue.workers)],
    ]),
    facts([
      ["Log", count(position, "entry", "entries")],
      ...projections.map(({ name, entries }) => [titled(name), lag(entries)]),
    ]),
  ];
}

const windows = (health) =>
  health.windows.map(({ name, used, limit }) =>
    h(
      "div",
      { className: "meter" },
      h("span", {}, name),
      quiet(`${number(used)} of ${number(limit)}`),
      bar(name, limit, [
        [Math.min(used, limit), used >= limit ? "red" : used > 0.8 * limit ? "amber" : "blue"],
      ]),
    ),
  );

function taskTable(view, tasks) {
  const run = (name) => async () => {
    const { rows } = await write("POST", path`/tasks/${name}/run`);
    toast(`${name} dealt with ${count(rows, "row")}.`);
  };
  const lastRun = ({ running, lastRunAt, rows, failed }) => {
    if (running) return badge("running");
    if (!lastRunAt) return quiet("Not yet");
    return [ago(lastRunAt), " ", failed ? badge("failed") : quiet(`· ${count(rows, "row")}`)];
  };
  return table(
    ["Task", "Every", "Last run", "By hand"],
    tasks.map((task) => [
      [h("b", {}, task.name), h("br"), h("small", {}, task.description)],
      span(task.everySeconds),
      lastRun(task),
      view.button("Run now", run(task.name), { ariaLabel: `Run now: ${task.name}` }),
    ]),
  );
}
