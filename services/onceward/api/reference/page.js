// Shows an OpenAPI document. All of its text goes in as text nodes, never as markup.

import { h, prose } from "./shared/dom.js";
import { newUuid, operationsOf, scopesOf } from "./shared/openapi.js";

const $ = (selector) => document.querySelector(selector);
const LIMITS = {
  minimum: "at least",
  exclusiveMinimum: "above",
  maximum: "at most",
  maxLength: "length up to",
  default: "default",
};
let api;

// Schemas

const resolve = (schema) =>
  schema.$ref ? api.components.schemas[schema.$ref.split("/").pop()] : schema;
const choices = (schema) => schema.anyOf ?? schema.oneOf;

function typeOf(schema) {
  const own = resolve(schema);
  if (own.enum) return own.enum.map((value) => JSON.stringify(value)).join(" | ");
  if ("const" in own) return JSON.stringify(own.const);
  if (schema.$ref) return own.title ?? "object";
  if (choices(own)) return choices(own).map(typeOf).join(" | ");
  if (own.items) return `list of ${typeOf(own.items)}`;
  if (own.additionalProperties?.type) return `map of ${typeOf(own.additionalProperties)}`;
  return own.format ?? [own.type ?? "any"].flat().join(" | ");
}

function objectsIn(schema) {
  const own = resolve(schema);
  if (own.properties) return [own];
  return (choices(own) ?? (own.items ? [own.items] : [])).flatMap(objectsIn);
}

// Filled in when it is first opened, since a schema may contain itself.
function folded(title, fill) {
  const details = h("details", {}, h("summary", {}, title));
  details.addEventListener("toggle", () => details.append(...[fill()].flat()), { once: true });
  return details;
}

function row(name, schema, notes, description) {
  const limits = Object.entries(LIMITS)
    .filter(([word]) => word in schema)
    .map(([word, label]) => `${label} ${JSON.stringify(schema[word])}`);
  return h("tr", {},
    h("td", {}, h("code", {}, name), h("br"), h("small", {}, notes.filter(Boolean).join(", "))),
    h("td", {},
      h("span", { className: "type" }, [typeOf(schema), ...limits].join(", ")),
      prose(description),
      objectsIn(schema).map((inner) => folded(inner.title ?? "Fields", () => fields(inner)))));
}

function fields(object, markRequired = false) {
  const rows = Object.entries(object.properties).map(([name, schema]) => {
    const required = markRequired && object.required?.includes(name);
    return row(name, schema, [required && "required"], schema.description);
  });
  return h("table", {}, rows);
}

function blank(schema) {
  const own = resolve(choices(schema)?.[0] ?? schema);
  if (!own.properties) return { string: "", array: [], object: {}, boolean: false }[own.type] ?? 0;
  const names = own.required ?? Object.keys(own.properties);
  return Object.fromEntries(names.map((name) => [name, blank(own.properties[name])]));
}

// Trying a request

async function send({ method, path, parameters }, inputs, body) {
  const headers = { Authorization: `Bearer ${$("#token").value.trim()}` };
  const query = new URLSearchParams();
  parameters.forEach(({ name, in: place, schema }, i) => {
    const { value } = inputs[i];
    if (!value) return;
    if (place === "path") path = path.replace(`{${name}}`, encodeURIComponent(value));
    else if (place === "header") headers[name] = value;
    else for (const item of schema.items ? value.split("\n") : [value]) query.append(name, item);
  });
  if (body && !body.files) headers["Content-Type"] = "application/json";
  const response = await fetch(`${$("#dialect").value}${path}?${query}`, {
    method: method.toUpperCase(),
    headers,
    body: body?.files?.[0] ?? body?.value,
  });
  const isJson = response.headers.get("content-type") === "application/json";
  const text = isJson ? JSON.stringify(await response.json(), null, 2) : await response.text();
  const shown = [...response.headers].filter(([name]) => !/^(content-|date$)/.test(name));
  return [`HTTP ${response.status}`, ...shown.map((pair) => pair.join(": ")), "", text].join("\n");
}

