"""What the log records of job controls, and how a control is refused."""

from onceward.domain import Domain, Event, Refusal
from onceward.jobs.views import JobSchedule, OnDuplicate


class JobCreated(Event, type="job.created"):
    operation: str
    schedule: JobSchedule
    on_duplicate: OnDuplicate
    undoes: str | None


class JobPaused(Event, type="job.paused"):
    reason: str


class JobResumed(Event, type="job.resumed"):
    pass


class JobRescheduled(Event, type="job.rescheduled"):
    schedule: JobSchedule


class JobCancelled(Event, type="job.cancelled"):
    pass


class JobDeleted(Event, type="job.deleted"):
    pass


class JobEnded(Refusal, status=409):
    """This job has ended."""


class JobNotEnded(Refusal, status=409):
    """This job has not ended. Cancel it first."""


class TooManyJobs(Refusal, status=409, strategy="backoff"):
    """This workspace has too many unfinished jobs. Wait for one to end, or cancel one."""


class NotUndoable(Refusal, status=409):
    """This job cannot be undone."""


FEATURE = "jobs"
domain = Domain(
    FEATURE, notices=[JobCreated, JobPaused, JobResumed, JobRescheduled, JobCancelled, JobDeleted]
)
