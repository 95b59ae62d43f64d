"""The bounds that users can meet, each with its reason."""

# A command travels inside one NATS message, and a message over 1 MiB closes the connection.
BODY_BYTES = 256 * 1024
RECORD_BYTES = 512 * 1024
FRAME_BYTES = 900 * 1024

# Bounds the text that is hashed for a key.
KEY_CHARACTERS = 255
AGENT_KEY_CHARACTERS = 80

# Far past any real command, and far short of any parser's stack.
JSON_DEPTH = 32

# A rule that stops at the first record it misses needs a round trip for each `context.get`, and
# two for each `context.find`. Its workspace's other writes wait meanwhile.
RULE_ROUND_TRIPS = 512

# An error that lists every bad field of a large body would be larger than the body.
ERROR_FIELDS = 20

# A page is built in memory, so it ends early when its records are large.
PAGE_RECORDS = 1_000
PAGE_BYTES = 8 * 1024 * 1024

# Past these an ingress answers 503. One workspace gets a share, so that it cannot starve others.
IN_FLIGHT_REQUESTS = 4_096
IN_FLIGHT_BYTES = 64 * 1024 * 1024
WORKSPACE_SHARE = 0.25

# Each connection holds buffers, whether or not it sends anything.
CONNECTIONS = 10_000
HEAD_BYTES = 64 * 1024
# In each such period a client must finish its head, send this much of its body, or read some of
# its answer. One that does not holds memory that others need, and is cut off.
SLOW_CLIENT_SECONDS = 10.0
SLOW_CLIENT_BYTES = 8 * 1024

# Past this an address's bad tokens get 429 and are no longer traced.
FAILED_SIGN_INS_PER_MINUTE = 30

# Thousands of the largest amount still add up to a number that JavaScript holds exactly.
AMOUNT_MINOR_UNITS = 10**12

# Past this a report that trails the log answers 503. It keeps the ground that it has gained.
REPORT_CATCH_UP_SECONDS = 5.0

# A file that comes as a tool's result goes into a model's context, so it is cut off here.
EXCERPT_BYTES = 64 * 1024

# A filtered page of the feed looks at no more of the log than this, so it may come back empty.
FEED_SCAN_ENTRIES = 50_000
FEED_TYPES = 100
# Those who wait for events are requests in flight, and must leave room for all others.
FEED_WAITERS = 1_024
FEED_WAIT_SECONDS = 60

# Far past any real entry or list of checkpoints, so that the wrong file is refused quickly.
EXPORT_LINE_BYTES = 32 * 1024 * 1024
CHECKPOINT_FILE_BYTES = 16 * 1024 * 1024
