"""What comparing a moment of two files gives, for sound and for pictures alike."""

from enum import Enum, auto


class Agreement(Enum):
    SAME = auto()
    BLANK = auto()  # silence, an even hum or an empty screen in both: no evidence either way
    DIFFERENT = auto()
