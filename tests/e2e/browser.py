"""Headless Chromium on a scheduler's page. A test module names it in `pytest_plugins`."""
import functools
import os
import shutil
import subprocess
import time

import pytest
from conftest import ROOT
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from web import Web

AXE_VERSION = "4.14.1"


@functools.cache
def axe_source():
    """npm installs it at the first call, beside the builds."""
    folder = ROOT / "build-npm" / AXE_VERSION
    script = folder / "node_modules" / "axe-core" / "axe.min.js"
    if not script.exists():
        subprocess.run(["npm", "install", "--no-save", "--no-audit", "--ignore-scripts", "--prefix", folder,
                        f"axe-core@{AXE_VERSION}"], check=True, timeout=300)
    return script.read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    assert chromium and driver, "these tests need chromium and chromedriver on PATH"
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    for flag in ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "no-proxy-server"]:
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.ignore_local_proxy_environment_variables()
    with webdriver.Chrome(service=Service(driver), options=options) as chrome:
        # Far from the scheduler's, so that a time shown in the browser's zone would be noticed.
        chrome.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": "Pacific/Kiritimati"})
        yield chrome


class Page:
    def __init__(self, browser, sched):
        self.browser, self.sched, self.script = browser, sched, browser.execute_script

    def open(self, plan, place="", *arguments, width=1440, scheme="light", **options):
        self.web = Web(self.sched, plan, "--zone", "Europe/Paris", *arguments, **options)
        self.emulate(width, scheme)
        self.visit(f"{self.web.address}#{place}")

    def visit(self, address):
        self.browser.get("about:blank")
        self.browser.get(address)
        self.find("#day-runs > *")
        self.find(".job-line")

    def emulate(self, width, scheme="light"):
        phone = width < 600
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 700 if phone else 900, "deviceScaleFactor": 1, "mobile": phone})
        self.browser.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": phone})
        self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                     {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def go(self, place):
        self.script("location.hash = arguments[0]", place)

    def find(self, selector):
        return self.sched.wait_until(lambda: self.browser.find_elements(By.CSS_SELECTOR, selector))[0]

    def click(self, selector):
        self.script("arguments[0].scrollIntoView({block: 'nearest'})", self.find(selector))
        self.find(selector).click()

    def click_anew(self, selector):
        """Late enough not to be the second click of two."""
        time.sleep(0.55)
        self.click(selector)

    def double_click(self, selector, between):
        """Twice at one point, whatever has come to lie there once `between()` has returned."""
        box = self.script("arguments[0].scrollIntoView({block: 'center'}); return arguments[0].getBoundingClientRect()",
                          self.find(selector))
        point = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2, "button": "left"}
        for count in (1, 2):
            for kind in ("mousePressed", "mouseReleased"):
                self.browser.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": kind, "clickCount": count, **point})
            if count == 1:
                between()

    def type(self, selector, text):
        self.find(selector).send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.BACKSPACE, text)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def read(self, selector, attribute=None):
        return [" ".join(text.split()) for text in self.script(
            "return [...document.querySelectorAll(arguments[0])]"
            ".map((e) => arguments[1] ? e.getAttribute(arguments[1]) : e.innerText)", selector, attribute)]

    def shows(self, selector, *texts, attribute=None):
        """Waits until these are the texts, or the attribute's values, of what the selector finds."""
        try:
            self.sched.wait_until(lambda: self.read(selector, attribute) == list(texts))
        except AssertionError:
            assert self.read(selector, attribute) == list(texts)

    def says(self, selector, *parts):
        """Waits until the text of what the selector finds has all of these."""
        def lacking():
            text = " ".join(self.read(selector))
            return [(part, text) for part in parts if part not in text]
        try:
            self.sched.wait_until(lambda: not lacking())
        except AssertionError:
            assert lacking() == []

    def in_sight(self, selector):
        """Whether it is whole on the screen, with nothing over its middle."""
        return self.script("""
            const box = arguments[0].getBoundingClientRect();
            const over = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
            return box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth &&
                arguments[0].contains(over)""", self.find(selector))

    def axe_findings(self):
        if not self.script("return 'axe' in window"):
            self.script(axe_source())
        violations = self.script("return axe.run({resultTypes: ['violations'], preload: false})"
                                 ".then((results) => results.violations)")
        return [(each["id"], [node["target"] for node in each["nodes"]]) for each in violations
                if each["impact"] in ("serious", "critical")]

    def day_is(self, day, label):
        self.shows(f'[data-day="{day}"] > .unseen', label)


@pytest.fixture
def page(browser, sched):
    yield Page(browser, sched)
    browser.get("about:blank")
    # An exception or a breach of the Content-Security-Policy; a refused request is the page's to show.
    assert [entry for entry in browser.get_log("browser") if entry["source"] != "network"] == []
