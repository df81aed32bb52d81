"""Reads a report, as data or in a browser."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is absent")
_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update",
    "--allow-file-access-from-files", "--virtual-time-budget=5000", "--dump-dom",
    *["--no-sandbox"] * (os.geteuid() == 0),
]  # fmt: skip


def data_of(page):
    text = Path(page).read_text(encoding="utf-8")
    return json.loads(re.search('type="application/json">(.*?)</script>', text)[1])


def report_named_in(output):
    return data_of(re.search("The report is (.*)", output)[1])


def in_browser(page, script):
    """What `script` returns. It has the report's document as `page`, and can `scrub(seconds)`."""
    driver = page.with_name("driver.html")
    driver.write_text(f"""
        <iframe src="{page.as_uri()}" width="1300" height="900"></iframe><output></output>
        <script>
        onload = () => {{
          const page = frames[0].document, scrubber = page.getElementById("scrubber");
          const texts = (query) => [...page.querySelectorAll(query)].map((e) => e.textContent);
          function scrub(seconds) {{
            scrubber.value = seconds;
            scrubber.dispatchEvent(new Event("input"));
          }}
          document.querySelector("output").append(JSON.stringify((() => {{ {script} }})()));
        }};
        </script>""")
    command = ["chromium", *_FLAGS, f"--user-data-dir={page.parent / 'profile'}", driver.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    return json.loads(html.unescape(re.search("<output>(.*?)</output>", done.stdout)[1]))
