"""The task sheet as it came, with what is booked written in and marked."""

from decimal import Decimal

from babel.numbers import get_currency_precision

from coordinator.domain.evaluation import current_choices
from coordinator.domain.workspace import Workspace
from shared.project import CONTRACTORS
from shared.refusal import Refusal
from shared.sheets.writer import Value


def exported_rows(state: Workspace) -> list[list[Value]]:
    project, sheet = state.scenario.project, state.scenario.sheet
    if not (project and sheet):
        raise Refusal(
            "not_imported", "This plan was not made from sheets.", "Its receipt lists what changed."
        )
    names = {member.id: member.name for member in project.team} | {CONTRACTORS: "Contractor"}
    tasks, choices = {task.row: task for task in project.tasks}, current_choices(state)
    unknown = {each.need for each in state.doubts}
    rows: list[list[Value]] = [[*sheet.headings, "Change", "Was", f"Cost ({project.currency})"]]
    for place, written in enumerate(sheet.rows):
        row: list[Value] = list(written)
        marks: list[Value] = ["", "", None]
        if (task := tasks.get(place)) is None:
            marks[0] = f"Not planned: {sheet.left_out[str(place)]}"
        elif task.id in unknown:
            marks[0] = "Unknown: the tracker has not answered"
        elif (offer := choices.get(task.id)) and not offer.standing and offer.start and offer.end:
            now: dict[str, Value] = {"owner": names.get(next(iter(offer.loads), task.owner))}
            if (offer.start.date(), offer.end.date()) != (task.start, task.end):
                now |= {"start": offer.start.date(), "end": offer.end.date()}
            for name in now.keys() & sheet.columns.keys():
                row[sheet.columns[name]] = now[name]
            cost = Decimal(offer.price) / 10 ** get_currency_precision(project.currency)
            marks = [offer.title, f"{names[task.owner]}, {task.start} to {task.end}", cost or None]
        rows.append([*row, *marks])
    return rows
