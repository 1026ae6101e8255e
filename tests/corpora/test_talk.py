import json
import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from zipfile import ZipFile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_posdar.corpora.__main__ import main
from spacy_posdar.corpora.excerpts import read_excerpts
from spacy_posdar.corpora.talk import chat, read_talk, sources, speech
from spacy_posdar.corpora.talk.offsets import HEADER, LABELS, excerpt_of, read_labels, write_labels
from spacy_posdar.corpora.talk.sources import Repository, Source, as_turns, turns_digest
from spacy_posdar.corpora.talk.written import read_written
from spacy_posdar.errors import InputError

ASSETS = Path(__file__).parents[2] / "assets"
VTT = "WEBVTT\r\n\r\n" + "".join(
    f"{number}\r\n00:00:01.000 --> 00:00:02.000\r\n{cue}\r\n\r\n"
    for number, cue in enumerate(["Ann: One thing:  is it", "Ann: ready?", "Bo: No, not yet."])
)
CALL = as_turns("calls", "1", [("Ann", "One thing: is it ready?"), ("Bo", "No, not yet.")])


def grid(*intervals):
    return "".join(f'xmin = {start}\nxmax = {start + 1}\ntext = "{text}"\n' for start, text in intervals)


@pytest.mark.parametrize(
    ("reader", "texts", "turns"),
    [
        (
            speech.changelog,
            [
                "**Ann:** \\[01:02\\] See [this](http://x.y) &amp; a\\*b.\n\nOK?\n\n"
                "**Break:** \\[09:00\\]\n\n**Bo:** Ha"
            ],
            [("Ann", "See this & a*b. OK?"), ("Bo", "Ha")],
        ),
        (
            speech.rev,
            ['token|speaker|punctuation\n"So|1|,\n<laugh>|2|.\nyes|1|.\nGood|2|!\n'],
            [("1", '"So, yes.'), ("2", "Good!")],
        ),
        (
            speech.primock,
            [
                grid((0, "<UNIN/>, any <UNSURE>pain</UNSURE> <UNIN/>?"), (10, "OK, <UNIN/>.")),
                grid((2, 'A ""bit"".')),
            ],
            [("doctor", "any pain?"), ("patient", 'A "bit".'), ("doctor", "OK,")],
        ),
        (
            speech.aci_bench,
            ['encounter_id,dialogue\n7,"[doctor] hi\nthere\n[patient] hi [ inaudible 00:09 ]"\n'],
            [("doctor", "hi there"), ("patient", "hi")],
        ),
        (
            chat.zoom_chat,
            [
                '00:00:01\tAnn:\tready?\n00:00:02\tBo:\tReacted to "ready?" with 👍\n'
                '00:00:03\tCy:\tRépondre à "ready?"\n\nno\nlater\n'
            ],
            [("Ann", "ready?"), ("Cy", "no later")],
        ),
        (
            chat.irc,
            ["=== ann joined\n[18:38] <ann> hi <all>\nroom 2010-11-08 [18:39] <bo> ann: hi\n"],
            [("ann", "hi <all>"), ("bo", "ann: hi")],
        ),
        (
            chat.mathdial,
            [json.dumps({"conversation": "Teacher: (focus)Why 3:1?|EOM|Student: (3+1) is 4"})],
            [("Teacher", "Why 3:1?"), ("Student", "(3+1) is 4")],
        ),
    ],
)
def test_readers_give_the_words_without_markup(reader, texts, turns):
    ((id, lines),) = reader("1", *texts)
    assert list(as_turns("source", id, lines)) == turns


def test_a_typed_message_is_a_turn_of_its_own():
    lines = [("A", "hi"), ("B", " "), ("A", "anyone?")]
    assert list(as_turns("s", "1", lines, typed=True)) == [("A", "hi"), ("A", "anyone?")]
    assert list(as_turns("s", "1", lines)) == [("A", "hi anyone?")]


