"""The bounds on a file. Together they keep a reader under 200 MB, whatever it is given."""

MAX_FILE_BYTES = 1 << 30
"""Also the most that a workbook may inflate to, as its directory declares before it is read."""

MAX_FILE_ROWS = 5_000_000
"""Every row is stored with its job, so this bounds the size of one."""

MAX_ROW_CHARS = 1 << 20
"""A row is held whole. No command is this large, so a longer row is not one."""

MAX_COLUMNS = 1_000
"""The widest CRM exports have a few hundred. It also bounds the distinct keys of a JSON file."""

MAX_WORKBOOK_TEXT_BYTES = 100 << 20
"""A workbook's shared texts are held in memory, since any cell may point to any of them."""

MAX_WORKBOOK_INDEX_BYTES = 16 << 20
"""For each of a workbook's lists of parts, sheets and styles, which are held in memory."""

MAX_WORKBOOK_SHEETS = 100
"""The top of each sheet is read to find the one with the table."""

MAX_XML_DEPTH = 32
"""Workbooks nest about ten deep, and each open element costs memory."""

MAX_REREAD_CHARS = 32 << 20
"""Text after a quote that never closes is read again; this bounds the time spent on that."""

HEADER_SEARCH_ROWS = 100
"""How far down a header is looked for, unless `headerRow` says where it is."""

MAX_FOOTER_ROWS = 50
"""Rows that look like a footer are held back until it is clear that no data follows."""

ENCODING_SAMPLE_BYTES = 64 << 10
"""How much non-ASCII text the encoding is judged by."""

MAX_REPORTED_SKIPS = 100
"""Skipped rows past this many are counted, not listed."""

MAX_QUOTED_CHARS = 80
"""How much of a cell a message or a report repeats."""

MAX_MAP_RULES = 200
"""Far more than a command has fields; rules are checked against every column."""
