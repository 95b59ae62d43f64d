"""A domain whose one rule has a bug until a test mends it."""

from onceward.domain import Command, Domain, Event, Kind, Operation, Record

mended = set()


class NoteAdded(Event, type="note.added"):
    text: str


class Note(Record):
    text: str


class NewNote(Command):
    text: str


def evolve(note: Note | None, event: NoteAdded) -> Note:
    return Note(text=event.text)


def add_note(command: NewNote) -> list[Event]:
    """Add a note."""
    if command.text not in mended:
        raise RuntimeError("a bug that only its operator should hear of")
    return [NoteAdded(text=command.text)]


domain = Domain(
    "notes", kinds=[Kind(Note, evolve, "/notes")], operations=[Operation(add_note, "POST /notes")]
)
