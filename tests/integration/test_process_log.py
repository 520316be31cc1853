import re

from bs4 import BeautifulSoup

from tests.support.process_studio import Session, add


def pages(studio, query=""):
    log = BeautifulSoup(studio.page(query), "html.parser").select_one("#activity")
    older = log.select_one("#log-older")
    return [log.select("li"), *(pages(studio, older["href"][1:]) if older else [])]


def test_the_log_pages_through_every_change_and_refusal_in_order(tmp_path):
    studio, expected = Session(tmp_path), ["Opened Refunds", "Locked the cost"]
    studio.person("lock_field", step="check", field="cost")
    for n in range(4, 44):
        studio.agent("update_step", step="check", capacity=n)
        expected.append(f"capacity {n - 1} → {n}")
        for _ in range(n % 3):
            studio.refusal(studio.agent, "update_step", step="check", cost=1)
            expected.append("was refused: The cost of Check the order is locked")
    found = pages(studio)
    rows = [row for page in found for row in page][::-1]
    assert [len(page) for page in found] == [25, 25, 25, 7]
    assert all(text in row.text for text, row in zip(expected, rows, strict=True))
    assert all(re.match(r"\d+ \w+ \d{4}, \d\d:\d\d:\d\d UTC", row.time.text) for row in rows)


def test_a_batch_is_logged_in_full_with_its_values(tmp_path):
    studio = Session(tmp_path)
    studio.agent("edit_batch", operations=[add(f"s{n}", capacity=n + 1) for n in range(6)])
    lines = [line.text for line in pages(studio)[0][0].select("details p")]
    assert lines == [f"Added S{n} (action, {n + 1} at once)" for n in range(6)]
