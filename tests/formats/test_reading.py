import csv
import io
import json
import os
import re

import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spacy_posdar.errors import InputError
from spacy_posdar.formats import find_transcripts, read


@pytest.mark.parametrize("as_windows", [False, True])
def test_real_files(shared, save, as_windows):
    folder = shared / "transcripts"
    for row in csv.DictReader(
        (folder / "expected.tsv").read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
    ):
        text = (folder / row["file"]).read_text(encoding="utf-8-sig")
        dialogues = read(
            save(row["file"], "\ufeff" + text.replace("\n", "\r\n")) if as_windows else folder / row["file"]
        )
        turns = [turn for dialogue in dialogues for turn in dialogue.turns]
        words = sum(any(map(str.isalnum, word)) for turn in turns for word in turn.text.split())
        assert len(dialogues) == int(row["dialogues"]), row["file"]
        assert len({turn.speaker for turn in turns} - {None}) == int(row["speakers"]), row["file"]
        assert words == pytest.approx(int(row["words"]), rel=0.01), row["file"]


def test_folders(save, tmp_path):
    for name in ["b.TXT", "a/c.txt", ".hidden.txt", ".git/d.txt", "~$lock.xlsx", "audio.mp3"]:
        save(name, "Ann: Hi.")
    assert find_transcripts(tmp_path) == [tmp_path / "a/c.txt", tmp_path / "b.TXT"]
    assert [dialogue.id for dialogue in read(tmp_path)] == ["c", "b"]


@pytest.mark.parametrize(
    "content",
    [
        "Ann: Hi.",
        "[00:01] Ann: Hi.",
        "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Ann>Hi.",
        "1\n00:00:01,000 --> 00:00:02,000\nAnn: Hi.",
        '{"speaker": "Ann", "text": "Hi."}\n',
        "speaker;text\nAnn;Hi.",
    ],
)
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert [(dialogue.id, list(dialogue)) for dialogue in read("-")] == [("stdin", [("Ann", "Hi.")])]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(("name", "text"), [("a.txt", "\nAnn: café"), ("a.csv", "who,text\nAnn,café")])
def test_another_encoding_must_be_named(said, name, text, encoding):
    with pytest.raises(
        InputError, match=f"{name}, line {2 if encoding == 'cp1252' else '[12]'}: .*--encoding"
    ):
        said(name, text.encode(encoding))
    assert said(name, text.encode(encoding), encoding=encoding) == [("Ann", "café")]


