"""The owner's page as the server renders it, read and pressed without a browser."""

import json

import urllib3
from bs4 import BeautifulSoup


def fetch(stack, url):
    answer = urllib3.request("GET", url, headers={"Cookie": stack.cookie()})
    assert answer.status == 200, answer.data
    return BeautifulSoup(answer.data, "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


class Page:
    def __init__(self, workspace, query=""):
        self.workspace, self.query = workspace, query

    def all(self, selector):
        return fetch(self.workspace.stack, f"{self.workspace.page}/view?{self.query}").select(selector)

    def texts(self, selector):
        return [words(each) for each in self.all(selector)]

    def text(self, selector):
        (only,) = self.texts(selector)
        return only

    def press(self, *names):
        for name in names:
            (button,) = [each for each in self.all("button") if each.get("aria-label", words(each)) == name]
            answer = self.workspace.stack.click(button["data-action"], **json.loads(button["data-args"]))
            assert answer["ok"], answer
            self.workspace.settled()

    def lead(self, *names):
        """Presses the main button, having checked that it is the only one and says what is expected."""
        for name in names:
            assert self.texts(".primary") == [name]
            self.press(name)

    def book(self):
        self.lead("Review for approval", "Approve", "Book now")
