"""What cannot be decoded may be story."""

from collections.abc import Iterator

from sidecar.detect.proposal import Finding, Inquiry, Need
from sidecar.detect.spans import Span
from sidecar.media.container import Media


def decoding(inquiry: Inquiry) -> Iterator[Finding]:
    """Asked last, when most of the bytes that it checks have been read, and any damage among them met."""
    media = inquiry.timeline.media
    yield from _met(media)
    for part in inquiry.standing(Need.PICTURE | Need.SOUND):
        media.look_for_damage(*part)
        yield from _met(media)
        yield Finding(part, Need.INTACT)


def _met(media: Media) -> list[Finding]:
    return [Finding(Span(*span), veto="it cannot be decoded") for span in media.damage.spans]
