"""The admin's rules on what may be read: includes, excludes and the path map."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from sidecar.config.settings import MEGABYTE, AutoSkipSettings, PathSettings, Settings
from sidecar.model import Item, Library, MediaFile, SegmentType, Session, User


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


def libraries_of(file: MediaFile, libraries: Sequence[Library]) -> list[Library]:
    """The item's own library first, and then that of a symlink's target."""
    return [library for path in file.paths if (library := library_of(path, libraries))]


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
        self._types, self.most_bytes = settings.types, round(settings.scan.budget_mb * MEGABYTE)
        self.waiting = [server.name for server in settings.servers if server.awaits_libraries]
        self._paths = sorted(settings.paths, key=lambda rule: -len(rule.server_path))

    def counts(self, user: User) -> bool:
        """Whether this user's viewing makes demand."""
        included = not self._include.users or names_any(self._include.users, user.name, user.id)
        return included and not names_any(self._exclude.users, user.name, user.id)

    def wants(self, library: Library) -> bool:
        included = not self._include.libraries or names_any(self._include.libraries, library.name, library.id)
        return included and not names_any(self._exclude.libraries, library.name, library.id)

    def exclusion(self, item: Item, file: MediaFile, libraries: Sequence[Library]) -> str:
        """Why the file must not be read; empty if it may be."""
        if item.server in self.waiting:
            return "Nothing is read from its server until you have chosen the libraries in set-up."
        for section, rules in (("exclude", self._exclude), ("include", self._include)):
            matched = {}
            if rules.libraries:
                named = [names_any(rules.libraries, one.name, one.id) for one in libraries_of(file, libraries)]
                # A symlink must not be a way into a library that is left out.
                matched["libraries"] = any(named) and (section == "exclude" or all(named))
            if rules.series and item.series_id:
                matched["series"] = names_any(rules.series, item.series_name, item.series_id)
            if rules.paths:
                matched["paths"] = any(_matches_path(rules.paths, path) for path in file.paths)
            for name, matches in matched.items():
                if matches == (section == "exclude"):
                    return f"It is left out by the setting {section}.{name}."
        return ""

    def types_off(self, file: MediaFile, libraries: Sequence[Library]) -> dict[SegmentType, str]:
        """With the reason for each."""
        off = dict.fromkeys(self._types.off, "It is turned off by the setting types.off.")
        for kind, names in self._types.off_in:
            for library in libraries_of(file, libraries)[:1] if names else ():
                if names_any(names, library.name, library.id):
                    off[SegmentType(kind)] = f"It is turned off for the library {library.name}."
        return off

    def daily_limits(self, file: MediaFile) -> dict[str, int]:
        """Bytes, by folder."""
        rules = self.file_rules(file)
        return {rule.server_path: round(rule.daily_budget_mb * MEGABYTE) for rule in rules if rule.daily_budget_mb}

    def byte_limit(self, file: MediaFile) -> int:
        """The most that one search of the file can ever read."""
        return min([self.most_bytes, *self.daily_limits(file).values()])

    def without_excluded_subtitles(self, file: MediaFile) -> MediaFile:
        allowed = (one for one in file.subtitle_files if not _matches_path(self._exclude.paths, one.path))
        return replace(file, subtitle_files=tuple(allowed))

    def names_excluded_beside(self, file: MediaFile) -> tuple[str, ...]:
        """The last part of each pattern in `exclude.paths` that reaches into the file's folder."""
        patterns = (pattern.replace("\\", "/").rpartition("/") for pattern in self._exclude.paths)
        paths = [path.replace("\\", "/") for path in file.paths]
        return tuple(
            name
            for folder, _, name in patterns
            if name and any(fnmatchcase(path, f"{folder}/*" if folder else "*") for path in paths)
        )

    def path_rules(self, path: str) -> list[PathSettings]:
        """Those that cover the path, most specific first."""
        return [rule for rule in self._paths if parts_below(rule.server_path, path) is not None]

    def file_rules(self, file: MediaFile) -> list[PathSettings]:
        """Those that cover the item's own path or a symlink's target."""
        return [
            rule for rule in self._paths if any(parts_below(rule.server_path, path) is not None for path in file.paths)
        ]

    def mounted(self, file: MediaFile) -> Path | None:
        """Where to read it from disk. A link comes second, as it may point outside what is mounted here."""
        return next(filter(None, map(self.local_path, reversed(file.paths))), None)

    def local_path(self, path: str) -> Path | None:
        for rule in self.path_rules(path):
            rest = parts_below(rule.server_path, path) or []
            if rule.local_path and ".." not in rest:
                return rule.local_path.joinpath(*rest)
        return None

    def read_rate(self, file: MediaFile) -> float | None:
        rates = [rule.read_mb_per_second * MEGABYTE for rule in self.file_rules(file) if rule.read_mb_per_second]
        return min(rates, default=None)


def auto_skipped_types(rules: Iterable[AutoSkipSettings], session: Session) -> set[SegmentType]:
    return {
        kind
        for rule in rules
        if (not rule.users or names_any(rule.users, session.user.name, session.user.id))
        and (not rule.clients or names_any(rule.clients, session.client))
        for kind in rule.types
    }
