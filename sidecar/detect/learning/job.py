"""The entry point for learning a theme: open the files, go on from earlier progress, and report."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace

from sidecar.detect.intro import UNDECODABLE
from sidecar.detect.learning.progress import Progress, ResumableSource
from sidecar.detect.learning.search import learn_taught, learn_theme
from sidecar.detect.recaps.learning import learn_pattern
from sidecar.detect.request import LearnRequest, LearnResult
from sidecar.detect.season import PLACED_BY
from sidecar.detect.sound.talk_model import talk_model
from sidecar.detect.sound.theme import known_themes
from sidecar.detect.timeline import Timeline
from sidecar.detect.zone import Zone
from sidecar.media.audio import Soundtrack
from sidecar.media.container import Media
from sidecar.media.errors import BudgetSpent, Interrupted, MediaChanged, MediaUnavailable, MediaUnreadable, ServerAway
from sidecar.media.meter import Meter
from sidecar.media.source import Budget, cost_of
from sidecar.model import Learning


def learn(request: LearnRequest, meter: Meter | None = None) -> LearnResult:
    """Blocks until done or interrupted. Raises `MediaUnavailable` when the bytes cannot be had, and `NoWeights`."""
    budget = Budget(request.byte_budget, meter or Meter())
    progress = Progress(request.progress)
    with ExitStack() as stack:
        files = request.location, *request.siblings
        own, *siblings = (stack.enter_context(ResumableSource(file, budget)) for file in files)
        try:
            result = _learn(request, own, siblings, lambda file: stack.enter_context(progress.open(file)), progress)
        except Interrupted:
            result = LearnResult(Learning.GAVE_WAY, note="Learning gave way to other work.", progress=progress.pack())
        except BudgetSpent:
            note = "The byte budget ran out before a theme was learnt."
            result = LearnResult(Learning.OUT_OF_BYTES, note=note, progress=progress.pack())
        except MediaUnreadable as error:
            result = LearnResult(Learning.UNSETTLED, note=f"This episode or a neighbour is damaged: {error}.")
        except MediaUnavailable as error:
            # A changed file loses its markers, and a neighbour's change must not cost this one its own.
            by_neighbour = isinstance(error, MediaChanged) and not own.changed
            outage = MediaUnavailable("a neighbouring episode changed while it was read") if by_neighbour else error
            outage.cost = cost_of(own, siblings=siblings)
            raise outage from None
        return replace(result, cost=cost_of(own, siblings=siblings))


def _learn(
    request: LearnRequest,
    own: ResumableSource,
    siblings: list[ResumableSource],
    open_media: Callable[[ResumableSource], Media],
    progress: Progress,
) -> LearnResult:
    if not siblings and not request.taught:
        return LearnResult(Learning.UNSETTLED, note="There is no other episode to learn a theme from.")
    if not request.taught:
        talk_model()  # whatever episodes share must be heard, so without the weights nothing is read
    known = known_themes(request.themes, request.type)
    media = open_media(own)
    if not Soundtrack.of(media):
        return LearnResult(Learning.UNSETTLED, note=UNDECODABLE if media.audio else "The file has no sound.")

    # The files keep the series' order, so that what they teach does not depend on which of them asks.
    files = []
    for source in (own,) if request.taught else (*siblings[: request.place], own, *siblings[request.place :]):
        try:
            files.append(media if source is own else open_media(source))
        except ServerAway:
            raise
        except (MediaUnavailable, MediaUnreadable):
            continue  # one missing or broken file must not stop its series
    episodes = _in_one_language(files, known[0].language if known else "")
    asker = next(episode for episode in episodes if episode.media is media)
    progress.restore(episodes)

    if request.type in PLACED_BY:
        return learn_pattern(request, asker, episodes)
    zones = [Zone(episode, request.type) for episode in episodes]
    if request.taught:
        return learn_taught(zones[0], request.taught)
    if len(episodes) == 1:
        return LearnResult(Learning.UNSETTLED, note="No neighbouring episode could be read.")
    return learn_theme(zones[episodes.index(asker)], zones, [theme for theme in known if not theme.outdated], request)


def _in_one_language(files: Sequence[Media], preferred: str) -> list[Timeline]:
    """The files that have sound. Their language is the one that most of them have, and in a tie the first file's."""
    languages = [sound.language for media in files if (sound := Soundtrack.of(media, preferred))]
    language = max(languages, key=lambda one: sum(any(t.language == one for t in media.audio) for media in files))
    return [timeline for media in files if (timeline := Timeline(media, language=language)).sound]
