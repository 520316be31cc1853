"""What the person can do to one need of the plan in view."""

from dataclasses import dataclass
from functools import cached_property

from coordinator.domain.scenario import Need
from coordinator.ui.web.pages.scene import Button, Scene
from shared.protocol.offers import Offer


@dataclass(frozen=True)
class Controls:
    scene: Scene

    def of(self, need: Need) -> list[Button]:
        if not self.scene.can_change or any(each.need == need.id for each in self.scene.state.doubts):
            return []
        return [each for each in (self._lock(need), self._undo(need.id), self.go_without(need.id)) if each]

    def _lock(self, need: Need) -> Button | None:
        """A lock protects how things are now; only a need that has nothing yet is locked to what is shown."""
        scene, this = self.scene, {"need": need.id}
        shown = scene.choices.get(need.id)
        if need.id in scene.state.locks:
            return Button("Unlock", "unlock_need", this)
        if need.id in self._undone:
            return None
        if need.id in scene.current or (shown is None and need.optional):
            label = "Lock" if scene.current.get(need.id) == shown else "Lock as it was"
            return Button(label, "lock_need", this)
        if shown is None:
            return None
        return Button("Lock", "lock_need", {**this, "offer": shown.id, "provider": shown.provider})

    @cached_property
    def _undoable(self) -> list[str]:
        state = self.scene.state
        sure = ((need, each) for need, each in state.bookings.items() if each.status == "booked")
        return [need for need, each in sure if not state.cancellation(each.offer).final]

    @cached_property
    def _undone(self) -> list[str]:
        """By the undo in view, which another Undo adds to."""
        draft = self.scene.draft
        if draft is None or draft.kind != "undo":
            return []
        bookings = self.scene.state.bookings
        return [need for need in self._undoable if draft.choices.get(need) != bookings[need].offer]

    def _undo(self, need: str) -> Button | None:
        if need not in self._undoable:
            state, draft = self.scene.state, self.scene.draft
            is_outgrown = need not in state.bookings and any(each.need == need for each in state.surplus)
            is_useful = is_outgrown and not (draft and draft.kind == "undo")
            return Button("Undo", "propose_undo", {"needs": [need]}) if is_useful else None
        if need not in self._undone:
            return Button("Undo", "propose_undo", {"needs": [*self._undone, need]})
        rest = [each for each in self._undone if each != need]
        return Button("Keep", "propose_undo", {"needs": rest}) if rest else None

    @property
    def undo_all(self) -> Button | None:
        is_useful = self.scene.can_change and self._undone != self._undoable
        return Button("Undo all", "propose_undo", {}) if is_useful else None

    def go_without(self, need: str) -> Button | None:
        scene = self.scene
        if need in scene.choices or need in scene.current or need in scene.state.locks:
            return None
        is_gap = scene.situation.status_of(need, None) in ("open", "withdrawn")
        return Button("Go without", "keep_as_it_is", {"needs": [need]}) if is_gap else None

    def choose(self, need: str, offer: Offer) -> Button | None:
        scene, choice = self.scene, {"need": need, "offer": offer.id, "provider": offer.provider}
        if not scene.can_change or need in scene.state.locks:
            return None
        if scene.editable:
            return Button("Choose", "modify_proposal", {"proposal_id": scene.editable.id, **choice})
        return None if scene.proposal else Button("Choose", "choose_offer", choice)

    def clear(self, need: str) -> Button | None:
        """Giving up what stands is an undo, which shows what that costs; an optional need may simply go."""
        scene, draft = self.scene, self.scene.editable
        if draft is None or need not in draft.choices or need in scene.state.locks:
            return None
        if need in scene.current and not scene.state.scenario.need(need).optional:
            return None
        return Button(
            "Leave it out", "modify_proposal", {"proposal_id": draft.id, "need": need, "clear": True}
        )
