"""What a rule may have to know about an offer, and an offer may leave unsaid."""

from typing import Literal, NamedTuple
from unicodedata import normalize

from shared.protocol.offers import Offer


class Trait(NamedTuple):
    kind: Literal["time", "place", "attribute", "tag"]
    name: str = ""

    @property
    def words(self) -> str:
        return self.name.replace("_", " ") or self.kind

    def is_stated_by(self, offer: Offer) -> bool:
        match self.kind:
            case "time":
                return offer.start is not None
            case "place":
                return offer.place is not None
            case "attribute":
                return self.name in offer.attributes
            case "tag":
                return bool(tag_values(offer, self.name))


TIME, PLACE = Trait("time"), Trait("place")


def folded(value: str) -> str:
    """Equal for values that differ only in case, spacing or how an accent is stored."""
    return normalize("NFC", " ".join(value.casefold().split()))


def tag_values(offer: Offer, tag: str) -> dict[str, str]:
    """Each value, folded, to the value as the offer writes it."""
    wanted = tag.casefold()
    lists = (values for name, values in offer.tags.items() if name.casefold() == wanted)
    return {folded(value): value for values in lists for value in values}
