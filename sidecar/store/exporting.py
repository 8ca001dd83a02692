"""Writes an export. Entries are keyed by content hash, so they fit any server and any id."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from sidecar.model import ScanResult
from sidecar.store.browse import Browse
from sidecar.store.export_format import FORMAT, VERSION, file_json
from sidecar.store.imported import Entry
from sidecar.store.store import Store

CONTENTS = """
    SELECT content_hash FROM imported UNION SELECT content_hash FROM decisions UNION
    SELECT content_hash FROM files WHERE scan_id IS NOT NULL AND content_hash != '' ORDER BY 1
"""


def export_markers(store: Store) -> Iterator[str]:
    """In pieces, which belong in one `snapshot`. The same markers give the same text: no ids, dates or costs."""
    yield f'{{"format": "{FORMAT}", "version": {VERSION},\n"series": '
    yield from _one_a_line(store.types_off.exported())
    yield ',\n"files": '
    entries = (_entry(store, content_hash) for (content_hash,) in store.database.db.execute(CONTENTS))
    yield from _one_a_line(filter(None, entries))
    yield "}\n"


def _entry(store: Store, content_hash: str) -> dict[str, Any]:
    decided, known = store.decisions.of(content_hash), store.imported.of(content_hash)
    title, size = max([("", 0), *((one.title, one.size) for one in (*decided.rows, known) if one)])
    result = known.result if known else ScanResult()
    if copies := Browse(store.database).with_content(content_hash):
        title, size = min((copy.item.title, copy.file.signature.size) for copy in copies)
    for scan in sorted((copy.scan for copy in copies if copy.scan), key=lambda scan: scan.id):
        # A file that has become unreadable keeps its markers. The failure may be this machine's, so it stays here.
        types = tuple(part for part in scan.result.types if part.segments or not scan.result.unreadable)
        result = result.updated_by(replace(scan.result, types=types, unreadable="")) if types else result
    return file_json(Entry(title, size, replace(result, content_hash=content_hash)), decided)


def _one_a_line(values: Iterable[object]) -> Iterator[str]:
    yield "["
    for number, value in enumerate(values):
        yield f"{',' if number else ''}\n{json.dumps(value, sort_keys=True)}"
    yield "\n]"
