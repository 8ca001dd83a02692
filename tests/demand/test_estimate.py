from sidecar.admin.views.estimate import FILM_BYTES, SERIES_BYTES, first_play_bytes


async def test_each_librarys_first_plays_are_estimated_without_touching_a_file(rig):
    for name in ("Tide", "Ebb"):
        rig.library.add_film(name, library="Cinema")
    rig.add_series(5)
    await rig.start()
    estimate = {library.name: size for library, size in (await first_play_bytes(rig.pipeline.link.server)).items()}
    assert (estimate.pop("Cinema"), sum(estimate.values())) == (2 * FILM_BYTES, SERIES_BYTES)
    assert rig.library.sources_listed == 0
