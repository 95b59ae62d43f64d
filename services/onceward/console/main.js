// Signing in, the frame round every page, and which page an address shows.

import { h } from "./shared/dom.js";
import { has, may, path, session, signIn, signOut, token } from "./api.js";
import { approvalPage, approvalsPage } from "./approvals.js";
import { healthPage } from "./health.js";
import { importPage } from "./import.js";
import { jobPage, jobsPage } from "./jobs.js";
import { code, empty, failure, field, form, heading, link, note, notice, tabs } from "./parts.js";
import { recordPage } from "./record.js";
import { recordsPage } from "./records.js";
import { searchPage } from "./search.js";
import { tracePage } from "./trace.js";
import { View, fill, toast } from "./view.js";

const PAGES = {
  search: searchPage,
  "requests/*": tracePage,
  records: recordsPage,
  "records/*": recordsPage,
  "records/*/*": recordPage,
  jobs: jobsPage,
  "jobs/*": jobPage,
  import: importPage,
  approvals: approvalsPage,
  "approvals/*": approvalPage,
  health: healthPage,
};
const SECTIONS = ["Records", "Jobs", "Approvals", "Health"];

const header = document.querySelector("header");
const main = document.querySelector("main");
const sections = h("div", { className: "sections" });
const search = h("input", {
  type: "search",
  name: "text",
  ariaLabel: "Search",
  ariaKeyShortcuts: "/",
  placeholder: "Request id, key, email or record id",
  autocomplete: "off",
  spellcheck: false,
});
let view;

function home() {
  if (session.kinds.some((kind) => may(kind.list))) return "records";
  if (has("approvals:decide")) return "approvals";
  return has("system:operate") ? "health" : "records";
}

async function route() {
  if (!session.me) return;
  const [, address, rest] = location.hash.match(/^#?\/?([^?]*)\??(.*)/);
  const [section = home(), ...names] = address.split("/").filter(Boolean);
  const query = Object.fromEntries(new URLSearchParams(rest));
  const page = PAGES[[section, ...names.map(() => "*")].join("/")] ?? unknownPage;
  const current = section === "import" ? "jobs" : section;

  view?.leave();
  const visit = (view = new View());
  fill(sections, [
    tabs(
      "Sections",
      SECTIONS.map((name) => [name, `/${name.toLowerCase()}`, name.toLowerCase() === current]),
    ),
  ]);
  search.value = (section === "search" && query.text) || "";
  main.replaceChildren(visit.element);
  scrollTo(0, 0);
  try {
    await page(visit, query, ...names.map(decodeURIComponent));
  } catch (error) {
    const title = { 403: "Not allowed", 404: "Not found" }[error.status] ?? "This did not load";
    visit.show(
      heading(title),
      failure(error, error.mayPass && h("button", { onclick: route }, "Try again")),
    );
  }
}

function unknownPage(visit) {
  visit.show(
    heading("Not found"),
    empty("The console has no such page", link("/", "Go to the start")),
  );
}

function find({ text }) {
  if (!text.trim()) return;
  if (text.includes(token())) return toast("That is your token. It was not searched for.");
  search.blur();
  const address = path`#/search?text=${text.trim()}`;
  if (location.hash === address) route();
  else location.hash = address;
}

function showConsole() {
  const {
    workspace,
    token: { id, name },
  } = session.me;
  const skip = () => main.querySelector("h1")?.focus();
  header.replaceChildren(
    h("button", { className: "skip", onclick: skip }, "Skip to the page"),
    h("a", { className: "brand", href: "#/" }, "Onceward"),
    sections,
    form({ role: "search" }, find, search),
    h(
      "div",
      { className: "who" },
      h(
        "span",
        { title: `Scopes: ${session.me.scopes.join(", ")}` },
        h("b", {}, workspace.name),
        name !== id && ` · ${name}`,
      ),
      h("button", { onclick: () => leave() }, "Sign out"),
    ),
  );
  header.hidden = false;
  route();
}

function leave(message) {
  signOut();
  view?.leave();
  showSignIn(message);
}

/** It leaves the address alone, so a link leads where it should once the person is in. */
function showSignIn(message) {
  const messages = h("div", {}, message);
  const input = h("input", { type: "password", name: "text", required: true, autocomplete: "off" });
  const submit = async ({ text }) => {
    try {
      const typed = text.trim().replace(/^Bearer\s+/i, "");
      if (/[^!-~]/.test(typed)) throw new Error("A token has no spaces or special characters.");
      await signIn(typed);
      showConsole();
    } catch (error) {
      messages.replaceChildren(notice("red", error.message));
      input.select();
    }
  };
  header.hidden = true;
  document.title = "Sign in · Onceward";
  main.replaceChildren(
    form(
      { className: "sign-in stack" },
      submit,
      h("h1", { className: "brand" }, "Onceward"),
      messages,
      field("Token", input),
      h("button", { className: "primary" }, "Sign in"),
      note(
        "The token stays in this tab, and you see only what it may. ",
        code("onceward token create"),
        " makes one.",
      ),
    ),
  );
  input.focus();
}

async function start() {
  if (!token()) return showSignIn();
  try {
    await signIn(token());
    showConsole();
  } catch (error) {
    if (error.status === 401) return refused();
    main.replaceChildren(failure(error, h("button", { onclick: start }, "Try again")));
  }
}

const refused = () => leave(notice("amber", "Your token was revoked or has expired."));

addEventListener("hashchange", route);
addEventListener("refused", refused);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input, textarea, select, dialog")) return;
  event.preventDefault();
  search.focus();
});
start();
