"""The exports of chat apps and transcription services."""

import pytest

from spacy_posdar.formats import find_transcripts, read

TALK = [("Ann", "Open?"), ("Bo", "Yes.")]


def timed(path, **options):
    return [
        (turn.speaker, turn.text, turn.start) for dialogue in read(path, **options) for turn in dialogue.turns
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("13.03.25, 23:58 -", "14.03.25, 00:03 -"),
        ("3/13/25, 11:58\u202fPM -", "3/14/25, 12:03\u202fAM -"),
        ("13/3/25, 11:58\xa0a.\xa0m. -", "13/3/25, 12:03\xa0p.\xa0m. -"),
        ("13/03/2025 22:32 -", "13/03/2025 22:37 -"),
        ("13-03-2025 22.32 -", "13-03-2025 22.37 -"),
        ("[12.3.2022 klo 14.08.18]", "[12.3.2022 klo 14.13.18]"),
        ("[2025/3/3 上午11:58:00]", "[2025/3/3 下午12:03:00]"),
        ("13/03/25, 11:58 in the morning -", "13/03/25, 12:03 in the afternoon -"),
        ("\u200f13\u200f/3\u200f/2025، 12:58 م -", "\u200f13\u200f/3\u200f/2025، 1:03 م -"),
        ("[13.03.2025 ÖS 12:58:00]", "[13.03.2025 ÖS 1:03:00]"),
        ("[10:15, 13/03/2025]", "[10:20, 13/03/2025]"),
        ("13/03/2015, 22:32:01:", "13/03/2015, 22:37:01:"),
    ],
)
def test_whatsapp_locales(save, first, second):
    added = [
        "<Médias omis>",
        "\u200eBild weggelassen",
        "IMG-1.jpg (archivo adjunto)",
        "Se eliminó este mensaje.",
    ]
    text = f"{first} Ann: Open?\nOr: shut?\n" + "".join(f"{first} Cy: {notice}\n" for notice in added)
    text += f'{first} Cy changed the subject to "Plan: B"\n{second} Bo: Yes. <This message was edited>\n'
    assert timed(save("a.txt", text)) == [("Ann", "Open? Or: shut?", 0), ("Bo", "Yes.", 300)]


def test_a_log_takes_the_shorter_reading_of_its_dates_and_says_so(save):
    with pytest.warns(UserWarning, match="day or the month"):
        assert timed(save("a.txt", "3/4/25, 23:58 - Ann: Open?\n3/5/25, 00:03 - Bo: Yes."))[1][2] == 300


RULE = "=" * 62
TEXTS = {
    "zoom": '10:00:01 From Ann to Everyone:\n\tOpen?\n10:00:03\t From Cy : Hat auf "Open?" mit 👍 reagiert\n'
    '10:00:05 From  Bo  to  Ann(Direct Message):\n\tReplying to "Op\nen?"\n\t\n\tYes.\n',
    "discord": f"{RULE}\nGuild: Shop\nTopic: Hours.\n{RULE}\n\n[3/14/2025 10:00 AM] Ann\nOpen?\n\n{{Reactions}}\n👍\n\n"
    "[3/14/2025 10:05 AM] Cy\nJoined the server.\n\n[3/14/2025 10:06 AM] Bo (pinned)\nYes.\n\n"
    f"{RULE}\nExported 3 message(s)\n{RULE}\n",
    "zoom in italian": '00:00:01\tAnn:\tOpen?\n00:00:02\tCy:\tHa reagito a "Open?" con 👍\n00:00:03\tBo:\tYes.\n',
    "teams in german": "Laden-20250314_100000-Aufzeichnung\n12 Min. 6 Sek.\n\nAnn hat die Transkription gestartet\n\n"
    "Ann   0:03\nOpen?\n\nCy joined the meeting\n\nBo   0:05\nYes.\n\nAnn hat die Transkription beendet\n",
    "irc": "[13:21] <Ann> Open?\n=== cy is now known as Cy\n[13:22] <@Bo> Yes.\n",
    "fathom": "Shop: Weekly - April 08\nVIEW RECORDING - 2 mins (No highlights): https://example.org\n\n---\n\n"
    "0:00 - Ann\n  ACTION ITEM: Ask - WATCH: https://example.org?timestamp=1.9  Open?\n\n0:04 - Bo\n  Yes.\n",
    "teams in a browser": "AI-generated content may be incorrect\n\nA\n\nAnn\n0 minutes 3 seconds0:03\n"
    "Ann 0 minutes 3 seconds\nOpen?\n\nBo\n1 hour 2 seconds1:00:02\nBo 1 hour 2 seconds\nYes.\n",
    "teams through pandoc": "**Sync on\nhours-Meeting Recording**\n\nNote: edited.\n\n"
    "**\\\nAnn** started transcription\n\n"
    '![](a.png){width="0.2in"}**\\\nAnn** 0:04\\\nOpen?\n\n![](b.png){width="0.2in"}**\\\nBo** 0:22\\\nYes.\n',
    "meet": "# Sync\n\n### 00:00:00\n\n**Ann:** Open?  \n**Bo:** *Yes.*\n\n### Transcription ended after 00:01:20\n",
}


@pytest.mark.parametrize("kind", TEXTS)
def test_text_exports(said, kind):
    assert said("a.txt", TEXTS[kind]) == TALK


def discord(kind, name, text, second, **more):
    return {
        "type": kind,
        "timestamp": f"2025-03-03T10:00:0{second}+00:00",
        "content": text,
        "author": {"id": "1", **name},
        **more,
    }


