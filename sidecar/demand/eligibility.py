"""Whether a file may be read at all: its kind, the admin's rules and today's budget."""

from sidecar.common import Common
from sidecar.model import Item, MediaFile
from sidecar.runtime.activity import Cause, Refusal
from sidecar.servers.link import Link

NO_BYTES_LEFT = Refusal(Cause.OVER_BUDGET, "Today's byte budget for its path is used up.")


class Eligibility:
    def __init__(self, link: Link, common: Common) -> None:
        self._link, self._common = link, common

    def refusal(self, item: Item, file: MediaFile) -> Refusal | None:
        """It binds every read, an admin's and a sibling's too."""
        if file.obstacle:
            return Refusal(Cause.UNSUPPORTED, file.obstacle)
        if exclusion := self._common.rules.exclusion(item, file, self._link.libraries):
            return Refusal(Cause.EXCLUDED, exclusion)
        return NO_BYTES_LEFT if self._common.budgets.unspent(file) == 0 else None
