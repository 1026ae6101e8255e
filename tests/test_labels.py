import csv
import dataclasses
import re
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_posdar.labels import GROUPS, SCHEMES, explain, glossary, group_of

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("name", ["yes_no_question", "Yes_No_Question", "qy", "QY"])
def test_a_label_is_found_by_name_or_code_in_any_case(name):
    entry = explain(name)
    assert (entry.label, entry.code, entry.group) == ("yes_no_question", "qy", "question")


def test_the_scheme_decides_only_where_a_name_is_in_several():
    assert explain("backchannel").code == "b"
    assert explain("backchannel", scheme="meeting").code == "bck"
    assert explain("elicit_inform").code == "el.inf"
    assert explain("wh_question", scheme="meeting").code == "qw"
    assert (explain("h").label, explain("h", "conversation").label) == ("hold", "hedge")
    assert (explain("sd").label, explain("hedge").code) == ("statement", "h")


def test_an_unknown_label_suggests_the_nearest():
    with pytest.raises(KeyError, match="'backchanel'; the nearest is 'backchannel'"):
        explain("backchanel")


def test_an_unknown_scheme_names_the_known_ones():
    with pytest.raises(KeyError, match="general, conversation, meeting"):
        explain("qy", scheme="phone")


def test_entries_cannot_be_changed():
    with pytest.raises(dataclasses.FrozenInstanceError):
        explain("qy").group = "other"
    glossary("meeting").clear()
    assert len(glossary("meeting")) == 15


@pytest.mark.parametrize("own_label", ["complaint", "no", "b", ""])
def test_ones_own_labels_have_no_group_even_when_they_look_like_codes(own_label):
    assert group_of(own_label) is None


@pytest.mark.parametrize(("scheme", "size"), [("general", 28), ("conversation", 41), ("meeting", 15)])
def test_every_entry_is_complete_reachable_and_in_group_order(scheme, size):
    entries = glossary(scheme)
    assert len({entry.label for entry in entries}) == len(entries) == size
    assert entries == sorted(entries, key=lambda entry: GROUPS.index(entry.group))
    for entry in entries:
        assert all((entry.code, entry.definition, entry.example))
        assert explain(entry.label, scheme) == explain(entry.code, scheme) == entry
        assert group_of(entry.label) == entry.group


def test_general_labels_are_those_of_the_labelling_guide():
    guide = (ROOT / "assets" / "talk" / "GUIDE.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (\w+) \| `(\w+)` \| (\w+) \|", guide, re.MULTILINE)
    assert sorted(rows) == sorted((entry.code, entry.label, entry.group) for entry in glossary())


def test_the_docs_show_every_entry_and_move_every_conversation_label_to_general_ones():
    docs, _, moves = (ROOT / "docs" / "labels.md").read_text(encoding="utf-8").partition("## From ")
    for entry in (entry for scheme in SCHEMES for entry in glossary(scheme)):
        cells = [entry.group, entry.definition, entry.example, ", ".join(entry.iso_functions)]
        assert f"| `{entry.label}` | `{entry.code}` | {' | '.join(cells)} |" in docs
    rows = [line.split("|") for line in moves.splitlines() if line.startswith("| `")]
    old, new = ({name for row in rows for name in re.findall(r"`(\w+)`", row[column])} for column in (1, 2))
    assert old == {entry.label for entry in glossary("conversation")}
    assert new == {entry.label for entry in glossary("general")}


def test_conversation_labels_equal_the_reference_list(shared):
    lines = (shared / "corpora" / "swda-labels.tsv").read_text().splitlines()
    _, *rows = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    assert [[entry.code, entry.label, entry.group] for entry in glossary("conversation")] == rows


def test_the_command_line_gets_labels_without_spacy_or_torch():
    # Outside `posdar`, the package itself loads spaCy to register its extensions.
    code = "import sys; sys.argv = ['posdar']; import spacy_posdar.labels;"
    code += "print({'spacy', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
