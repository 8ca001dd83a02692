"""A stand-in for Jellyfin and Emby, as far as the demo needs one. The tests extend it in `tests/standin`.

Times in its Python interface are seconds; ticks appear only in its records and on the wire.
"""
