"""Scenario files on disk, the bundled ones among them. A command that only uploads one needs no more."""

from pathlib import Path

MAX_BYTES = 8_000_000


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


def start_of(path: Path) -> bytes:
    """One byte past the limit is enough for the file to be refused."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)
