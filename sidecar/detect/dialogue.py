"""Credits are often laid over a scene that is still going on. Where people talk under them, it is story."""

from sidecar.detect.blocks import Block
from sidecar.detect.speech import music_within
from sidecar.media.audio import Soundtrack

LISTEN_SECONDS = 8.0


def without_dialogue(block: Block, sound: Soundtrack) -> tuple[float, float]:
    """What is left of a block once talk over picture is cut from both ends. It may be nothing."""
    start, end = block.start, block.end
    while end - start >= LISTEN_SECONDS and _shows_scene(block, start) and _has_talk(sound, start):
        start += LISTEN_SECONDS / 2
    while end - start >= LISTEN_SECONDS and _shows_scene(block, end) and _has_talk(sound, end - LISTEN_SECONDS):
        end -= LISTEN_SECONDS / 2
    is_trimmed = (start, end) != (block.start, block.end)
    return (start, start) if is_trimmed and end - start < LISTEN_SECONDS else (start, end)


def _has_talk(sound: Soundtrack, start: float) -> bool:
    first, last = music_within(sound.samples(start, start + LISTEN_SECONDS))
    return last - first < LISTEN_SECONDS - 1


def _shows_scene(block: Block, time: float) -> bool:
    """Lettering on a panel of its own is beside a promo, whose voice is no story."""
    page = min((page for page in block.pages if page.text), key=lambda page: abs(page.time - time))
    return not (page.plain or page.on_panel)
