"""The JSON of speech recognisers. Each service says where its timed items are, and one function reads them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain, groupby
from typing import NamedTuple

from ..records import Utterance
from .columns import Columns, find_keys
from .cues import Cue, ends_sentence, interleave, join_cues
from .fields import doubt_unused_speakers
from .noises import drop_noises
from .source import Source
from .times import notice_milliseconds
from .values import Json, one_line, pick, seconds

Tracks = dict[str | None, list[Json]]  # each channel's words or phrases, under the usual field names
_CLOSING = ".,?!;:。、，？！،؟"


def _by_channel(items: Iterable[Json], key: str = "channel", name: str = "channel {}") -> Tracks:
    tracks: Tracks = {}
    for item in items:
        tracks.setdefault(name.format(item.pop(key, None)), []).append(item)
    return tracks


def _with_speakers(words: list[Json], spans: Iterable[tuple[str, str]]) -> list[Json]:
    """Where speakers stand in a list of their own, as (start, name)."""
    if ordered := sorted((float(start), name) for start, name in spans):
        starts = [start for start, _ in ordered]
        for word in words:
            if start := word.get("start_time"):
                word.setdefault("speaker_label", ordered[max(bisect_right(starts, float(start)) - 1, 0)][1])
    return words


def _best(items: list[Json]) -> list[Json]:
    return [item | item["alternatives"][0] for item in items if item["alternatives"]]


def _whisper(document: Json) -> Tracks:
    # insanely-fast-whisper repeats its chunks with speakers.
    voiced = document["speakers"] if pick(document, "speakers.0.text") else None
    segments = voiced or pick(document, "segments|sentences|transcription|chunks")
    segments = segments or ([document] if "text" in document else document.get("words", []))
    for segment in segments:
        if isinstance(span := segment.get("timestamp"), list):
            segment["start"], segment["end"] = span
        elif span := segment.get("offsets"):  # whisper.cpp
            segment["start"], segment["end"] = span["from"] / 1000, span["to"] / 1000
    return {None: segments}


def _aws(document: Json) -> Tracks:
    results = document["results"]
    if channels := pick(results, "channel_labels.channels"):
        return {channel["channel_label"]: _best(channel["items"]) for channel in channels}
    if not results.get("items"):
        return _by_channel(pick(results, "audio_segments|transcripts"), "channel_label", "{}")
    spans = [
        (span["start_time"], span["speaker_label"]) for span in pick(results, "speaker_labels.segments") or []
    ]
    return _by_channel(_with_speakers(_best(results["items"]), spans), "channel_label", "{}")


def _deepgram(document: Json) -> Tracks:
    best = [pick(channel, "alternatives.0") or {} for channel in pick(document, "results.channels") or []]
    tracks: Tracks = {f"channel {n}": found["words"] for n, found in enumerate(best) if found.get("words")}
    tracks = tracks or _by_channel(pick(document, "results.utterances") or [])
    for channel, items in tracks.items() if len(tracks) > 1 else ():  # Each numbers its speakers anew.
        shared = len({item.get("speaker") for item in items}) > 1
        for item in items:
            item["speaker"] = f"{channel}, speaker {item.get('speaker')}" if shared else channel
    return tracks or {f"channel {n}": [found] for n, found in enumerate(best)}


def _assemblyai(document: Json) -> Tracks:
    if document.get("status") == "error":
        raise ValueError(f"the transcription failed ({one_line(document.get('error'))!r})")
    return _by_channel(pick(document, "utterances|sentences|paragraphs|words") or [document], name="{}")


def _elevenlabs(document: Json) -> Tracks:
    tracks: Tracks = {}
    for part in document.get("transcripts") or [document]:
        # Spaces are items too, which Chinese has none of and which people filter out.
        gap = " " * (" " in part["text"] and all(word["type"] != "spacing" for word in part["words"]))
        runs = [
            [*run] for _, run in groupby(part["words"], lambda word: (word["type"], word.get("speaker_id")))
        ]
        tracks[f"channel {part.get('channel_index')}"] = [
            run[0] | {"text": gap.join(word["text"] for word in run), "end": run[-1].get("end")}
            for run in runs
        ]
    return tracks


def _google(document: Json) -> Tracks:
    tracks: Tracks = {}
    results = pick(document, "results|response.results")
    for result in _best([found for found in results if "alternatives" in found]):
        track = tracks.setdefault(f"channel {pick(result, 'channelTag|channel_tag') or 1}", [])
        words = result.get("words") or [
            {"text": result.get("transcript"), "end": result.get("resultEndTime")}
        ]
        if "endOffset" in words[0]:
            words[0].setdefault("startOffset", 0)  # Google leaves out a zero.
        # With speakers, a later result gives all the words again from the start.
        starts = [pick(found, "0.startTime|0.start_time|0.startOffset") for found in (words, track)]
        restarts = len({*map(seconds, starts)}) == 1 or not result.get("transcript")
        if restarts and pick(words, "0.speakerTag|0.speaker_tag|0.speakerLabel"):
            track.clear()
        track += words
    return tracks


def _azure(document: Json) -> Tracks:
    phrases = []
    for phrase in pick(document, "recognizedPhrases|phrases") or []:
        ticks = 1e7 if "offsetInTicks" in phrase else 1000
        start = float(pick(phrase, "offsetInTicks|offsetMilliseconds|offset") or 0) / ticks
        end = start + float(pick(phrase, "durationInTicks|durationMilliseconds|duration") or 0) / ticks
        text, speaker = pick(phrase, "nBest.0.display|text"), pick(phrase, "speaker|nBest.0.speaker")
        phrases.append(
            {"text": text, "speaker": speaker, "start": start, "end": end, "channel": phrase.get("channel")}
        )
    return _by_channel(sorted(phrases, key=lambda phrase: phrase["start"]))


def _speechmatics(document: Json) -> Tracks:
    if "results" in document:  # "UU" is an unknown speaker.
        words = _best(document["results"])
        return _by_channel(
            [w | {"speaker": None} if w.get("speaker") == "UU" else w for w in words], name="{}"
        )
    words = [
        {"text": w["name"], "start_time": w["time"], "end": float(w["time"]) + float(w["duration"])}
        for w in document["words"]
    ]
    spans = [(span["time"], span["name"]) for span in document.get("speakers") or []]
    return {None: _with_speakers(words, spans)}


def _rev(document: Json) -> Tracks:
    return {None: [
        element | {"speaker": pick(turn, "speaker_info.display_name|speaker_name|speaker")}
        for turn in document["monologues"] for element in turn["elements"]
    ]}  # fmt: skip


class Service(NamedTuple):
    name: str
    signature: str  # paths, of which the document has one
    tracks: Callable[[Json], Tracks]
    per_second: int = 1
    has_fields: bool = False  # of the user's, beside the speech; otherwise they are the job's settings


_SERVICES = (
    Service("AWS Transcribe", "results.transcripts|results.items|results.channel_labels", _aws),
    Service("AWS Call Analytics", "Transcript.0.BeginOffsetMillis", lambda d: {None: d["Transcript"]}, 1000),
    Service("Deepgram", "results.channels|results.utterances", _deepgram),
    Service("Speechmatics", "results.0.alternatives.0.content|words.0.name", _speechmatics),
    Service("Google", "results.0.alternatives|results.0.resultEndTime|response.results.0", _google),
    Service("Azure", "combinedRecognizedPhrases|combinedPhrases|recognizedPhrases", _azure),
    Service("Rev.ai", "monologues.0.elements", _rev),
    Service("Fireflies", "sentences.0.speaker_name|sentences.0.raw_text", _whisper, has_fields=True),
    Service("Podcasting 2.0", "segments.0.body", _whisper),
    Service("ElevenLabs", "words.0.type|transcripts.0.channel_index", _elevenlabs),
    Service("segments", "segments.0|transcription.0|chunks.0.text|words.0.word", _whisper, has_fields=True),
    Service("AssemblyAI", "acoustic_model|audio_duration|audio_url", _assemblyai, 1000),
    Service("timed words", "words.0.start|utterances.0.words.0.start", _assemblyai, has_fields=True),
)


def find_service(document: Json) -> Service | None:
    for service in _SERVICES if not pick(document, "messages|turns|transcript.0") else ():
        if document.keys() & service.signature.split("|") or pick(document, service.signature) is not None:
            return service
    return None


def read_service(source: Source, service: Service, document: Json) -> list[Utterance]:
    source.report.format = service.name
    tracks = service.tracks(document)
    channels = [
        _cues(source, items, service.per_second, name if len(tracks) > 1 else None)
        for name, items in tracks.items()
    ]
    turns = join_cues(interleave(channels))
    if service.per_second == 1:
        notice_milliseconds(source, turns)
    if not any(turn.speaker for turn in turns) and "speaker" not in source.report.fields:
        doubt_unused_speakers(source, [*chain(*tracks.values())])
    return turns


def _cues(source: Source, items: list[Json], per_second: int, channel: str | None) -> list[Cue]:
    cues: list[Cue] = []
    for number, item in enumerate(items, 1):
        speaker, text, start, end = _cue(item, source.columns, per_second)
        if number == 1:
            source.report.fields |= find_keys(tuple(item), source.columns)
        if item.get("type") in ("audio_event", "unknown"):
            source.set_aside(f"item {number}", text, "a sound")
        elif cues and text and not text.strip(_CLOSING):
            cues[-1] = (cues[-1][0], cues[-1][1] + text, *cues[-1][2:])
        elif text := drop_noises(source, f"item {number}", text):
            whole = (speaker or channel, text, start, end)
            words = item.get("words")
            cues += _by_words(whole, words, per_second) if words and isinstance(words, list) else [whole]
    return cues


def _cue(item: Json, columns: Columns, per_second: int) -> Cue:
    keys = find_keys(tuple(item), columns)
    if "text" not in keys:
        raise KeyError(columns.text or "text")
    speaker = item[keys["speaker"]] if "speaker" in keys else None
    if speaker in (None, "") and "speaker" in keys:  # The next best field may have one.
        others = tuple(key for key in item if key != keys["speaker"])
        speaker = item.get(find_keys(others, columns).get("speaker", ""))
    name = "" if speaker is None else one_line(pick(speaker, "name|id") if type(speaker) is dict else speaker)
    if isinstance(text := item[keys["text"]], list):  # a segment that has only its words
        text = " ".join([_cue(word, Columns(), per_second)[1] for word in text])
    start, end = seconds(item.get(keys.get("start", ""))), seconds(item.get(keys.get("end", "")))
    return name or None, one_line(text), start and start / per_second, end and end / per_second


def _by_words(whole: Cue, words: list[Json], per_second: int) -> list[Cue]:
    """A segment as timed words. Its text is what counts, so words that differ from it are not used."""
    speaker, text, since, until = whole
    texts = [(word.get("word") or word.get("text") or "").strip() for word in words]
    voices = {word.get("speaker") for word in words} - {None}
    speaker = speaker or (one_line(*voices) if len(voices) == 1 else None)
    if " ".join(texts) != text:
        return [(speaker, text, since, until)]
    speakers = _sentence_speakers(words, texts, speaker) if len(voices) > 1 else [speaker] * len(words)
    cues: list[Cue] = []
    for word, said, who in zip(words, texts, speakers):
        start, end = seconds(word.get("start")), seconds(word.get("end"))
        if start is None or end is None:  # WhisperX cannot align numbers.
            cues.append((who, said, since, until if word is words[-1] else since))
        else:
            cues.append((who, said, start / per_second, since := end / per_second))
    return cues


def _sentence_speakers(words: list[Json], texts: list[str], default: str | None) -> list[str | None]:
    """Single words are often given to the wrong speaker, so each sentence goes to its main one."""
    speakers: list[str | None] = []
    for stop, text in enumerate(texts, 1):
        if stop == len(texts) or ends_sentence(text):
            votes = Counter(filter(None, (one_line(w.get("speaker")) for w in words[len(speakers) : stop])))
            speakers += [votes.most_common(1)[0][0] if votes else default] * (stop - len(speakers))
    return speakers
