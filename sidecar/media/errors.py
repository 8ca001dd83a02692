"""Media failures, sorted by what the caller should do. Their messages hold no URL and no key."""

from sidecar.media.meter import Cost


class MediaUnavailable(Exception):
    """The bytes could not be had just now. Store nothing and try again later."""

    cost = Cost()  # what an interrupted scan had read by then


class ServerAway(MediaUnavailable):
    """The failure is the server's or the network's, and would meet any other file too."""


class MediaChanged(MediaUnavailable):
    """The file is not the one that was listed, or was swapped while being read."""


class RangesIgnored(MediaUnavailable):
    """The server answers a range request with the whole file. Stop rather than stream it."""


class Diverted(MediaUnavailable):
    """A proxy answers in the server's place, with a redirect or a page."""


class MediaUnreadable(Exception):
    """The bytes arrived but are not a usable video. Record that."""


class BudgetSpent(Exception):
    """The scan has read all that it may. What is still open is "interrupted"."""


class Interrupted(Exception):
    """More urgent work is waiting, and the meter says to stop."""
