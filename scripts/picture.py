"""Take the picture of the page that the README shows. It needs Chromium on PATH."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]


def main(*tag_options: str) -> None:
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        page = Path(folder, "meeting.html")
        command = ["-m", "spacy_posdar", "tag", ROOT / "assets/meeting.txt", "-o", page, *tag_options]
        subprocess.run([sys.executable, *map(str, command)], check=True)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1200, "height": 760}, device_scale_factor=1.5)
        tab.goto(page.as_uri())
        tab.screenshot(path=ROOT / "docs/page.png")
        tab.get_by_role("navigation").get_by_role("button", name="Questions").click()
        tab.screenshot(path=ROOT / "docs/page-questions.png")


if __name__ == "__main__":
    main(*sys.argv[1:])
