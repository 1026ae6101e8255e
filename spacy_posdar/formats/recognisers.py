"""The JSON of speech recognisers: Whisper, WhisperX, AWS Transcribe, Deepgram, AssemblyAI and ElevenLabs."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain, groupby
from typing import Any

from ..records import Dialogue
from .cues import Cue, ends_sentence, join_cues
from .languages import language_code
from .noises import drop_noises
from .values import one_line, seconds

Json = dict[str, Any]
_PAUSE = 1.0  # seconds of silence on one channel, after which another may take the floor


def find_recogniser(document: Json) -> Callable[[Json], Dialogue] | None:
    """The reader for the program that wrote `document`, if it is one of these."""
    results = document.get("results")
    if isinstance(results, dict):
        if "transcripts" in results or "items" in results:
            return _read_aws
        if "channels" in results or "utterances" in results:
            return _read_deepgram
    if isinstance(document.get("Transcript"), list):
        return _read_aws_call
    if any(key in document for key in ("audio_url", "audio_duration", "acoustic_model")):
        return _read_assemblyai
    if _is_elevenlabs(document):
        return _read_elevenlabs
    if any(isinstance(document.get(key), list) for key in ("segments", "transcription", "chunks")):
        return _read_whisper
    if "text" in document and ("words" in document or "utterances" in document):
        timed = (document.get("words") or document.get("utterances") or [{}])[0]
        in_milliseconds = "text" in timed and isinstance(timed.get("end"), int)
        return _read_assemblyai if in_milliseconds else _read_whisper
    return None


def _dialogue(own_id: object, cues: Iterable[Cue], language: object) -> Dialogue:
    return Dialogue(one_line(own_id), join_cues(cues), language_code(language))


def _name(value: object) -> str | None:
    return None if value is None else one_line(value) or None


def _read_whisper(document: Json) -> Dialogue:
    segments = document.get("segments") or document.get("transcription") or document.get("chunks")
    if "chunks" in document and (voiced := document.get("speakers")) and "text" in voiced[0]:
        segments = voiced  # insanely-fast-whisper repeats its chunks with speakers
    cues: list[Cue] = []
    for segment in segments or [{"text": "", **document}]:
        start, end = segment.get("timestamp") or (segment.get("start"), segment.get("end"))
        if "offsets" in segment:  # whisper.cpp
            start, end = segment["offsets"]["from"] / 1000, segment["offsets"]["to"] / 1000
        whole = (
            _name(segment.get("speaker")),
            drop_noises(one_line(segment["text"]).removesuffix("[SPEAKER_TURN]")),
            seconds(start),
            seconds(end),
        )
        cues += _by_words(whole, segment.get("words"), 1)
    language = document.get("language") or (document.get("result") or {}).get("language")
    return _dialogue(document.get("id"), cues, language)


def _by_words(whole: Cue, words: list[Json] | None, unit: float) -> list[Cue]:
    """A segment as timed words. Its text is what counts, so words that differ from it are not used."""
    speaker, text, since, until = whole
    words = words or []
    texts = [(word.get("word") or word.get("text") or "").strip() for word in words]
    voices = {word.get("speaker") for word in words} - {None}
    if speaker is None and len(voices) == 1:
        speaker = _name(*voices)
    if not text or " ".join(texts) != text:
        return [(speaker, text, since, until)] if text else []
    speakers = _sentence_speakers(words, texts, speaker) if len(voices) > 1 else [speaker] * len(words)
    cues: list[Cue] = []
    for word, said, who in zip(words, texts, speakers):
        start, end = seconds(word.get("start")), seconds(word.get("end"))
        if start is None or end is None:  # WhisperX cannot align numbers
            cues.append((who, said, since, until if word is words[-1] else since))
        else:
            since = end / unit
            cues.append((who, said, start / unit, since))
    return cues


def _sentence_speakers(words: list[Json], texts: list[str], default: str | None) -> list[str | None]:
    """Single words are often given to the wrong speaker, so each sentence goes to its main one."""
    speakers: list[str | None] = []
    for stop, text in enumerate(texts, 1):
        if stop == len(texts) or ends_sentence(text):
            votes = Counter(
                filter(None, (_name(word.get("speaker")) for word in words[len(speakers) : stop]))
            )
            speakers += [votes.most_common(1)[0][0] if votes else default] * (stop - len(speakers))
    return speakers


def _read_assemblyai(document: Json) -> Dialogue:
    if document.get("status") == "error":
        raise ValueError(f"the transcription failed ({one_line(document.get('error'))!r})")
    phrases: list[list[Cue]] = []
    channels: dict[object, list[Cue]] = {}
    parts = document.get("utterances") or document.get("sentences") or document.get("paragraphs")
    for item in parts or document.get("words") or [document]:
        speaker = _name(item.get("speaker")) or _name(item.get("channel"))
        start, end = seconds(item.get("start")), seconds(item.get("end"))
        cue = (speaker, one_line(item["text"]), start and start / 1000, end and end / 1000)
        if parts:
            phrases.append(_by_words(cue, item.get("words"), 1000))
        else:
            channels.setdefault(item.get("channel"), []).append(cue)
    cues = chain(*phrases, _interleave(list(channels.values())))
    return _dialogue(document.get("id"), cues, document.get("language_code"))


def _is_elevenlabs(document: Json) -> bool:
    """Its words have a type. With several channels there is a transcript for each."""
    match document:
        case {"words": [{"type": "word" | "spacing" | "audio_event", "text": _}, *_], "text": _}:
            return True
        case {"transcripts": [{"words": list(), "channel_index": _}, *_]}:
            return True
    return False


def _read_elevenlabs(document: Json) -> Dialogue:
    parts = document.get("transcripts") or [document]
    tracks = [_elevenlabs_words(part) for part in parts]
    return _dialogue(document.get("transcription_id"), _interleave(tracks), parts[0].get("language_code"))


def _elevenlabs_words(part: Json) -> list[Cue]:
    channel = None if part.get("channel_index") is None else f"channel {part['channel_index']}"
    # Spaces are items too, which Chinese has none of and which people filter out.
    filtered = " " in part["text"] and all(word["type"] != "spacing" for word in part["words"])
    cues: list[Cue] = []
    for (kind, speaker), run in groupby(part["words"], lambda word: (word["type"], word.get("speaker_id"))):
        if kind == "word":
            words = list(run)
            text = one_line((" " if filtered else "").join(word["text"] for word in words))
            start, end = seconds(words[0].get("start")), seconds(words[-1].get("end"))
            cues.append((_name(speaker) or channel, text, start, end))
    return cues


def _read_deepgram(document: Json) -> Dialogue:
    results = document["results"]
    channels = results.get("channels") or []
    best = [(channel.get("alternatives") or [{}])[0] for channel in channels]
    # The words hold all that the utterance list does, with finer times.
    items = {index: found["words"] for index, found in enumerate(best) if found.get("words")}
    if not items:
        for utterance in results.get("utterances") or []:
            items.setdefault(utterance.get("channel", 0), []).append(utterance)
    items = items or {index: [found] for index, found in enumerate(best)}
    tracks = []
    for channel, words in items.items():
        voices = {word.get("speaker") for word in words}
        names = {voice: _name(voice) for voice in voices}
        if len(items) > 1:  # speakers are numbered anew on each channel
            shared = len(voices) > 1
            names = {
                voice: f"channel {channel}" + (f", speaker {voice}" if shared else "") for voice in voices
            }
        tracks.append([
            (
                names[word.get("speaker")],
                one_line(word.get("punctuated_word") or word.get("word") or word.get("transcript")),
                seconds(word.get("start")),
                seconds(word.get("end")),
            )
            for word in words
        ])  # fmt: skip
    language = channels and (channels[0].get("detected_language") or (best[0].get("languages") or [None])[0])
    return _dialogue((document.get("metadata") or {}).get("request_id"), _interleave(tracks), language)


def _read_aws(document: Json) -> Dialogue:
    results = document["results"]
    labels = results.get("speaker_labels") or {}
    segments = sorted(labels.get("segments") or [], key=lambda segment: float(segment["start_time"]))
    channels = (results.get("channel_labels") or {}).get("channels")
    if channels:
        tracks = [_aws_words(channel["items"], channel.get("channel_label"), []) for channel in channels]
    elif results.get("items"):
        tracks = [_aws_words(results["items"], None, segments)]
    else:
        tracks = [[
            (
                _name(part.get("speaker_label") or part.get("channel_label")),
                one_line(part["transcript"]),
                seconds(part.get("start_time")),
                seconds(part.get("end_time")),
            )
            for part in results.get("audio_segments") or results["transcripts"]
        ]]  # fmt: skip
    language = results.get("language_code") or (results.get("language_codes") or [{}])[0].get("language_code")
    return _dialogue(document.get("jobName"), _interleave(tracks), language)


def _read_aws_call(document: Json) -> Dialogue:
    """Call Analytics and Contact Lens."""
    cues: list[Cue] = [
        (
            _name(part.get("ParticipantRole") or part.get("ParticipantId")),
            one_line(part["Content"]),
            part["BeginOffsetMillis"] / 1000,
            part["EndOffsetMillis"] / 1000,
        )
        for part in document["Transcript"]
    ]
    return _dialogue(document.get("JobName"), cues, document.get("LanguageCode"))


def _aws_words(items: list[Json], channel: str | None, segments: list[Json]) -> list[Cue]:
    starts = [float(segment["start_time"]) for segment in segments]
    names = [_name(segment["speaker_label"]) for segment in segments]
    words: list[Cue] = []
    for item in items:
        text = one_line(item["alternatives"][0]["content"])
        if item.get("type") == "punctuation" and words:
            speaker, word, start, end = words[-1]
            words[-1] = (speaker, word + text, start, end)
            continue
        start = seconds(item.get("start_time"))
        speaker = _name(item.get("speaker_label") or item.get("channel_label") or channel)
        if speaker is None and starts and start is not None:
            speaker = names[max(bisect_right(starts, start) - 1, 0)]
        words.append((speaker, text, start, seconds(item.get("end_time"))))
    return words


def _interleave(channels: list[list[Cue]]) -> Iterable[Cue]:
    """Merge channels by time. Phrases stay whole, so that overlapping talk is not cut into single words."""
    if len(channels) == 1:
        return channels[0]
    phrases: list[list[Cue]] = []
    for words in channels:
        last: Cue | None = None
        for word in words:
            if (
                not last
                or word[0] != last[0]
                or (word[2] or 0) - (last[3] or 0) > _PAUSE
                or ends_sentence(last[1])
            ):
                phrases.append([])
            phrases[-1].append(word)
            last = word
    return chain.from_iterable(sorted(phrases, key=lambda phrase: phrase[0][2] or 0))
