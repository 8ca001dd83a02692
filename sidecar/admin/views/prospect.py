"""Whether and when a file will be scanned."""

from sidecar.admin.views.shapes import State
from sidecar.admin.words import REASONS, sentence
from sidecar.app import Daemon
from sidecar.model import Item, MediaFile
from sidecar.pipeline import Pipeline

Answer = tuple[State, str]

PENDING = (State.SCANNING, State.QUEUED, State.WAITING)


def prospect(daemon: Daemon, pipeline: Pipeline, item: Item, file: MediaFile) -> Answer | None:
    """None if it needs nothing."""
    if claim := next((entry for entry in daemon.queue.in_flight() if entry.key == file.key), None):
        work = "Its series' theme is being learnt" if claim.learning else "It is being scanned"
        return State.SCANNING, f"{work} now."
    wanted, need = pipeline.pending.strongest(file.key), daemon.catalog.needs(item, file)
    afresh = bool(wanted and wanted.afresh)
    if not (afresh or need):
        return None
    if refusal := pipeline.admission.eligibility.refusal(item, file):
        return State.PASSED_OVER, f"It is not read. {refusal.detail}"
    purpose = ", to learn its series' theme" if need.learn and not afresh else ""
    if place := daemon.queue.place_of(file.key):
        reason = f" ({REASONS[wanted.reason]})" if wanted else ""
        return State.QUEUED, f"It is number {place} in the queue{reason}{purpose}."
    if wanted:
        refusal = pipeline.admission.refusal(wanted)
        detail = sentence(refusal.detail) if refusal else "It waits for room in the queue."
        return State.WAITING, f"It is wanted ({REASONS[wanted.reason]}){purpose}. {detail}"
    return _unwanted(daemon, pipeline, item)


def _unwanted(daemon: Daemon, pipeline: Pipeline, item: Item) -> Answer:
    playing = [entry for entry in pipeline.planner.playbacks.all() if entry.session.item.id == item.id]
    counted = [entry for entry in playing if daemon.rules.counts(entry.session.user)]
    if any(not entry.settled for entry in counted):
        return State.WAITING, "It has only just started playing, and is scanned if the viewer stays."
    if playing and not counted:
        return State.NOT_SCANNED, "Its viewer is left out by include.users or exclude.users."
    return State.NOT_SCANNED, "Nobody is near it yet. It is scanned when a viewer approaches it, or when you ask."
