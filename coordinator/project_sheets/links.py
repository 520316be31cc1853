"""Which task follows which."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from coordinator.domain.constraining import MAX_RULES
from coordinator.project_sheets.tasks import Task
from coordinator.project_sheets.team import plain
from shared.sheets import Cell, Row, Sheet
from shared.written.mistakes import Mistake, quoted

MAX_LINKS = MAX_RULES - 100


def read_links(tasks: Sequence[Task], sheet: Sheet) -> list[tuple[str, str]]:
    """Pairs of ids, the earlier first. A link to a row that is left out holds nothing up."""
    planned = {task.row.number: task for task in tasks}
    named: dict[str, list[Row]] = defaultdict(list)
    for row in sheet.rows:
        for name in {plain(row[column].written) for column in ("issue key", "id", "task") if row[column]}:
            named[name].append(row)

    def meant(cell: Cell, *, may_be_elsewhere: bool) -> Iterator[str]:
        for name in [cell.text] if plain(cell.text) in named else cell.words():
            rows = named.get(plain(name), [])
            if rows[1:]:
                cause = f"{quoted(name)} could be row {rows[0].number} or row {rows[1].number}"
                raise cell.mistake(cause, 'Rename one, or add an "id" column and name that.')
            if not rows and not may_be_elsewhere:
                raise cell.mistake(f"there is no task {quoted(name)}", "Name it as its own row does.")
            yield from (planned[row.number].id for row in rows if row.number in planned)

    links: dict[tuple[str, str], Cell] = {}
    for task in tasks:
        row = task.row
        links |= {(first, task.id): row["follows"] for first in meant(row["follows"], may_be_elsewhere=False)}
        for cell in row.all("inward issue link (blocks)"):
            links |= {(first, task.id): cell for first in meant(cell, may_be_elsewhere=True)}
        for cell in row.all("outward issue link (blocks)"):
            links |= {(task.id, then): cell for then in meant(cell, may_be_elsewhere=True)}
    if len(links) > MAX_LINKS:
        raise Mistake(f"there are more than {MAX_LINKS} dependencies", "Drop those that others imply.")
    _require_no_cycle(links, {task.id: task.title for task in tasks})
    return list(links)


def _require_no_cycle(links: dict[tuple[str, str], Cell], titles: dict[str, str]) -> None:
    graph = TopologicalSorter[str]()
    for first, then in links:
        graph.add(then, first)
    try:
        graph.prepare()
    except CycleError as error:
        ring = error.args[1]
        cause = f"closes a cycle: {' before '.join(quoted(titles[each]) for each in ring[:8])}"
        raise links[ring[-2], ring[-1]].mistake(cause, "Remove one of those dependencies.") from None
