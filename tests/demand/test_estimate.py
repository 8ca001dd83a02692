from sidecar.admin.views.settings import FILM_BYTES, SERIES_BYTES, first_play_bytes


async def test_each_librarys_first_plays_are_estimated_without_touching_a_file(rig):
    for name in ("Tide", "Ebb"):
        rig.library.add_film(name, library="Cinema")
    rig.add_series(5)
    await rig.start()
    link = rig.pipeline.link
    estimate = {library.name: size for library, size in (await first_play_bytes(link.server, link.libraries)).items()}
    assert (estimate.pop("Cinema"), sum(estimate.values())) == (2 * FILM_BYTES, SERIES_BYTES)
    assert rig.library.sources_listed == 0
