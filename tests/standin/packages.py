"""Jellyfin's repositories, installs, restart, plugin settings and tasks, as recordings of real servers show them."""

import json
from dataclasses import dataclass, field
from functools import partial

from sidecar.demo.standin.wire import Call, Json, Refusal, Reply, Route, guid
from tests.standin.faults import break_off
from tests.standin.jellyfin import SERVER_ERROR
from tests.standin.jellyfin_plugins import IntroSkipper
from tests.standin.kinds import Dialect, PluginKind

REPOSITORY = "https://intro-skipper.org/manifest.json"  # only a name here: the stand-in fetches nothing
TASK_ID = "eed9a58097ab2f196265820308ec2e1c"
DEFAULT_SETTINGS = {
    **dict.fromkeys(("AutoDetectIntros", "ScanIntroduction", "ScanCredits", "ScanRecap", "ScanPreview"), True),
    "UpdateMediaSegments": True,
    "MinimumIntroDuration": 15,
    "ExcludeSeries": "",
}


@dataclass
class Build:
    kind: PluginKind
    version: str
    built_for: str
    downloads: bool = True  # False if its file is missing or fails its checksum


def numbers(version):
    return tuple(map(int, version.split(".")))


def usual_builds(dialect):
    """The real repository picks a catalogue by the server. This one lists them all, which is the harder case."""
    if dialect is Dialect.JELLYFIN_10_10:
        return [Build(PluginKind.SEGMENTS_API, "1.0.2.0", "10.10.0.0")]
    return [
        Build(PluginKind.INTRO_SKIPPER_C, "1.10.11.9", "10.11.0.0"),
        Build(PluginKind.INTRO_SKIPPER_C, "1.10.11.20", "10.11.0.0"),
        Build(PluginKind.INTRO_SKIPPER_D, "12.0.1.0", "12.0.0.0"),
    ]


