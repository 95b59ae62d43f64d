"""A domain whose people have two identities, and whose creation may need approval."""

from onceward import domain as ow


class _Card(ow.Model):
    email: ow.Personal[str | None] = None
    card_number: ow.Personal[str | None] = None


class Joined(_Card, ow.Event, type="member.joined"):
    pass


class Left(ow.Event, type="member.left"):
    pass


class Member(_Card, ow.Record):
    pass


class Join(ow.Command):
    email: str
    card_number: str


def evolve(member: Member | None, event: Joined | Left) -> Member | None:
    return Member(**vars(event)) if isinstance(event, Joined) else None


def join(command: Join) -> list[ow.Event]:
    """Join the club."""
    return [Joined(**vars(command))]


def leave(member: Member) -> list[ow.Event]:
    """Leave the club."""
    return [Left()]


unique = [ow.Unique("email", ignore_case=True), "card_number"]
domain = ow.Domain(
    "club",
    kinds=[ow.Kind(Member, evolve, "/members", unique=unique)],
    operations=[
        ow.Operation(join, "POST /members", sensitive=True),
        ow.Operation(leave, "DELETE /members/{id}"),
    ],
)
