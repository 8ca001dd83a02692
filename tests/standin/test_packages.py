"""The stand-in is sent the requests of a recording of installs and restarts, and must answer as the servers did."""

import json
from contextlib import suppress

import httpx
import pytest

from tests.standin import PluginKind
from tests.standin.packages import Build
from tests.standin.recordings import JELLYFINS, needs_recordings, plugin_exchanges

pytestmark = needs_recordings

FOLDER = "http://127.0.0.1:8200"  # of the recorded manifests; nothing is fetched from there
COMPARED = {"Name", "Id", "Key", "Status", "Url", "Enabled", "Triggers", "HasPendingRestart", "guid", "versions"}
COMPARED |= {"targetAbi", "repositoryUrl", "startupWizardCompleted", "AutoDetectIntros", "MinimumIntroDuration"}


def essence(reply):
    if isinstance(reply, list):
        return [essence(one) for one in reply if one.get("Key") != "CPBIntroSkipperCleanCache"]
    ignored = {"Name"} if "Key" in reply else {"Id"} if "HasPendingRestart" in reply else set()
    return {
        key: essence(value) if isinstance(value, list) else value
        for key, value in reply.items()
        if key in COMPARED - ignored
    }


def finish_restart(client):
    for _ in range(4):
        with suppress(httpx.HTTPError):
            client.get("/System/Info")


@pytest.mark.parametrize("dialect", JELLYFINS)
def test_it_installs_and_restarts_as_the_real_server_did(serve, dialect):
    server, client = serve(dialect)
    packages, bridge = server.packages, Build(PluginKind.OLD_BRIDGE, "10.11.0.3", "10.11.0.0", downloads=False)
    packages.repositories = [{"Name": "The admin's own", "Url": f"{FOLDER}/own.json", "Enabled": True}]
    packages.manifests[f"{FOLDER}/c.json"] = [
        Build(PluginKind.SEGMENTS_API, "1.0.2.0", "10.10.0.0"),
        Build(PluginKind.INTRO_SKIPPER_A, "1.10.10.11", "10.10.0.0"),
    ]

    def restart():
        client.post("/System/Restart")
        finish_restart(client)

    def put_manifest_in_reach():
        later = Build(PluginKind.BRIDGE, "13.0.0.0", "13.0.0.0")
        packages.manifests[packages.repositories[-1]["Url"]] = [later, bridge]

    def see_the_old_server_go():
        assert client.get("/System/Info").json()["HasPendingRestart"]
        with pytest.raises(httpx.HTTPError):
            client.get("/System/Info")

    # What happened between two recorded requests, by words in the second one's note.
    between = {
        "fails its checksum": put_manifest_in_reach,
        "install the Bridge": lambda: setattr(bridge, "downloads", True),
        "0.3 s into": see_the_old_server_go,
        "0.8 s into": see_the_old_server_go,
        "after the restart": lambda: finish_restart(client),
        "Intro Skipper's defaults": restart,
        "send one key only": lambda: packages.settings.update(MinimumIntroDuration=20),
        "after a restart": restart,
        "made for 10.11": lambda: packages.waiting.append(Build(PluginKind.BRIDGE, "10.11.1.0", "10.11.0.0")),
        "does not load": restart,
        "a build for 12 on offer": lambda: packages.waiting.append(Build(PluginKind.BRIDGE, "12.0.1.0", "12.0.0.0")),
    }
    for exchange in plugin_exchanges(dialect):
        note = exchange["note"]
        if "uninstall" in note:
            break
        if "has fetched an update" in note:
            server.library.updated += server.library.plugins
        if note == "after the restart" and server.library.updated:
            restart()
        for words, happen in between.items():
            if words in note:
                happen()

        reply = client.request(*exchange["request"].split(), json=exchange.get("sent"))

        assert reply.status_code == exchange["status"], note
        if isinstance(exchange["reply"], str):
            assert reply.text == exchange["reply"], note
        elif reply.status_code == 200:
            assert essence(json.loads(reply.text)) == essence(exchange["reply"]), note
