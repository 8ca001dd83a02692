"""Reads an export. All of it is checked first, in a scratch database, so that a bad file changes nothing."""

import io
import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO, TextIO, TypeVar

import ijson
from pydantic import BaseModel, TypeAdapter, ValidationError

from sidecar.runtime.errors import Problem
from sidecar.runtime.files import drafting
from sidecar.store.database import SQLITE_HEADER
from sidecar.store.decisions import Actor, Choice, Decision, Question
from sidecar.store.export_format import FORMAT, VERSION, FileEntry, SeriesEntry
from sidecar.store.imported import entry_row
from sidecar.store.store import Store

LARGEST_IMPORT = 256_000_000
LARGEST_ENTRY = 2_000_000  # characters
DEEPEST_ENTRY = 50
BATCH = 100  # entries in one transaction, for which a running daemon's writes wait
NOT_AN_EXPORT = "The file is not one that `sidecar export` wrote."
IS_A_BACKUP = "The file is a backup, not an export. Use `sidecar restore`."
NESTING = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}

DECISIONS = TypeAdapter(list[Decision])
Shape = TypeVar("Shape", bound=BaseModel)


class BadImport(Problem):
    pass


@dataclass(frozen=True)
class Clash:
    """A decision here that differs from the file's. Exports carry no dates, so either may be the newer."""

    title: str
    local: Decision
    imported: Decision


@dataclass
class Counts:
    files: int = 0
    edits: int = 0
    clashes: int = 0


def import_markers(
    store: Store, file: BinaryIO, on_clash: Callable[[Clash], None], *, keep_edits: bool = False
) -> Counts:
    """An imported edit replaces ours for the same content and type, unless `keep_edits`. It is safe to repeat."""
    counts = Counts()
    try:
        with drafting(store.database.path.with_name("import")) as draft, closing(sqlite3.connect(draft)) as checked:
            checked.execute("PRAGMA journal_mode = OFF")  # a daemon that starts now deletes the draft's name
            checked.execute("CREATE TABLE entries (content_hash TEXT UNIQUE, row TEXT, decisions BLOB)")
            series = _check(_within_limit(file, draft.parent), checked)
            with store.database.write():
                for one in series:
                    for kind in one.types_off:
                        store.types_off.take_import(one.name, kind, one.episodes)
            entries = checked.execute("SELECT row, decisions FROM entries")
            while batch := entries.fetchmany(BATCH):
                started = time.monotonic()
                for clash in _apply(store, batch, keep_edits, counts):
                    counts.clashes += 1
                    on_clash(clash)
                # SQLite's lock has no queue: a waiting writer only looks now and then, and must find it free.
                time.sleep(2 * (time.monotonic() - started))
    except (OSError, sqlite3.OperationalError) as error:
        raise Problem(f"The import stopped after {counts.files} files: {error}. It is safe to run again.") from None
    return counts


def _apply(store: Store, batch: list[tuple[str, bytes]], keep_edits: bool, counts: Counts) -> list[Clash]:
    clashes = []
    with store.database.write():
        for text, decisions in batch:
            if (row := json.loads(text))["types"] != "[]":
                store.imported.put(row)
            content, decided = (row["content_hash"], row["size"], row["title"]), store.decisions.of(row["content_hash"])
            for new in DECISIONS.validate_json(decisions):
                local, owner = decided.latest.get((new.type, new.question)), decided.answer(new.type, Question.OWNER)
                local = None if local and local.choice is Choice.ASIDE else local  # no admin chose that
                if new.question is Question.TIMES and owner and owner.choice is Choice.THEIRS:
                    local = local if local and local.choice else owner
                is_edit, is_choice = new.question is Question.TIMES, new.question in (Question.TIMES, Question.OWNER)
                # A copy here follows its provider, so it is never older than the file's.
                clash = local and is_choice and (local.choice != new.choice or (is_edit and local.spans != new.spans))
                if clash and local:
                    clashes.append(Clash(row["title"] or row["content_hash"], local, new))
                if not local or (clash and not keep_edits):
                    store.decisions.add(content, [new], Actor.IMPORT if clash else Actor.SIDECAR, time.time())
                counts.edits += is_edit and not (clash and keep_edits)
    counts.files += len(batch)
    return clashes


def _within_limit(file: BinaryIO, folder: Path) -> BinaryIO:
    if not file.seekable():  # a pipe's length shows only once it has been read
        pipe, file = file, TemporaryFile(dir=folder)  # noqa: SIM115 (the caller closes it)
        while file.tell() <= LARGEST_IMPORT and (block := pipe.read(2**20)):
            file.write(block)
    if file.seek(0, io.SEEK_END) > LARGEST_IMPORT:
        file.close()
        raise BadImport(f"The file is over {LARGEST_IMPORT // 1_000_000} MB, the most that an import may be.")
    file.seek(0)
    return file


