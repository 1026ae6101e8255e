import csv
import dataclasses
import subprocess
import sys

import pytest

from spacy_posdar.labels import GROUPS, explain, glossary, group_of


@pytest.mark.parametrize("name", ["yes_no_question", "Yes_No_Question", "qy", "QY"])
def test_a_label_is_found_by_name_or_code_in_any_case(name):
    entry = explain(name)
    assert (entry.label, entry.code, entry.group) == ("yes_no_question", "qy", "question")


def test_the_scheme_decides_only_where_a_name_is_in_both():
    assert explain("backchannel").code == "b"
    assert explain("backchannel", scheme="meeting").code == "bck"
    assert explain("elicit_inform").code == "el.inf"
    assert explain("wh_question", scheme="meeting").code == "qw"


def test_an_unknown_label_suggests_the_nearest():
    with pytest.raises(KeyError, match="'backchanel'; the nearest is 'backchannel'"):
        explain("backchanel")


def test_an_unknown_scheme_names_the_known_ones():
    with pytest.raises(KeyError, match="general or conversation or meeting"):
        explain("qy", scheme="phone")


def test_entries_cannot_be_changed():
    with pytest.raises(dataclasses.FrozenInstanceError):
        explain("qy").group = "other"
    glossary("meeting").clear()
    assert len(glossary("meeting")) == 15


@pytest.mark.parametrize("own_label", ["complaint", "no", "b", ""])
def test_ones_own_labels_have_no_group_even_when_they_look_like_codes(own_label):
    assert group_of(own_label) is None


@pytest.mark.parametrize(("scheme", "size"), [("conversation", 41), ("meeting", 15)])
def test_every_entry_is_complete_reachable_and_in_group_order(scheme, size):
    entries = glossary(scheme)
    assert len({entry.label for entry in entries}) == len(entries) == size
    assert entries == sorted(entries, key=lambda entry: GROUPS.index(entry.group))
    for entry in entries:
        assert all(dataclasses.astuple(entry))
        assert explain(entry.label, scheme) == explain(entry.code, scheme) == entry
        assert group_of(entry.label) == entry.group


def test_conversation_labels_equal_the_reference_list(shared):
    lines = (shared / "corpora" / "swda-labels.tsv").read_text().splitlines()
    _, *rows = csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
    assert [[entry.code, entry.label, entry.group] for entry in glossary("conversation")] == rows


def test_the_command_line_gets_labels_without_spacy_or_torch():
    # Outside `posdar`, the package itself loads spaCy to register its extensions.
    code = "import sys; sys.argv = ['posdar']; import spacy_posdar.labels;"
    code += "print({'spacy', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