def test_the_whole_public_sgd_file_gives_the_same_dialogues_as_its_start():
    dialogues = [{"dialogue_id": n, "turns": [{"speaker": "USER", "utterance": "Hi"}]} for n in range(128)]
    whole, start = (list(chat.sgd("dev/1", json.dumps(each))) for each in (dialogues, dialogues[:25]))
    assert whole == start
    assert whole[-1][0] == "dev-24"


@pytest.fixture
def read_zip(tmp_path, monkeypatch):
    monkeypatch.setattr(Source, "names", lambda _: ["1"])
    source = Source("calls", ("calls/{}.vtt",), speech.zoom_captions)

    def read(files):
        with ZipFile(tmp_path / "calls.zip", "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return Repository("calls.zip", "its address", turns_digest([CALL]), (source,)).read(
            tmp_path / "calls.zip"
        )

    return read


@pytest.mark.parametrize("top", ["", "any-commit/"])
def test_the_top_folder_and_other_files_do_not_matter(read_zip, top):
    assert read_zip({f"{top}calls/0.vtt": VTT, f"{top}calls/1.vtt": VTT}) == [CALL]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"calls/2.vtt": VTT}, "calls/1.vtt is missing"),
        ({"calls/1.vtt": b"\xff"}, "calls/1.vtt is missing or changed"),
        ({"calls/1.vtt": VTT.replace("yet", "now")}, "SHA-256"),
    ],
)
def test_a_changed_source_is_refused(read_zip, files, cause):
    with pytest.raises(InputError, match=cause):
        read_zip(files)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(data=st.data())
def test_any_excerpt_comes_back_from_its_offsets(tmp_path_factory, data):
    words = [
        (turn, *word.span()) for turn, (_, text) in enumerate(CALL) for word in re.finditer(r"\S+", text)
    ]
    acts = []
    for turn, start, end in words[data.draw(st.integers(0, len(words) - 1)) :]:
        label = data.draw(st.sampled_from(sorted(LABELS.values())))
        link = data.draw(st.sampled_from([None, *range(len(acts))]))
        acts.append(replace(CALL.turns[turn].piece(start, end, turn), label=label, responds_to=link))
    folder = tmp_path_factory.mktemp("labels")
    write_labels([excerpt_of(CALL, acts)], folder / "a.txt")
    (excerpt,) = read_labels(folder, {CALL.id: CALL})
    assert excerpt.utterances == acts
    assert excerpt.fields == {"source": "calls", "opens": len(acts) == len(words)}
    assert "yet" not in (folder / "a.txt").read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# talk labels, version 2\n", "line 1: expected"),
        (f"{HEADER}\ncalls/1", "line 2: expected a dialogue"),
        (f"{HEADER}\n\ncalls/2 0 0:0-3s", "line 3: no source has"),
        (f"{HEADER}\ncalls/1 0 0:0-3zz", "not an act"),
        (f"{HEADER}\ncalls/1 0 2:0-3s", "in no turn"),
        (f"{HEADER}\ncalls/1 0 0:0-3s>1", "responds to nothing"),
        (f"{HEADER}\ncalls/1 0 0:0-3s", "not the text that was labelled"),
    ],
)
def test_bad_labels_name_their_line(tmp_path, text, cause):
    (tmp_path / "a.txt").write_text(text)
    with pytest.raises(InputError, match=rf"a\.txt, .*{cause}"):
        list(read_labels(tmp_path, {CALL.id: CALL}))


