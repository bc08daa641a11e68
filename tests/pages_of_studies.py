"""Short cuts for the tests that take part in a study through a browser."""

import csv
import time

from playwright.sync_api import expect

import coopbench

PAIRS = "wordsync", "--with", "human", "--set", "opening=free", "--completion-code", "C0DE"
SHORT_GBS = "gbs", "--set", "games=1", "--set", "max_rounds=1", "--completion-code", "C0DE"


def send(page, text, when="ound"):
    expect(page.locator("h1")).to_contain_text(when)
    page.locator("#move").fill(text)
    page.locator("#send").click()


def shows(page, text):
    expect(page.locator("body")).to_contain_text(text)


def finish(page):
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("code")).to_have_text("C0DE")


def rows():
    return list(csv.DictReader(coopbench.export("out", format="participants")))


def eventually(check):
    deadline = time.monotonic() + 20
    while not check():
        assert time.monotonic() < deadline
        time.sleep(0.1)
