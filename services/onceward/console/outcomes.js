// What a job's rows did or, on a dry run, would do.

import { h } from "./shared/dom.js";
import { download, path, read, session, sleep } from "./api.js";
import { bar, code, figures, notice, table, value } from "./parts.js";
import { number } from "./words.js";

const TONES = { applied: "green", duplicate: "grey", failed: "red" };
const FIRST_LOOK_SECONDS = 0.15;
const LONGEST_LOOK_SECONDS = 2;

export const hasEnded = (job) => job.endedAt !== null;

export const progress = ({ counts }) =>
  bar(
    "Rows done",
    counts.total,
    Object.entries(TONES).map(([name, tone]) => [counts[name], tone]),
  );

export function tally({ counts, dryRun, undoes }) {
  const applied = undoes ? ["Undone", "Would be undone"] : ["Applied", "Would apply"];
  const failed = undoes ? ["Kept", "Would be kept"] : ["Failed", "Would fail"];
  const shown = [
    [applied[+dryRun], counts.applied, TONES.applied],
    !undoes && ["Duplicates", counts.duplicate, TONES.duplicate],
    [failed[+dryRun], counts.failed, TONES.failed],
    !dryRun && ["Pending", counts.pending],
    ["Rows", counts.total],
  ];
  return figures(shown.filter(Boolean).map(([name, amount, tone]) => [name, number(amount), tone]));
}

export const failureTable = ({ failures }) =>
  table(
    ["Cause", "Column", "Rows", "First in row"],
    failures.map((each) => [
      code(each.code),
      value(each.column),
      number(each.count),
      number(each.firstRow),
    ]),
  );

export function downloadButton(view, job, label, outcome) {
  const name = `${(job.name ?? job.id).replace(/\.\w+$/, "")}-${outcome ?? "results"}.csv`;
  return view.button(label, () => download(path`/jobs/${job.id}/results`, { outcome }, name));
}

export function slowedBy({ limitedBy: limit }) {
  const command = `onceward workspace set ${session.me.workspace.name} --limit ${limit?.window}=N`;
  return (
    limit &&
    notice(
      "amber",
      h("strong", {}, `The window ${limit.window} slows this job.`),
      h(
        "p",
        {},
        `Jobs share ${number(limit.perMinute)} of the workspace's ${number(limit.limit)} a minute. `,
        "An operator can raise that with ",
        code(command),
        ".",
      ),
    )
  );
}

/** Follows a dry run to its end, asking less often as it goes on. Null if `isWanted` ceases. */
export async function finished({ id }, isWanted, onProgress = () => {}) {
  for (
    let seconds = FIRST_LOOK_SECONDS;
    ;
    seconds = Math.min(seconds * 1.5, LONGEST_LOOK_SECONDS)
  ) {
    await sleep(seconds);
    const job = isWanted() && (await read(path`/jobs/${id}`));
    if (!isWanted()) return null;
    if (hasEnded(job)) return job;
    onProgress(job);
  }
}