def written(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return list(read_written(tmp_path / name))


def test_written_dialogues_have_turns_links_and_cues(tmp_path):
    text = "A: [s] It's $5. [of] Shall I pay?\nB: [rj>1] No, [d] wait. => stop no\n\n \n"
    first, second = written(tmp_path, "voice-1.txt", text + "A: [s] So\nA: [s] then\nB: [b] Mm. => go any\n")
    assert [(act.turn, act.text, act.label, act.responds_to, act.fields) for act in first.utterances] == [
        (0, "It's $5.", "statement", None, {}),
        (0, "Shall I pay?", "offer", None, {}),
        (1, "No,", "rejection", 1, {}),
        (1, "wait.", "directive", None, {"interrupts": "stop", "confirms": "no"}),
    ]
    assert (second.id, len(second.by_turn())) == ("written/voice-1-1", 3)
    assert second.utterances[-1].fields == {"interrupts": "go"}


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("a.txt", "B: No.", "a code"),
        ("a.txt", "B: [zz] No.", "a code"),
        ("a.txt", "B: [n] [s] No.", "then words"),
        ("a.txt", "B: [n>2] No.", "another speaker"),
        ("a.txt", "B: [n>0] No.", "another speaker"),
        ("a.txt", "A: [n>1] No.", "another speaker"),
        ("a.txt", "B: [n] No. => stop no", "only a voice"),
        ("voice-1.txt", "B: [n] No. => stop maybe", "yes, no, neither or any"),
    ],
)
def test_a_bad_written_line_is_named(tmp_path, name, line, cause):
    with pytest.raises(InputError, match=f"{name}, line 2: .*{cause}"):
        written(tmp_path, name, f"A: [qy] Ready?\n{line}\n")


@pytest.fixture(scope="module")
def downloads(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("downloads")
    main(["fetch", "talk", "--archives", str(shared), "--to", str(folder)])
    return folder


@pytest.fixture(scope="module")
def talk(downloads):
    return read_talk(downloads, ASSETS)


def test_the_offsets_give_the_reference_labels(shared, talk):
    def acts(excerpts):
        def letters(act):
            return "".join(filter(str.isalnum, act.text))

        return Counter(
            (each.id, letters(act), act.label, act.responds_to is not None and letters(said[act.responds_to]))
            for each in excerpts
            for said in [each.utterances]
            for act in said
        )

    reference = acts(read_excerpts(shared / "talk" / "train.jsonl"))
    # The rest are Zoom's reactions and quotations, bare punctuation, and a few lines that the readers order otherwise.
    assert (reference & acts(talk[0]["train"] + talk[0]["dev"])).total() / reference.total() > 0.998


def test_no_word_is_labelled_twice(talk):
    places = sorted(
        (each.id, act.turn, act.offset, act.offset + len(act.text))
        for each in talk[0]["train"]
        for act in each.utterances
    )
    assert [one for one, other in pairwise(places) if one[:2] == other[:2] and one[3] > other[2]] == []


def test_nothing_kept_for_scoring_is_a_source(shared, talk):
    scored = {each.id.partition("/")[2] for each in read_excerpts(shared / "talk" / "dev.jsonl")}
    scored |= {"acdc/2026-02-19_175", *sources.ami.ARCHIVE.splits["dev"], *sources.ami.ARCHIVE.splits["test"]}
    meetings = {each.id.partition("/")[2] for each in talk[1] if each.id.startswith(("ethereum", "ami"))}
    assert len(meetings) > 200
    assert not meetings & scored


def test_a_small_conversion_writes_every_file(downloads, tmp_path, capsys):
    options = ["--downloads", str(downloads), "--assets", str(ASSETS), "--to", str(tmp_path), "--limit", "5"]
    main(["convert", "talk", *options])
    names = {path.name for path in (tmp_path / "talk").iterdir()}
    assert names == {f"{name}.spacy" for name in ("train", "dev", "written", "voice", "voice-dev")} | {
        "unlabelled.jsonl"
    }
    assert "train.spacy: 5 dialogues" in capsys.readouterr().out
    lines = list(map(json.loads, (tmp_path / "talk" / "unlabelled.jsonl").read_bytes().splitlines()))
    assert len(lines) == 5
    assert len({line["id"].partition("/")[0] for line in lines}) > 2
    assert all(speaker and text for line in lines for speaker, text in line["turns"])
