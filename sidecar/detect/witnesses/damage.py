"""What cannot be decoded may be story."""

from collections.abc import Iterator

from sidecar.detect.proposal import Finding, Inquiry, Need
from sidecar.detect.spans import Span


def decoding(inquiry: Inquiry) -> Iterator[Finding]:
    """Asked last, when most of the bytes that it checks have been read, and any damage among them met."""
    media = inquiry.timeline.media
    for part in [None, *inquiry.standing(Need.PICTURE | Need.SOUND)]:
        if part:
            media.look_for_damage(*part)
            yield Finding(part, Need.INTACT)
        yield from (Finding(Span(*span), veto="it cannot be decoded") for span in set(media.damage.spans))
