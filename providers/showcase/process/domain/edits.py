"""The edits that can be made to a graph. A click, a tool and a line of a batch all run these."""

from dataclasses import replace
from typing import Annotated

from pydantic import Field, ValidationError

from providers.showcase.process.domain import graph as g
from providers.showcase.process.domain.graph import Demand, Edge, Graph, Step, edge_id
from providers.showcase.process.domain.layout import free_spot
from shared.models import Json, M, Model, describe_errors
from shared.refusal import Refusal
from shared.tools.arguments import CLEARABLE


class Edit(Model):
    def apply(self, graph: Graph) -> Graph:
        raise NotImplementedError

    def given(self, model: type[Model]) -> Json:
        """The fields of `model` that the caller gave. Null is the same as leaving one out."""
        return {name: value for name, value in self if name in model.model_fields and value is not None}


class StepFields(Edit):
    min_minutes: g.Minutes | None = Field(default=None, description="Shortest time that one case takes.")
    max_minutes: g.Minutes | None = Field(default=None, description="Longest time that one case takes.")
    timing: g.Timing | None = Field(
        default=None, description="uniform: within the range (default). exponential: same mean, long tail."
    )
    cost: g.Amount | None = Field(default=None, description="Cost of one visit, such as 4.50.")
    owner: Annotated[g.Words, CLEARABLE] | None = Field(
        default=None, description="The team or person who does it. Empty text removes the owner."
    )
    capacity: g.Capacity | None = Field(default=None, description="Cases handled at once; 0 is unlimited.")
    pays_refund: bool | None = Field(default=None, description="True on each step that pays the money out.")
    x: g.X | None = Field(default=None, description="Canvas position. Leave out to have it placed.")
    y: g.Y | None = None


class AddStep(StepFields):
    id: g.Key = Field(description="A short id of your choice, such as check_order.")
    kind: g.Kind
    name: g.Name
    after: g.Key | None = Field(default=None, description="Also connect this step to the new one.")

    def apply(self, graph: Graph) -> Graph:
        existing = graph.steps.get(self.id)
        anchor = graph.step(self.after) if self.after else None
        x, y = (existing.x, existing.y) if existing else free_spot(graph, anchor)
        step = _built(Step, {"x": x, "y": y, "max_minutes": self.min_minutes or 0, **self.given(Step)})
        if existing and existing != step:
            raise _invalid(f"A different step already has the id {self.id!r}.", "Update it, or use a new id.")
        if self.kind == "start" and set(graph.of_kind("start")) - {self.id}:
            raise _invalid("A process has one start step.", "Use the one that is there.")
        if not existing and len(graph.steps) >= g.MAX_STEPS:
            raise Refusal("too_large", f"A process has at most {g.MAX_STEPS} steps.", "Split it in two.")
        graph = replace(graph, steps={**graph.steps, step.id: step})
        if anchor and edge_id(anchor.id, step.id) not in graph.edges:
            return Connect(source=anchor.id, target=step.id).apply(graph)
        return graph


class UpdateStep(StepFields):
    step: g.Key = Field(description="The step's id.")
    name: g.Name | None = None

    def apply(self, graph: Graph) -> Graph:
        step = _built(Step, {**dict(graph.step(self.step)), **self.given(Step)})
        return replace(graph, steps={**graph.steps, step.id: step})


class DeleteStep(Edit):
    step: g.Key = Field(description="The step's id.")

    def apply(self, graph: Graph) -> Graph:
        steps = {key: step for key, step in graph.steps.items() if key != self.step}
        edges = {key: e for key, e in graph.edges.items() if self.step not in (e.source, e.target)}
        return Graph(steps, edges, graph.demand)


class Ends(Edit):
    source: g.Key = Field(description="The step that cases leave.")
    target: g.Key = Field(description="The step that they go to.")


class Connect(Ends):
    label: g.Words | None = None
    above: g.Amount | None = Field(default=None, description="Condition: the amount is more than this.")
    up_to: g.Amount | None = Field(default=None, description="Condition: the amount is at most this.")
    probability: g.Probability | None = Field(
        default=None, description="Share, 0 to 1, of the cases that meet no condition at this step."
    )

    def apply(self, graph: Graph) -> Graph:
        if graph.step(self.source).kind == "end":
            raise _invalid("Nothing can follow an end step.", "Connect from the step before it.")
        if graph.step(self.target).kind == "start":
            raise _invalid("Nothing can lead to the start step.", "Connect to the step after it.")
        edge = _built(Edge, self.given(Edge))
        if edge.id not in graph.edges and len(graph.edges) >= g.MAX_EDGES:
            raise Refusal("too_large", f"A process has at most {g.MAX_EDGES} edges.", "Split it in two.")
        return replace(graph, edges={**graph.edges, edge.id: edge})


class Disconnect(Ends):
    def apply(self, graph: Graph) -> Graph:
        gone = edge_id(self.source, self.target)
        return replace(graph, edges={key: edge for key, edge in graph.edges.items() if key != gone})


class SetDemand(Edit):
    arrivals_per_hour: g.Rate | None = None
    min_amount: g.Amount | None = Field(default=None, description="The smallest amount that a case has.")
    max_amount: g.Amount | None = Field(default=None, description="The largest amount that a case has.")
    currency: g.Currency | None = None

    def apply(self, graph: Graph) -> Graph:
        return replace(graph, demand=_built(Demand, {**dict(graph.demand), **self.given(Demand)}))


def _built(model: type[M], fields: Json) -> M:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        cause = describe_errors(error).removeprefix("input: ")
        raise _invalid(f"That cannot be: {cause}", "Correct it and try again.") from None


def _invalid(message: str, fix: str) -> Refusal:
    return Refusal("invalid_graph", message, fix)
