"""A passkey signs in its own person, once for each answer."""

import pytest
import urllib3

from tests.support.authenticator import PRESENT, Authenticator
from tests.support.members import Member


class Phone:
    def __init__(self, crowd):
        self.member, self.device = Member(crowd), Authenticator(crowd.origin)
        code = {"code": crowd.terminal.act("issue_passkey_code", {"user": self.member.name})["code"]}
        options = self.member.try_act("enrol_passkey", code)["data"]["options"]
        self.member.act("enrol_passkey", code | {"passkey": self.device.create(options)})
        self.handle = options["user"]["id"]

    def answer(self, options, handle=None, **how):
        assertion = self.device.get(options, **how)
        assertion["response"]["userHandle"] = handle or self.handle
        return assertion


@pytest.fixture
def sign_in(crowd):
    return lambda **body: urllib3.request("POST", f"{crowd.origin}/signin/passkey", json=body).json()


def test_it_signs_in_its_own_person_once(crowd, sign_in):
    phone = Phone(crowd)
    options = sign_in()["data"]["options"]
    assert not options["allowCredentials"]
    answer = phone.answer(options)
    link = sign_in(passkey=answer)["data"]["link"]
    cookie = urllib3.request("POST", link, redirect=False).headers["Set-Cookie"].split(";")[0]
    account = urllib3.request("GET", f"{crowd.origin}/account", headers={"Cookie": cookie})
    assert f"Signed in as {phone.member.name}" in account.data.decode()
    assert "used before" in sign_in(passkey=answer)["summary"]


def test_no_other_answer_signs_anyone_in(crowd, sign_in):
    phone, other = Phone(crowd), Phone(crowd)
    options = sign_in()["data"]["options"]
    shared = phone.member.open().act("share_workspace", name=other.member.name, role="approver")
    crowd.terminal.act("remove_user", {"name": other.member.name})
    for answer in [
        phone.answer(options, Phone(crowd).handle),
        phone.answer(options, "AAAA"),
        phone.answer(options, flags=PRESENT),
        phone.answer(options, origin="https://elsewhere.example"),
        phone.answer(shared["data"]["options"]),
        other.answer(options),
        {"id": 5},
    ]:
        assert "not accepted" in sign_in(passkey=answer)["summary"]
    assert sign_in(passkey=phone.answer(options))["ok"]
