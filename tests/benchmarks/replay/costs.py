"""What a scan costs. `measure.py` gives the prices, from the detection benchmark's 44-minute 1080p episodes."""

from dataclasses import dataclass

BYTES_PER_SECOND = 744_000  # of playback, in the benchmark's files
BASELINE_WINDOWS = 600 + 450  # the seconds of each file that a whole-library pass reads

# The machine that the daemon is taken to run on: a slow processor beside slow disks.
CPU_SLOWDOWN = 2.0
SECONDS_PER_REQUEST = 0.03
DISK_BYTES_PER_SECOND = 50e6


@dataclass(frozen=True)
class Price:
    megabytes: float = 0
    requests: int = 0
    cpu_seconds: float = 0

    def __add__(self, other):
        return Price(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def bytes(self):
        return round(self.megabytes * 1e6)

    @property
    def seconds(self):
        reading = self.requests * SECONDS_PER_REQUEST + self.bytes / DISK_BYTES_PER_SECOND
        return self.cpu_seconds * CPU_SLOWDOWN + reading


FIRST_CREDITS = Price(5.1, 38, 1.6)  # with no sibling's result to say where to look
LATER_CREDITS = Price(3.9, 34, 1.3)
LEARNING = Price(251.0, 180, 4.0)  # siblings included
KNOWN_THEME = Price(17.7, 18, 0.2)
FAILED_LEARNING = Price(846.8, 476, 7.9)  # in a series with no theme, until the detector gives up
GLANCE = Price(97.1, 71, 0.8)  # each later episode of such a series
