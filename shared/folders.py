"""Where Planpact keeps its data unless it is told otherwise."""

from pathlib import Path


def default_data() -> Path:
    from platformdirs import user_data_path

    return user_data_path("planpact").resolve()
