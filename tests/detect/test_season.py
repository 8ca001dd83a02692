"""The rules that the daemon and `sidecar detect` share."""

import subprocess
import sys

import pytest

from sidecar.detect.season import SIBLINGS, ThemeSearch, after_searches, ranked_siblings
from sidecar.model import Learning, ScanResult, SegmentType, Status, TypeResult


def teachers(place, seasons, has_theme=False):
    return sorted([place, *ranked_siblings(place, seasons, has_theme=has_theme)[:SIBLINGS]])


@pytest.mark.parametrize("group", [range(3, 7), range(7, 11)])
def test_each_episode_of_a_group_learns_from_the_same_files(group):
    assert [teachers(place, [1] * 3 + [2] * 10) for place in group] == [list(group)] * 4


def test_a_short_group_is_filled_from_its_own_season_first():
    assert teachers(4, [1] * 6 + [2] * 4) == teachers(5, [1] * 6 + [2] * 4) == [2, 3, 4, 5]
    assert teachers(4, [1] * 4 + [2] * 2) == teachers(5, [1] * 4 + [2] * 2) == [2, 3, 4, 5]


def test_a_change_of_theme_is_learnt_from_the_nearest_episodes():
    assert teachers(3, [1] * 8, has_theme=True) == [2, 3, 4, 5]


def test_a_few_later_episodes_reopen_a_season_that_had_no_theme_and_each_only_once():
    result = ScanResult("own", types=(TypeResult(SegmentType.INTRO, Status.UNSURE, wants_theme=True),))

    def asking(searched_from):
        searches = [ThemeSearch(searched_from, SegmentType.INTRO, Learning.NONE_SHARED, "", 0, 1)]
        return [n for n in range(1, 1101) if after_searches(result, searches, {}, n).types[0].wants_theme]

    assert asking("another")[:6] == [5, 9, 17, 33, 65, 97]
    assert len(asking("another")) < 40
    assert asking("own") == []


def test_the_rules_load_no_decoder():
    check = "import sys, sidecar.detect.season; sys.exit('av' in sys.modules or 'numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
