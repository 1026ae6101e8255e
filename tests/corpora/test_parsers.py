import csv
import io

import pytest

from spacy_posdar.corpora import CORPORA, ami, mrda
from spacy_posdar.corpora.concepts import concepts
from spacy_posdar.labels import glossary


def parse(corpus, files):
    return [(act.speaker, act.text, act.label) for act in CORPORA[corpus].parse(files)]


def test_swda_gives_readable_labels():
    lines = b'A|Okay.|fo_o_fw_"_by_bc\r\nB|Do you  ski? |qy\r\n'
    assert parse("swda", {"1.txt": lines}) == [
        ("A", "Okay.", "other"),
        ("B", "Do you ski?", "yes_no_question"),
    ]


@pytest.mark.parametrize(
    ("name", "label"),
    [("mrda-basic", "question"), ("mrda-general", "yes_no_question"), ("mrda-full", "rising_tone")],
)
def test_each_mrda_label_set_reads_its_own_column(name, label):
    assert parse(name, {"B1.txt": b"me1|is it on?|Q|qy|rt\n"}) == [("me1", "is it on?", label)]


def spoken(*rows):
    table = io.StringIO()
    csv.writer(table).writerows([("caller", "act_tag", "text"), *rows])
    return parse("swda-spoken", {"sw_1_1.utt.csv": table.getvalue().encode()})


def test_a_continuation_stays_in_place_with_the_label_that_it_continues():
    assert spoken(
        ("A", "sv", "It seems --"),
        ("B", "b", "Uh-huh. /"),
        ("B", "%", "<Laughter>. /"),
        ("A", "+@", "-- too far. /"),
        ("A", "x", "<Cough>."),
        ("A", "+", "Yeah. /"),
    ) == [("A", "It seems", "opinion"), ("B", "Uh-huh.", "backchannel"), ("A", "too far.", "opinion")]


@pytest.mark.parametrize(
    ("marked_up", "plain"),
    [
        ("{D Well, } [ we, + {F uh, } we ] left.  /", "Well, we, uh, we left."),
        ("# I ((guess)) # so, -/", "I guess so,"),
        ("It was fun <laughter> <<door shuts>>. /", "It was fun."),
        ("Fine. <Laughter>. / *[[listen; maybe 'nine']]", "Fine."),
        ("a w-, well-known one", "a well-known one"),
    ],
)
def test_spoken_text_loses_its_markup(marked_up, plain):
    assert spoken(("A", "sd", marked_up)) == [("A", plain, "statement")]


@pytest.mark.parametrize(
    ("tag", "label"),
    [
        ("sd(^q)^t", "statement"),
        ("^q@", "quotation"),
        ("qy^d", "declarative_yes_no_question"),
        ("qy^g", "yes_no_question"),
        ("b^m", "repetition"),
        ("b^r", "backchannel"),
        ("nn^e", "negative_answer"),
        ("aa,ar", "agreement"),
        ("nd", "dispreferred_answer"),
        ("fe", "appreciation"),
        ('"', "other"),
    ],
)
def test_raw_tags_are_clustered(tag, label):
    assert spoken(("A", tag, "Words. /")) == [("A", "Words.", label)]


def ami_files(speaker, items, acts):
    """`items` are (tag, attributes, text); `acts` are (type or None, first item, last item)."""
    words = [f'<{tag} nite:id="w{i}" {attrs}>{text}</{tag}>' for i, (tag, attrs, text) in enumerate(items)]
    dacts = [
        f'<dact nite:id="{speaker}{first}">'
        + (f'<nite:pointer href="da-types.xml#id(ami_da_{kind})"/>' if kind else "")
        + f'<nite:child href="words.xml#id(w{first}){f"..id(w{last})" if last > first else ""}"/></dact>'
        for kind, first, last in acts
    ]
    root = '<nite:root xmlns:nite="http://nite.sourceforge.net/">{}</nite:root>'
    return {
        f"M1.{speaker}.words.xml": root.format("".join(words)).encode(),
        f"M1.{speaker}.dialog-act.xml": root.format("".join(dacts)).encode(),
    }


def test_ami_acts_are_ordered_by_time_and_written_the_ordinary_way():
    noise, stop = ("vocalsound", 'starttime="0"', ""), ("w", 'punc="true"', ".")
    a_items = [
        ("w", 'starttime="9"', "Two"),
        ("w", 'starttime="9.5"', "T_V_s"),
        noise,
        ("w", 'punc="true"', "?"),
        noise,
        stop,
        ("w", 'starttime="20"', "Good"),
        ("w", "", "Right"),
    ]
    b_items = [("w", 'starttime="10"', "Mm"), noise, stop, ("w", 'starttime="30"', "unlabelled")]
    files = ami_files("A", a_items, [(5, 0, 3), (9, 4, 6), (2, 7, 7)])
    files |= ami_files("B", b_items, [(1, 0, 0), (14, 1, 2), (None, 3, 3)])
    assert parse("ami", files) == [
        ("A", "Two TVs?", "elicit_inform"),
        ("B", "Mm", "backchannel"),
        ("A", "Good", "assess"),
        ("A", "Right", "stall"),
    ]


def test_an_ami_act_responds_to_the_latest_earlier_act_of_another_speaker_that_it_is_paired_with():
    files = {}
    for speaker, times in (("A", (1, 2, 5)), ("B", (3, 4, 6))):
        words = [("w", f'starttime="{time}"', f"at{time}") for time in times]
        files |= ami_files(speaker, words, [(4, 0, 0), (4, 1, 1), (4, 2, 2)])
    pair = '<pair><pointer role="source" href="x#id({})"/><pointer role="target" href="x#id({})"/></pair>'
    pairs = [("A1", "B0"), ("A0", "B0"), ("B0", "B1"), ("B2", "A2"), ("A0", "B2"), ("noise", "A1")]
    files["M1.adjacency-pairs.xml"] = f"<root>{''.join(pair.format(*ends) for ends in pairs)}</root>".encode()
    links = {act.text: act.responds_to for act in CORPORA["ami"].parse(files)}
    assert links == {"at1": None, "at2": None, "at3": 1, "at4": None, "at5": None, "at6": 0}


def test_ami_labels_are_those_of_the_glossary():
    assert sorted(ami.LABELS.values()) == sorted(entry.label for entry in glossary("meeting"))


@pytest.mark.parametrize("scheme", ["general", "conversation", "meeting", "mrda"])
def test_concepts_name_real_labels_and_are_all_within_general_s_reach(scheme):
    labels = mrda.FULL.values() if scheme == "mrda" else [entry.label for entry in glossary(scheme)]
    assert concepts(scheme).keys() <= set(labels)
    assert set(concepts(scheme).values()) <= set(concepts("general").values())
