"""What has been decided about content. Rows are only ever added, and the latest answer to a question stands."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from pydantic import TypeAdapter

from sidecar.model import Item, Record, SegmentType, Spans
from sidecar.store.database import Queries, Row
from sidecar.store.rows import SAME_SHOW, SPANS, outdate

SAME_FILM = 0.2  # films share names, so their runtimes must also be within this share of each other
GONE = (
    "NOT EXISTS (SELECT 1 FROM files WHERE content_hash = departures.content_hash AND +server = ?2 AND gone_at IS NULL)"
)


class Question(StrEnum):
    TIMES = "times"
    OWNER = "owner"  # whose marker players get, where another provider has one
    COPY = "copy"  # it has a question of its own, so that it can never displace an admin's choice
    VERSIONS = "versions"  # about the whole file, so it has no type


class Choice(StrEnum):
    EDIT = "edit"
    PIN = "pin"
    DELETE = "delete"
    FOUND = "found"  # back to what was found
    OURS = "ours"  # its spans are the other providers' markers that it removes
    THEIRS = "theirs"
    NEITHER = "neither"
    ASIDE = "aside"  # its spans are a copy that covers a spoken scene. It removes no marker of another provider
    COPY = "copy"  # with no spans once the provider has deleted its marker
    ANYWAY = "anyway"  # publish although another version has a different runtime


QUESTIONS = {
    **dict.fromkeys((Choice.EDIT, Choice.PIN, Choice.DELETE, Choice.FOUND), Question.TIMES),
    **dict.fromkeys((Choice.OURS, Choice.THEIRS, Choice.NEITHER, Choice.ASIDE), Question.OWNER),
    Choice.COPY: Question.COPY,
    Choice.ANYWAY: Question.VERSIONS,
}


class Actor(StrEnum):
    ADMIN = "admin"
    UNDO = "undo"
    IMPORT = "import"
    SIDECAR = "sidecar"  # it copies, sets a copy aside, and carries an admin's decision over


@dataclass(frozen=True)
class Decision:
    type: SegmentType | None
    question: Question
    choice: Choice | None  # None leaves the question open again
    spans: Spans = ()
    content_hash: str = ""  # this and the rest are set once it is stored
    size: int = 0
    title: str = ""
    actor: Actor = Actor.SIDECAR
    press: int = 0  # the rows of one press share it


def decision(kind: SegmentType | None, choice: Choice, spans: Spans = ()) -> Decision:
    return Decision(kind, QUESTIONS[choice], choice, spans)


DECISION = TypeAdapter(Decision)


@dataclass(frozen=True)
class Decided:
    rows: tuple[Decision, ...] = ()  # oldest first

    def answer(self, kind: SegmentType | None, question: Question) -> Decision | None:
        row = self.latest.get((kind, question))
        return row if row and row.choice else None

    @cached_property
    def edits(self) -> dict[SegmentType, Decision]:
        return self._standing(Choice.EDIT, Choice.PIN, Choice.DELETE)

    @cached_property
    def owners(self) -> dict[SegmentType, Decision]:
        return self._standing(Choice.OURS, Choice.THEIRS)

    @cached_property
    def replaced(self) -> dict[SegmentType, Spans]:
        return {kind: row.spans for kind, row in self._standing(Choice.OURS).items()}

    @cached_property
    def copies(self) -> dict[SegmentType, Spans]:
        return {kind: row.spans for kind, row in self._standing(Choice.COPY).items() if row.spans}

    @cached_property
    def set_aside(self) -> dict[SegmentType, Spans]:
        """The copies that give way to what was detected."""
        rows = self._standing(Choice.ASIDE)
        return {kind: row.spans for kind, row in rows.items() if row.spans == self.copies.get(kind)}

    @property
    def anyway(self) -> bool:
        return bool(self.answer(None, Question.VERSIONS))

    def undoing(self, kind: SegmentType) -> list[Decision]:
        """The rows that take back the last press on this type. Empty if there is none, or it was an undo."""
        presses = (row for row in reversed(self.rows) if row.actor is not Actor.SIDECAR or row.choice is Choice.ASIDE)
        last = next((row for row in presses if row.type is kind), None)
        if not last or last.actor is Actor.UNDO or last.choice is Choice.ASIDE:
            # A copy comes back as the admin's choice, since an open question would have it set aside again.
            return [decision(kind, Choice.THEIRS, self.set_aside[kind])] if kind in self.set_aside else []
        before = Decided(tuple(row for row in self.rows if row.press < last.press))
        asked = [row.question for row in self.rows if (row.press, row.type) == (last.press, kind)]
        return [before.answer(kind, question) or Decision(kind, question, None) for question in asked]

    @cached_property
    def latest(self) -> dict[tuple[SegmentType | None, Question], Decision]:
        return {(row.type, row.question): row for row in self.rows}

    def _standing(self, *choices: Choice) -> dict[SegmentType, Decision]:
        return {row.type: row for row in self.latest.values() if row.type and row.choice in choices}


def place_name(item: Item) -> str:
    """What an upgraded file shares with the one before it, within its series."""
    return item.name if item.episode is None else f"{item.season or 0}x{item.episode}"


class Decisions(Queries):
    def of(self, content_hash: str) -> Decided:
        return _decided(
            self._database.rows("SELECT * FROM decisions WHERE content_hash = ? ORDER BY id", (content_hash,))
        )

    def add(self, content: tuple[str, int, str], rows: Iterable[Decision], actor: Actor, now: float) -> None:
        """One press. `content` is the hash, the size and a title."""
        with self._database.write() as db:
            press = self._database.value("SELECT ifnull(max(id), 0) + 1 FROM decisions")
            for row in rows:
                values = press, *content, row.type, row.question, row.choice, SPANS.dump_json(row.spans).decode()
                db.execute("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*values, actor, now))
            outdate(db, "content_hash = ?", content[:1])

    def any_of_size(self, size: int) -> bool:
        return bool(self._database.value("SELECT 1 FROM decisions WHERE size = ? AND size > 0 LIMIT 1", (size,)))

    def note_departure(self, record: Record) -> None:
        """The record's content has left its episode or film, so the next file there inherits its decisions."""
        values = (
            *record.file.key,
            record.content_hash,
            record.series,
            place_name(record.item),
            record.file.signature.runtime,
        )
        self._database.execute("REPLACE INTO departures VALUES (?, ?, ?, ?, ?, ?)", values)

    def earlier(self, record: Record) -> Decided:
        """About the file's own earlier content, and about that of its episode or film which the server has lost."""
        sql = f"""
            SELECT decisions.* FROM departures CROSS JOIN decisions USING (content_hash)
            WHERE (server, source_id) = (?2, ?3) AND content_hash != ?6 UNION
            SELECT decisions.* FROM departures CROSS JOIN decisions USING (content_hash)
            WHERE (server, name) = (?2, ?4) AND {GONE}
                AND ({SAME_SHOW} OR (series = 0 AND ?1 = 0 AND abs(runtime - ?5) <= {SAME_FILM} * ?5))
            ORDER BY id
        """
        values = record.series, *record.file.key, place_name(record.item), record.file.signature.runtime
        return _decided(self._database.rows(sql, (*values, record.content_hash)))


def _decided(rows: list[Row]) -> Decided:
    return Decided(tuple(DECISION.validate_python(row | {"spans": json.loads(row["spans"])}) for row in rows))
