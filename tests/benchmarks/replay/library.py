"""A seeded library, with what is added to it during the month."""

from dataclasses import dataclass

from sidecar.runtime.clock import DAY

EPISODES, FILMS = 30_000, 2_000  # by the month's end
WEEK, MONTH = 7 * DAY, 30 * DAY
OLDEST = 5 * 365 * DAY  # when a title was added says nothing of how popular it is
SERIES_LENGTHS = {8: 25, 20: 25, 45: 25, 90: 17, 200: 8}  # episodes: weight
RUNTIMES, FILM_RUNTIMES = (22 * 60, 44 * 60), (95 * 60, 125 * 60)
SEASON_LENGTH = 12
AIRING = 40  # series that gain an episode each week
NEW_SERIES, NEW_FILMS = 8, 45  # in the month; a new series arrives whole
COLLECTIONS, COLLECTION_LENGTHS = 120, (2, 3, 4)
THEMELESS = 0.15  # the share of series that have no theme
SUBTITLED = 0.6  # the share of series and of films whose files have a text subtitle track


@dataclass(eq=False)
class Title:
    """A series, or a film, which stands for its own one episode."""

    number: int
    runtime: float
    added: list[float]  # when each episode arrives; day 0 begins at 0
    subtitled: bool
    has_theme: bool = False
    is_film: bool = False
    sequel: "Title | None" = None

    def available(self, now):
        return sum(at <= now for at in self.added)


def make_series(rng, subtitled):
    """Most popular first."""
    library, left = [], EPISODES
    while left:
        length = min(left, *rng.choices(list(SERIES_LENGTHS), list(SERIES_LENGTHS.values())))
        added = [-rng.uniform(MONTH, OLDEST)] * length
        library.append(
            Title(len(library), rng.choice(RUNTIMES), added, rng.random() < subtitled, rng.random() >= THEMELESS)
        )
        left -= length
    new = rng.sample([series for series in library if len(series.added) <= SEASON_LENGTH], NEW_SERIES)
    for series in new:
        series.added = [rng.uniform(0, MONTH)] * len(series.added)
    for series in rng.sample([series for series in library if series not in new and len(series.added) > 4], AIRING):
        first = rng.uniform(0, WEEK)
        series.added[-4:] = [first + week * WEEK for week in range(4)]
    return library


def make_films(rng, subtitled, first_number):
    """Most popular first."""
    films = [
        Title(number, rng.choice(FILM_RUNTIMES), [-rng.uniform(0, OLDEST)], rng.random() < subtitled, is_film=True)
        for number in range(first_number, first_number + FILMS)
    ]
    unplaced = rng.sample(films, len(films))
    for _ in range(NEW_FILMS):
        unplaced.pop().added = [rng.uniform(0, MONTH)]
    for _ in range(COLLECTIONS):
        film = unplaced.pop()
        for _ in range(rng.choice(COLLECTION_LENGTHS) - 1):
            film.sequel = unplaced.pop()
            film = film.sequel
    return films
