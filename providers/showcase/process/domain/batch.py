"""Several edits as one: all of them happen, or none."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import Field

from providers.showcase.process.domain import edits
from providers.showcase.process.domain.graph import Graph
from shared.refusal import Refusal

MAX_OPERATIONS = 100


class Add(edits.AddStep):
    op: Literal["add_step"]


class Update(edits.UpdateStep):
    op: Literal["update_step"]


class Delete(edits.DeleteStep):
    op: Literal["delete_step"]


class Connect(edits.Connect):
    op: Literal["connect_steps"]


class Disconnect(edits.Disconnect):
    op: Literal["disconnect_steps"]


class SetDemand(edits.SetDemand):
    op: Literal["set_demand"]


Operation = Annotated[Add | Update | Delete | Connect | Disconnect | SetDemand, Field(discriminator="op")]


def apply_all(graph: Graph, operations: Sequence[edits.Edit]) -> Graph:
    for index, operation in enumerate(operations):
        try:
            graph = operation.apply(graph)
        except Refusal as refusal:
            if len(operations) == 1:
                raise
            message = f"operations.{index}: {refusal.message} Nothing was changed."
            raise Refusal(refusal.code, message, refusal.fix, {"operation": index}) from None
    return graph
