"""A risk run in a sentence."""

from coordinator.domain.risk import Risk
from shared.times import format_day


def risk_in_brief(risk: Risk) -> str:
    """Empty if overruns never broke a rule."""
    if risk.weakest is None or risk.weakest.percent == 100:
        return ""
    assumed, weakest = risk.overrun, risk.weakest
    said = f"If things take {assumed.least}% to {assumed.most}% of their estimates, every rule holds in "
    said += f"{risk.all_hold_percent}% of runs. The weakest is “{weakest.label}”, at {weakest.percent}%."
    said += f" 95% finish by {format_day(risk.p95_finish)}." if risk.p95_finish else ""
    return said + (f" The bottleneck is {risk.bottleneck}." if risk.bottleneck else "")
