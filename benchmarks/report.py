"""Measurements as ratios against a peer, and the table that shows them."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """`ours / peer` is held against the target; with `speedup`, `peer / ours` is. A `peer` of 0 is a loss."""

    work: str
    ours: float
    peer: float
    unit: str = "ms"
    at_least: float | None = None
    at_most: float | None = None
    speedup: bool = False
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.peer / self.ours if self.speedup else self.ours / self.peer

    @property
    def met(self) -> bool | None:
        """None if the row has no target."""
        if self.at_least is not None:
            return self.ratio >= self.at_least
        return None if self.at_most is None else self.ratio <= self.at_most


def markdown(rows: Iterable[Row]) -> str:
    lines = ["| Work | Ours | Compared with | Ratio | Target | Met | Note |", "|---|--:|--:|--:|---|---|---|"]
    for row in rows:
        bounds = (("at least", row.at_least), ("at most", row.at_most))
        ratio = f"{row.ratio:.1f}× as fast" if row.speedup else f"{row.ratio:.2f}×"
        cells = [
            row.work,
            f"{row.ours:,.1f} {row.unit}",
            *((f"{row.peer:,.1f} {row.unit}", ratio) if row.peer else ("", "")),
            "".join(f"{side} {bound:g}×" for side, bound in bounds if bound is not None),
            {True: "yes", False: "**no**", None: ""}[row.met],
            row.note,
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
