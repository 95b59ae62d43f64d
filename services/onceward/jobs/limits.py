"""The bounds on jobs, each with its reason. Those on a file are in `files/limits.py`."""

# A turn takes at most one chunk, and holds the workspace's head for some tens of milliseconds.
CHUNK_ROWS = 500
CHUNK_BYTES = 512 * 1024
# While others write to the workspace too, turns are shorter, so that they wait less.
SHARED_TURN_ROWS = 125
SHARED_SECONDS = 2

# Workers look at each of a workspace's unfinished jobs, and share its windows out among them.
UNFINISHED_JOBS = 100

# The rest of each rate window is kept for live requests.
SHARE_PERCENT = 80

# An ingress holds one part of each upload in memory. Past these it answers 503.
UPLOAD_PART_BYTES = 1024 * 1024
UPLOADS_PER_INGRESS = 16
UPLOADS_PER_WORKSPACE = 4
# Enough for the largest file at 2.5 Mbit/s.
UPLOAD_SECONDS = 3600

# Each is a process of up to 200 MB. Further files wait, in the state `reading`.
READERS_PER_WORKER = 4
READERS_PER_WORKSPACE = 2
# A file that ends this many readers is not tried again.
READER_CRASHES = 3

# A job keeps a count of each way in which its rows failed, in its own row.
FAILURE_KINDS = 20
SAMPLE_ROWS = 10

KEPT_DAYS = 30
# A dry run is stale as soon as the records change.
DRY_RUN_KEPT_DAYS = 1
