"""Every kind of entry in a workspace's journal."""

from coordinator.domain.events.adopting import BookingAdopted, RefSkipped
from coordinator.domain.events.answers import ProviderAnswered, ProviderSilent
from coordinator.domain.events.committing import (
    CommitFinished,
    CommitStarted,
    HoldPlanned,
    PlanShown,
    ReleasePlanned,
    RollbackStarted,
    StepAuthorised,
)
from coordinator.domain.events.keys import KeyAccepted
from coordinator.domain.events.needs import DetailsSet, NeedRemoved, NeedSet
from coordinator.domain.events.people import ApprovalEndorsed, LimitStated, WorkspaceShared
from coordinator.domain.events.proposing import (
    NoPlanFound,
    ProposalDiscarded,
    ProposalEdited,
    ProposalMade,
    ProposalRecalled,
    ProposalSimulated,
)
from coordinator.domain.events.recording import RecordedByHand
from coordinator.domain.events.setting import (
    FactsRead,
    KeptAsItIs,
    NeedLocked,
    NeedUnlocked,
    OffersRead,
    OffersUnread,
    OverrunAssumed,
    RuleRemoved,
    RuleSet,
    SimulationAltered,
    TourAdvanced,
    WorkspaceOpened,
    WorkspaceRenamed,
)
from coordinator.domain.events.settling import SettledByHand, TermsAdvanced
from shared.journal.approvals import APPROVAL_EVENTS

WORKSPACE_EVENTS = (
    *(WorkspaceOpened, OffersRead, FactsRead, RuleSet, RuleRemoved, NeedLocked, NeedUnlocked),
    *(KeptAsItIs, SimulationAltered, TourAdvanced, WorkspaceRenamed, OverrunAssumed),
    *(ProposalMade, ProposalEdited, ProposalSimulated, ProposalDiscarded, ProposalRecalled, NoPlanFound),
    *(NeedSet, NeedRemoved, DetailsSet),
    *(OffersUnread, BookingAdopted, RefSkipped),
    *APPROVAL_EVENTS,
    *(WorkspaceShared, LimitStated, ApprovalEndorsed),
    *(PlanShown, HoldPlanned, ReleasePlanned, CommitStarted, StepAuthorised),
    *(ProviderAnswered, ProviderSilent, RollbackStarted, CommitFinished),
    *(SettledByHand, RecordedByHand, KeyAccepted, TermsAdvanced),
)
