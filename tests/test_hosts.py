"""Machines unlike a developer's. Each is imitated in a process of its own."""

import os
import re
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

from helpers import written

import playprint.web

KERNEL = """
from playprint.support.compiled import kernel

@kernel
def double(x):
    return 2 * x

print(double(21))
"""


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    """A file stands where each folder would go, which stops even root."""
    script, blocked = written(tmp_path, "script.py", KERNEL), written(tmp_path, "__pycache__", "")
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))

    def run():
        return subprocess.run(
            [sys.executable, script], env=os.environ | places, capture_output=True, check=True
        ).stdout

    assert run().strip() == b"42"
    blocked.unlink()
    assert run().strip() == b"42"
    assert list(blocked.rglob("*.nbi"))


SERVER = """
import mimetypes
from playprint.web.server import serve
for suffix in ".js", ".css", ".html":
    mimetypes.add_type("text/plain", suffix)
serve([], "index.html", 0, browser=False)
"""


def test_pages_keep_their_media_types_whatever_the_registry_says():
    wanted = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", "": "text/html"}
    names = ["", *(file.name for file in Path(playprint.web.__file__).with_name("static").iterdir())]
    with subprocess.Popen([sys.executable, "-c", SERVER], stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
            for name in names:
                connection = HTTPConnection("127.0.0.1", port, timeout=60)
                connection.request("GET", f"/{name}")
                media_type = connection.getresponse().getheader("Content-Type").partition(";")[0]
                connection.close()
                assert media_type == wanted[Path(name).suffix], name
        finally:
            server.kill()
