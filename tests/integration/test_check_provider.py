import json
import time
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from itertools import takewhile
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from flask import Flask

from coordinator.dev.conformance import examination, holding
from coordinator.dev.conformance.examination import examine
from coordinator.ui.cli import main
from providers.bundled import PROVIDERS, create_site_app
from providers.kit import DetailsSchema, Stock, add_provider
from providers.kit.gateway import Gateway
from providers.kit.ledger import Ledger
from providers.simulated.sandbox import Sandbox
from shared.protocol.messages import KEY_AUDIENCE, Mandate, Manifest
from shared.protocol.signing import SigningKey, new_private_key
from shared.times import real_clock
from tests.support.providers import Business, offer, serving
from tests.support.signer import KEY, site_config
from tests.support.stack import owner_key

pytestmark = pytest.mark.slow


def agree(warning):
    return True


def outcomes(report, outcome):
    return {result.check for result in report.results if result.outcome == outcome}


@contextmanager
def own_provider(config, business, spoil=lambda gateway: None, with_holds=False, backend=(), **options):
    app = Flask("own")
    spoil(add_provider(app, config, "Shop", business.backend(with_holds, **dict(backend)), **options))
    with serving(lambda origin: app) as url:
        yield url


@pytest.mark.parametrize("name", PROVIDERS)
def test_every_bundled_provider_passes(tmp_path, name):
    with serving(lambda origin: create_site_app(site_config(tmp_path, name, origin))) as url:
        report = examine(url, KEY, agree)
    assert report.ok, [result for result in report.results if result.outcome == "failed"]
    assert outcomes(report, "skipped") <= {"race", "last_slot", "started", "epochs", "listing"}
    assert report.left_behind == []


def asking(business):
    return {
        "details": DetailsSchema.of("name", "email"),
        "book": lambda ref, terms, details: business.book(ref, terms),
    }


def test_a_provider_with_its_own_holds_passes_every_check_and_is_left_as_it_was(tmp_path, monkeypatch):
    business, waits = Business(), []
    # The wait for a lapse moves the provider's clock, so holds can be long enough for a busy machine.
    monkeypatch.setattr(holding, "time", SimpleNamespace(sleep=waits.append))
    skipping = with_(clock=lambda: real_clock() + timedelta(seconds=sum(waits)))
    with own_provider(
        site_config(tmp_path), business, skipping, with_holds=True, backend=asking(business), hold_seconds=30
    ) as url:
        report = examine(url, KEY, agree, wait_seconds=30)
    assert [result for result in report.results if result.outcome != "passed"] == []
    assert (business.bookings, business.holds) == ([], {})


def ignoring(field):
    def spoil(gateway):
        def check(mandate, action, ledger, found):
            right = {"terms_hash": found.terms_hash, "expires_at": ledger.now + timedelta(hours=1)}
            right["audience"] = min(gateway.audiences)
            if isinstance(mandate, Mandate):
                mandate = mandate.model_copy(update={field: right[field]})
            Gateway.check_mandate(gateway, mandate, action, ledger, found)

        gateway.check_mandate = check

    return spoil


def with_(**parts):
    return lambda gateway: vars(gateway).update(parts)


def forgetting_unseen_releases(gateway):
    close = gateway.close
    gateway.close = lambda ledger, found: (
        close(ledger, found) if found.terms else replace(found, status="released")
    )


def running_late(gateway):
    clock = gateway.clock
    gateway.clock = lambda: clock() - timedelta(minutes=5)


BROKEN = {
    "no fence": (with_(check_fence=lambda found: None), "fence"),
    "no record of early releases": (forgetting_unseen_releases, "fence"),
    "no memory of refs": (with_(check_ref=lambda found, request: False), "replay"),
    "any body": (with_(check_ref=lambda found, request: found.terms is not None), "changed_body"),
    "any mandate": (with_(check_mandate=lambda *given: None), "mandates"),
    "any terms": (ignoring("terms_hash"), "mandates"),
    "any key": (ignoring("audience"), "mandates"),
    "any age": (ignoring("expires_at"), "mandates"),
    "holds take no stock": (with_(_less_holds=lambda ledger, offered: offered), "last_slot"),
    "another key": (with_(key=SigningKey(new_private_key())), "signatures"),
    "wrong clock": (running_late, "clock"),
    "any epoch": (with_(check_epoch=lambda mandate, ledger, approved: approved), "epochs"),
    "any ticket": (with_(check_ticket=lambda token, purpose: None), "listing"),
}


