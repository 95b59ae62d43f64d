// Numbers, times and names as people read them.

const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];
const dateAndTime = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "medium",
});

export const number = (value) => value.toLocaleString();
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const moment = (time) => dateAndTime.format(new Date(time));
export const clock = (time) => new Date(time).toLocaleTimeString([], { timeStyle: "short" });
export const milliseconds = (ms) => `${ms.toFixed(ms < 100 ? 1 : 0)} ms`;

/** `pass_type` and `pass-type` become "pass type". */
export const spaced = (name) => name.replace(/[_\-/.]+/g, " ").trim();
export const titled = (name) => spaced(name).replace(/^./, (letter) => letter.toUpperCase());

export function span(seconds) {
  const [unit, size] = UNITS.find(([, each]) => seconds >= each) ?? UNITS.at(-1);
  return count(Math.round(seconds / size), unit);
}

export function relative(time, now) {
  const seconds = (new Date(time) - now) / 1000;
  if (Math.abs(seconds) < 2) return "now";
  return seconds > 0 ? `in ${span(seconds)}` : `${span(-seconds)} ago`;
}

export const isBlank = (value) =>
  value == null || value === "" || (typeof value === "object" && Object.keys(value).length === 0);

/** Any JSON value, on one line. */
export function plain(value) {
  if (value === null || typeof value !== "object") return String(value ?? "");
  const inner = (each) => (each && typeof each === "object" ? `(${plain(each)})` : plain(each));
  if (Array.isArray(value)) return value.map(inner).join(", ");
  return Object.entries(value)
    .map(([name, each]) => `${name}: ${inner(each)}`)
    .join(", ");
}

const BOOKKEEPING = ["id", "version", "createdAt", "updatedAt"];
export const ownFields = (record) =>
  Object.entries(record ?? {}).filter(([name]) => !BOOKKEEPING.includes(name));

/** What to call a record of any kind, or "" if it has nothing like a name. */
export function nameOf(record) {
  const { firstName, lastName, name, title, email, phone } = record ?? {};
  return plain([firstName, lastName].filter(Boolean).join(" ") || name || title || email || phone);
}
