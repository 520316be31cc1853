"""A need's offers as the difference from its last reading, so that the journal grows only with changes."""

from collections.abc import Sequence

from shared.models import Model
from shared.protocol.offers import Listing


class Splice(Model):
    removed: tuple[int, ...]
    """Positions in the old list."""
    added: tuple[int, ...]
    """Positions in the new one."""

    def apply(self, old: Sequence[Listing], additions: Sequence[Listing]) -> tuple[Listing, ...]:
        removed = set(self.removed)
        listed = [each for position, each in enumerate(old) if position not in removed]
        for position, each in zip(self.added, additions, strict=True):
            listed.insert(position, each)
        return tuple(listed)


def difference(old: Sequence[Listing], new: Sequence[Listing]) -> tuple[Splice, tuple[Listing, ...]]:
    """With the listings that are added. One that has moved forward counts as removed and added."""
    was_at = {(each.terms.key, each.terms.quantity): position for position, each in enumerate(old)}
    kept, added = [-1], []
    for position, each in enumerate(new):
        before = was_at.get((each.terms.key, each.terms.quantity), -1)
        if before > kept[-1] and old[before] == each:
            kept.append(before)
        else:
            added.append(position)
    removed = sorted(set(range(len(old))) - set(kept))
    return Splice(removed=tuple(removed), added=tuple(added)), tuple(new[position] for position in added)
