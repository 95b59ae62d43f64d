// The list of jobs, and one job with its progress and controls.

import { h } from "./shared/dom.js";
import { scopesOf } from "./shared/openapi.js";
import { get, may, path, read, session, write } from "./api.js";
import { mappingTable } from "./mapping.js";
import {
  downloadButton,
  failureTable,
  finished,
  hasEnded,
  progress,
  slowedBy,
  tally,
} from "./outcomes.js";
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
  recordLink,
  row,
  table,
  time,
} from "./parts.js";
import { scheduleFields, scheduleInWords, scheduleOf } from "./schedule.js";
import { ask } from "./view.js";
import { number, titled } from "./words.js";

const PAGE_JOBS = 50;
const MOVING_SECONDS = 1;
const RESTING_SECONDS = 5;

const isMoving = (job) => job.state === "reading" || job.state === "running";
const titleOf = (job) => `${job.undoes ? "Undo of " : ""}${job.name ?? titled(job.operation)}`;

export function jobsPage(view, query) {
  const start = () => h("a", { className: "button primary", href: "#/import" }, "Import a file");
  return view.keepFresh(async () => {
    const { data, nextCursor } = await get("/jobs", { limit: PAGE_JOBS, cursor: query.cursor });
    view.show(
      heading("Jobs", { actions: start() }),
      data.length
        ? list(data)
        : empty(
            "No jobs yet",
            "A job runs one write for each row of a file, at once or over days.",
          ),
      pager("/jobs", query, nextCursor),
    );
    return data.some(isMoving) ? 2 * MOVING_SECONDS : RESTING_SECONDS;
  });
}

function list(jobs) {
  const done = ({ total, pending, failed }) =>
    `${number(total - pending)} of ${number(total)}${failed ? `, ${number(failed)} failed` : ""}`;
  return table(
    ["Job", "Operation", "State", "Rows", "Made"],
    jobs.map((job) => [
      link(path`/jobs/${job.id}`, titleOf(job)),
      code(job.operation),
      [badge(job.state), job.undoneBy && [" ", badge("undone")]],
      [progress(job), h("small", {}, done(job.counts))],
      ago(job.createdAt),
    ]),
  );
}

export function jobPage(view, query, id) {
  let job;
  return view.keepFresh(async () => {
    job = await read(path`/jobs/${id}`);
    view.show(
      heading(titleOf(job), {
        above: [link("/jobs", "Jobs"), " / ", code(job.id)],
        beside: [badge(job.state), job.dryRun && badge("dry run"), job.undoneBy && badge("undone")],
        actions: controls(view, job, () => job),
      }),
      h("div", {}, slowedBy(job) || reason(job)),
      card("Progress", tally(job), progress(job)),
      columns(about(job), failures(view, job)),
      job.file?.fields && card("Columns", mappingTable(job.file)),
    );
    if (!hasEnded(job)) return isMoving(job) ? MOVING_SECONDS : RESTING_SECONDS;
  });
}

const reason = (job) => job.reason && notice(job.state === "failed" ? "red" : "grey", job.reason);

function about(job) {
  return card(
    "About",
    facts([
      ["Operation", code(job.operation)],
      ["Schedule", scheduleInWords(job.schedule)],
      ["Should finish", !hasEnded(job) && time(job.eta)],
      [
        "Duplicates",
        !job.undoes && { skip: "are skipped", update: "update their record" }[job.onDuplicate],
      ],
      ["Made", time(job.createdAt)],
      ["Ended", time(job.endedAt)],
      ["Undoes", job.undoes && recordLink("job", job.undoes)],
      ["Undone by", job.undoneBy && recordLink("job", job.undoneBy)],
    ]),
  );
}

function failures(view, job) {
  const { failed, total } = job.counts;
  return card(
    "Failures",
    failed
      ? failureTable(job)
      : note(hasEnded(job) ? "No row failed." : "No row has failed so far."),
    row(
      total > 0 && downloadButton(view, job, "Download all results"),
      failed > 0 && downloadButton(view, job, "Download failures", "failed"),
    ),
  );
}

/** A button outlives the refresh that made it, so it takes the job from `latest`. */
function controls(view, job, latest) {
  const operation = session.operations.get(job.operation);
  if (!operation) return null;
  if (!may(operation)) return note("Controlling it needs ", code(scopesOf(operation)[0]), ".");
  const send = (verb) => () => write("POST", path`/jobs/${job.id}/${verb}`);
  const cancelling = {
    title: "Cancel this job?",
    body: h("p", {}, "What it has applied stays. Its other rows never run."),
    verb: "Cancel the job",
  };
  const isUndoable = operation["x-job"].undoable && !(job.dryRun || job.undoes || job.undoneBy);
  return [
    !hasEnded(job) && [
      job.state === "paused"
        ? view.button("Resume", send("resume"))
        : view.button("Pause", send("pause")),
      view.button("Reschedule…", () => reschedule(latest())),
      view.button("Cancel…", () => ask(cancelling, send("cancel")), { className: "danger" }),
    ],
    isUndoable &&
      job.counts.applied > 0 &&
      view.button("Undo…", () => undo(view, latest()), { className: "danger" }),
  ];
}

function reschedule({ id, schedule }) {
  const question = {
    title: "Change the schedule",
    body: scheduleFields(schedule),
    verb: "Save",
    tone: "",
  };
  return ask(question, (values) =>
    write("PATCH", path`/jobs/${id}`, { json: scheduleOf(values, schedule) }),
  );
}

/** A dry run comes first, so that the question says what would be undone and what kept. */
async function undo(view, job) {
  const route = path`/jobs/${job.id}/undo`;
  const trial = await write("POST", route, { query: { dryRun: true } });
  const forecast = await finished(trial, () => !view.signal.aborted);
  if (!forecast) return;
  const body = [
    h(
      "p",
      {},
      hasEnded(job) ? "" : "The job stops for good. ",
      "Records that it created are removed, and those that it updated are restored. Any that changed since are kept.",
    ),
    tally(forecast),
  ];
  await ask({ title: "Undo this job?", body, verb: "Undo the job" }, async () => {
    const { id } = await write("POST", route);
    view.go(path`/jobs/${id}`);
  });
}
