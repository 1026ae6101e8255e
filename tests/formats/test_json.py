import json

import pytest

from spacy_posdar.formats import read, stream


def aws_items(text, start, **more):
    items = [
        {
            "start_time": f"{start + n}",
            "end_time": f"{start + n + 0.5}",
            "alternatives": [{"content": word}],
            **more,
        }
        for n, word in enumerate(text[:-1].split())
    ]
    return [*items, {"type": "punctuation", "alternatives": [{"content": text[-1]}]}]


def words(text, start, key, unit=1, **more):
    return [
        {key: word, "start": (start + n) * unit, "end": (start + n + 1) * unit, **more}
        for n, word in enumerate(text.split())
    ]


def spaced_words(text, start, **more):
    space = {"text": " ", "type": "spacing", **more}
    return [item for word in words(text, start, "text", type="word", **more) for item in (word, space)]


ASKS, AGREES = "Is it open?", "It is."
SEGMENTS = [{"start_time": "1.0", "speaker_label": "spk_0"}, {"start_time": "5.0", "speaker_label": "spk_1"}]
CHANNELS = [
    {"channel_label": "ch_0", "items": aws_items(AGREES, 2.2)},
    {"channel_label": "ch_1", "items": aws_items(ASKS, 1)},
]


def deepgram(*channels, **more):
    return {"results": {"channels": [{"alternatives": [{"words": said}]} for said in channels], **more}}


RECOGNISED = {
    "aws speakers": (
        {
            "results": {
                "items": aws_items(ASKS, 1) + aws_items(AGREES, 5),
                "speaker_labels": {"segments": SEGMENTS},
            }
        },
        ("spk_0", "spk_1"),
    ),
    "aws labelled items": (
        {
            "results": {
                "items": aws_items(ASKS, 1, speaker_label="a") + aws_items(AGREES, 5, speaker_label="b")
            }
        },
        "ab",
    ),
    "aws overlapping channels": (
        {"results": {"transcripts": [], "channel_labels": {"channels": CHANNELS}}},
        ("ch_1", "ch_0"),
    ),
    "deepgram words": (
        deepgram(words(ASKS, 1, "word", speaker=0) + words(AGREES, 5, "word", speaker=1)),
        "01",
    ),
    "deepgram channels": (
        deepgram(
            words(AGREES, 2, "punctuated_word", speaker=0), words(ASKS, 1, "punctuated_word", speaker=0)
        ),
        ("channel 1", "channel 0"),
    ),
    "deepgram utterances": (
        deepgram(
            utterances=[{"transcript": ASKS, "start": 1, "speaker": 0}, {"transcript": AGREES, "speaker": 1}]
        ),
        "01",
    ),
    "assemblyai words": (
        {
            "text": "",
            "utterances": None,
            "words": words(ASKS, 1, "text", 1000, speaker="A") + words(AGREES, 5, "text", 1000, speaker="B"),
        },
        "AB",
    ),
    "assemblyai channels": (
        {
            "audio_url": "",
            "words": words(AGREES, 2, "text", 1000, channel="2") + words(ASKS, 1, "text", 1000, channel="1"),
        },
        "12",
    ),
    "assemblyai utterances": (
        {
            "text": "",
            "utterances": [
                {"text": ASKS, "start": 1000, "end": 4000, "speaker": "A"},
                {"text": AGREES, "speaker": "B"},
            ],
        },
        "AB",
    ),
    "elevenlabs": (
        {
            "text": f"(door slams) {ASKS} {AGREES}",
            "words": [
                {"text": "(door slams)", "type": "audio_event", "start": 0, "end": 1, "speaker_id": "a"},
                *spaced_words(ASKS, 1, speaker_id="a"),
                *spaced_words(AGREES, 5, speaker_id="b"),
            ],
        },
        "ab",
    ),
    "elevenlabs with the spaces filtered out": (
        {
            "text": f"{ASKS} {AGREES}",
            "words": words(ASKS, 1, "text", type="word", speaker_id="a")
            + words(AGREES, 5, "text", type="word", speaker_id="b"),
        },
        "ab",
    ),
    "elevenlabs channels": (
        {
            "transcripts": [
                {"channel_index": 0, "text": AGREES, "words": spaced_words(AGREES, 2)},
                {"channel_index": 1, "text": ASKS, "words": spaced_words(ASKS, 1)},
            ]
        },
        ("channel 1", "channel 0"),
    ),
    "whisper words only": (
        {"text": f"{ASKS} {AGREES}", "words": words(f"{ASKS} {AGREES}", 1, "word")},
        (None, None),
    ),
    "whisper.cpp": (
        {"transcription": [{"offsets": {"from": 1000, "to": 2000}, "text": text} for text in (ASKS, AGREES)]},
        (None, None),
    ),
    "whisperx change in a segment": (
        {
            "segments": [
                {
                    "text": f"{ASKS} {AGREES}",
                    "speaker": "a",
                    "words": words(ASKS, 1, "word", speaker="a") + words(AGREES, 5, "word", speaker="b"),
                }
            ]
        },
        "ab",
    ),
}


