"""The manual's Python examples run, and print what their comments show."""

import re
import shutil

import pytest
from samples import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = {
    f"{page.name}-{number}": code
    for page in PAGES
    for number, code in enumerate(
        re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.S | re.M), 1
    )
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example(name, tmp_path, monkeypatch, capsys, request):
    code = EXAMPLES[name]
    shutil.copytree(ROOT / "assets", tmp_path / "assets", ignore=shutil.ignore_patterns("talk", "downloads"))
    if "assets/downloads" in code:
        (tmp_path / "assets" / "downloads").symlink_to(request.getfixturevalue("shared") / "corpora")
    monkeypatch.chdir(tmp_path)
    exec(compile(code, name, "exec"), {})
    shown = re.findall(r"^ *print\(.*\n((?:# .*\n)+)", code, re.M)
    printed = capsys.readouterr().out
    for output in shown:
        assert re.sub(r"(?m)^# ", "", output) in printed


@pytest.mark.parametrize(
    "page",
    [*PAGES, ROOT / "CHANGELOG.md", *ROOT.glob("s*/**/README.md")],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
