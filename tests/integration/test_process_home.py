from urllib.parse import parse_qs, urlsplit

from providers.showcase.process.tools.home import LISTED
from tests.support.process_studio import Session, studio_app
from tests.support.signer import sign_in_path

PAGE = {"Accept": "text/html"}


def way_back(client, path):
    visit = urlsplit(client.get(path, headers=PAGE).location)
    assert (visit.netloc, visit.path) == ("localhost:8400", "/visit/process")
    return visit.query, parse_qs(visit.query)["next"][0]


def test_a_signed_out_visitor_returns_from_the_coordinator_to_the_same_page(tmp_path):
    path = Session(tmp_path).path
    client = studio_app(tmp_path).test_client()
    query, _ = way_back(client, f"{path}?step=check")
    landed = client.get(f"{sign_in_path('process')}&{query}", headers=PAGE, follow_redirects=True)
    assert (landed.status_code, landed.request.full_path) == (200, f"{path}?step=check")


def test_a_browser_that_drops_the_cookie_is_not_sent_round_again(tmp_path):
    client = studio_app(tmp_path).test_client(use_cookies=False)
    _, back = way_back(client, "/")
    assert client.get(back, headers=PAGE).status_code == 401
    assert client.get(sign_in_path("people"), headers=PAGE).status_code == 401
    assert client.post("/tools/open_process", json={"name": "Mine"}).json["error"]["code"] == "signed_out"


def test_a_name_opens_one_process_and_is_never_overwritten(tmp_path):
    studio = Session(tmp_path)
    assert studio.post("/tools/open_process", name=" refunds")["data"]["path"] == studio.path
    assert (
        studio.post("/tools/open_process", name="Refunds", template="blank")["error"]["code"] == "name_taken"
    )
    assert studio.version == 1


def test_every_process_can_be_found_from_the_home_page_and_by_tool(tmp_path):
    studio = Session(tmp_path)
    for number in range(LISTED):
        studio.post("/tools/open_process", name=f"Process {number}")
    names, offset = [], 0
    while offset is not None:
        data = studio.post("/tools/list_processes", offset=offset)["data"]
        names, offset = names + [row["name"] for row in data["processes"]], data["next_offset"]
    assert (len(set(names)), names[-1]) == (LISTED + 1, "Refunds")
    assert f"/?offset={LISTED}" in studio.client.get("/").text
    assert studio.path in studio.client.get(f"/?offset={LISTED}").text


def test_a_renamed_process_is_found_by_its_new_name_and_frees_its_old_one(tmp_path):
    studio = Session(tmp_path)
    key = studio.path.removeprefix("/p/")
    assert studio.post("/tools/rename_process", id=key, name="Returns")["error"]["code"] == "human_only"
    assert studio.post("/actions/rename_process", id=key, name="Returns")["ok"]
    assert studio.post("/tools/open_process", name="returns")["data"]["id"] == key
    assert studio.post("/tools/open_process", name="Refunds")["data"]["id"] != key
    assert studio.post("/actions/rename_process", id=key, name="REFUNDS")["error"]["code"] == "name_taken"


def test_a_deleted_process_leaves_nothing_for_the_next_of_its_name(tmp_path):
    studio = Session(tmp_path)
    key = studio.path.removeprefix("/p/")
    studio.refusal(studio.agent, "update_step", step="nowhere")
    assert studio.post("/tools/delete_process", id=key)["error"]["code"] == "human_only"
    assert studio.post("/actions/delete_process", id=key)["ok"]
    assert studio.agent("get_process")["error"]["code"] == "not_found"
    studio.post("/actions/open_process", name="Refunds")
    assert "0 steps" in studio.agent("get_process")["summary"]
    assert "was refused" not in studio.page()
