"""Pure rules for a season: which episodes teach a theme, when a file is searched again, and when learning is over.

The daemon and `sidecar detect` both follow them, and so give the same markers. This imports no decoder.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sidecar.model import Learning, ScanResult, SegmentType, Status, TypeResult

SIBLINGS = 3  # that are read beside the episode that asks
MOST_UNSETTLED_SEARCHES = 3  # in a season with no theme. If that many episodes settle nothing, more will not either
EARLIER_EPISODES = 2  # whose subtitles are searched for a recap's lines
# A recap is placed by the titles, and a preview by the credits. So those two are learnt first.
PLACED_BY = {SegmentType.RECAP: SegmentType.INTRO, SegmentType.PREVIEW: SegmentType.CREDITS}
LEARNT_FIRST = frozenset(PLACED_BY.values())
NO_THEME_YET = "No theme is known yet."


@dataclass(frozen=True)
class ThemeSearch:
    """One turn of learning a theme from an episode. An unfinished turn settles nothing, but its bytes count."""

    content_hash: str
    type: SegmentType
    status: Learning
    note: str
    finished_at: float
    bytes_read: int


def ranked_siblings(place: int, seasons: Sequence[int | None], *, has_theme: bool) -> list[int]:
    """The places of the other episodes, best first. `seasons` gives each episode's season, in the series' order.

    A season is divided into groups of four. Each episode of a group ranks the others first, so the same files teach
    the theme whichever of them asks. A change of theme can come at any episode, and is learnt from the nearest.
    """
    centre, size = float(place), SIBLINGS + 1
    if not has_theme:
        season = [number for number, season in enumerate(seasons) if season == seasons[place]]
        group = season[season.index(place) // size * size :][:size]
        centre = (group[0] + group[-1]) / 2
    others = (number for number in range(len(seasons)) if number != place)
    return sorted(others, key=lambda number: (seasons[number] != seasons[place], abs(number - centre), -number))


def is_due_again(result: TypeResult, newest_theme: int) -> bool:
    """Whether a theme has been learnt that the search lacked, and that could improve its result."""
    could_improve = result.status in (Status.ABSENT, Status.UNSURE) or result.wants_theme
    return could_improve and newest_theme > result.newest_theme


def with_dependent_types(due: Collection[SegmentType], result: ScanResult) -> frozenset[SegmentType]:
    """A recap or preview that was unsure is searched for again along with the type that places it."""
    unsure = (part.type for part in result.types if part.status is Status.UNSURE)
    return frozenset(due) | {kind for kind in unsure if PLACED_BY.get(kind) in due}


def with_provisional_chapter(result: TypeResult) -> TypeResult:
    """An intro that rests on a chapter alone waits, since the season's theme may show that the chapter is story."""
    if not (result.type is SegmentType.INTRO and result.wants_theme and result.segments and not result.theme):
        return result
    note = "A chapter is named like an intro. It waits until other episodes have been searched for a theme."
    return replace(result, status=Status.UNSURE, segments=(), provisional=result.segments, note=note)


def after_searches(
    result: ScanResult,
    searches: Sequence[ThemeSearch],
    newest_themes: Mapping[SegmentType, int],
    episode: int | None = None,
) -> ScanResult:
    """Ends each type's wait for a theme if the season's searches say that no more is to be learnt for this content.

    `episode` is its number in the season.
    """
    if reopens_the_season(episode or 0):
        searches = [search for search in searches if search.content_hash == result.content_hash]

    def settled(part: TypeResult) -> TypeResult:
        has_theme = part.type in newest_themes
        of_type = [search for search in searches if search.type is part.type]
        if not part.wants_theme or not (search := _deciding_search(result.content_hash, of_type, has_theme)):
            return part
        if (
            part.provisional
            and search.status is not Learning.NONE_SHARED
            and is_due_again(part, newest_themes.get(part.type, 0))
        ):
            return part  # the new theme has yet to be looked for, and may show that the provisional segment is story
        # The scan's own doubt stands unless it was only that no theme was known.
        if part.segments or part.provisional or has_theme or part.type is not SegmentType.INTRO:
            return without_waiting(part)
        status = Status.ABSENT if search.status is Learning.NONE_SHARED else Status.UNSURE
        return replace(part, wants_theme=False, status=status, note=_with_note(part, search.note))

    return replace(result, types=tuple(map(settled, result.types)))


def reopens_the_season(episode: int) -> bool:
    """Titles may begin late in a season. So episodes 5, 9, 17, 33 and each 32nd after those search for themselves."""
    before = episode - 1
    return before > SIBLINGS and (before.bit_count() == 1 or before % 32 == 0)


def without_waiting(result: TypeResult) -> TypeResult:
    """The result as it stands once no theme will come."""
    if result.wants_theme and result.provisional:
        result = replace(result, status=Status.FOUND, segments=result.provisional, provisional=(), note="")
    return replace(result, wants_theme=False)


def _with_note(result: TypeResult, note: str) -> str:
    """Why learning failed takes the place of the remark that no theme is known yet."""
    return f"{note} {result.note.removeprefix(NO_THEME_YET).strip()}".strip() if note else result.note


def _deciding_search(content_hash: str, searches: Sequence[ThemeSearch], has_theme: bool) -> ThemeSearch | None:
    none_shared = [search for search in searches if search.status is Learning.NONE_SHARED]
    own = [search for search in searches if search.content_hash == content_hash]
    # A search that read nothing had no neighbour to compare with.
    unsettled = [search for search in searches if search.status is Learning.UNSETTLED and search.bytes_read]
    gave_up = unsettled if len(unsettled) >= MOST_UNSETTLED_SEARCHES and not has_theme else []
    return next(reversed(none_shared or own or gave_up), None)
