"""Whether and when a file will be scanned."""

from dataclasses import dataclass

from sidecar.admin.words import REASONS, sentence
from sidecar.catalog.state import State
from sidecar.model import Item, MediaFile
from sidecar.pipeline import Pipeline


@dataclass(frozen=True)
class Prospect:
    state: State
    why: str


def prospect_of(pipeline: Pipeline, item: Item, file: MediaFile) -> Prospect | None:
    """None if the file needs nothing."""
    common = pipeline.common
    queue, wanted = common.queue, pipeline.pending.strongest(file.key)
    if claim := next((entry for entry in queue.in_flight() if entry.key == file.key), None):
        work = "Its series' theme is being learnt" if claim.learning else "It is being scanned"
        return Prospect(State.SCANNING, f"{work} now.")
    if not (need := pipeline.admission.need(wanted) if wanted else common.catalog.needs(item, file)):
        return None
    if refusal := pipeline.admission.eligibility.refusal(item, file):
        return Prospect(State.PASSED_OVER, f"It is not read. {refusal.detail}")
    purpose = ", to learn its series' theme" if need.learn else ""
    reason = f" ({REASONS[wanted.reason]})" if wanted else ""
    if place := queue.place_of(file.key):
        return Prospect(State.QUEUED, f"It is number {place} in the queue{reason}{purpose}.")
    if wanted:
        detail = (
            sentence(refusal.detail)
            if (refusal := pipeline.admission.refusal(wanted))
            else "It waits for room in the queue."
        )
        return Prospect(State.WAITING, f"It is wanted{reason}{purpose}. {detail}")
    playing = [entry for entry in pipeline.planner.playbacks.all() if entry.session.item.id == item.id]
    counted = [entry for entry in playing if common.rules.counts(entry.session.user)]
    if any(not entry.settled for entry in counted):
        return Prospect(State.WAITING, "It has only just started playing, and is scanned if the viewer stays.")
    if playing and not counted:
        return Prospect(State.NOT_SCANNED, "Its viewer is left out by include.users or exclude.users.")
    why = "Nobody is near it yet. It is scanned when a viewer approaches it, or when you ask."
    return Prospect(State.NOT_SCANNED, why)
