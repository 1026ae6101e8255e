"""The openly licensed talk that `general` learns from, as raw turns."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from spacy_posdar.corpora import ami
from spacy_posdar.corpora.archive import Download
from spacy_posdar.corpora.talk import chat, speech
from spacy_posdar.corpora.talk.everyday import read_everyday
from spacy_posdar.errors import InputError
from spacy_posdar.records import Dialogue, Utterance


@dataclass(frozen=True)
class Source:
    name: str
    # The files that `reader` takes, below the top folder. `{}` is each of the source's names in files.tsv.
    paths: tuple[str, ...]
    reader: Callable[..., speech.Read]
    typed: bool = False

    def names(self) -> list[str]:
        rows = map(str.split, (files(__package__) / "files.tsv").read_text(encoding="utf-8").splitlines())
        return next(names for source, *names in rows if source == self.name)


@dataclass(frozen=True)
class Repository(Download):
    """A commit's archive. `sha256` is over the turns that are read from it, since labels point into them."""

    sources: tuple[Source, ...]

    def read(self, path: Path) -> list[Dialogue]:
        with self.opened(path) as archive:
            members = {
                tail: member for member in archive.namelist() for tail in (member, member.partition("/")[2])
            }
            dialogues = []
            for source in self.sources:
                for name in source.names():
                    wanted = [template.format(name) for template in source.paths]
                    try:
                        texts = [
                            archive.read(members[file]).decode().replace("\r\n", "\n") for file in wanted
                        ]
                        for id, lines in source.reader(name, *texts):
                            dialogues.append(as_turns(source.name, id, lines, source.typed))
                    except (LookupError, TypeError, ValueError) as error:
                        raise InputError(
                            f"{path}: {' or '.join(wanted)} is missing or changed; "
                            f"expected the archive from {self.url}"
                        ) from error
        self.verify(path, turns_digest(dialogues))
        return [dialogue for dialogue in dialogues if dialogue.turns]


def as_turns(source: str, id: str, lines: Iterable[tuple[str | None, str]], typed: bool = False) -> Dialogue:
    """In speech a turn is all that one speaker says in a row; in typed chat it is one message."""
    said = [(speaker, " ".join(text.split())) for speaker, text in lines if text.strip()]
    if not typed:
        said = [(speaker, " ".join(text for _, text in run)) for speaker, run in groupby(said, itemgetter(0))]
    return Dialogue(f"{source}/{id}", [Utterance(*turn) for turn in said], fields={"source": source})


def turns_digest(dialogues: list[Dialogue]) -> str:
    return hashlib.sha256(json.dumps([(each.id, list(each)) for each in dialogues]).encode()).hexdigest()


def _github(filename: str, repository: str, commit: str, sha256: str, *sources: Source) -> Repository:
    return Repository(filename, f"https://github.com/{repository}/archive/{commit}.zip", sha256, sources)


