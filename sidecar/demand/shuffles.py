"""Tells a series that is watched out of order. Any of its episodes may be the next start."""

from collections.abc import Sequence
from itertools import pairwise

from sidecar.model import Item

LONGEST_STEP = 2  # leaves room for a missing episode
LONGEST_DIPPED_INTO = 1800.0  # seconds; series of longer episodes mostly tell one story, and are watched in order


def is_shuffled(playing: Item, queued: Sequence[Item]) -> bool:
    """`queued` is what the player has next, where that is not the series' own order."""
    jumps = sum(_is_jump(earlier, later) for earlier, later in pairwise([playing, *queued]))
    return {later.series_id for later in queued} == {playing.series_id} and 2 * jumps > len(queued)


def is_random_pick(episode: Item) -> bool:
    """For an episode that was in nobody's lists."""
    is_short = any(file.signature.runtime < LONGEST_DIPPED_INTO for file in episode.files)
    return is_short and bool(episode.season) and (episode.episode or 0) > 1


def _is_jump(earlier: Item, later: Item) -> bool:
    """Specials and episodes without numbers have no place in the order."""
    if not (earlier.season and earlier.episode and later.season and later.episode):
        return False
    seasons_on = later.season - earlier.season
    # Some series number their episodes on through the seasons.
    counts_on = earlier.episode <= later.episode <= (earlier.last_episode or earlier.episode) + LONGEST_STEP
    return not ((counts_on and seasons_on in (0, 1)) or (seasons_on == 1 and later.episode <= LONGEST_STEP))
