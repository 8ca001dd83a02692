"""Other policies, worked out from the same month and prices, and not run."""

from collections import Counter

from tests.benchmarks.replay import costs
from tests.benchmarks.replay.library import SEASON_LENGTH
from tests.benchmarks.replay.scanner import credits_work, learning_work
from tests.benchmarks.replay.simulation import Result


def scan_on_play(month):
    """The simplest: scan what plays for long enough, at once and with no queue."""
    result, scanned, begun, searched = Result(), set(), set(), set()
    for play in month.playbacks():
        title = play.title
        result.ready[play] = (title, play.episode) in scanned
        if result.ready[play]:
            continue
        works = [credits_work(title, title in begun)]
        if not title.is_film:
            works.append("known theme" if title.has_theme else "no listening")
            search = title if title.has_theme else (title, play.episode // SEASON_LENGTH)
            works += [learning_work(title)] * (search not in searched)
            searched.add(search)
        result.bytes_read.update({work: costs.price(work, title).bytes for work in works})
        scanned.add((title, play.episode))
        begun.add(title)
    result.files = len(scanned)
    return result


def whole_library(month):
    """Given the benefit of having finished before day 0, and of keeping up with new files."""
    playbacks, episodes = month.playbacks(), sum(len(series.added) for series in month.series)
    files = episodes + len(month.films)
    seconds = episodes * costs.OPENING_WINDOW + files * costs.CLOSING_WINDOW
    return Result(
        dict.fromkeys(playbacks, True),
        Counter(windows=seconds * costs.BYTES_PER_SECOND),
        files,
        unwatched=files - len({(play.title, play.episode) for play in playbacks}),
    )