REPOSITORIES = (
    _github(
        "ethereum.zip",
        "ethereum/pm",
        "cea5a16928f6f233a038d237bb0706c3a6f7bc6f",
        "d887f9272bc2948acae659e55062171451369a5c90d8ca6c5fb04644e264350d",
        Source("ethereum-calls", (".github/ACDbot/artifacts/{}/transcript.vtt",), speech.zoom_captions),
        Source("ethereum-chat", (".github/ACDbot/artifacts/{}/chat.txt",), chat.zoom_chat, typed=True),
    ),
    _github(
        "changelog.zip",
        "thechangelog/transcripts",
        "44a0e16c5919d332e05de481919fbfca90a2c90b",
        "c699ca51a9fec0a41f849394570a6e8702fa1b20f2cc46a4e094f58f0024ce82",
        Source("changelog", ("{}.md",), speech.changelog),
    ),
    _github(
        "rev.zip",
        "revdotcom/speech-datasets",
        "2f1a8f00bc2bd72e57a459c7ac8dae4041e3e078",
        "5ba030e752fdb0aa3d26a782aa49aa96634b7d6f7ba4bbcc2b59cb7dd0e316fc",
        Source("rev16", ("rev16/verbatim_transcripts/nlp_references/{}.nlp",), speech.rev),
        Source("earnings21", ("earnings21/transcripts/nlp_references/{}.nlp",), speech.rev),
    ),
    _github(
        "primock57.zip",
        "babylonhealth/primock57",
        "cd2ac707ad03cb4d2531f4ec6b90c659bf4357c5",
        "1a966aba04f34d6885d2c4c4973f14a5f197ca211e0d7112614ee4bbe771471e",
        Source(
            "primock57", ("transcripts/{}_doctor.TextGrid", "transcripts/{}_patient.TextGrid"), speech.primock
        ),
    ),
    _github(
        "aci-bench.zip",
        "wyim/aci-bench",
        "b909b2bb9cf1d19de08df15cddde7bd0179665e4",
        "7a1d16c984331f6755a76f332d916b49d53a610480b0ef029130d32bf065449e",
        Source("aci-bench", ("data/challenge_data/{}.csv",), speech.aci_bench),
    ),
    _github(
        "dstc10.zip",
        "alexa/alexa-with-dstc10-track2-dataset",
        "4882acc6226d8d0826508a240a4a6bd66e651c12",
        "76fd3b594f3e2eaa45974d742ab94580113f3744b3901d330e46b52b3802c287",
        Source("dstc10", ("task2/data/{}/logs.json",), speech.dstc10),
    ),
    _github(
        "star.zip",
        "RasaHQ/STAR",
        "3058975092cdd09798e4a3a9e4ae135755824545",
        "24d7a43f9253843dfa5663d6b931adca696c85872341e80e9d61b85852aa8286",
        Source("star", ("dialogues/{}.json",), chat.star, typed=True),
    ),
    _github(
        "sgd.zip",
        "google-research-datasets/dstc8-schema-guided-dialogue",
        "e852981ae34990f4358979625854259302feaa78",
        "aa979520606547b81f731962d5fd2589a300dab1922e162feff97d00d647f1aa",
        Source("sgd", ("{}.json",), chat.sgd, typed=True),
    ),
    _github(
        "casino.zip",
        "kushalchawla/CaSiNo",
        "2f6ed4a6a55110152a7699fbaa8150d6036314be",
        "bcf5e66d6da861a9a43e3fddf03890eb7661a7d27fc1fc28d9539e2224587f05",
        Source("casino", ("data/split/casino_{}.json",), chat.casino, typed=True),
    ),
    _github(
        "mathdial.zip",
        "eth-nlped/mathdial",
        "b452be46f28b1e64cfe2646302e3ca8c502926d0",
        "bf68caac0d4a25d12617c4e480c498058b047714a7d7e688d40116b052908c43",
        Source("mathdial", ("data/{}.jsonl",), chat.mathdial, typed=True),
    ),
    _github(
        "irc.zip",
        "jkkummerfeld/irc-disentanglement",
        "82ed04f9627a45d0d6f2ec3c8683c88eb408a0d5",
        "aebf5c2b4954389b2792ceb98839d1b68879f8cdd4d1b7a52d72d3495b38210b",
        Source("irc", ("data/{}.ascii.txt",), chat.irc, typed=True),
    ),
)
ARCHIVES: tuple[Download, ...] = (*REPOSITORIES, ami.ARCHIVE)


def read_sources(downloads: Path, assets: Path) -> Iterator[Dialogue]:
    """Every training source's dialogues, with ids `SOURCE/DIALOGUE`."""
    for repository in REPOSITORIES:
        yield from repository.read(downloads / repository.filename)
    meetings = ami.ARCHIVE.read(downloads / ami.ARCHIVE.filename)
    for id in ami.ARCHIVE.splits["train"]:
        yield as_turns("ami", id, Dialogue(id, ami.parse(meetings[id])))
    for split in ("train", "more"):
        for dialogue in read_everyday(assets / "everyday", split):
            yield as_turns("everyday", dialogue.id, dialogue)