function trial(operation, json) {
  const inputs = operation.parameters.map(({ name, required, schema }) =>
    h(schema.items ? "textarea" : "input", {
      required,
      placeholder: schema.items ? "One on each line" : "",
      value: name === "Idempotency-Key" ? newUuid() : "",
    }));
  // Sent as they stand, blank fields in an update would clear the record's own.
  const start = json && operation.method !== "patch" ? blank(json) : {};
  const body = json
    ? h("textarea", { rows: 9, spellcheck: false, value: JSON.stringify(start, null, 2) })
    : operation.requestBody && h("input", { type: "file", required: true });
  const output = h("pre", { role: "status" });
  const onsubmit = async (event) => {
    event.preventDefault();
    output.textContent = await send(operation, inputs, body).catch(String);
  };
  return h("form", { onsubmit },
    inputs.map((input, i) => h("label", {}, operation.parameters[i].name, input)),
    body && h("label", {}, "Body", body),
    h("button", {}, "Send"),
    output);
}

// The page

function section(operation) {
  const { method, path, parameters, requestBody, responses } = operation;
  const json = requestBody?.content["application/json"]?.schema;
  const scope = scopesOf(operation).join(" or ");
  const outcomes = Object.entries(responses);
  const errors = outcomes.filter(([status]) => status >= "4");
  const shapeOf = ({ content }) => content["application/json"]?.schema;
  const answer = (response) => [
    ...prose(response.description),
    ...objectsIn(shapeOf(response) ?? {}).map((object) => fields(object)),
  ];
  return h("section", { id: operation.operationId },
    h("h2", {}, operation.summary),
    h("p", { className: "route" },
      h("b", { className: `method ${method}` }, method.toUpperCase()), api.servers[0].url + path),
    prose(operation.description),
    scope && h("p", {}, h("small", {}, "Scope "), h("code", {}, scope)),
    parameters.length > 0 && [
      h("h3", {}, "Parameters"),
      h("table", {}, parameters.map((p) =>
        row(p.name, p.schema, [p.in, p.required && "required"], p.description))),
    ],
    requestBody && [h("h3", {}, "Body"), prose(requestBody.description), json && fields(json, true)],
    outcomes.filter(([status]) => status < "4").map(([status, response]) =>
      folded(`Answer, ${status}`, () => answer(response))),
    folded("Errors", () => h("table", {}, errors.map(([status, { description }]) =>
      h("tr", {}, h("td", {}, status), h("td", {}, prose(description)))))),
    folded("Try it", () => trial(operation, json)));
}

function filter() {
  const wanted = $("#find").value.trim().toLowerCase();
  for (const link of document.querySelectorAll("nav a")) {
    const hidden = !`${link.textContent} ${link.hash} ${link.title}`.toLowerCase().includes(wanted);
    link.hidden = document.getElementById(link.hash.slice(1)).hidden = hidden;
  }
}

async function show() {
  const source = `${$("#dialect").value}/openapi.json`;
  api = await (await fetch(source)).json();
  const operations = operationsOf(api);
  const groups = Map.groupBy(operations, ({ tags }) => tags[0]);
  $("nav").replaceChildren(...[...groups].map(([tag, members]) =>
    h("div", {}, h("h3", {}, tag), members.map(({ operationId, summary, path }) =>
      h("a", { href: `#${operationId}`, title: path }, summary)))));
  $("main").replaceChildren(
    h("header", {},
      h("h2", {}, api.info.title),
      prose(api.info.description),
      h("p", {}, h("a", { href: source }, "The OpenAPI document")),
      folded("What every error holds", () => fields(api.components.schemas["Onceward.Error"]))),
    ...operations.map(section));
  filter();
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}

const load = () =>
  show().catch((error) => $("main").replaceChildren(`The document did not load: ${error}`));
$("#dialect").addEventListener("change", load);
$("#find").addEventListener("input", filter);
load();
