"""A data folder as one zip file. Each database is copied as of one moment, while servers go on writing."""

import os
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from shared.refusal import Refusal

MARK = b"Planpact backup, format 1"
_SQLITE = b"SQLite format 3\0"
_WORKING_FILES = ("-wal", "-shm", "-journal", ".lock")


def back_up(data: Path, file: Path, *, first: Path, without: Collection[str]) -> int:
    """Returns the number of files. The database `first` is never newer in the backup than any other."""
    if file.exists() and not _is_backup(file):
        raise Refusal("invalid_input", f"{file} exists, and is not an earlier backup.", "Name another file.")
    kept = [
        path
        for path in sorted(data.rglob("*"), key=lambda path: (path != first, path))
        if path.is_file() and not (path.name.endswith(_WORKING_FILES) or path.name in without)
        if not _is_backup(path)
    ]
    with _scratch(file.parent, "The backup could not be written") as scratch:
        draft, copy = scratch / "backup", scratch / "database"
        draft.touch(mode=0o600)
        with draft.open("wb") as written:
            with ZipFile(written, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
                archive.comment = MARK
                for path in kept:
                    archive.write(_snapshot(path, copy), path.relative_to(data))
                    copy.unlink(missing_ok=True)
            written.flush()
            os.fsync(written.fileno())
        draft.replace(file)
    return len(kept)


def restore(file: Path, data: Path) -> int:
    """Returns the number of files. Nothing is put in place until all of them have been read."""
    file.stat()
    if not _is_backup(file):
        fix = "Give a file that `planpact backup` wrote."
        raise Refusal("invalid_input", f"{file} is not a Planpact backup, or is cut short.", fix)
    data.mkdir(mode=0o700, parents=True, exist_ok=True)
    if any(data.iterdir()):
        fix = "Move it aside, or name an empty folder with --data."
        raise Refusal("invalid_input", f"The data folder {data} is not empty.", fix)
    with _scratch(data, "The backup could not be restored") as scratch, ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > shutil.disk_usage(data).free:
            raise OSError("its disk has too little room")
        for member in archive.infolist():
            path = Path(archive.extract(member, scratch))
            path.chmod(0o600)
            with path.open("rb+") as written:
                os.fsync(written.fileno())
        for path in list(scratch.iterdir()):
            path.chmod(0o700 if path.is_dir() else 0o600)
            path.rename(data / path.name)
        return len(archive.infolist())


@contextmanager
def _scratch(folder: Path, failure: str) -> Iterator[Path]:
    folder.stat()
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=".planpact-") as scratch:
            yield Path(scratch)
    except (BadZipFile, zlib.error, EOFError) as error:
        raise Refusal("invalid_input", f"The backup is damaged: {error}.", "Use another backup.") from None
    except (OSError, sqlite3.Error) as error:
        raise Refusal("storage_failed", f"{failure}: {error}.", f"Check that {folder} has room.") from None


def _snapshot(path: Path, copy: Path) -> Path:
    with path.open("rb") as opened:
        if opened.read(len(_SQLITE)) != _SQLITE:
            return path
    with closing(sqlite3.connect(path, timeout=30)) as source, closing(sqlite3.connect(copy)) as target:
        source.backup(target)
    return copy


def _is_backup(file: Path) -> bool:
    try:
        with ZipFile(file) as archive:
            return archive.comment == MARK
    except (BadZipFile, OSError):
        return False
