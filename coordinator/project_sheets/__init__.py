"""A team sheet and a task sheet as a launch recovery, and the recovered plan as the task sheet again."""

from coordinator.project_sheets.export import exported_rows
from coordinator.project_sheets.scenario import Terms, Upload, read_project

__all__ = ["Terms", "Upload", "exported_rows", "read_project"]
