"""What to optimise, as an agent says it for one plan."""

from collections.abc import Sequence

from coordinator.domain.conditions import Conditions
from coordinator.domain.scenario import Policy
from coordinator.scenario_file.names import KnownNames
from shared.words import capitalised
from shared.written.mistakes import Mistake, quoted, require_known

_WHOLE_PLAN = {
    "cost": ("cost", "lowest total"),
    "finish": ("end", "earliest finish"),
    "changes": ("changes", "fewest changes"),
    "peak_load": ("peak_load", "lowest peak load"),
}
_OF_AN_ATTRIBUTE = {
    "most": ("most", "highest"),
    "least": ("attribute", "lowest"),
    "attribute": ("attribute", "lowest"),
}


def read_aims(written: Sequence[str], conditions: Conditions) -> Policy:
    try:
        objectives, words = zip(*(_aim(each, conditions) for each in written), strict=True)
    except Mistake as mistake:
        raise mistake.refusal("invalid_input") from None
    return Policy(id="asked", label=capitalised(", then ".join(words))[:100], objectives=objectives)


def _aim(written: str, conditions: Conditions) -> tuple[str, str]:
    kind, _, name = written.strip().replace(":", " ", 1).partition(" ")
    kind, name = kind.lower(), name.strip()
    if name and kind in _OF_AN_ATTRIBUTE:
        require_known([name], KnownNames(conditions).attributes, "attribute", "optimise")
        objective, word = _OF_AN_ATTRIBUTE[kind]
        return f"{objective}:{name}", f"{word} {name.replace('_', ' ')}"
    if name or kind not in _WHOLE_PLAN:
        fix = f"Use one of: {', '.join(_WHOLE_PLAN)}, most:ATTRIBUTE, least:ATTRIBUTE."
        raise Mistake(f"there is no aim {quoted(written)}", fix, "optimise")
    return _WHOLE_PLAN[kind]
