import pytest

from coordinator.accounts.keys import journal_key
from shared.journal.copying import copy_streams
from shared.journal.sqlite import SqliteJournal
from shared.protocol.signing import BadSignature, SigningKey, new_private_key
from shared.protocol.succession import KeyHistory, RetiredKey, Succession
from shared.protocol.trusted_key import TrustedKey
from shared.times import real_clock
from tests.support.providers import serving


def handing(old, new, signer=None):
    signature = (signer or old).sign(Succession(successor=new.public.text, at=real_clock()))
    return KeyHistory(retired=(RetiredKey(key=old.public.text, signature=signature),))


def three_keys():
    return (SigningKey(new_private_key()) for _ in range(3))


def test_every_process_signs_with_the_new_key_and_derives_the_same_refs(connect, tmp_path):
    journal = connect()
    here, there = journal_key(journal), journal_key(connect())
    first, pem = here.current()[0], journal.secrets()["signing_key"]
    here.rotate()
    latest = there.rotate()
    assert here.public.text == latest.text != first.public.text
    assert pem not in journal.secrets().values()
    copy = SqliteJournal(tmp_path / "copy.db")
    list(copy_streams(journal, copy))
    assert journal_key(copy).history == here.history
    assert here.refs_secret() == journal_key(copy).refs_secret() == first.derive("refs")


def test_of_two_rotations_at_once_the_loser_changes_nothing(connect):
    journal = connect()
    key, stale = journal_key(journal), journal.secrets()["signing_key"]
    winner = key.rotate()
    assert not journal.replace_secrets({"signing_key": new_private_key()}, ("signing_key", stale))
    assert key.public.text == winner.text


def test_only_the_trusted_key_names_a_successor_and_every_process_of_the_site_follows(tmp_path):
    old, new, stranger = three_keys()
    told, other = (TrustedKey(old.public, tmp_path, None) for _ in range(2))
    for forged in (handing(old, stranger, stranger), handing(stranger, new), handing(old, old)):
        assert told.follow(forged) == old.public.text
    assert told.follow(handing(old, new)) == new.public.text
    with pytest.raises(BadSignature):
        other.verify(handing(old, new).retired[0].signature, Succession)
    assert other.follow(handing(new, old)) == new.public.text


def test_a_site_that_can_ask_its_coordinator_follows_no_thief_of_the_present_key(tmp_path):
    old, new, thief = three_keys()
    published = [KeyHistory()]

    def coordinator(environ, respond):
        respond("200 OK", [])
        return [published[-1].model_dump_json().encode()]

    with serving(lambda origin: coordinator) as address:
        trusted = TrustedKey(old.public, tmp_path, address)
        assert trusted.follow(handing(old, thief)) == old.public.text
        published.append(handing(old, new))
        assert trusted.verify(handing(new, thief).retired[0].signature, Succession)
