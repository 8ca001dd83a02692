"""Answers "why does this have, or not have, a marker?". It reads the store and the queue, and changes nothing."""

from sidecar.admin.views.shapes import File, State
from sidecar.admin.words import REASONS, sentence
from sidecar.app import Daemon
from sidecar.model import Edit, EditAction, Item, MediaFile, Outcome, Publication, SegmentType
from sidecar.pipeline import Pipeline
from sidecar.publish.plan import Plan

Answer = tuple[State, str]

PENDING = (State.SCANNING, State.QUEUED, State.WAITING)
OUTCOMES = {
    Outcome.NOTHING_FOUND: (State.NOTHING_FOUND, "It was scanned, and nothing to skip was found."),
    Outcome.UNSURE: (State.UNSURE, "The scan was unsure, and set no marker rather than risk skipping story."),
    Outcome.UNREADABLE: (State.UNREADABLE, "The file could not be read as video."),
    Outcome.FOUND: (State.UNPUBLISHED, "What was found is not published."),
}
EDITS = {
    EditAction.EDIT: "An admin set these times. Later scans leave them alone.",
    EditAction.PIN: "An admin pinned these times. Later scans leave them alone.",
    EditAction.DELETE: "An admin deleted this marker. Later scans do not bring it back.",
}
HELD = "The file changed after an admin edited its markers, so that edit is held back until it is reviewed."
CHANGED = "The file has changed since it was scanned."


class Case:
    """What is known of one file. `listed` says that the server has just described it, and not the store."""

    def __init__(self, daemon: Daemon, item: Item, file: MediaFile, listed: bool) -> None:
        self._daemon, self._item, self._file, self._listed = daemon, item, file, listed
        self.key = file.key
        self._pipeline: Pipeline | None = daemon.pipelines.get(item.server)
        self._stored = stored = daemon.store.files.get(file.key)
        self.record = daemon.catalog.record(file) if stored else None
        self.plan = self._pipeline.publisher.plan(self.record) if self._pipeline and self.record else Plan()
        self.publication = daemon.store.publications.get(file.key) if stored else Publication()
        self.edits = self._edits_of(self.record.content_hash if self.record else "")
        self.held = self._edits_of(stored.held_hash if stored else "")

    def summary(self) -> File:
        item, file = self._item, self._file
        state, why, pending = self._answer()
        return File(
            server=item.server,
            item_id=item.id,
            source_id=file.key.source_id,
            title=item.title,
            kind=item.kind,
            name=item.name,
            series_id=item.series_id,
            series_name=item.series_name,
            season=item.season,
            episode=item.episode,
            path=file.path,
            size=file.signature.size,
            runtime=file.signature.runtime,
            state=state,
            why=why,
            scan_pending=pending,
            segments=self.plan.segments,
        )

    def why(self, kind: SegmentType) -> str:
        """For one type of segment."""
        if kind in self.edits:
            return EDITS[self.edits[kind].action]
        if not (self.record and self.record.scan):
            return "Not looked for yet."
        result = self.record.scan.result
        if not any(part.type is kind for part in result.segments):
            return sentence(dict(result.notes).get(kind, "")) or "The scan found none."
        if any(part.type is kind for part in self.plan.segments):
            return "Detected by the last scan."
        return f"Detected, but left out. {' '.join(self.plan.notes) or 'It is too short, or overlaps an edit.'}"

    def _edits_of(self, content_hash: str) -> dict[SegmentType, Edit]:
        return {edit.type: edit for edit in self._daemon.store.edits.of(content_hash)} if content_hash else {}

    def _answer(self) -> tuple[State, str, bool]:
        if not self._pipeline:
            return State.GONE, f"The server {self._item.server!r} is no longer in the settings.", False
        if not self._listed and self._stored and self._stored.gone_at is not None:
            return State.GONE, "The server no longer lists this file. If it returns, so do its markers.", False
        result, prospect = self._result(), self._prospect(self._pipeline)
        pending = bool(prospect and prospect[0] in PENDING)
        answers = [(State.HELD, HELD)] if self.held else []
        if result:
            answers.append(result)
        if prospect and (pending or not result):
            changed = not (result or self.held) and self._daemon.catalog.was_replaced(self._file)
            answers.append((prospect[0], f"{CHANGED} {prospect[1]}" if changed else prospect[1]))
        return answers[0][0], " ".join(why for _, why in answers), pending

    def _result(self) -> Answer | None:
        """What came of its scan and its edits, if it has any."""
        sent, scan = self.publication, self.record.scan if self.record else None
        if sent.owed and self.record:
            return State.UNPUBLISHED, f"Publishing has not gone through, and will be tried again. {sent.note}".strip()
        if self.plan.segments:
            return self._publishing()
        if any(edit.action is EditAction.DELETE for edit in self.edits.values()):
            return State.DELETED, f"An admin deleted its marker. {sent.note}".strip()
        if not scan:
            return None
        state, headline = OUTCOMES[scan.result.outcome]
        notes = self.plan.notes or [sentence(note) for _, note in scan.result.notes]
        return state, " ".join(dict.fromkeys([headline, *notes]))

    def _publishing(self) -> Answer:
        sent = self.publication
        if not (sent.markers or sent.edl_path):
            return State.UNPUBLISHED, f"It has segments, but players do not get them. {sent.note}".strip()
        kinds = [kind for kind in SegmentType if any(marker.type is kind for marker in sent.markers)]
        marked = f"The server has its {' and '.join(kinds)}, through {sent.route}." if kinds else ""
        why = " ".join(filter(None, (marked, sent.edl_path and "An EDL file is beside the video.", sent.note)))
        return State.PARTLY_PUBLISHED if sent.note else State.PUBLISHED, why

    def _prospect(self, pipeline: Pipeline) -> Answer | None:
        """Whether and when it will be scanned. None if its scan is current."""
        item, file, queue = self._item, self._file, self._daemon.queue
        if queue.is_in_flight(file.key):
            return State.SCANNING, "It is being scanned now."
        wanted = pipeline.pending.strongest(file.key)
        if not (wanted and wanted.afresh) and not self._daemon.catalog.needs(item, file):
            return None
        if refusal := pipeline.admission.eligibility.refusal(item, file):
            return State.PASSED_OVER, f"It is not read. {refusal.detail}"
        if place := queue.place_of(file.key):
            return State.QUEUED, f"It is number {place} in the queue{f' ({REASONS[wanted.reason]})' if wanted else ''}."
        if wanted:
            refusal = pipeline.admission.refusal(wanted)
            detail = sentence(refusal.detail) if refusal else "It waits for room in the queue."
            return State.WAITING, f"It is wanted ({REASONS[wanted.reason]}). {detail}"
        return self._unwanted(pipeline)

    def _unwanted(self, pipeline: Pipeline) -> Answer:
        playing = [entry for entry in pipeline.planner.playbacks.all() if entry.session.item.id == self._item.id]
        counted = [entry for entry in playing if self._daemon.rules.counts(entry.session.user)]
        if any(not entry.settled for entry in counted):
            return State.WAITING, "It has only just started playing, and is scanned if the viewer stays."
        if playing and not counted:
            return State.NOT_SCANNED, "Its viewer is left out by include.users or exclude.users."
        return State.NOT_SCANNED, "Nobody is near it yet. It is scanned when a viewer approaches it, or when you ask."
