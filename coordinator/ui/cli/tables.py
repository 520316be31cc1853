"""Tables for the terminal. Cells are plain text, never markup."""

from collections.abc import Iterable, Mapping


def print_table(
    rows: Iterable[Mapping[str, object]], *columns: str, title: str | None = None, err: bool = False
) -> None:
    # Slow to import, and most runs of most commands print no table.
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, title=title and Text(title), title_justify="left", title_style="bold")
    for column in columns:
        table.add_column(column.replace("_", " ").capitalize(), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if row.get(column) is None else str(row[column])) for column in columns))
    console = Console(stderr=err)
    if not console.is_terminal:
        console.width = 160
    console.print(table)
