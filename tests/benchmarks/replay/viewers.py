"""A seeded library and a month of viewing. The daemon has no say in either, so every policy meets the same month."""

import random
from dataclasses import dataclass, field

from sidecar.runtime.clock import DAY, HOUR

EPISODES = 30_000
WEEK = 7 * DAY
SERIES_LENGTHS = {8: 25, 20: 25, 45: 25, 90: 17, 200: 8}  # episodes: weight
RUNTIMES = (22 * 60, 44 * 60)
SEASON_LENGTH = 12
AIRING = 40  # series that gain an episode each week
THEMELESS = 0.15  # the share of series that have no theme
TASTE = 0.8  # Zipf exponent: how much viewers agree on what to watch

SITS_DOWN = 0.7  # on any one day
EVENING, EVENING_SPREAD = 20 * HOUR, 2.5 * HOUR
TRANSCODES = 0.15  # of viewers, whenever they watch
BROWSES = 0.2  # of sittings begin with one to four tries
MEAN_TRY_SECONDS = 20  # exponential, so about a fifth of tries outlast the settling delay
WEEKLY_FIRST = 0.7  # of sittings take a waiting weekly episode, if there is one
STARTS_SERIES, REWATCHES = 0.12, 0.05  # of the other sittings; the rest carry on with a series
NEXT_EPISODE = 0.55  # the chance of one more, after each episode
DROPS_AFTER_PILOT, DROPS_LATER = 0.3, 0.03
STOPS_MIDWAY = 0.1  # and resumes another day
AUTOPLAY_SECONDS = 5
COUNTS_AS_PLAYBACK = 30  # seconds; anything shorter is browsing


@dataclass(eq=False)
class Series:
    number: int
    runtime: float
    has_theme: bool
    added: list[float]  # when each episode arrives; day 0 begins at 0

    def available(self, now):
        return sum(at <= now for at in self.added)


@dataclass(frozen=True)
class Play:
    viewer: int
    series: Series
    episode: int  # counted from 0
    start: float
    seconds: float
    finished: bool
    follows: bool = False  # the viewer has finished the episode before it
    leaps: bool = False  # but not as the last that they played of this series
    transcoding: bool = False


@dataclass
class Month:
    library: list[Series]
    days: int
    earlier: list[Play] = field(default_factory=list)  # the last episode of each series seen before day 0
    plays: list[Play] = field(default_factory=list)

    def playbacks(self):
        return [play for play in self.plays if play.seconds >= COUNTS_AS_PLAYBACK]


def make_month(viewers, seed, days):
    month = Month(_library(random.Random(seed)), days)
    for number in range(viewers):
        _Viewer(number, month, random.Random(f"{seed} {number}")).live()
    month.plays.sort(key=lambda play: play.start)
    return month


def _library(rng):
    """Most popular first."""
    library, left = [], EPISODES
    while left:
        length = min(left, *rng.choices(list(SERIES_LENGTHS), list(SERIES_LENGTHS.values())))
        library.append(Series(len(library), rng.choice(RUNTIMES), rng.random() >= THEMELESS, [-365 * DAY] * length))
        left -= length
    for series in rng.sample(library, AIRING):
        first = rng.uniform(0, WEEK)
        series.added[-4:] = [first + week * WEEK for week in range(4)]
    return library


class _Viewer:
    def __init__(self, number, month, rng):
        self.number, self.month, self.rng = number, month, rng
        self.transcoding = rng.random() < TRANSCODES
        self.weights = [(series.number + 1) ** -TASTE for series in month.library]
        self.next = {}  # series under way, latest last: the episode to watch next
        self.resume = {}  # series: the position reached in that episode
        self.finished = set()  # (series, episode)
        self.last_played = {}  # series: episode
        self.completed = []
        self.now = 0.0
        airing = [series for series in month.library if series.added[-1] > 0]
        for series in (self.pick() for _ in range(3)):
            self.completed.append(series)
            self.saw(series, series.available(0), rng.uniform(30, 365))
        for series in rng.sample(airing, rng.randint(0, 3)):
            self.next[series] = self.saw(series, series.available(0), rng.uniform(0, 7))
        for series in (self.pick() for _ in range(rng.randint(1, 3))):
            self.next[series] = self.saw(series, rng.randint(1, series.available(0)), rng.uniform(0, 14))

    def saw(self, series, count, days_ago):
        self.finished |= {(series, episode) for episode in range(count)}
        self.month.earlier.append(Play(self.number, series, count - 1, -days_ago * DAY, series.runtime, True))
        self.last_played[series] = count - 1
        return count

    def pick(self):
        return self.rng.choices(self.month.library, self.weights)[0]

    def live(self):
        for day in range(self.month.days):
            if self.rng.random() < SITS_DOWN:
                self.now = max(self.now + HOUR, day * DAY + self.rng.gauss(EVENING, EVENING_SPREAD))
                for _ in range(self.rng.randint(1, 4) if self.rng.random() < BROWSES else 0):
                    self.play(self.pick(), 0, 1 + self.rng.expovariate(1 / MEAN_TRY_SECONDS), finished=False)
                self.binge(self.choose())

    def choose(self):
        waiting = [series for series, episode in self.next.items() if episode < series.available(self.now)]
        weekly = [series for series in waiting if series.added[self.next[series]] > 0]
        if weekly and self.rng.random() < WEEKLY_FIRST:
            return self.rng.choice(weekly)
        luck = self.rng.random()
        if waiting and luck >= STARTS_SERIES + REWATCHES:
            return self.rng.choices(waiting, [2**place for place in range(len(waiting))])[0]
        if luck < REWATCHES:
            series = self.rng.choice(self.completed)
            self.next[series] = self.rng.choice([0, self.rng.randrange(series.available(self.now))])
        else:
            series = self.pick()
            self.next[series] = 0
        self.resume.pop(series, None)
        return series

    def binge(self, series):
        episode = self.next.pop(series)
        while episode < series.available(self.now):
            left = series.runtime - self.resume.pop(series, 0)
            if self.rng.random() < STOPS_MIDWAY:
                seconds = left * self.rng.uniform(0.1, 0.8)
                self.play(series, episode, seconds, finished=False)
                self.resume[series] = series.runtime - left + seconds
                break
            self.play(series, episode, left, finished=True)
            self.finished.add((series, episode))
            if self.rng.random() < (DROPS_LATER if episode else DROPS_AFTER_PILOT):
                return
            episode += 1
            if self.rng.random() >= NEXT_EPISODE:
                break
        if episode < len(series.added):
            self.next[series] = episode
        else:
            self.completed.append(series)

    def play(self, series, episode, seconds, finished):
        follows = (series, episode - 1) in self.finished
        leaps = follows and self.last_played.get(series) not in (episode - 1, episode)
        if episode or finished:
            self.last_played[series] = episode
        if self.now + seconds < self.month.days * DAY:
            play = Play(self.number, series, episode, self.now, seconds, finished, follows, leaps, self.transcoding)
            self.month.plays.append(play)
        self.now += seconds + AUTOPLAY_SECONDS
