"""The two ways to a theme, for an intro and an ending alike: what episodes share, and an admin's word."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, takewhile

from sidecar.detect.learning import plan
from sidecar.detect.learning.judging import Candidate, Doubt, Refusal, judge, theme_of
from sidecar.detect.learning.plan import Listen
from sidecar.detect.learning.shared import Comparison
from sidecar.detect.request import LearnRequest, LearnResult, SiblingResult
from sidecar.detect.sound.alignment import PROBE_SECONDS
from sidecar.detect.sound.fingerprint import SILENCE_DB
from sidecar.detect.sound.known import find_known_theme
from sidecar.detect.sound.theme import KnownTheme
from sidecar.detect.spans import Span
from sidecar.detect.zone import MOMENT, THEME_SECONDS, Zone
from sidecar.model import Learning, SegmentType, Theme

NOTHING_NEW = "The neighbouring episodes have no theme but those already known."
COPIES = "The neighbouring files share minutes of sound with this one, as copies of it would."


def learn_theme(
    asker: Zone, episodes: Sequence[Zone], known: Sequence[KnownTheme], request: LearnRequest
) -> LearnResult:
    """`episodes` are in the series' order, with the asker among them. If it lacks their theme, it may have another."""
    results, learnt = request.sibling_results, list[KnownTheme]()
    # A sibling that plays a known theme has no new one to teach.
    episodes = [episode for episode in episodes if episode is asker or not _plays_one_of(known, episode, results)]
    outcome: KnownTheme | LearnResult = LearnResult(Learning.UNSETTLED, note=NOTHING_NEW)
    while asker in episodes and len(episodes) > 1:
        # Cards over picture show where to listen first, as other episodes' are often as far from the end.
        others = (other for other in episodes if request.near and other is not asker)
        leads = [
            one
            for other in others
            for one in plan.at_both(asker, request.near, other, request.near + other.duration - asker.duration)
        ]
        if isinstance(outcome := _shared_theme(episodes, leads + list(plan.following_leads(episodes))), LearnResult):
            break
        learnt.insert(0, outcome)
        episodes = [episode for episode in episodes if not _plays_one_of([outcome], episode, results)]
    return outcome if isinstance(outcome, LearnResult) and not learnt else _found(asker.type, *learnt)


def _shared_theme(episodes: Sequence[Zone], leads: Sequence[Listen]) -> KnownTheme | LearnResult:
    """The theme, or why there is none."""
    comparison = Comparison()
    judged: list[Candidate | Refusal] = []
    best = _search(leads, episodes, comparison, judged)
    if not best or best.doubt is not Doubt.NONE:
        first, further = plan.sweeps(episodes, sum(listen.expected_bytes for listen in leads))
        best = _search(first, episodes, comparison, judged)
        # Repeated footage comes just before the titles, so those would have been met by now.
        if not best or best.doubt > Doubt.REPEATED_FOOTAGE:
            best = _search(further, episodes, comparison, judged)
    if best:
        return best.theme

    refusals = [refusal for refusal in Refusal if refusal in judged]
    note = refusals[-1].value if refusals else "No music was found that neighbouring episodes share."
    # It takes three, since one of two may be a pilot without titles.
    is_settled = len(episodes) >= plan.SWEPT_EPISODES and not comparison.copies and Refusal.UNBACKED not in refusals
    status = Learning.NONE_SHARED if is_settled else Learning.UNSETTLED
    return LearnResult(status, note=COPIES if comparison.copies else note)


def learn_taught(episode: Zone, taught: tuple[float, float]) -> LearnResult:
    span = Span(max(0.0, taught[0]), min(taught[1], episode.duration))
    if not THEME_SECONDS.holds(span.length):
        return LearnResult(Learning.UNSETTLED, note="A theme must last from 5 s to 3 minutes.")
    theme = theme_of(episode, span, span if episode.type is SegmentType.INTRO else None)
    if theme.levels.max() <= SILENCE_DB:
        return LearnResult(Learning.UNSETTLED, note="The marked stretch is silent, so it cannot be found again.")
    return _found(episode.type, replace(theme, taught=True))


def _search(
    steps: Iterable[Listen], episodes: Sequence[Zone], comparison: Comparison, judged: list[Candidate | Refusal]
) -> Candidate | None:
    """Adds to `judged` until a theme leaves no doubt. Returns the best so far."""
    pairs = len(episodes) * (len(episodes) - 1) // 2
    for shared in comparison.listen(takewhile(lambda _: len(comparison.copies) < pairs, steps)):
        sides = (shared.one, shared.span), (shared.other, shared.match.span)
        if (best := _best(judged)) and all(_is_part_of(best.theme, *side) for side in sides):
            continue
        found = [judge(shared, episodes, comparison)]
        while found:
            judged += found
            beside = _beside(best.theme, episodes) if (best := _best(found)) else ()
            found = [judge(longer, episodes, comparison) for longer in comparison.listen(beside)]
        if (best := _best(judged)) and best.doubt is Doubt.NONE:
            break
    return _best(judged)


def _best(judged: Iterable[Candidate | Refusal]) -> Candidate | None:
    candidates = (entry for entry in judged if isinstance(entry, Candidate))
    return max(candidates, key=lambda entry: (-entry.doubt, entry.theme.seconds), default=None)


def _found(kind: SegmentType, *themes: KnownTheme) -> LearnResult:
    return LearnResult(Learning.LEARNT, tuple(Theme(kind, theme.pack()) for theme in themes))


def _plays_one_of(themes: Sequence[KnownTheme], episode: Zone, results: Sequence[SiblingResult]) -> bool:
    if any(episode.timeline.content_hash in theme.heard for theme in themes):
        return True
    match = find_known_theme(episode, themes, results)
    return match is not None and match.is_enough


def _is_part_of(theme: KnownTheme, episode: Zone, span: Span) -> bool:
    heard = theme.heard.get(episode.timeline.content_hash)
    return heard is not None and heard.overlap(span) >= span.length - MOMENT


def _beside(theme: KnownTheme, episodes: Sequence[Zone]) -> Iterator[Listen]:
    """Another pair may share more, since dialogue or a shortened opening in either file takes an end off the theme."""
    by_hash = {episode.timeline.content_hash: episode for episode in episodes}
    heard = [(by_hash[content_hash], span) for content_hash, span in theme.heard.items()]
    for (one, here), (other, there) in list(combinations(heard, 2))[1:]:  # the first pair has been followed to its ends
        if min(here.start, there.start) >= (lead := 3 * PROBE_SECONDS):
            yield from plan.at_both(one, here.start - lead, other, there.start - lead)
        yield from plan.at_both(one, here.end, other, there.end)