BAD = {
    "a.pdf": (b"%PDF-1.7", "unknown format"),
    "a.html": ("<p>Hi</p>", "unknown format"),
    "empty.txt": ("", "no speech"),
    "a.srt": ("Hi.", "line 1: no cue"),
    "a.xlsx": ("Hi.", "not an xlsx workbook"),
    "broken.json": ('{\n"text": }', "line 2, column 9: broken JSON"),
    "broken.jsonl": ('{"text": "Hi"}\n\n{"text"\n', "line 3, column 8: broken JSON"),
    "deep.json": ("[" * 100_000, "nested deeper"),
    "other.json": ({"name": "package"}, "unknown kind of JSON"),
    "numbers.json": ([1, 2], "item 1: .*wrong kind"),
    "partial.json": ({"segments": [{"start": 0}]}, "'text' is missing"),
    "failed.json": ({"audio_url": "", "status": "error", "error": "no audio"}, "failed .*no audio"),
    "long.txt": ("\n" + "a " * 500_001, "line 2: one utterance is over the limit"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_input_is_one_line(save, name):
    content, message = BAD[name]
    with pytest.raises(InputError, match=f"{name}.*{message}[^\n]*$"):
        read(save(name, content))


def test_bad_options(save, tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read(tmp_path / "gone.txt")
    with pytest.raises(InputError, match="no transcript in this folder"):
        read(tmp_path)
    with pytest.raises(InputError, match="not a known text encoding"):
        read(save("a.txt", "Hi."), encoding="klingon")


def test_the_size_limit_spares_streamed_formats(said, monkeypatch):
    monkeypatch.setattr("spacy_posdar.formats.source.MAX_BYTES", 100)
    assert len(said("a.csv", "text\n" + "Hi.\n" * 50)) == 50
    with pytest.raises(InputError, match="the file is over the limit"):
        said("a.txt", "Hi.\n" * 50)


def cues(talk, line):
    return "".join(
        f"{n}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{line.format(who, text)}\n\n"
        for n, (who, text) in enumerate(talk, 1)
    )


def rolling(talk):
    texts = [text for _, text in talk]
    shown = [("", f"{above}\n<00:00:00.100><c>{text}</c>") for above, text in zip([" ", *texts], texts)]
    return "WEBVTT\n\n" + cues(shown, "{1}")


def table(talk, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("speaker", "text"), *talk])
    return file.getvalue()


def sheet(talk):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        page = book.add_worksheet()
        for index, row in enumerate([("speaker", "text"), *talk]):
            page.write_row(index, 0, row)
    return file.getvalue()


def timed(talk):
    words = [(who, word) for who, text in talk for word in text.split()]
    return [{"speaker": who, "text": word, "start": n, "end": n + 1} for n, (who, word) in enumerate(words)]


def aws(talk):
    return [
        {
            "speaker_label": word["speaker"],
            "start_time": str(word["start"]),
            "alternatives": [{"content": word["text"]}],
        }
        for word in timed(talk)
    ]


WRITERS = {
    "zoom.vtt": lambda talk: "WEBVTT\n\n" + cues(talk, "{}: {}"),
    "teams.vtt": lambda talk: "WEBVTT\n\n" + cues(talk, "<v {}>{}</v>"),
    "rolling.vtt": rolling,
    "a.srt": lambda talk: cues(talk, "{}: {}"),
    "lines.txt": lambda talk: "".join(f"{who}: {text}\n" for who, text in talk),
    "otter.txt": lambda talk: "".join(f"{who}  0:04\n{text}\n\n" for who, text in talk),
    "a.csv": lambda talk: table(talk, ","),
    "a.tsv": lambda talk: table(talk, "\t"),
    "a.xlsx": sheet,
    "whisperx.json": lambda talk: {
        "segments": [{"speaker": who, "text": text, "words": timed([(who, text)])} for who, text in talk]
    },
    "aws.json": lambda talk: {"results": {"items": aws(talk)}},
    "deepgram.json": lambda talk: {
        "results": {
            "channels": [
                {"alternatives": [{"words": [{**word, "word": word["text"]} for word in timed(talk)]}]}
            ]
        }
    },
    "assemblyai.json": lambda talk: {"audio_url": "", "words": timed(talk)},
    "chat.json": lambda talk: {"messages": [{"role": who, "content": text} for who, text in talk]},
    "convokit.jsonl": lambda talk: "\n".join(
        json.dumps({"speaker": who, "text": text, "reply-to": None}) for who, text in talk
    ),
}
WORDS = [
    "no",
    "No.",
    "Mm-hmm.",
    "yeah",
    "42",
    "9:30",
    "café",
    "R&D",
    "it's",
    '"so"',
    "well,",
    "why?",
    "NOTE",
    "Bo",
    "music",
    "(maybe)",
    "好",
]
TALKS = st.lists(
    st.tuples(
        st.sampled_from(["Ann", "bo", "Speaker 1"]),
        st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(" ".join),
    ),
    min_size=1,
    max_size=8,
)


@pytest.mark.parametrize("name", WRITERS)
@settings(
    derandomize=True, max_examples=40, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(talk=TALKS)
def test_each_speakers_words_come_out_in_order(said, name, talk):
    def by_speaker(pairs):
        words = [(who if name != "rolling.vtt" else "", word) for who, text in pairs for word in text.split()]
        return sorted(words, key=lambda pair: pair[0] or "")

    assert by_speaker(said(name, WRITERS[name](talk), warn=[].append)) == by_speaker(talk)


def test_folders_that_are_not_read_are_named(save, tmp_path, monkeypatch):
    def scandir(path, scan=os.scandir):
        if path.endswith("locked"):  # Permissions would not stop root.
            raise PermissionError(13, "Permission denied", path)
        return scan(path)

    for name in ("calls/a.txt", "calls/locked/b.txt", "elsewhere/c.txt"):
        save(name, "Ann: Hi.")
    (tmp_path / "calls/link").symlink_to(tmp_path / "elsewhere")
    monkeypatch.setattr("os.scandir", scandir)
    warnings = []
    assert find_transcripts(tmp_path / "calls", warn=warnings.append) == [tmp_path / "calls/a.txt"]
    assert [re.search(r"(\w+): not read", warning)[1] for warning in warnings] == ["link", "locked"]
