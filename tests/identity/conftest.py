from tests.share.conftest import ann, bob, drive, machine, origin  # noqa: F401
