"""A stand-in media server and generated episodes, for the demo and the tests."""
