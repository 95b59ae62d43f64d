"""All the reads of the log."""

from onceward.api.queries import Query
from onceward.events.catalog import Catalog
from onceward.history import export, feed, revisions


def queries(catalog: Catalog) -> list[Query]:
    histories = [revisions.query(kind) for kind in catalog.kinds.values() if kind.path]
    return [feed.QUERY, *histories, *export.QUERIES]
