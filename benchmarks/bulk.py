"""The trials that move whole files and whole logs."""

from functools import partial
from itertools import takewhile

from benchmarks import people
from benchmarks.contenders import A_LEAD, NOTHING, Rows
from benchmarks.lab import Lab
from benchmarks.product import WORKSPACE, Onceward
from benchmarks.rivals import Library
from benchmarks.samples import Failure, Rounds, Sample
from benchmarks.trials import one_by_one
from benchmarks.wrk import new_series
from onceward.local.locks import wait_until

# `eventsourcing` folds at one speed whatever the length of its log, so half is enough.
FOLD_SHARE = 0.5
FOLD_COPIES = 50


def imported(lab: Lab, rows: int, suffix: str = "csv") -> tuple[Onceward, Sample]:
    """A new store, filled by `onceward import`, and how that went."""
    onceward, file = Onceward(lab), lab.leads_file(rows, suffix)
    return onceward, onceward.turn(partial(onceward.timed, rows, "import", file), A_LEAD)


def store(lab: Lab, size: str) -> tuple[Onceward, Sample]:
    """The one store of the size that this option gives."""
    return lab.shared(size, lambda: imported(lab, getattr(lab.options, size)))


def small_store(lab: Lab) -> Onceward:
    return store(lab, "small_rows")[0]


def large_store(lab: Lab) -> Onceward:
    return store(lab, "large_rows")[0]


def fill_store(lab: Lab, size: str) -> Rounds:
    yield store(lab, size)[1]


def import_file(lab: Lab, size: str, suffix: str = "csv") -> Rounds:
    while True:
        onceward, sample = imported(lab, getattr(lab.options, size), suffix)
        onceward.stop()
        yield sample


def library_save(lab: Lab, style: str) -> Rounds:
    file = lab.leads_file(lab.options.import_rows)
    while True:
        library = Library(lab, style)
        yield library.turn(partial(library.do, "save", file), A_LEAD)


def library_fold(lab: Lab, style: str) -> Rounds:
    library = Library(lab, style)
    library.do("save", lab.leads_file(int(lab.options.large_rows * FOLD_SHARE / FOLD_COPIES)))
    library.multiply(FOLD_COPIES - 1)
    while True:
        sample = library.turn(partial(library.do, "fold"), NOTHING)
        if sample.count != library.rows().events:
            raise Failure(f"eventsourcing folded only {sample.count} events")
        yield sample


def over_the_log(lab: Lab, size: str, *arguments: str) -> Rounds:
    """Times a command that goes through every event of a store, and must change no count."""
    onceward = store(lab, size)[0]
    while True:
        work = partial(onceward.timed, onceward.rows().events, *arguments)
        yield onceward.turn(work, NOTHING)


def verify(lab: Lab) -> Rounds:
    return over_the_log(lab, "large_rows", "audit", "verify")


def rebuild(lab: Lab) -> Rounds:
    return over_the_log(lab, "large_rows", "projections", "rebuild", "--workspace", WORKSPACE)


def export(lab: Lab, suffix: str, *arguments: str) -> Rounds:
    file = lab.new_folder("export") / f"export.{suffix}"
    for sample in over_the_log(lab, "format_rows", *arguments, str(file)):
        with file.open("rb") as lines:
            if sum(1 for _ in lines) < sample.count:
                raise Failure(f"the export holds fewer than {sample.count} lines")
        yield sample


def export_leads(lab: Lab) -> Rounds:
    return export(lab, "csv", "export", "leads")


def export_log(lab: Lab) -> Rounds:
    return export(lab, "jsonl", "audit", "export")


def import_again(lab: Lab) -> Rounds:
    """A nightly sync in which nothing changed: every row is a duplicate."""
    onceward, rows = store(lab, "format_rows")[0], lab.options.format_rows
    file = lab.leads_file(rows, "tsv")  # The same people. The same bytes could just reattach.
    yield onceward.turn(partial(onceward.timed, rows, "import", file), NOTHING)


def undo(lab: Lab) -> Rounds:
    onceward, rows = store(lab, "format_rows")[0], lab.options.format_rows
    [job] = [job for job in onceward.get("/jobs") if job["counts"]["applied"]]
    yield onceward.turn(partial(onceward.timed, rows, "jobs", "undo", job["id"]), Rows(-1, 1))


def write_during_import(lab: Lab) -> Rounds:
    """Lone live writes, timed only while a job is applying rows to the same workspace."""
    onceward, rows = Onceward(lab), lab.options.import_rows
    job = onceward.upload(lab.leads_file(rows))

    def state() -> str:
        return str(onceward.get(f"/jobs/{job['id']}")["state"])

    wait_until(lambda: state() not in ("reading", "scheduled"), 600)
    leads = takewhile(lambda _: state() == "running", people.leads(1_000_000, new_series()))
    sample = one_by_one(partial(onceward.post, "/leads", lead) for lead in leads)
    if (stored := onceward.rows().leads) != rows + sample.count:
        raise Failure(f"{rows} rows and {sample.count} live writes stored {stored} leads")
    onceward.stop()
    yield sample
