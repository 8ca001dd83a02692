"""Decides whether a candidate may be worked on now, and says why not."""

from dataclasses import dataclass, replace

from sidecar.catalog.needs import Need
from sidecar.common import Common
from sidecar.demand.allowance import TOO_DEAR, Allowance
from sidecar.demand.backoff import ScanBackoff
from sidecar.demand.disks import TRANSCODING, Disks
from sidecar.demand.eligibility import Eligibility
from sidecar.demand.growth import Growth
from sidecar.demand.priority import learning_priority
from sidecar.detect.season import PLACED_BY
from sidecar.model import Candidate, Item, Reason
from sidecar.runtime.activity import Cause, Refusal
from sidecar.servers.link import Link

CURRENT = Refusal(Cause.CURRENT, "Its scan is current.")
GROWING = Refusal(Cause.BACKING_OFF, "The file is still growing, and is read once its size has settled.")
PAUSED = Refusal(Cause.PAUSED, "Scanning is paused under Settings.")
THEME_PENDING = Refusal(Cause.THEME_PENDING, "Its series' theme is being learnt from another episode.")


@dataclass(frozen=True)
class Admission:
    link: Link
    common: Common
    eligibility: Eligibility
    backoff: ScanBackoff
    disks: Disks
    growth: Growth
    allowance: Allowance

    @property
    def pause(self) -> Refusal | None:
        return PAUSED if self.common.settings.scan.is_paused(self.common.clock.now()) else None

    def need(self, candidate: Candidate) -> Need:
        """An admin's request also covers what was left to another provider. Scan now covers every type."""
        need, browse = self.common.catalog.needs(candidate.item, candidate.file), self.common.catalog.browse
        if candidate.afresh:
            return Need(self.common.catalog.wanted_types(candidate.item, candidate.file))
        dear = need.learn and (need.learn.type in PLACED_BY or browse.has_search(candidate.key, TOO_DEAR))
        if dear and self.learns_cheaply(candidate):
            return replace(need, learn=None)
        return Need(need.scan | need.covered) if need.covered and candidate.reason.by_admin else need

    def learns_cheaply(self, candidate: Candidate) -> bool:
        """For a series that nobody has begun, a dear theme waits for a viewer, and so do recaps and previews."""
        unasked = candidate.reason in (Reason.BACKFILL, Reason.MOVED) and self.common.settings.demand.backfill != "all"
        return unasked and not self.common.catalog.browse.was_watched(candidate.item)

    def as_needed(self, candidate: Candidate) -> Candidate:
        """A file that lacks only its series' theme stands for the job of learning it, which is weaker."""
        if candidate.learning or not (waiting := self.need(candidate).learn):
            return candidate
        return replace(candidate, learning=True, priority=learning_priority(candidate.priority, waiting.type))

    def has_work(self, candidate: Candidate) -> bool:
        """Whether it needs something, and may be read today or on another day."""
        if not self.need(candidate):
            return False
        refusal = self.eligibility.refusal(candidate.item, candidate.file)
        return not refusal or refusal.cause is Cause.OVER_BUDGET

    def refusal(self, candidate: Candidate) -> Refusal | None:
        need = self.need(candidate)
        # A move is no reason to run a newer detector, or a rebuilt server would have its whole library read.
        if not (candidate.afresh or need) or (need.outdated and candidate.reason is Reason.MOVED):
            return CURRENT
        if refusal := self.eligibility.refusal(candidate.item, candidate.file):
            return refusal
        if self.pause and candidate.reason is not Reason.ADMIN:
            return self.pause
        if candidate.reason is Reason.BACKFILL and (self.allowance.refusal or self.disks.transcoding):
            return self.allowance.refusal or TRANSCODING
        if not self.link.up:
            return Refusal(Cause.SERVER_DOWN, self.link.problem)
        if refusal := self.backoff.refusal(candidate):
            return refusal
        if self.growth.is_growing(candidate.file) and not candidate.afresh:
            return GROWING
        if need.learn and any(
            other.learning and other.key != candidate.key and self._same_show(other.item, candidate.item)
            for other in self.common.queue.in_flight()
        ):
            return THEME_PENDING
        return self.disks.refusal(candidate.key) if candidate.reason.speculative else None

    def _same_show(self, one: Item, other: Item) -> bool:
        return self.common.catalog.series.identity(one) == self.common.catalog.series.identity(other)
