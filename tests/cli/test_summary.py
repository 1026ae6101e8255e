import csv
import io
import json
from collections import Counter
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_posdar import summarise
from spacy_posdar.doc.gold import make_gold_doc
from spacy_posdar.records import Dialogue, Utterance
from spacy_posdar.reports.output import write

MEETING = Path(__file__).parents[2] / "assets/meeting.txt"


def call(id, agent, answered=True):
    said = [
        ("caller", "Hello.", "opening", None),
        ("caller", "When does my contract end?", "wh_question", None),
        ("agent", "In March.", "statement", 1 if answered else None),
        ("agent", "I'll email you the details tomorrow.", "commitment", None),
    ]
    acts = [
        Utterance(speaker, text, label, [(0, 5.0 * n, 5.0 * n + 2)], responds_to=link, confidence=0.5)
        for n, (speaker, text, label, link) in enumerate(said)
    ]
    return Dialogue(id, acts, fields={"agent_id": agent}, linked=True)


CALLS = [call("1", "a7", answered=False), call("2", "a7"), call("3", "b2")]


@pytest.fixture
def summary(posdar):
    def summary(*arguments, status=0):
        result = posdar("summary", *arguments, "-f", "jsonl", status=status)
        return [json.loads(line) for line in result.stdout.splitlines()]

    return summary


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr(
        "spacy_posdar.tagging.transcripts.load_tagger", lambda *_: pytest.fail("tagged again")
    )