class _Reader:
    """Hands ijson one line at a time, because its errors name no line and it has no limit on a value's length."""

    def __init__(self, text: TextIO) -> None:
        self._text, self._line, self._line_ended, self._entry_length = text, 0, True, 0
        self._events = ijson.basic_parse(self, use_float=True)

    def read(self, size: int) -> bytes:
        piece = self._text.readline(size)
        if piece:
            self._line, self._line_ended = self._line + self._line_ended, piece.endswith("\n")
        self._entry_length += len(piece)
        if self._entry_length > LARGEST_ENTRY:
            raise ValueError(f"an entry is over {LARGEST_ENTRY:,} characters long")
        return piece.encode()

    def parts(self) -> Iterator[tuple[str, int, Any]]:
        """Each field's name, 0 and its value. A list comes empty, and then each entry follows with its number."""
        try:
            if next(self._events)[0] != "start_map":
                raise BadImport(NOT_AN_EXPORT)
            for _, name in iter(self._events.__next__, ("end_map", None)):
                if (first := next(self._events))[0] != "start_array":
                    yield name, 0, self._value(first)
                    continue
                yield name, 0, []
                for number, event in enumerate(iter(self._events.__next__, ("end_array", None)), 1):
                    yield name, number, self._value(event)
            next(self._events, None)  # fails if text follows the object
        except (ijson.JSONError, ValueError) as error:
            cause = str(error).partition("\n")[0].removeprefix("lexical error: ").removeprefix("parse error: ")
            cause = cause.replace("premature EOF", "it ends too soon").rstrip(".")
            where = f"at line {self._line or 1}"
            raise BadImport(f"The file is not valid JSON: {cause} {where}. Nothing was imported.") from None

    def _value(self, event: tuple[str, Any]) -> Any:
        builder, depth = ijson.ObjectBuilder(), 0
        while True:
            builder.event(*event)
            depth += NESTING.get(event[0], 0)
            if depth > DEEPEST_ENTRY:
                raise ValueError("it is nested too deeply")
            if not depth:
                self._entry_length = 0
                return builder.value
            event = next(self._events)


def _check(file: BinaryIO, checked: sqlite3.Connection) -> list[SeriesEntry]:
    """Puts the files' entries into `checked`, and closes the file."""
    beginning = file.read(len(SQLITE_HEADER))
    file.seek(0)
    header: dict[str, Any] = {}
    series, fault = [], None
    with io.TextIOWrapper(file, json.detect_encoding(beginning)) as text:
        if beginning == SQLITE_HEADER:
            raise BadImport(IS_A_BACKUP)
        for name, number, raw in _Reader(text).parts():
            # The version may come last, and a wrong one is the better explanation of a bad entry.
            try:
                if not number:
                    header[name] = raw
                elif name == "series" and not fault:
                    series.append(_validated(SeriesEntry, raw, f"Series {number}"))
                elif name == "files" and not fault:
                    _keep(raw, number, checked)
            except BadImport as error:
                fault = error
    _check_header(header)
    if fault:
        raise fault
    return series


def _check_header(header: dict[str, Any]) -> None:
    if (header.get("format"), header.get("files"), header.get("series", [])) != (FORMAT, [], []):
        raise BadImport(NOT_AN_EXPORT)
    if (version := header.get("version")) not in range(1, VERSION + 1):
        fix = "Upgrade it" if isinstance(version, int) else "It must be a number, without quotes"
        raise BadImport(f"The file has format version {version!r}; this sidecar reads up to {VERSION}. {fix}.")


def _keep(raw: Any, number: int, checked: sqlite3.Connection) -> None:
    name = f"Entry {number}" + (f" ({raw['title']!r})" if isinstance(raw, dict) and raw.get("title") else "")
    entry = _validated(FileEntry, raw, name)
    row = entry.content_hash, json.dumps(entry_row(entry.entry())), DECISIONS.dump_json(entry.decisions())
    is_new = checked.execute("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", row).rowcount
    if not is_new and checked.execute("SELECT * FROM entries WHERE content_hash = ?", row[:1]).fetchone() != row:
        raise BadImport(f"{name} contradicts an earlier entry for the same file. Nothing was imported.")


def _validated(shape: type[Shape], raw: Any, name: str) -> Shape:
    try:
        return shape.model_validate(raw)
    except ValidationError as error:
        fault = error.errors()[0]
        where, rule = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
        raise BadImport(f"{name} is wrong at {where or 'its top level'}: {rule}. Nothing was imported.") from None
