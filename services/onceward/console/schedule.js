// A job's schedule, as a form and in words.

import { h } from "./shared/dom.js";
import { field, fieldGrid, select } from "./parts.js";
import { count, moment } from "./words.js";

const TIMES = ["startAt", "finishBy"];
const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** An instant as a `datetime-local` control holds it: on this device's clock. */
function local(time) {
  const date = new Date(time);
  return time && new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function scheduleFields(schedule = {}) {
  const input = (name, properties) => h("input", { name, value: schedule[name], ...properties });
  const instant = (name) => input(name, { type: "datetime-local", value: local(schedule[name]) });
  const zone = schedule.timeZone ?? ownZone;
  const zones = new Set([zone, "UTC", ...Intl.supportedValuesOf("timeZone")]);
  return fieldGrid(
    field("Start at, your time", instant("startAt")),
    field("Spread evenly until", instant("finishBy")),
    field(
      "Rows a minute, at most",
      input("perMinute", { type: "number", min: 1, placeholder: "No limit" }),
    ),
    field("Only in these hours", input("hours", { placeholder: "Such as 09:00-17:00" })),
    field("Only on these days", input("days", { placeholder: "Such as mon-fri" })),
    field(
      "Time zone of those",
      select(
        { name: "timeZone" },
        [...zones].map((each) => [each, each]),
      ),
    ),
  );
}

/** Turns the form's values into the API's. A time that was not touched keeps its seconds. */
export function scheduleOf(values, before = {}) {
  const [hours, days] = [values.hours.trim() || null, values.days.trim() || null];
  const instant = (name) => {
    if (!values[name]) return null;
    return values[name] === local(before[name])
      ? before[name]
      : new Date(values[name]).toISOString();
  };
  return {
    ...Object.fromEntries(TIMES.map((name) => [name, instant(name)])),
    perMinute: values.perMinute ? Number(values.perMinute) : null,
    hours,
    days,
    timeZone: hours || days ? values.timeZone : null,
  };
}

export function scheduleInWords({ startAt, finishBy, perMinute, hours, days, timeZone }) {
  const parts = [
    startAt && `from ${moment(startAt)}`,
    finishBy && `spread until ${moment(finishBy)}`,
    perMinute && `at most ${count(perMinute, "row")} a minute`,
    (hours || days) && ["only", days, hours, `in ${timeZone}`].filter(Boolean).join(" "),
  ];
  return parts.filter(Boolean).join(", ") || "as fast as it can";
}
