"""A value with undo and redo."""

from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from shared.refusal import Refusal

T = TypeVar("T")
Direction = Literal["undo", "redo"]
UNDO_DEPTH = 50


@dataclass(frozen=True)
class Draft(Generic[T]):
    present: T
    past: tuple[T, ...] = ()
    future: tuple[T, ...] = ()

    def edited(self, value: T) -> "Draft[T]":
        return Draft(value, (*self.past, self.present)[-UNDO_DEPTH:])

    def stepped(self, direction: Direction) -> "Draft[T]":
        if direction == "undo" and self.past:
            return Draft(self.past[-1], self.past[:-1], (self.present, *self.future))
        if direction == "redo" and self.future:
            return Draft(self.future[0], (*self.past, self.present), self.future[1:])
        raise Refusal("nothing_to_" + direction, f"There is no edit to {direction}.", "Make an edit first.")