def telegram(name, text, second, **more):
    return {
        "type": "message",
        "date": f"2025-03-03T10:00:0{second}",
        "from": name,
        "from_id": "u",
        "text": text,
        **more,
    }


def messenger(name, second, **more):
    return {"sender_name": name, "timestamp_ms": 1741000000000 + 1000 * second, **more}


TELEGRAM = [
    {"type": "service", "date": "2025-03-03T09:00:00", "actor": "Cy", "text": ""},
    telegram("Ann", [{"type": "bold", "text": "Open"}, "?"], 0),
    telegram("Cy", "", 1, file="voice.ogg"),
    telegram("Bo", "Yes.", 5),
]
JSONS = {
    "discord": {
        "guild": {"id": "1"},
        "messages": [
            discord("GuildMemberJoin", {"name": "cy"}, "Joined the server.", 0),
            discord("Default", {"name": "ann", "nickname": "Ann"}, "Open?", 1),
            discord("Reply", {"name": "Bo"}, "Yes.", 6),
        ],
    },
    "discord's api": [
        discord(19, {"username": "Bo"}, "Yes.", 5, channel_id="2"),
        discord(0, {"username": "Ann"}, "Open?", 0, channel_id="2"),
    ],
    "telegram": {"name": "Shop", "messages": TELEGRAM},
    "all of telegram": {"about": "", "chats": {"list": [{"messages": []}, {"messages": TELEGRAM}]}},
    "messenger": {
        "messages": [
            messenger("Cy", 7, content="Cy missed your call.", call_duration=0),
            messenger("Cy", 6, content="Reacted \xf0\x9f\x91\x8d to your message "),
            messenger("Bo", 5, content="Yes."),
            messenger("Ann", 0, content="Open?"),
        ]
    },
}


@pytest.mark.parametrize("kind", JSONS)
def test_json_exports(save, kind):
    assert timed(save("a.json", JSONS[kind])) == [("Ann", "Open?", 0), ("Bo", "Yes.", 5)]


def test_messengers_accents_are_mended(said):
    assert said("a.json", {"messages": [messenger("Zo\xc3\xab", 0, content="caf\xc3\xa9")]}) == [
        ("Zoë", "café")
    ]


def test_a_slack_export(save, tmp_path):
    save("users.json", [{"id": "U1", "real_name": "Ann"}, {"id": "U2", "name": "bo"}])
    save("channels.json", [{"id": "C1", "name": "shop"}])
    message = {"type": "message", "user": "U1", "ts": "1741000000.1"}
    save(
        "shop/2025-03-02.json",
        [message | {"subtype": "channel_join", "text": "<@U1> has joined the channel"}],
    )
    save("shop/2025-03-03.json", [message | {"text": "<@U2> R&amp;D, <!here>: <https://example.org|see>"}])
    assert len(find_transcripts(tmp_path)) == 2
    [dialogue] = read(tmp_path)
    assert (dialogue.id, list(dialogue)) == ("shop/2025-03-03", [("Ann", "@bo R&D, @here: see")])
    assert dialogue.turns[0].fields["ts"] == "1741000000.1"


@pytest.mark.parametrize(
    "stamp", ["12 Jun 2024, 09:00 -", "June 12, 2024, 9:00 PM -", "[2024-06-12, 9:00:00 AM]"]
)
@pytest.mark.parametrize("added", ["<Media omitted>", "sticker omitted"])
def test_whatsapp_with_other_dates(said, stamp, added):
    assert said("a.txt", f"{stamp} Ann: Open?\n{stamp} Cy: {added}\n{stamp} Bo: Yes.\n") == TALK


@pytest.mark.parametrize(
    "text", ["report.pdf (see page two)", "a.pdf (final version)", "I mean <the other one>"]
)
@pytest.mark.parametrize("added", ["a.pdf (Datei angehängt)", "IMG-20240612-WA0001.jpg (dosya ekli)"])
def test_whatsapp_keeps_typed_brackets(said, text, added):
    assert said("a.txt", f"13/06/24, 09:00 - Ann: {text}\n13/06/24, 09:01 - Bo: {added}\n") == [("Ann", text)]


def test_a_spoken_duration_is_no_teams_time(save):
    text = (
        "Ann 58 seconds\nHow long?\n\nBo 1 minute 8 seconds\nRoughly 5 minutes\n\nAnn 1 hour 2 seconds\nOK."
    )
    expected = [("Ann", "How long?", 58), ("Bo", "Roughly 5 minutes", 68), ("Ann", "OK.", 3602)]
    assert timed(save("a.txt", text)) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("fathom.txt", "@0:00 - Ann\nOpen?\nBOOKMARK - WATCH\n@0:05 - Bo\nYes.\n"),
        (
            "zoom.txt",
            "10:00:00 From Ann to Everyone:\n\tOpen?\n\tCy:👍\n10:00:05 From Bo to Everyone:\n\tYes.\n",
        ),
        ("youtube.sbv", "0:00:00.000,0:00:03.000\nAnn: Open?[br]Bo: Yes.\n"),
        ("fireflies.json", {"sentences": [{"speaker_name": who, "raw_text": text} for who, text in TALK]}),
        ("jobs.json", [{"name": n, "role": r, "content": t} for (n, t), r in zip(TALK, ["System", "Tool"])]),
    ],
)
def test_variants_of_an_export(said, name, content):
    assert said(name, content) == TALK


@pytest.mark.parametrize("header", ["SPKR_ID,BegTime,EndTime,text", "spk_name,tmin,tmax,text"])
def test_columns_of_linguists_programs(save, header):
    assert timed(save("a.csv", f"{header}\nAnn,1.5,2,Open?\n")) == [("Ann", "Open?", 1.5)]
