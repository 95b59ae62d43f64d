// Making a job: choose a file, check it on a dry run, correct it, schedule it and start it.

import { h } from "./shared/dom.js";
import { scopesOf } from "./shared/openapi.js";
import { may, path, session, write } from "./api.js";
import { fieldsTakenBy, mappingEditor, rulesOf } from "./mapping.js";
import { downloadButton, failureTable, finished, progress, slowedBy, tally } from "./outcomes.js";
import {
  badge,
  card,
  failure,
  field,
  fieldGrid,
  form,
  heading,
  link,
  loading,
  needs,
  note,
  notice,
  row,
  select,
  table,
  value,
} from "./parts.js";
import { scheduleFields, scheduleOf } from "./schedule.js";
import { fill } from "./view.js";
import { count, isBlank, moment, number } from "./words.js";

// Each check uploads the file again, so a larger one is checked only when the person asks.
const RECHECK_BYTES = 5 * 1024 * 1024;
// Lets a person arrow through a list, or type a date, without a check at each key.
const SETTLE_MS = 600;
const SHOWN_SKIPS = 5;

export function importPage(view) {
  const all = [...session.operations.values()].filter((operation) => operation["x-job"]);
  const usual = session.operations.get("create_lead");
  const operations = [...new Set([usual, ...all])].filter(may);
  const top = heading("Import a file", { above: link("/jobs", "Jobs") });
  if (operations.length === 0) return view.show(top, needs(scopesOf(usual)[0], "Importing leads"));
  view.show(top, new Importer(view, operations).element);
}

class Importer {
  #view;
  #file;
  #headers = [];
  #choices = new Map();
  /** Goes up with each change, so that the answer to an older check is dropped. */
  #edition = 0;
  #timer;
  #chosen = h("strong", {}, "Drop a file here, or choose one");
  #columns = h("div");
  #outcome = h("div", { className: "stack" });
  #rest = h("div", { className: "stack", hidden: true });
  #status = h("span", { className: "quiet", role: "status" });
  #start;

  constructor(view, operations) {
    this.#view = view;
    this.#start = view.button("Start the job", () => this.#create(), { className: "primary" });
    this.#rest.append(
      card("Columns", this.#columns, readingFields()),
      card("Schedule", note("Leave these empty to run it now."), scheduleFields()),
      card("Dry run", this.#outcome),
      h(
        "div",
        { className: "row footer" },
        this.#status,
        h("button", {}, "Check again"),
        this.#start,
      ),
    );
    const oninput = ({ target }) => this.#changed(target);
    this.element = form(
      { className: "stack", oninput },
      () => this.#check(),
      card("File", this.#dropZone(), operationFields(operations)),
      this.#rest,
    );
    this.#offerUpdating();
  }

  #dropZone() {
    const onchange = ({ target }) => {
      this.#take(target.files[0]);
      target.value = ""; // So that the same file can be chosen again, once it is mended.
    };
    const zone = h(
      "label",
      { className: "drop" },
      h("input", { type: "file", onchange }),
      this.#chosen,
      "CSV, TSV, JSON, JSON Lines or xlsx",
    );
    // The whole window takes a drop, since the browser would leave the page for a near miss.
    const on = (type, listener) => addEventListener(type, listener, { signal: this.#view.signal });
    for (const type of ["dragover", "dragleave", "drop"]) {
      on(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        zone.classList.toggle("over", type === "dragover");
        if (type === "drop") this.#take(event.dataTransfer.files[0]);
      });
    }
    return zone;
  }

  #take(file) {
    if (!file) return;
    this.#file = file;
    this.#chosen.textContent = file.name;
    this.#rest.hidden = false;
    this.#forgetColumns();
    this.#check();
  }

  #forgetColumns() {
    this.#choices.clear();
    this.#headers = [];
    this.#columns.replaceChildren();
  }