def pick(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_the_counts_of_a_transcript_equal_those_of_its_jsonl(posdar, summary):
    posdar("tag", MEETING, "-o", "meeting.jsonl")
    acts = [json.loads(line) for line in Path("meeting.jsonl").read_text("utf-8").splitlines()]
    rows = {row["speaker"]: row for row in summary(MEETING)}
    assert len(rows) == 4
    for speaker, row in rows.items():
        own = [act for act in acts if act["speaker"] == speaker]
        assert (row["utterances"], row["words"]) == (len(own), sum(len(act["text"].split()) for act in own))
        for label, count in Counter(act["act"] for act in own).items():
            assert row[label] == count
        for group, count in Counter(act["group"] for act in own).items():
            assert row.get(f"{group}_group", row[group]) == count
    assert summary("meeting.jsonl") == list(rows.values())


@pytest.mark.parametrize("format", ["jsonl", "csv", "tsv", "xlsx", "docbin"])
def test_an_archives_results_give_what_its_transcripts_give(posdar, summary, save, format):
    save("calls/jan/a.txt", MEETING.read_bytes())
    save(
        "calls/b.csv", "call_id,agent_id,speaker,text\n1,a7,Ann,Is it paid?\n1,a7,Bo,Yes.\n2,b2,Cy,Thanks.\n"
    )
    posdar("tag", "calls", "-o", "tagged/", "-f", format)
    by = ("--by", "file,dialogue,agent_id")
    rows = summary("tagged", *by)
    assert pick(rows, "file", "dialogue", "agent_id") == [
        ("b.csv", "b.csv#1", "a7"), ("b.csv", "b.csv#2", "b2"), ("jan/a.txt", "jan/a.txt", None),
    ]  # fmt: skip
    assert rows == summary("calls", *by)


def test_results_among_transcripts_do_not_count_twice(posdar, summary, save):
    save("calls/a.txt", "Ann: Hello.\nBo: Hello.\n")
    posdar("tag", "calls", "-o", "calls/tagged")
    assert pick(summary("calls", "--by", ""), "dialogues", "words") == [(1, 2)]


@pytest.mark.parametrize("format", ["jsonl", "csv", "tsv", "xlsx"])
def test_results_are_read_back_without_a_model(summary, no_model, format):
    write(CALLS, format, Path(f"calls.{format}"))
    rows = summary(f"calls.{format}", "--by", "agent_id", "--by", "speaker")
    assert rows == summarise(CALLS, ["agent_id", "speaker"])
    assert pick(rows[:1], "questions_answered", "questions_unanswered", "median_seconds_to_answer") == [
        (1, 1, 3)
    ]


def test_a_docbins_edited_spans_count(summary, no_model):
    doc = make_gold_doc(spacy.blank("en"), CALLS[1].utterances)
    doc.spans["dialogue_acts"] = list(doc.spans["dialogue_acts"])[1:]
    DocBin(docs=[doc], store_user_data=True).to_disk("call.spacy")
    assert pick(summary("call.spacy", "--by", ""), "opening", "questions_answered") == [(0, 1)]


def test_corrections_count(posdar, summary, no_model):
    write(CALLS, "csv", Path("tagged/first.csv"))
    rows = list(csv.DictReader(Path("tagged/first.csv").read_text("utf-8-sig").splitlines()))
    rows[2]["responds_to"] = "1"
    rows[3]["act"] = "Wh question"
    rows[7]["act"] = "upsell"
    del rows[9], rows[4]  # call 3's question, and call 2's greeting
    with open("tagged/second.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, sorted(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(sorted(rows, key=lambda row: row["text"], reverse=True))
    counts = sorted(summary("tagged/second.csv", "--by", "dialogue"), key=lambda row: row["dialogue"])
    assert pick(counts, "utterances", "question", "action", "upsell", "questions_answered") == [
        (4, 2, 0, 0, 1), (3, 1, 0, 1, 1), (3, 0, 1, 0, 0),
    ]  # fmt: skip
    listed = summary("tagged/second.csv", "--table", "questions")
    assert ("2", 1, "agent") in pick(listed, "dialogue", "index", "replied_by")
    assert pick(summary("tagged", "--by", "file"), "file", "utterances") == [
        ("first.csv", 12),
        ("second.csv", 10),
    ]
    posdar("summary", "tagged/second.csv", "-o", "page.html")
    assert '"name": "upsell"' in Path("page.html").read_text("utf-8")


def test_our_columns_are_told_from_a_tables_own(summary, save, no_model):
    header = "speaker,text,act,group,index,posdar_act,posdar_group,posdar_confidence,posdar_index,posdar_responds_to"
    save(
        "t.csv",
        f"{header}\nAnn,Why?,III,control,9,wh_question,question,0.9,0,\nBo,So.,III,test,8,statement,,,1,0",
    )
    assert pick(summary("t.csv", "--by", "group"), "group", "questions_answered") == [
        ("control", 1),
        ("test", 0),
    ]


def test_without_links_those_figures_are_empty_and_a_line_says_so(posdar, no_model):
    write(CALLS[:1], "jsonl", Path("call.jsonl"))
    result = posdar("summary", "call.jsonl", "-f", "csv")
    assert pick(csv.DictReader(io.StringIO(result.stdout)), "question", "questions_unanswered") == [
        ("1", ""),
        ("0", ""),
    ]
    assert "no links are known in 1 dialogue," in result.stderr


def test_tables_for_reading(posdar, no_model):
    write(CALLS, "jsonl", Path("calls.jsonl"))
    lines = [" ".join(line.split()) for line in posdar("summary", "calls.jsonl").stdout.splitlines()]
    assert lines[:2] == [
        "speaker dialogues utterances words talk_share asked answered unanswered median wait",
        "caller 3 6 18 43% 3 2 1 3.0",
    ]
    assert lines[4:6] == ["speaker statement question action social", "caller 0 (0%) 3 (50%) 0 (0%) 3 (50%)"]
    assert posdar("summary", "calls.jsonl", "--table", "questions").stdout.startswith(
        "1 #1  caller: When does my contract end?\n    (no reply)\n"
    )
    pairs = posdar(
        "summary", "calls.jsonl", "--table", "transitions", "--groups", "--between-speakers"
    ).stdout
    assert pairs.split()[5:] == ["question", "statement", "3", "3.0"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["calls.csv", "--by", "queue", "-o", "out.csv"], "it has dialogue, speaker, file, agent_id"),
        (["calls.csv", "-o", "calls.csv"], "this is an input"),
        (["calls.csv", "-o", "out.spacy"], "end the name in"),
        (["bad.csv", "-o", "out.csv"], "bad.csv, dialogue 'bad', at 'Yes.': responds_to is 'above'"),
        (["bad.spacy", "-o", "out.csv"], "bad.spacy: not a DocBin"),
    ],
)  # fmt: skip
def test_bad_input_is_named_and_nothing_is_written(posdar, save, no_model, arguments, cause):
    write(CALLS, "csv", Path("calls.csv"))
    save("bad.csv", "speaker,text,act,index,responds_to\nAnn,Yes.,yes_answer,0,above\n")
    save("bad.spacy", "Hello")
    assert cause in posdar("summary", *arguments, status=1).stderr
    assert not list(Path().glob("out.*"))


def test_a_bad_file_adds_nothing_and_stops_no_other(summary, save, no_model):
    write(CALLS, "jsonl", Path("a.jsonl"))
    save("b.jsonl", Path("a.jsonl").read_text() + "{broken\n")
    assert pick(summary("a.jsonl", "b.jsonl", "--by", "file", status=1), "file", "dialogues") == [
        ("a.jsonl", 3)
    ]