@pytest.mark.parametrize("kind", RECOGNISED)
def test_recognisers(save, kind):
    document, speakers = RECOGNISED[kind]
    [dialogue] = read(save("a.json", document))
    assert list(dialogue) == list(zip(speakers, [ASKS, AGREES]))
    assert dialogue.turns[0].time_of(0, 2)[0] == 1


@pytest.mark.parametrize(
    ("document", "language"),
    [
        ({"text": "Hola.", "language": "spanish"}, "es"),
        ({"segments": [{"text": "Hi."}], "language": "English"}, "en"),
        ({"results": {"transcripts": [{"transcript": "Ja."}], "language_code": "de-DE"}}, "de"),
        (
            {
                "results": {
                    "channels": [{"detected_language": "fr", "alternatives": [{"transcript": "Oui."}]}]
                }
            },
            "fr",
        ),
        ({"audio_url": "", "text": "Hi.", "language_code": "en_us"}, "en"),
        ({"text": "Hi."}, None),
    ],
)
def test_language(save, document, language):
    assert read(save("a.json", document))[0].language == language


def test_elevenlabs_adds_no_spaces_to_chinese(save):
    document = {"language_code": "zho", "text": "你好", "words": words("你 好", 1, "text", type="word")}
    [dialogue] = read(save("a.json", document))
    assert (list(dialogue), dialogue.language) == ([(None, "你好")], "zh")


CHAT = [{"role": "user", "content": ASKS}, {"role": "assistant", "content": AGREES}]
TOOL_USE = [
    {"role": "user", "content": [{"type": "image", "source": {}}, {"type": "text", "text": ASKS}]},
    {
        "role": "assistant",
        "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use", "input": {}}],
    },
    {"role": "user", "content": [{"type": "tool_result", "content": "open"}]},
    {"role": "assistant", "tool_calls": []},
    {"role": "assistant", "content": [{"type": "output_text", "text": AGREES}]},
]


@pytest.mark.parametrize(
    "content",
    [
        CHAT,
        [CHAT],
        {"messages": [{"role": "developer", "content": "Be brief."}, *CHAT]},
        {"system": "Be brief.", "messages": TOOL_USE},
        [{"conversations": [{"from": message["role"], "value": message["content"]} for message in CHAT]}],
        {
            "contents": [
                {"role": message["role"], "parts": [{"text": message["content"]}]} for message in CHAT
            ]
        },
        {"conversations": [{"messages": CHAT}]},
        "\n".join(map(json.dumps, CHAT)),
        json.dumps({"messages": CHAT}, indent=2),
    ],
)
@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a"])
def test_chat_shapes(said, name, content):
    assert said(name, content) == [("user", ASKS), ("assistant", AGREES)]


def test_a_bare_list_of_segments_is_rejoined(said):
    segments = [
        {"start": n, "end": n + 1, "speaker": "A", "text": word} for n, word in enumerate(ASKS.split())
    ]
    assert said("a.json", segments) == [("A", ASKS)]


def test_ids(save):
    lines = [{"messages": CHAT}, {"id": 7, "messages": CHAT}, {"messages": []}, {"messages": CHAT}]
    assert [d.id for d in read(save("chats.jsonl", "\n".join(map(json.dumps, lines))))] == [
        "chats-1",
        "7",
        "chats-4",
    ]


def test_chats_are_yielded_before_the_file_is_read(save):
    dialogues = stream(save("a.jsonl", f"{json.dumps({'messages': CHAT})}\n" * 3 + "{broken"))
    assert next(dialogues).id == "a-1"