  get #operation() {
    return session.operations.get(this.element.elements.operation.value);
  }

  #offerUpdating() {
    const control = this.element.elements.onDuplicate;
    control.disabled = !this.#operation["x-job"].updates;
    if (control.disabled) control.value = "skip";
  }

  #changed({ name, type }) {
    if (name === "operation") this.#offerUpdating();
    if (type === "file" || !this.#file) return;
    if (["operation", "sheet", "headerRow", "separator", "encoding"].includes(name))
      this.#forgetColumns();
    this.#outdate();
    if (this.#file.size <= RECHECK_BYTES) this.#timer = setTimeout(() => this.#check(), SETTLE_MS);
  }

  #outdate() {
    clearTimeout(this.#timer);
    this.#start.disabled = true;
    this.#outcome.inert = true;
    this.#status.textContent = "Not checked yet.";
    return ++this.#edition;
  }

  #tell(status, ...children) {
    this.#status.textContent = status;
    this.#outcome.inert = false;
    this.#outcome.replaceChildren(h("div", { className: "stack" }, children));
  }

  #send(dryRun) {
    const values = Object.fromEntries(new FormData(this.element));
    const { operation, onDuplicate, sheet, headerRow, separator, encoding, decimal } = values;
    const typed = values.rules.split("\n").filter((rule) => rule.trim());
    const query = {
      ...{ operation, onDuplicate, sheet, headerRow, separator, encoding, decimal, dryRun },
      ...scheduleOf(values),
      name: this.#file.name,
      map: [...rulesOf(this.#choices, this.#headers), ...typed],
    };
    return write("POST", "/jobs", { query, file: this.#file });
  }

  async #check() {
    const edition = this.#outdate();
    const isWanted = () => edition === this.#edition && !this.#view.signal.aborted;
    const tell = (...what) => isWanted() && this.#tell(...what);
    if (!isWanted()) return;
    tell("Sending the file…", loading());
    try {
      const trial = await this.#send(true);
      const job = await finished(trial, isWanted, (each) =>
        tell("Trying each row…", loading(), progress(each)),
      );
      if (!job) return;
      if (job.file) this.#showColumns(job.file);
      if (job.state !== "done") throw new Error(job.reason);
      const { applied, total } = job.counts;
      const fields = fieldsTakenBy(this.#operation);
      tell(
        `${number(applied)} of ${count(total, "row")} would apply.`,
        report(this.#view, job, fields),
      );
      this.#start.disabled = false;
    } catch (error) {
      tell("It cannot start: see the dry run.", failure(error));
    }
  }

  #showColumns(file) {
    this.#headers = file.headers;
    fill(this.#columns, [mappingEditor(file, fieldsTakenBy(this.#operation), this.#choices)]);
  }

  async #create() {
    const { id } = await this.#send(false);
    this.#view.go(path`/jobs/${id}`);
  }
}

function operationFields(operations) {
  const duplicates = [
    ["skip", "Skip it"],
    ["update", "Update the record"],
  ];
  return fieldGrid(
    field(
      "For each row",
      select(
        { name: "operation" },
        operations.map((o) => [o.operationId, o.summary]),
      ),
    ),
    field("If a row matches a record", select({ name: "onDuplicate" }, duplicates)),
  );
}

function readingFields() {
  const input = (name, properties) => h("input", { name, placeholder: "Automatic", ...properties });
  const choice = (name, words) =>
    select({ name }, [["", "Automatic"], ...words.map((word) => [word, word])]);
  const example = "email=Contact\ncustomFields.source:=spring fair";
  return h(
    "details",
    {},
    h("summary", {}, "More about reading the file"),
    fieldGrid(
      field("Sheet", input("sheet")),
      field("Header row, or 0 for none", input("headerRow", { type: "number", min: 0 })),
      field("Separator", choice("separator", ["comma", "semicolon", "tab", "pipe"])),
      field("Encoding", input("encoding")),
      field("Decimal mark", choice("decimal", ["point", "comma"])),
    ),
    field(
      "Rules, one on each line: FIELD=COLUMN, or FIELD:=CONSTANT",
      h("textarea", { name: "rules", rows: 2, spellcheck: false, placeholder: example }),
    ),
  );
}

function report(view, job, fields) {
  const { file, sample, counts, eta } = job;
  const isGiven = (name) => sample.some((each) => !isBlank(each.fields?.[name]));
  const names = fields.map(({ name }) => name).filter(isGiven);
  const finish = eta ? ` Started now, it would finish by ${moment(eta)}.` : "";
  return [
    tally(job),
    h("p", {}, `Nothing has been written.${finish}`),
    slowedBy(job),
    file.skippedCount > 0 &&
      notice(
        "grey",
        h("strong", {}, `${count(file.skippedCount, "row")} left out, as not data`),
        file.skipped
          .slice(0, SHOWN_SKIPS)
          .map((skip) => h("p", {}, `Row ${number(skip.row)}: ${skip.text}`)),
      ),
    counts.failed > 0 && [
      failureTable(job),
      row(downloadButton(view, job, "Download failures", "failed")),
    ],
    h("h3", {}, "The first rows"),
    table(
      ["Row", "Outcome", ...names],
      sample.map((each) => [
        number(each.row),
        [badge(each.outcome), each.message && h("small", {}, each.message)],
        ...names.map((name) => value(each.fields?.[name])),
      ]),
    ),
  ];
}
