"""What is true of a workspace, from the providers' own records and what the person said yes to.

Nothing here asks the coordinator what is booked, or uses its code to work anything out.
"""

import json
import sqlite3
from contextlib import closing
from typing import NamedTuple

import urllib3

from tests.support.stories import bundled_scenario


class Booking(NamedTuple):
    provider: str
    offer: str
    price: int
    final: bool


class Ledgers(NamedTuple):
    bookings: list[Booking]
    total: int
    refunds: int


class Truth:
    def __init__(self, site, scenario, workspace):
        self._site, self._workspace = site, workspace
        self.scenario = bundled_scenario(scenario)
        self._fees = {}
        self._need_of = {}
        self.wanted = {}
        """By need, the provider and offer that the person has decided on."""
        self.moved = set()
        """The bookings that their provider has changed, and that the person has not accepted since."""
        self.removed = {}
        """By need, what was wanted for it when it was taken out of the plan."""

    def ledgers(self):
        bookings, fees, refunds = [], 0, 0
        for provider in self.scenario.providers:
            for ref, status, terms in self._rows(provider):
                if status == "confirmed":
                    bookings.append(Booking(provider, terms["id"], terms["price"], terms.get("final", False)))
                else:
                    fees += (fee := self._fee(provider, ref))
                    refunds += max(terms["price"] - fee, 0)
        total = self.scenario.already_spent + fees + sum(each.price for each in bookings)
        return Ledgers(sorted(bookings), total, refunds)

    def _rows(self, provider):
        sql = """SELECT ref, status, terms FROM reservations
                 WHERE sandbox = ? AND status IN ('confirmed', 'cancelled')"""
        with closing(sqlite3.connect(self._site.providers_data / provider / "provider.db")) as db:
            return [
                (ref, status, json.loads(terms)) for ref, status, terms in db.execute(sql, [self._workspace])
            ]

    def _fee(self, provider, ref):
        if ref not in self._fees:
            url = f"{self.address(provider)}/tools/get_status"
            self._fees[ref] = urllib3.request("POST", url, json={"ref": ref}).json()["data"]["fee"]
        return self._fees[ref]

    def address(self, provider):
        return f"{self._site.layout.site(provider).address}/s/{self._workspace}"

    def booked_needs(self):
        return {self._need_of[each[:2]]: each for each in self.ledgers().bookings}

    def is_as_wanted(self):
        booked = [each[:2] for each in self.ledgers().bookings]
        return booked == sorted(self.wanted.values()) and not self.moved.intersection(booked)

    def need_removed(self, need):
        self.removed[need] = self.wanted.pop(need, None)

    def need_restored(self, need):
        del self.removed[need]
        if need in (booked := self.booked_needs()):
            self.wanted[need] = booked[need][:2]

    def committed(self, card, *, is_undo):
        """`card` has the rows that the person was shown: what to book, to cancel and to keep."""
        self._need_of |= {(row["provider"], row["offer"]): row["need"] for row in card if row["do"] == "book"}
        staying = {
            row["need"]: key
            for row in card
            if row["do"] != "cancel" and (key := (row["provider"], row["offer"])) in self._need_of
        }
        final = {each[:2] for each in self.ledgers().bookings if each.final}
        booked = {each[:2] for each in self.ledgers().bookings}
        if is_undo and (set(staying.values()) & booked) - final:
            touched = {row["need"] for row in card if row["do"] == "cancel"}
            self.wanted = {need: key for need, key in self.wanted.items() if need not in touched}
            self.wanted |= {need: key for need, key in staying.items() if need in touched}
        else:
            self.wanted = staying
            self.moved -= set(staying.values())

    def kept(self, needs):
        booked = {}
        for each in self.ledgers().bookings:
            booked.setdefault(self._need_of[each[:2]], []).append(each[:2])
        for need in needs or [*self.wanted, *booked]:
            self.moved -= set(booked.get(need, ()))
            if need not in booked or need in self.removed:
                self.wanted.pop(need, None)
            elif self.wanted.get(need) not in booked[need]:
                self.wanted[need] = booked[need][0]