def test_convokit_is_gathered_and_ordered(save):
    records = [
        {
            "id": "b",
            "conversation_id": "x",
            "speaker": "system",
            "text": "Two",
            "reply-to": "a",
            "timestamp": None,
        },
        {"id": "d", "root": "y", "user": "Bo", "text": "Four", "reply_to": "c", "timestamp": 9},
        {
            "id": "a",
            "conversation_id": "x",
            "speaker": "Ann",
            "text": "One",
            "reply-to": None,
            "timestamp": None,
        },
        {"id": "c", "root": "y", "user": "Cy", "text": "Three", "reply_to": None, "timestamp": 8},
    ]
    save("corpus/speakers.json", {"Ann": {}})
    path = save("corpus/utterances.jsonl", "\n".join(map(json.dumps, records)))
    assert {dialogue.id: list(dialogue) for dialogue in read(path.parent)} == {
        "x": [("Ann", "One"), ("system", "Two")],
        "y": [("Cy", "Three"), ("Bo", "Four")],
    }


def test_half_a_surrogate_pair_can_be_written_out(said):
    assert said("a.json", '[{"role": "user", "content": "Hi \\ud83d"}]') == [("user", "Hi ?")]


def node(parent, role, text, **more):
    return {"parent": parent, "message": {"author": {"role": role}, "content": {"parts": [text]}, **more}}


@pytest.mark.parametrize(
    "content",
    [
        [CHAT[0], {"type": "reasoning", "summary": []}, {"type": "web_search_call", "id": "w"}, CHAT[1]],
        [CHAT[0], {"role": "assistant"}, None, CHAT[1]],
        [CHAT[0], {"role": "assistant", "content": f"<think>Hm.</think>\n{AGREES}"}],
        [
            {"role": "user", "content": [{"type": "input_audio", "transcript": ASKS}]},
            {"role": "assistant", "content": None, "audio": {"transcript": AGREES}},
        ],
        [
            {"sender": m["role"], "text": "", "content": [{"type": "text", "text": m["content"]}]}
            for m in CHAT
        ],
        [{"from": "user", "text": ["Is", {"type": "bold", "text": "it"}, "open?"]}, CHAT[1]],
        [{"author": {"role": "system"}, "content": "Be brief."}, *CHAT],
        {
            "current_node": "d",
            "mapping": {
                "root": {"parent": None, "message": None},
                "a": node("root", "user", ASKS),
                "b": node("a", "assistant", "search()", recipient="web"),
                "d": node("b", "assistant", AGREES),
                "c": node("a", "assistant", "An answer that was replaced."),
            },
        },
    ],
)
def test_chat_exports(said, content):
    assert said("a.json", content) == [("user", ASKS), ("assistant", AGREES)]


def test_langchain_types_are_speakers_and_other_types_are_not(said):
    messages = [{"type": "human", "data": {"content": ASKS}}, {"type": "ai", "content": AGREES}]
    messages.append({"type": "summary", "speaker": "Ann", "utterance": "Good."})
    assert said("a.json", messages) == [("human", ASKS), ("ai", AGREES), ("Ann", "Good.")]


SENTENCE = {"speaker": "A", "text": ASKS, "start": 1000, "end": 4000, "confidence": 0.9, "words": []}


@pytest.mark.parametrize(
    "content",
    [
        [SENTENCE],
        {"audio_duration": 4, "sentences": [SENTENCE]},
        {
            "Transcript": [
                {"ParticipantRole": "A", "Content": ASKS, "BeginOffsetMillis": 1000, "EndOffsetMillis": 4000}
            ]
        },
        {"chunks": [{"text": ASKS}], "speakers": [{"speaker": "A", "text": ASKS, "timestamp": [1, 4]}]},
        {"segments": [{"speaker": "A", "text": f"{ASKS} [SPEAKER_TURN]", "start": 1, "end": 4}]},
    ],
)
def test_recognisers_other_outputs(save, content):
    [turn] = read(save("a.json", content))[0].turns
    assert (turn.speaker, turn.text, turn.time_of(0, len(ASKS))) == ("A", ASKS, (1, 4))


def test_a_segment_a_line_is_one_dialogue(said):
    lines = [json.dumps({**word, "words": None}) for word in words(ASKS, 0, "text")]
    assert said("a.jsonl", "\n".join(lines)) == [(None, ASKS)]