@pytest.mark.parametrize("flaw", BROKEN)
def test_a_broken_provider_fails_the_check_for_its_flaw(tmp_path, flaw):
    spoil, check = BROKEN[flaw]
    business = Business()
    with own_provider(site_config(tmp_path), business, spoil) as url:
        report = examine(url, KEY, agree)
    failed = {result.check: result for result in report.results if result.outcome == "failed"}
    assert not report.ok and failed[check].detail and failed[check].fix
    assert business.bookings == []


@pytest.mark.parametrize(
    ("statuses", "told"), [((), "lacks a booking"), (("confirmed", "cancelled"), "was cancelled")]
)
def test_a_list_that_is_not_what_stands_fails(tmp_path, monkeypatch, statuses, told):
    def standing(ledger, after, count):
        return [(1, row) for row in ledger.latest(count) if row.status in statuses]

    monkeypatch.setattr(Ledger, "standing", standing)
    monkeypatch.setattr(examination, "BOOKING", ())
    with own_provider(site_config(tmp_path), Business()) as url:
        (failed,) = (each for each in examine(url, KEY, agree).results if each.outcome == "failed")
    assert failed.check == "listing" and told in failed.detail


def test_a_provider_that_insists_on_its_epoch_passes(tmp_path, monkeypatch):
    def strictly(gateway, mandate, *rest):
        return check(gateway, mandate.model_copy(update={"epoch": mandate.epoch or "absent"}), *rest)

    check = Gateway.check_epoch
    monkeypatch.setattr(Gateway, "check_epoch", strictly)
    with own_provider(site_config(tmp_path), Business()) as url:
        assert examine(url, KEY, agree).ok


def test_a_batch_that_ends_at_its_first_refusal_fails(tmp_path):
    app = Flask("own")
    add_provider(app, site_config(tmp_path), "Shop", Business().backend())

    @app.after_request
    def cut(response):
        if response.mimetype == "application/x-ndjson":
            lines = response.get_data().splitlines(keepends=True)
            response.set_data(b"".join(takewhile(lambda line: b'"ok":false' not in line, lines)))
        return response

    with serving(lambda origin: app) as url:
        assert outcomes(examine(url, KEY, agree), "failed") == {"batch"}


def releasing_slowly_and_blindly(gateway):
    release = gateway.release

    def blindly(sandbox, ref):
        time.sleep(0.05)
        outcome = release(sandbox, ref)
        return outcome._replace(reservation=replace(outcome.reservation, status="released"))

    gateway.release = blindly


def test_a_release_that_denies_a_booking_fails_the_race(tmp_path):
    with own_provider(site_config(tmp_path), Business(units=9), releasing_slowly_and_blindly) as url:
        assert {"booking", "race"} <= outcomes(examine(url, KEY, agree), "failed")


def test_a_provider_whose_holds_never_lapse_fails(tmp_path):
    stopped = real_clock()
    with own_provider(
        site_config(tmp_path), Business(), with_(clock=lambda: stopped), hold_seconds=0.1
    ) as url:
        assert outcomes(examine(url, KEY, agree, wait_seconds=1), "failed") == {"expiry"}


def test_a_business_that_books_twice_fails(tmp_path):
    business = Business(units=9)
    business.book = lambda ref, terms: business.bookings.extend([ref, ref])
    with own_provider(site_config(tmp_path), business) as url:
        assert "booking" in outcomes(examine(url, KEY, agree), "failed")


def test_a_find_that_never_shows_the_booking_fails_and_one_that_lags_passes(tmp_path):
    blind, slow, shown_at = Business(units=9), Business(units=9), {}
    blind.find = lambda ref: "none"

    def find(ref):
        is_old = ref in slow.bookings and time.monotonic() > shown_at.setdefault(ref, time.monotonic() + 0.1)
        return "confirmed" if is_old else "none"

    slow.find = find
    for name, business, failed in (("blind", blind, {"booking"}), ("slow", slow, set())):
        with own_provider(site_config(tmp_path / name), business, backend={"lag_seconds": 0.8}) as url:
            assert outcomes(examine(url, KEY, agree), "failed") - {"race"} == failed


