"""Every kind of entry in a workspace's journal."""

from coordinator.domain.events.committing import (
    CommitFinished,
    CommitStarted,
    HoldPlanned,
    PlanShown,
    ProviderAnswered,
    ProviderSilent,
    ReleasePlanned,
    StepAuthorised,
)
from coordinator.domain.events.proposing import (
    ProposalDiscarded,
    ProposalEdited,
    ProposalMade,
    ProposalSimulated,
)
from coordinator.domain.events.setting import (
    FactsRead,
    NeedLocked,
    NeedUnlocked,
    OffersRead,
    RuleRemoved,
    RuleSet,
    SimulationAltered,
    TourAdvanced,
    WorkspaceOpened,
)
from shared.approvals import APPROVAL_EVENTS

WORKSPACE_EVENTS = (
    *(WorkspaceOpened, OffersRead, FactsRead, RuleSet, RuleRemoved, NeedLocked, NeedUnlocked),
    *(SimulationAltered, TourAdvanced),
    *(ProposalMade, ProposalEdited, ProposalSimulated, ProposalDiscarded),
    *APPROVAL_EVENTS,
    *(PlanShown, HoldPlanned, ReleasePlanned, CommitStarted, StepAuthorised),
    *(ProviderAnswered, ProviderSilent, CommitFinished),
)