@pytest.mark.parametrize(
    "links", [[("b", None), (None, None), ("a", None)], [("a", "30"), (None, "4"), ("a", "20")]]
)
def test_convokit_in_any_order(said, links):
    records = [
        {"id": key, "text": key, "reply_to": to, "timestamp": at} for key, (to, at) in zip("cab", links)
    ]
    assert [text for _, text in said("a.json", records)] == ["a", "b", "c"]


def google(text, start, **more):
    return [
        {"word": word, "startTime": f"{start + n}s", "endTime": {"seconds": start + n + 1}, **more}
        for n, word in enumerate(text.split())
    ]


def alternatives(text, start, speaker):
    return [
        item | {"alternatives": [item["alternatives"][0] | {"speaker": speaker}]}
        for item in aws_items(text, start)
    ]


def elements(text, start):
    spaced = [
        [{"type": "text", "value": word, "ts": start + n}, {"type": "punct", "value": " "}]
        for n, word in enumerate(text[:-1].split())
    ]
    return [*(item for pair in spaced for item in pair), {"type": "punct", "value": text[-1]}]


TURNS = [(1, ASKS, 1), (2, AGREES, 5)]
SERVICES = {
    "Google": {
        "results": [
            *({"alternatives": [{"transcript": text, "words": google(text, at)}]} for _, text, at in TURNS),
            {
                "alternatives": [
                    {"words": [word for who, text, at in TURNS for word in google(text, at, speakerTag=who)]}
                ]
            },
        ]
    },
    "Azure's batches": {
        "recognizedPhrases": [
            {
                "channel": 0,
                "speaker": who,
                "offsetInTicks": at * 1e7,
                "durationInTicks": 1e7,
                "nBest": [{"display": text}],
            }
            for who, text, at in TURNS
        ]
    },
    "Azure's fast transcription": {
        "combinedPhrases": [],
        "phrases": [
            {"speaker": who, "offsetMilliseconds": at * 1000, "text": text} for who, text, at in TURNS[::-1]
        ],
    },
    "Speechmatics": {"results": [item for who, text, at in TURNS for item in alternatives(text, at, who)]},
    "Rev.ai": {"monologues": [{"speaker": who, "elements": elements(text, at)} for who, text, at in TURNS]},
    "milliseconds": [
        {"speaker_id": who, "text": text, "start": at * 1000, "end": at * 1000 + 900}
        for who, text, at in TURNS
    ],
}


@pytest.mark.parametrize("kind", SERVICES)
def test_more_recognisers(save, kind):
    turns = read(save("a.json", SERVICES[kind]))[0].turns
    assert [(int(turn.speaker), turn.text, turn.start) for turn in turns] == TURNS


@pytest.mark.parametrize(
    ("roles", "spoken"),
    [
        ("system user system", "system user system"),
        ("system user", "user"),
        ("user system assistant tool", "user assistant"),
        ("agent system customer", "agent customer"),
        ("Manager Developer Assistant", "Manager Developer Assistant"),
        ("developer user developer", "developer user developer"),
    ],
)
def test_which_roles_speak(said, roles, spoken):
    assert [
        who for who, _ in said("a.json", [{"role": role, "text": "Hi."} for role in roles.split()])
    ] == spoken.split()


def test_a_second_list_of_speech_is_named(said):
    with pytest.warns(UserWarning, match="'caller' is not read"):
        said("a.json", {"agent": [{"text": "Hi."}] * 2, "caller": [{"text": "Hello."}]})


def test_a_named_developer_speaks_beside_a_user(said):
    cast = [("Ann", "user"), ("Bo", "developer"), ("Cy", "assistant")]
    turns = said("a.json", [{"speaker": who, "role": role, "text": "Hi."} for who, role in cast])
    assert [who for who, _ in turns] == ["Ann", "Bo", "Cy"]


def test_googles_channels_take_turns_without_timed_words(said):
    results = [
        {"alternatives": [{"transcript": text}], "channelTag": 1 + n % 2, "resultEndTime": f"{n + 1}s"}
        for n, text in enumerate([ASKS, AGREES, "Good."])
    ]
    assert [text for _, text in said("a.json", {"results": results})] == [ASKS, AGREES, "Good."]


def test_google_leaves_out_a_start_of_zero(save):
    document = {"results": [{"alternatives": [{"words": [{"word": "Hi.", "endOffset": "1s"}]}]}]}
    assert read(save("a.json", document))[0].turns[0].start == 0
