"""The one list of files that need an admin, and what takes a file off it."""

import pytest

from sidecar.detect.request import LearnResult
from sidecar.model import Learning, Outcome, Status
from tests.console.scenes import api, awaiting_theme, scanned, spans, with_status
from tests.rig import ScriptedScanner, credits, intro
from tests.standin import Fault


async def listed(client, only="attention"):
    """The types in question, by item id. Every file must give the same verdict on its own page."""
    files = (await client.get("/api/library", params={"filter": only})).json()["files"]
    if only == "attention":
        everything = (await client.get("/api/library")).json()["files"]
        assert {file["item_id"] for file in everything if file["attention"]} <= {file["item_id"] for file in files}
        assert all(file["attention"] for file in files)
        assert (await client.get("/api/status")).json()["attention_count"] == len(files)
    return {file["item_id"]: [concern["type"] for concern in file["attention"]] for file in files}


async def test_each_type_is_judged_by_itself(rig, serve):
    whole, no_credits, no_intro, unsure_intro, nothing, unsure_recap, unlearnt = rig.add_series(7)
    client = await serve(rig)
    await rig.found(whole, intro(10, 60), credits(1700, 1800))
    await rig.found(no_credits, intro(10, 60))
    await rig.found(no_intro, credits(1700, 1800))
    await with_status(rig, unsure_intro, credits(1700, 1800), intro=Status.UNSURE)
    await rig.found(nothing)
    await with_status(rig, unsure_recap, credits(1700, 1800), recap=Status.UNSURE)
    await rig.found(unlearnt, credits(1700, 1800))
    awaiting_theme(rig, unlearnt)

    assert await listed(client) == {unsure_intro.id: ["intro"], no_credits.id: ["credits"]}
    assert "No credits</span>" in (await client.get(f"/items/den/{no_credits.id}")).text
    assert "6 of 7 ready" in (await client.get(f"/series/den/{whole.series.id}")).text


@pytest.mark.parametrize("outcome", [Outcome.UNSURE, Outcome.UNREADABLE])
async def test_typed_times_or_saying_there_is_none_resolve_a_file(rig, serve, outcome):
    typed, none = rig.add_series(2)
    client = await serve(rig)
    for episode in (typed, none):
        await scanned(rig, episode, outcome, "Too dark.")
    assert len(await listed(client)) == len(await listed(client, outcome)) == 2

    await client.put(api(typed, "/segments/credits"), json=spans(1700, 1800))
    await client.delete(api(none, "/segments/credits"))
    assert await listed(client) == await listed(client, outcome) == {}

    await client.post(api(none, "/segments/credits/undo"))
    assert list(await listed(client)) == [none.id]


async def test_a_lone_episode_with_nothing_to_learn_from_is_left_out(rig, serve):
    class LearnsNothing(ScriptedScanner):
        async def learn(self, request, meter, patience):
            meter.bytes_read += self.BYTES
            return LearnResult(Learning.UNSETTLED)

    (lone,) = rig.add_series(1, "Lone")
    series = rig.library.add_series("Pair")
    first, _ = (rig.library.add_episode(series, 1, number, runtime=1800, size=number) for number in (1, 2))
    client = await serve(rig, scanner=LearnsNothing)
    for episode in (lone, first):
        await client.post(api(episode, "/scan"))
        await rig.work()
    assert await listed(client) == {first.id: ["intro"]}
    assert (await listed(client, "unsure")).keys() == {lone.id, first.id}


async def test_a_file_stays_until_every_type_is_settled(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await with_status(rig, episode, intro=Status.UNSURE, credits=Status.UNSURE)
    assert await listed(client) == {episode.id: ["intro", "credits"]}
    await client.put(api(episode, "/segments/credits"), json=spans(1700, 1800))
    assert await listed(client) == {episode.id: ["intro"]}

    switch = f"/api/series/den/{episode.series.id}/off/intro"
    assert (await client.put(switch)).json()["types"][0].items() >= {"type": "intro", "off": True, "themes": 0}.items()
    assert await listed(client) == {}
    await client.delete(switch)
    assert await listed(client) == {episode.id: ["intro"]}


async def test_a_file_is_listed_once_and_leaves_when_publishing_works_or_it_is_gone(rig, serve):
    failed, both = rig.add_series(2)
    client = await serve(rig)
    rig.faults.add(Fault.SERVER_ERROR, "writes")
    await rig.found(failed, credits(1700, 1800))
    await rig.found(both, intro(10, 60))
    assert await listed(client) == {failed.id: [None], both.id: [None, "credits"]}

    rig.faults.clear()
    await rig.tick("changes", after=3600)
    assert await listed(client) == {both.id: ["credits"]}
    rig.library.remove(both)
    await rig.tick("reconcile")
    assert await listed(client) == {}


async def test_a_held_edit_is_listed_by_type(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    await client.put(api(episode, "/segments/intro"), json=spans(10, 60))
    await client.put(api(episode, "/segments/credits"), json=spans(1650, 1800))
    rig.library.replace_file(episode, size=5)
    await rig.tick("reconcile")
    rig.daemon.console_process = ScriptedScanner()  # a dismissal is about the new content, which has no bytes here

    await client.post(api(episode, "/segments/credits/revert"))
    assert await listed(client) == {episode.id: ["intro"]}
    await client.post(api(episode, "/segments/intro/revert"))
    assert await listed(client) == {}


async def test_what_another_provider_covers_is_in_no_list_unless_it_blocks_an_edit(rig, serve):
    (episode,) = rig.add_series(1)
    rig.library.add_marker(episode, "credits", 1500, 1800)
    client = await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    assert await listed(client) == await listed(client, "unpublished") == {}
    assert (await client.get("/api/library")).json()["files"][0]["state"] == "covered"

    await client.put(api(episode, "/segments/credits"), json=spans(1710, 1800))
    assert list(await listed(client)) == [episode.id]


@pytest.mark.parametrize(("options", "settings"), [({"plugins": ()}, {}), ({}, {"publish": {"dry_run": True}})])
async def test_a_fault_of_the_whole_server_lists_no_file(rigged, serve, options, settings):
    rig = rigged(**options)
    (episode,) = rig.add_series(1)
    client = await serve(rig, **settings)
    await rig.found(episode, credits(1700, 1800))
    assert (await listed(client), list(await listed(client, "unpublished"))) == ({}, [episode.id])


async def test_a_doubt_of_ours_needs_nobody_while_another_provider_marks_that_type(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await with_status(rig, episode, credits(1700, 1800), intro=Status.UNSURE)
    rig.library.add_marker(episode, "intro", 10, 60)
    await rig.pipeline.intake.publish(rig.store.files.get(rig.key(episode)))
    await rig.tick("reconcile")
    assert await listed(client) == {}
    assert (
        "Players get the intro from another tool, such as Intro Skipper."
        in (await client.get(f"/series/den/{episode.series.id}")).text
    )

    rig.library.wipe_markers(episode)
    await rig.tick("reconcile")
    assert await listed(client) == {episode.id: ["intro"]}
