"""What a scan costs. The prices of credits are from `detection_cost`, and the others from `measure.py`."""

from dataclasses import dataclass

BYTES_PER_SECOND = 744_000  # of playback, in the benchmark's files
OPENING_WINDOW, CLOSING_WINDOW = 600, 450  # the seconds that a whole-library pass reads; of a film, only the second

# The machine that the daemon is taken to run on: a slow processor beside slow disks.
CPU_SLOWDOWN = 2.0
SECONDS_PER_REQUEST = 0.03
DISK_BYTES_PER_SECOND = 50e6


@dataclass(frozen=True)
class Price:
    megabytes: float = 0
    requests: int = 0
    cpu_seconds: float = 0

    @property
    def bytes(self):
        return round(self.megabytes * 1e6)

    @property
    def seconds(self):
        reading = self.requests * SECONDS_PER_REQUEST + self.bytes / DISK_BYTES_PER_SECOND
        return self.cpu_seconds * CPU_SLOWDOWN + reading


# For a bare file, and for one with subtitles.
PRICES = {
    "first credits": (Price(5.9, 72, 0.9), Price(5.0, 69, 0.8)),  # with no sibling's result to say where to look
    "later credits": (Price(5.1, 65, 0.8), Price(5.0, 65, 0.8)),
    "film credits": (Price(15.1, 85, 5.5),) * 2,  # a roll of a film's length, on a plain ground
    "no listening": (Price(0.4, 3, 0.0),) * 2,  # the intro search when no theme is known
    "learning": (Price(82.8, 76, 2.1), Price(85.5, 89, 2.0)),  # siblings included
    "learning that there is none": (Price(342.7, 267, 1.9), Price(49.6, 255, 0.4)),  # once in each season
    "known theme": (Price(22.7, 37, 0.5), Price(11.6, 19, 0.5)),  # also in an episode that taught the theme
    # For each of the two types. No title in the model has either, so each season is searched once.
    "learning recaps or previews": (Price(5.7, 22, 0.3),) * 2,
    "no recap or preview": (Price(0.2),) * 2,
}


def price(work, title):
    return PRICES[work][title.subtitled]
