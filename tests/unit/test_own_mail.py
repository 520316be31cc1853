import pytest

from coordinator.accounts.people import People
from coordinator.adapters import senders
from coordinator.adapters.outbox import Outbox
from coordinator.adapters.own_mail import OwnMail
from shared.refusal import Refusal
from shared.times import real_clock

SERVER = "mailto://127.0.0.1:1025?from=plans@example.com"


@pytest.fixture
def journal(connect):
    return connect()


@pytest.fixture
def mail(journal):
    return OwnMail(journal, Outbox(journal), real_clock)


def destinations(journal):
    services = [(each.person, senders.notifier(each.url)[0]) for each in Outbox(journal).addresses()]
    return [(person, each.smtp_host, each.port, each.targets[0][1]) for person, each in services]


def test_a_person_chooses_the_recipient_and_the_owner_the_server(journal, mail):
    with pytest.raises(Refusal, match="no mail server"):
        mail.choose("asha", "asha@example.com")
    mail.set_server(SERVER)
    mail.choose("asha", "first@example.com")
    mail.choose("asha", "asha+plans@example.com")
    for bad in (
        "asha",
        "a@example.com,b@example.com",
        "a@example.com&smtp=other.example",
        "a%26@example.com",
    ):
        with pytest.raises(Refusal, match="not one email address"):
            mail.choose("asha", bad)
    assert destinations(journal) == [("asha", "127.0.0.1", 1025, "asha+plans@example.com")]
    mail.set_server(SERVER.replace("1025", "2025"))
    assert destinations(journal) == [("asha", "127.0.0.1", 2025, "asha+plans@example.com")]
    mail.choose("asha", "")
    assert destinations(journal) == []


def test_an_address_goes_with_its_person_or_with_the_server(journal, mail):
    people = People(journal, real_clock)
    people.add("asha")
    mail.set_server(SERVER)
    for person in ("asha", "owner"):
        mail.choose(person, f"{person}@example.com")
    people.remove("asha")
    assert [row[0] for row in destinations(journal)] == ["owner"]
    mail.set_server(None)
    assert (destinations(journal), mail.server) == ([], None)


@pytest.mark.parametrize(
    "url", ["ntfy://127.0.0.1/topic", f"{SERVER}&to=me@example.com", f"{SERVER}&bcc=a@b.c"]
)
def test_a_server_that_would_tell_someone_else_is_refused(mail, url):
    with pytest.raises(Refusal, match="without a recipient"):
        mail.set_server(url)
    assert mail.server is None