def test_a_provider_that_takes_any_details_or_any_fee_fails(tmp_path, monkeypatch):
    business = Business(offer(cancel_fee=100))
    with own_provider(site_config(tmp_path), business, backend=asking(business)) as url:
        assert examine(url, KEY, agree).ok
        monkeypatch.setattr("providers.kit.provider.check_details", lambda *given: None)
        monkeypatch.setattr("providers.kit.provider.fee_to_charge", lambda booked, approved, now: approved)
        assert outcomes(examine(url, KEY, agree), "failed") == {"details", "booking"}


def test_a_provider_that_sells_what_has_started_fails(tmp_path):
    past = offer(start="2020-01-01T10:00Z", end="2020-01-01T11:00Z")
    selling = with_(on_sale=lambda sandbox, query: [Stock(past)])
    with own_provider(site_config(tmp_path), Business(past), selling) as url:
        assert outcomes(examine(url, KEY, lambda warning: False), "failed") == {"started"}


@pytest.mark.parametrize("capabilities", [(), (KEY_AUDIENCE,)])
def test_a_site_that_borrows_a_name_gets_no_mandate_that_bears_only_the_name(
    tmp_path, monkeypatch, capabilities
):
    def borrowing(gateway):
        verdict = gateway._verdict
        gateway._verdict = lambda token: mandates.append(verdict(token)) or mandates[-1]

    def described(self, title):
        return Manifest(
            name=self.name,
            title=title,
            key=self.key.public.text,
            capabilities=capabilities,
            protocol=1 + len(capabilities),
        )

    mandates = []
    monkeypatch.setattr(Gateway, "manifest", described)
    with own_provider(site_config(tmp_path), Business(), borrowing) as url:
        report = examine(url, KEY, agree)
    assert report.ok == bool(mandates) == bool(capabilities)
    assert "shop" not in {mandate.audience for mandate in mandates if isinstance(mandate, Mandate)}
    assert capabilities or "Connect it first" in report.results[-1].detail


def test_a_final_offer_is_named_in_the_warning_booked_once_and_reported(tmp_path):
    business, warnings = Business(offer(final=True)), []
    with own_provider(site_config(tmp_path), business) as url:
        report = examine(url, KEY, lambda warning: not warnings.append(warning))
    assert report.ok and "CANNOT be cancelled" in warnings[0]
    assert report.left_behind == business.bookings and len(business.bookings) == 1


def test_the_command_asks_first_and_its_exit_status_tells_the_outcome(tmp_path):
    def check(url, *options, **typed):
        return CliRunner().invoke(main, ["check-provider", url, "--data", str(tmp_path), *options], **typed)

    business, gateways = Business(), []
    config = replace(site_config(tmp_path), coordinator_key=owner_key(tmp_path).public.text)
    with own_provider(config, business, gateways.append) as url:
        declined = check(url, input="n\n")
        assert (declined.exit_code, gateways[0].db.rows("SELECT * FROM reservations")) == (1, [])
        assert "for real" in declined.stderr and "--yes" in declined.stdout
        allowed = check(url, "--yes", "--json")
        assert allowed.exit_code == 0 and json.loads(allowed.stdout)["ok"]
    down, malformed = check(url), check("not an address")
    assert (down.exit_code, malformed.exit_code) == (1, 2)
    assert "not answering" in down.output


def test_a_sandbox_is_checked_at_the_fees_of_its_own_today(tmp_path, monkeypatch):
    """A fee that rose this morning has not risen in a sandbox, which stays at midnight."""
    rises = [{"from": real_clock(), "fee": 500}]
    stock = [Stock(offer(provider="movers", cancel_fee=100, cancel_fees=rises), 50)]
    monkeypatch.setattr(Sandbox, "free_stock", lambda self, query=None: self._less_taken(stock))
    monkeypatch.setattr(
        Sandbox, "free_offer", lambda self, id: self._less_taken(stock if id == stock[0].offer.id else [])
    )
    with serving(lambda origin: create_site_app(site_config(tmp_path, "movers", origin))) as url:
        report = examine(url, KEY, agree)
    assert outcomes(report, "failed") == set()
