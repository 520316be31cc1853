from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from webauthn.helpers import base64url_to_bytes, bytes_to_base64url

from coordinator.accounts.guard import Guard
from coordinator.accounts.passkeys import CODE_ATTEMPTS
from shared.journal.sqlite import SqliteJournal
from shared.refusal import Refusal
from shared.tools.dispatch import Caller
from tests.support.authenticator import PRESENT, Authenticator

ORIGIN = "http://localhost:8400"
PAGE, TERMINAL, SCRIPT = (Caller("human", channel) for channel in ("page", "terminal", "scripted"))
UNLOCK = {"action": "unlock_need", "need": "movers"}


def refusal(action, *arguments, **options):
    with pytest.raises(Refusal) as caught:
        action(*arguments, **options)
    return caught.value


class Owner:
    def __init__(self, path):
        self.now = datetime(2027, 3, 1, tzinfo=UTC)
        self.guard, self.replica = (Guard(SqliteJournal(path), ORIGIN, lambda: self.now) for _ in range(2))
        self.passkeys = self.guard.passkeys("owner")
        self.device = Authenticator(ORIGIN)

    def creation_options(self, code):
        return refusal(self.passkeys.enrol, code, "Laptop", None).data["options"]

    def enrol(self, code, **how):
        self.replica.passkeys("owner").enrol(
            code, "Laptop", self.device.create(self.creation_options(code), **how)
        )

    def options(self, decision=UNLOCK):
        return refusal(self.guard.consent, PAGE, decision, None).data["options"]

    def refused(self, assertion):
        found = refusal(self.guard.consent, PAGE, UNLOCK, assertion)
        assert found.code == "passkey_refused"
        return found.message


@pytest.fixture
def newcomer(tmp_path):
    return Owner(tmp_path / "journal.db")


@pytest.fixture
def owner(newcomer):
    newcomer.enrol(newcomer.passkeys.issue_code().lower().replace("-", " "))
    return newcomer


def test_without_a_passkey_only_the_terminal_approves_a_real_booking(newcomer):
    guard = newcomer.guard
    assert (guard.method("owner", real=False), guard.method("owner", real=True)) == ("click", "terminal")
    assert guard.consent(PAGE, UNLOCK, None).how == "page"
    assert guard.consent(TERMINAL, UNLOCK, None, real=True).how == "terminal"
    for caller in (PAGE, SCRIPT):
        assert (
            refusal(guard.consent, caller, UNLOCK, {"id": "x"}, real=True).code
            == "stronger_approval_required"
        )


@pytest.mark.parametrize("caller", [PAGE, TERMINAL, SCRIPT])
def test_once_enrolled_nothing_else_will_do(owner, caller):
    assert owner.guard.method("owner", real=False) == "passkey"
    assert refusal(owner.guard.consent, caller, UNLOCK, None).code == "passkey_required"


def test_an_assertion_counts_once_among_racing_replicas(owner):
    assertion = owner.device.get(owner.options())

    def attempt(guard):
        try:
            return guard.consent(PAGE, UNLOCK, assertion, real=True).how
        except Refusal as refused:
            return refused.code

    with ThreadPoolExecutor(8) as pool:
        outcomes = sorted(pool.map(attempt, [owner.guard, owner.replica] * 4))
    assert outcomes == ["passkey", *["passkey_refused"] * 7]


def test_a_spent_assertion_stays_spent_while_others_are_used_and_after_it_expires(owner):
    first = owner.device.get(owner.options())
    owner.guard.consent(PAGE, UNLOCK, first)
    for cause in ("used before", "expired"):
        owner.now += timedelta(minutes=4)
        owner.guard.consent(PAGE, UNLOCK, owner.device.get(owner.options()))
        assert cause in owner.refused(first)


def test_an_assertion_answers_only_its_own_decision(owner):
    assert "another decision" in owner.refused(owner.device.get(owner.options({**UNLOCK, "need": "mail"})))


def test_a_challenge_cannot_be_given_a_longer_life(owner):
    options = owner.options()
    challenge = bytearray(base64url_to_bytes(options["challenge"]))
    challenge[37] ^= 1
    assert "not issued here" in owner.refused(
        owner.device.get({**options, "challenge": bytes_to_base64url(challenge)})
    )


def test_an_unverified_user_another_origin_and_another_key_are_refused(owner):
    options, stranger = owner.options(), Authenticator(ORIGIN)
    genuine, forged = owner.device.get(options), stranger.get(options)
    assert "not verified" in owner.refused(owner.device.get(options, flags=PRESENT))
    assert "origin" in owner.refused(owner.device.get(options, origin="http://localhost:8401"))
    assert "not enrolled" in owner.refused(forged)
    assert "signature" in owner.refused({**genuine, "response": forged["response"]})
    assert owner.guard.consent(PAGE, UNLOCK, genuine).how == "passkey"


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    field=st.sampled_from(["clientDataJSON", "authenticatorData", "signature"]),
    value=st.none() | st.integers() | st.text() | st.binary().map(bytes_to_base64url),
)
def test_an_altered_assertion_is_refused_cleanly(owner, field, value):
    assertion = owner.device.get(owner.options())
    assertion["response"][field] = value
    assert owner.refused(assertion)


def test_a_code_enrols_once_and_only_a_verified_user(newcomer):
    code = newcomer.passkeys.issue_code()
    assert refusal(newcomer.enrol, code, flags=PRESENT).code == "passkey_refused"
    second = Authenticator(ORIGIN).create(newcomer.creation_options(code))
    newcomer.enrol(code)
    assert refusal(newcomer.passkeys.enrol, code, "Other", second).code == "code_refused"
    assert len(newcomer.passkeys.enrolled()) == 1


def test_a_code_dies_of_age_of_a_newer_one_and_of_wrong_guesses(newcomer):
    def answer(code):
        return refusal(newcomer.replica.passkeys("owner").enrol, code, "Laptop", None).code

    old, aged = newcomer.passkeys.issue_code(), newcomer.passkeys.issue_code()
    assert (answer(old), answer(aged)) == ("code_refused", "passkey_required")
    newcomer.now += timedelta(minutes=10)
    assert answer(aged) == "code_refused"
    guessed = newcomer.passkeys.issue_code()
    assert {answer("0000-0000") for _ in range(CODE_ATTEMPTS)} == {"code_refused"}
    assert answer(guessed) == "code_refused"


def test_reset_is_the_way_back_from_a_lost_passkey(owner):
    lost = owner.device
    owner.passkeys.reset()
    assert owner.replica.consent(TERMINAL, UNLOCK, None, real=True).how == "terminal"
    owner.device = Authenticator(ORIGIN)
    owner.enrol(owner.passkeys.issue_code())
    assert "not enrolled" in owner.refused(lost.get(owner.options()))


def test_no_code_is_issued_where_browsers_offer_no_passkeys(tmp_path):
    guard = Guard(SqliteJournal(tmp_path / "journal.db"), "http://127.0.0.1:8400")
    assert refusal(guard.passkeys("owner").issue_code).code == "no_host_name"
