"""A scenario file on disk may name calendars beside it. Whoever reads the one brings the others."""

import json
from pathlib import Path

from coordinator.scenario_file.busy_times import is_calendar_file
from coordinator.scenario_file.syntax import parse
from coordinator.scenarios import MAX_BYTES, start_of
from shared.written.mistakes import Mistake, inside, quoted


def read_with_calendars(path: Path) -> bytes:
    """The file as it is or, if it names calendars, as JSON with their text. No server ever opens a path."""
    raw = start_of(path)
    try:
        document = parse(raw, path.name)
        rules = document.get("rules") if isinstance(document, dict) else None
        tables = [rule for rule in rules if isinstance(rule, dict)] if isinstance(rules, list) else []
        naming = [rule for rule in tables if is_calendar_file(rule.get("calendar"))]
        room = MAX_BYTES
        for rule in naming:
            with inside(f"rules[{str(rule.get('id'))[:80]}].calendar"):
                rule["calendar"] = _calendar(path.parent, rule["calendar"], room)
            room -= len(rule["calendar"])
    except Mistake as mistake:
        raise mistake.refusal("invalid_scenario", path.name[:100]) from None
    return json.dumps(document, default=str, ensure_ascii=False).encode() if naming else raw


def _calendar(folder: Path, name: str, room: int) -> str:
    if "\0" in name or not (folder / name).is_file():
        raise Mistake(
            f"there is no file {quoted(name)}", "Download it, and give its path from this file's folder."
        )
    if len(raw := start_of(folder / name)) > room:
        raise Mistake(f"the calendars are larger than {MAX_BYTES // 10**6} MB", "Export fewer years.")
    if not raw.strip():
        raise Mistake(f"{quoted(name)} is empty", "Export the calendar again.")
    # Lines may be folded in the middle of a letter. Only the times matter, and they are ASCII.
    return raw.decode("utf-8-sig", errors="replace")
