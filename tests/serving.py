"""Playprint's servers as processes of their own, and pages on them."""

import json
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

from helpers import require
from playwright.sync_api import expect, sync_playwright


@contextmanager
def serving(*arguments):
    words = [sys.executable, "-m", "playprint", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
        try:
            yield (
                next(found[0] for line in process.stderr if (found := re.search(r"127\.0\.0\.1:\d+", line))),
                process,
            )
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()


def browsing(address):
    return opened(f"http://{address}/")


@contextmanager
def opened(url, home=None):
    """Yield the page, which must raise no error and ask for nothing outside `home`, or its own address."""
    require(shutil.which("chromium"), "Chromium is missing: sudo apt-get install chromium")
    faults, requests = [], []
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(60_000)
        expect.set_options(timeout=60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.add_init_script("window.pad = {axes: [0, 0], buttons: []}; navigator.getGamepads = () => [pad];")
        page.goto(url)
        yield page
    assert not faults
    assert all(one.startswith((home or url, "data:")) for one in requests)


def until(page, kind):
    while (message := json.loads(page.recv(timeout=60)))["type"] != kind:
        pass
    return message
