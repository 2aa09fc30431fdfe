"""Headless Chromium, for the report and for Neo4j Browser."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 375, "height": 740}


@contextmanager
def launched():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("This test needs `chromium` on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )
        try:
            yield browser
        finally:
            browser.close()


def new_page(browser, viewport=LAPTOP, **options):
    page = browser.new_page(viewport=viewport, **options)
    page.set_default_timeout(120_000)  # Browser is many megabytes of script, and CI machines are slow
    return page


def sign_in(page, address, password):
    page.goto(address)
    page.get_by_test_id("password").fill(password)
    page.get_by_test_id("connect").click()
