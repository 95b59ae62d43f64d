// Which column of a file gives which field, and a person's corrections to that.

import { h } from "./shared/dom.js";
import { code, quiet, select, table } from "./parts.js";

// No field has a colon in its name.
const IGNORE = ":ignore";
const KEEP = ":keep:";

/** The fields that a row of this operation can give. */
export function fieldsTakenBy({ parameters, requestBody }) {
  const isKey = ({ name, required }) => name === "Idempotency-Key" && required;
  const body = requestBody?.content["application/json"].schema.properties ?? {};
  return [
    ...parameters.filter((each) => each.in === "path").map(({ name }) => ({ name })),
    ...parameters.filter(isKey).map(() => ({ name: "key" })),
    ...Object.entries(body).map(([name, schema]) => ({ name, isMap: schema.type === "object" })),
  ];
}

function targetOf({ fields = {}, leftovers = [], leftoverField }, header) {
  if (leftovers.includes(header)) return `${leftoverField}.${header}`;
  return Object.keys(fields)
    .filter((name) => fields[name].includes(header))
    .join(" and ");
}

export const mappingTable = (file) =>
  table(
    ["Column", "Gives"],
    [
      ...file.headers.map((header) => {
        const target = targetOf(file, header);
        return [header, target ? code(target) : quiet("ignored")];
      }),
      ...Object.entries(file.constants).map(([name, text]) => [
        quiet(`Always “${text}”`),
        code(name),
      ]),
    ],
  );

/** `choices` maps a column to what the person chose for it, and is changed in place. */
export function mappingEditor(file, fields, choices) {
  const options = fields.map(({ name, isMap }) =>
    isMap ? [KEEP + name, `${name}, under the column's name`] : [name, name],
  );
  const picker = (header) => {
    const found = choices.has(header)
      ? "Automatic"
      : `${targetOf(file, header) || "Not used"} (automatic)`;
    const oninput = ({ target }) =>
      target.value ? choices.set(header, target.value) : choices.delete(header);
    const properties = { name: `column:${header}`, value: choices.get(header) ?? "", oninput };
    return h(
      "label",
      {},
      h("bdi", {}, header),
      select(properties, [["", found], ...options, [IGNORE, "Ignore this column"]]),
    );
  };
  return h("div", { className: "fields" }, file.headers.map(picker));
}

/** The choices as the API's `map` rules. Columns that were given one field are joined. */
export function rulesOf(choices, headers) {
  const chosen = headers.filter((header) => choices.has(header));
  return [...Map.groupBy(chosen, (header) => choices.get(header))].flatMap(([choice, group]) => {
    if (choice === IGNORE) return group.map((header) => `ignore:${header}`);
    if (!choice.startsWith(KEEP)) return `${choice}=${group.join(",")}`;
    // A rule's field ends at its first "=", and ":=" would make the column's name a constant.
    const member = (header) => header.replace(/=|:$/g, " ").trim();
    return group.map((header) => `${choice.slice(KEEP.length)}.${member(header)}=${header}`);
  });
}
