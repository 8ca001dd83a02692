"""The admin's rules on what may be read: includes, excludes, the path map and daily budgets."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from sidecar.config.settings import MEGABYTE, PathSettings, Settings
from sidecar.model import Item, Library, MediaFile, User
from sidecar.runtime.clock import DAY, Clock


def parts_below(folder: str, path: str) -> list[str] | None:
    """The rest of `path` under `folder`, or None if it is elsewhere. The server may be on Windows."""
    windows = "\\" in path and not path.startswith("/")
    above, parts = (
        folder.replace("\\", "/").rstrip("/").split("/"),
        (path.replace("\\", "/") if windows else path).split("/"),
    )
    fold = str.casefold if windows else str
    return parts[len(above) :] if list(map(fold, parts[: len(above)])) == list(map(fold, above)) else None


def library_of(path: str, libraries: Iterable[Library]) -> Library | None:
    holding = [
        (len(folder), library)
        for library in libraries
        for folder in library.folders
        if parts_below(folder, path) is not None
    ]
    return max(holding, key=lambda entry: entry[0])[1] if holding else None


def names_any(names: Iterable[str], *identities: str) -> bool:
    return not {name.casefold() for name in names}.isdisjoint(identity.casefold() for identity in identities)


def _matches_path(patterns: Iterable[str], path: str) -> bool:
    return any(
        parts_below(pattern, path) is not None or fnmatchcase(path.replace("\\", "/"), pattern.replace("\\", "/"))
        for pattern in patterns
    )


class Rules:
    def __init__(self, settings: Settings) -> None:
        self._include, self._exclude = settings.include, settings.exclude
        self._paths = sorted(settings.paths, key=lambda rule: -len(rule.server_path))

    def counts(self, user: User) -> bool:
        """Whether this user's viewing makes demand."""
        included = not self._include.users or names_any(self._include.users, user.name, user.id)
        return included and not names_any(self._exclude.users, user.name, user.id)

    def exclusion(self, item: Item, file: MediaFile, libraries: Sequence[Library]) -> str:
        """Why the file must not be read; empty if it may be."""
        for section, rules in (("exclude", self._exclude), ("include", self._include)):
            matched = {}
            if rules.libraries:
                library = library_of(file.path, libraries)
                matched["libraries"] = library is not None and names_any(rules.libraries, library.name, library.id)
            if rules.series and item.series_id:
                matched["series"] = names_any(rules.series, item.series_name, item.series_id)
            if rules.paths:
                matched["paths"] = _matches_path(rules.paths, file.path)
            for name, matches in matched.items():
                if matches == (section == "exclude"):
                    return f"It is left out by the setting {section}.{name}."
        return ""

    def path_rules(self, path: str) -> list[PathSettings]:
        """Those that cover the path, most specific first."""
        return [rule for rule in self._paths if parts_below(rule.server_path, path) is not None]

    def local_path(self, path: str) -> Path | None:
        for rule in self.path_rules(path):
            rest = parts_below(rule.server_path, path) or []
            if rule.local_path and ".." not in rest:
                return rule.local_path.joinpath(*rest)
        return None

    def read_rate(self, path: str) -> float | None:
        rates = [rule.read_mb_per_second * MEGABYTE for rule in self.path_rules(path) if rule.read_mb_per_second]
        return min(rates, default=None)


class Budgets:
    """Bytes read today (UTC) under each metered path. Start-up seeds it from the stored scans."""

    def __init__(self, rules: Rules, clock: Clock) -> None:
        self._rules, self._clock = rules, clock
        self._spent: Counter[str] = Counter()
        self._day = self.day_start()

    def day_start(self) -> float:
        return self._clock.now() // DAY * DAY

    def allowance(self, path: str) -> int | None:
        """A whole day's bytes; None if the path is not metered."""
        return min(self._limits(path).values(), default=None)

    def left(self, path: str) -> int | None:
        self._roll_over()
        return min((max(0, limit - self._spent[folder]) for folder, limit in self._limits(path).items()), default=None)

    def charge(self, path: str, size: int) -> None:
        """A negative size gives back what was set aside and not used."""
        self._roll_over()
        for folder in self._limits(path):
            self._spent[folder] = max(0, self._spent[folder] + size)

    def _limits(self, path: str) -> dict[str, int]:
        rules = self._rules.path_rules(path)
        return {rule.server_path: round(rule.daily_budget_mb * MEGABYTE) for rule in rules if rule.daily_budget_mb}

    def _roll_over(self) -> None:
        if self.day_start() != self._day:
            self._day, self._spent = self.day_start(), Counter()