@dataclass
class Packages:
    server: object
    manifests: dict[str, list[Build]]  # by address; any other is out of reach
    repositories: list[Json] = field(default_factory=list)
    settings: Json = field(default_factory=lambda: dict(DEFAULT_SETTINGS))  # Intro Skipper's
    triggers: list[Json] = field(default_factory=lambda: [{"Type": "DailyTrigger", "TimeOfDayTicks": 0}])
    waiting: list[Build] = field(default_factory=list)  # for a restart
    unsupported: list[Build] = field(default_factory=list)
    restarts: int = 0
    _stages: list[str] = field(default_factory=list)  # of a restart under way, each of which lasts one request

    def routes(self) -> list[Route]:
        return [
            Route("GET", "/Repositories", lambda call: self.repositories),
            Route("POST", "/Repositories", partial(self._replace, "repositories")),
            Route("GET", "/Packages/{}", self._package),
            Route("POST", "/Packages/Installed/{}", self._install),
            Route("POST", "/System/Restart", self._restart),
            Route("GET", "/Plugins", self._plugins),
            Route("GET", "/System/Info", self._info),
            Route("GET", "/Plugins/{}/Configuration", self._settings),
            Route("POST", "/Plugins/{}/Configuration", self._settings),
            Route("GET", "/ScheduledTasks", lambda call: [self._task(call)] if self._skipper() else []),
            Route("GET", f"/ScheduledTasks/{TASK_ID}", self._task),
            Route("POST", f"/ScheduledTasks/{TASK_ID}/Triggers", partial(self._replace, "triggers")),
        ]

    def while_restarting(self, call: Call) -> Reply | None:
        """The old server answers once more. A broken connection then stands for the refused ones."""
        stage = self._stages.pop(0) if self._stages else "old"
        if stage == "down":
            self._load_plugins()
            return Reply(503, "The server is going down.", halfway=break_off)
        if stage == "starting":
            return self.server.api.while_starting(call)
        return Reply(503, "Jellyfin Server is loading. Please try again shortly.") if stage == "loading" else None

    def _replace(self, name: str, call: Call) -> Reply:
        setattr(self, name, json.loads(call.body))
        return Reply(204)

    def _offered(self, call: Call) -> list[tuple[str, Build]]:
        """Only builds for a later server are left out."""
        release, wanted = (*numbers(self.server.dialect.version), 0), guid(call.required("assemblyGuid"))
        offered = [
            (one["Url"], build)
            for one in self.repositories
            if one["Enabled"]
            for build in self.manifests.get(one["Url"], ())
            if self.server.build(build.kind).id == wanted and numbers(build.built_for) <= release
        ]
        if not offered:
            raise Refusal(404)
        return offered

    def _package(self, call: Call, name: str) -> Json:
        versions = [
            {"version": build.version, "targetAbi": build.built_for, "repositoryUrl": url}
            for url, build in self._offered(call)
        ]
        return {"name": name, "guid": guid(call.required("assemblyGuid")), "versions": versions}

    def _install(self, call: Call, name: str) -> Reply:
        builds = [
            build
            for url, build in self._offered(call)
            if call.text("repositoryUrl") in (None, url) and call.text("version") in (None, build.version)
        ]
        if not builds:
            raise Refusal(404)
        if not (build := max(builds, key=lambda one: numbers(one.version))).downloads:
            raise Refusal(500, SERVER_ERROR)
        self.waiting.append(build)
        return Reply(204)

    def _restart(self, call: Call) -> Reply:
        self.restarts += 1
        self._stages = ["old", "down", "starting", "loading"]
        return Reply(204)

    def _load_plugins(self) -> None:
        server = self.server
        server.library.restart()
        server.audience.viewers.clear()
        for build in self.waiting:
            plugin_id = server.build(build.kind).id
            server.library.plugins[:] = [one for one in server.library.plugins if one.id != plugin_id]
            self.unsupported = [one for one in self.unsupported if server.build(one.kind).id != plugin_id]
            provides = build.kind is not PluginKind.OLD_BRIDGE
            if provides and numbers(build.built_for)[:2] != numbers(server.dialect.version)[:2]:
                self.unsupported.append(build)
            else:
                server.install(build.kind).version = build.version
        self.waiting = []

    def _plugins(self, call: Call) -> list[Json]:
        library, waiting = self.server.library, {self.server.build(one.kind).id for one in self.waiting}
        superseded = "Superceded" if library.dialect is Dialect.JELLYFIN_10_10 else "Superseded"
        rows = [row | {"Status": superseded} if row["Id"] in waiting else row for row in self.server.api._plugins(call)]
        for status, builds in (("NotSupported", self.unsupported), ("Restart", self.waiting)):
            for build in builds:
                plugin = self.server.build(build.kind)
                rows.append({"Name": plugin.name, "Version": build.version, "Id": plugin.id, "Status": status})
        return rows

    def _info(self, call: Call) -> Json:
        return self.server.api._info(call) | {"HasPendingRestart": bool(self.waiting), "CanSelfRestart": True}

    def _skipper(self) -> IntroSkipper | None:
        return next((one for one in self.server.library.active_plugins() if isinstance(one, IntroSkipper)), None)

    def _settings(self, call: Call, plugin_id: str) -> Json | Reply:
        if not (skipper := self._skipper()) or guid(plugin_id) != skipper.id:
            raise Refusal(404)
        if call.method == "GET":
            return self.settings | {"RemainingSecondsOfIntro": getattr(skipper, "remaining_seconds_of_intro", 0)}
        sent = json.loads(call.body)
        self.settings = {name: sent.get(name, default) for name, default in DEFAULT_SETTINGS.items()}
        return Reply(204)

    def _task(self, call: Call) -> Json:
        return {"Id": TASK_ID, "Key": "IntroSkipperDetectSegmentsTask", "State": "Idle", "Triggers": self.triggers}
