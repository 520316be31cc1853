import copy
import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from coordinator.ui.cli import main
from shared.protocol.messages import Mandate
from shared.protocol.signing import SigningKey, new_private_key
from tests.support.receipts import export, problems, rechained, reissued, repair_with_passkey
from tests.support.stack import Workspace, owner_key, planpact_up


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """Its server has stopped before any test looks at it."""
    data = tmp_path_factory.mktemp("verify")
    with planpact_up(data) as stack:
        receipt = export(repair_with_passkey(stack))
        keys = dict(line.split("=") for line in stack.cli("keys").stdout.split())
    return SimpleNamespace(fresh=lambda: copy.deepcopy(receipt), keys=keys, key=owner_key(data), data=data)


def run(content, *options):
    return CliRunner().invoke(main, ["verify", "-", *options], input=content)


def last(entries, kind):
    return next(each for each in reversed(entries) if each["kind"] == kind)


def leaves(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield from leaves(value) if value and isinstance(value, dict | list) else [(node, key)]


def alter(data, node):
    parent, key = data.draw(st.sampled_from(list(leaves(node))))
    other = (st.none() | st.integers(-5, 10**6) | st.text(max_size=3)).filter(lambda new: new != parent[key])
    parent[key] = data.draw(other)


def test_the_receipt_and_the_passkey_survive_a_restart(story):
    with planpact_up(story.data) as stack:
        assert export(Workspace(stack, story.fresh()["summary"]["workspace"])) == story.fresh()
        assert [each["key"] for each in stack.terminal.act("list_passkeys")["passkeys"]] == [
            story.keys["passkey"]
        ]


def test_a_true_receipt_verifies_and_names_the_keys_that_it_trusted(story):
    options = [f"--key={name}={story.keys[name]}" for name in ("coordinator", "mail")]
    result = run(json.dumps(story.fresh()), "--json", *options)
    verdict = json.loads(result.stdout)
    assert (result.exit_code, verdict["ok"], verdict["checked"]["passkey_assertions"]) == (0, True, 1)
    trusted = {each["name"]: each["key"] for each in verdict["keys"]}
    assert len(trusted) == 6
    assert trusted.items() <= story.keys.items()
    assert {each["name"] for each in verdict["keys"] if each["expected"]} == {"coordinator", "mail"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_copy_that_was_saved_differently_still_verifies(story, encoding):
    text = json.dumps(story.fresh(), indent="\t", sort_keys=True, ensure_ascii=False).replace("\n", "\r\n")
    assert run(text.encode(encoding)).stdout.startswith("Verified.")


@pytest.mark.parametrize("name", ["coordinator", "internet", "passkey", "cordinator"])
def test_a_key_that_is_not_the_expected_one_fails(story, name):
    assert any(name in problem for problem in problems(story.fresh(), **{name: story.keys["movers"]}))


def test_expecting_a_passkey_names_each_approval_without_one(story):
    receipt = story.fresh()
    scripted = next(each["seq"] for each in receipt["entries"] if each["kind"] == "ApprovalGranted")
    (problem,) = problems(receipt, passkey=story.keys["passkey"])
    assert problem.startswith(f"Entry {scripted}: A passkey was expected")


def test_a_changed_total_is_named(story):
    receipt = story.fresh()
    total, receipt["summary"]["totals"]["total"] = receipt["summary"]["totals"]["total"], 100
    result = run(json.dumps(receipt))
    assert result.exit_code == 1
    assert f"summary.totals.total says 100, but the entries give {total}." in result.stdout


@settings(max_examples=25)
@given(data=st.data())
def test_any_change_to_the_summary_fails(story, data):
    receipt = story.fresh()
    alter(data, receipt["summary"])
    assert "The summary is not the one that was signed." in problems(receipt)


@settings(max_examples=100)
@given(data=st.data(), edit=st.sampled_from(["change", "remove", "truncate", "swap", "repeat"]))
def test_any_edit_of_the_entries_is_named(story, data, edit):
    receipt = story.fresh()
    entries = receipt["entries"]
    count = len(entries)
    seq = data.draw(st.integers(1, count - (edit in ("swap", "truncate"))))
    if edit == "change":
        alter(data, entries[seq - 1])
    elif edit == "swap":
        entries[seq - 1], entries[seq] = entries[seq], entries[seq - 1]
    elif edit == "repeat":
        entries.insert(seq, entries[seq - 1])
    else:
        del entries[seq - 1 : None if edit == "truncate" else seq]
    (problem,) = problems(receipt)
    assert {
        "change": f"Entry {seq} was changed",
        "remove": f"Entry {seq} is missing",
        "truncate": f"Entries {seq} to {count} are missing",
        "swap": f"entry {seq + 1} comes before entry {seq}",
        "repeat": f"Entry {seq} appears twice",
    }[edit] in problem


def test_mending_the_hashes_does_not_hide_a_change(story):
    receipt = story.fresh()
    last(receipt["entries"], "ProposalMade")["actor"] = "human"
    receipt["entries"] = [{**each.fields(), "hash": each.hash} for each in rechained(receipt["entries"])]
    assert "is not the one that was signed" in problems(receipt)[0]


def test_signing_it_again_with_another_key_fails(story):
    forged = reissued(story.fresh()["entries"], SigningKey(new_private_key()))
    assert any("another coordinator" in problem for problem in problems(forged))


def remandate(entries, key, **changes):
    data = last(entries, "StepAuthorised")["data"]
    data["mandate"] = key.sign(key.public.verify(data["mandate"], Mandate).model_copy(update=changes))


def revoke_before_the_mandate(entries, key):
    step = last(entries, "StepAuthorised")
    ended = {"approval": step["data"]["approval"], "ending": "revoked"}
    entries.insert(entries.index(step), {**step, "kind": "ApprovalEnded", "data": ended})


def borrow_the_passkey(entries, key):
    first = next(each for each in entries if each["kind"] == "ApprovalGranted")
    first["data"] |= {"how": "passkey", "proof": last(entries, "ApprovalGranted")["data"]["proof"]}


def pass_a_click_for_a_real_provider(entries, key):
    entries[0]["data"]["parties"][0]["sandbox"] = None


def reword_a_refusal(entries, key):
    refusals = (each["data"].get("finding", {}).get("refusal") for each in entries)
    next(filter(None, refusals))["message"] = "You asked us to stop."


FORGERIES = {
    "signed in: reason": reword_a_refusal,
    "is granted, not open": lambda e, key: e.remove(last(e, "ApprovalGranted")),
    "Only the person": lambda e, key: last(e, "ApprovalGranted").update(actor="agent"),
    "had expired": lambda e, key: last(e, "StepAuthorised").update(at="2999-01-01T00:00:00+00:00"),
    "does not have the fingerprint": lambda e, key: last(e, "PlanShown")["data"]["plan"].update(total=1),
    "step that was not approved": lambda e, key: remandate(e, key, terms_hash="0" * 64),
    "not the one that the entry describes": lambda e, key: remandate(e, key, fingerprint="0" * 64),
    "No approved mandate covers": lambda e, key: e.remove(last(e, "StepAuthorised")),
    "signed in: fee": lambda e, key: last(e, "ProviderAnswered")["data"]["finding"].update(fee=7),
    "signature of internet": lambda e, key: last(e, "ProviderAnswered")["data"].update(signature="a.b.c"),
    "reports as done": lambda e, key: e.remove(last(e, "ProviderAnswered")),
    "is used, not revoked": revoke_before_the_mandate,
    "another decision": borrow_the_passkey,
    "approved a real booking": pass_a_click_for_a_real_provider,
}


@pytest.mark.parametrize("breach", FORGERIES)
def test_even_the_coordinators_own_key_cannot_sign_away(story, breach):
    entries = story.fresh()["entries"]
    assert problems(reissued(entries, story.key)) == []
    FORGERIES[breach](entries, story.key)
    assert any(breach in problem for problem in problems(reissued(entries, story.key)))


@pytest.mark.parametrize(
    "content",
    ["", "[]", '{"format": 1, "entries": [', '{"format": 1}', "[" * 100_000, b"\xff\x00\x80"],
    ids=["empty", "list", "cut short", "no parts", "deep", "binary"],
)
def test_a_file_that_is_no_receipt_is_bad_input(content):
    result = run(content)
    assert (result.exit_code, result.stderr[:6]) == (2, "Error:")


def test_a_second_total_beside_the_true_one_is_refused(story):
    result = run(json.dumps(story.fresh()).replace('"totals": {', '"totals": {"total": 1, ', 1))
    assert (result.exit_code, "same field twice" in result.stderr) == (2, True)


def test_a_newer_format_says_to_upgrade(story):
    assert "Upgrade Planpact" in run(json.dumps({**story.fresh(), "format": 99})).stderr
