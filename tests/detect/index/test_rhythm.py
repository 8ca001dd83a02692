import numpy as np
import pytest

from sidecar.detect.index.rhythm import NO_RHYTHM, leads


def rhythm(seed, *, titles_at=None, on_cuts=True):
    """200 keyframes. Twelve of them may be the titles', a few percent larger or smaller in each encode."""

    def shots(rng, count):
        seconds = rng.integers(24, 240, count) / 24 if on_cuts else np.full(count, 2.0)
        return np.c_[seconds, seconds * rng.lognormal(13, 0.5, count)]

    rng = np.random.default_rng(seed)
    rows = shots(rng, 200)
    if titles_at is not None:
        rows[titles_at : titles_at + 12] = shots(np.random.default_rng(0), 12)
        rows[:, 1] *= rng.lognormal(0, 0.02, len(rows))
    return np.c_[np.cumsum(rows[:, 0]) - rows[:, 0], rows]


@pytest.mark.parametrize("on_cuts", [True, False])
def test_the_first_lead_is_the_shared_titles(on_cuts):
    ours, theirs = rhythm(1, titles_at=20, on_cuts=on_cuts), rhythm(2, titles_at=150, on_cuts=on_cuts)
    [lead] = leads(ours, theirs, 1)
    assert ours[20, 0] <= lead.here < ours[32, 0]
    assert lead.there - lead.here == pytest.approx(theirs[150, 0] - ours[20, 0])


def test_unrelated_files_give_weak_leads_at_most():
    [shared] = leads(rhythm(1, titles_at=20), rhythm(2, titles_at=150), 1)
    assert all(lead.score < shared.score / 3 for lead in leads(rhythm(1), rhythm(2), 4))
    assert leads(rhythm(1), NO_RHYTHM, 4) == []
