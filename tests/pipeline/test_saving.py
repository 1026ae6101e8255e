import json
import pickle
import subprocess
import sys

import pytest
import spacy
from samples import ROOT, TEXT, acts, confidences
from spacy.cli.package import package
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from spacy_posdar import LiveTagger

V1 = ROOT / "tests" / "saved" / "v1"
READ = """
import json, sys
import spacy
from spacy.tokens import Doc, DocBin

text, folder = sys.argv[1:]
vocab = spacy.blank("en").vocab
docs = {
    "docbin": next(DocBin().from_disk(folder + "/doc.spacy").get_docs(vocab)),
    "bytes": Doc(vocab).from_bytes(open(folder + "/doc.bin", "rb").read()),
    "json": Doc(vocab).from_json(json.load(open(folder + "/doc.json"))),
    "pipeline": spacy.load(folder + "/pipeline")(text),
}
sys.path.append(folder + "/en_acts-1.0.0")
import en_acts
docs["package"] = en_acts.load()(text)
print(json.dumps({k: [[a._.speaker, a.text, a.label_] for a in d._.dialogue_acts] for k, d in docs.items()}))
"""


def test_docs_pipelines_and_packages_open_in_a_fresh_process(nlp, tmp_path):
    doc = nlp(TEXT)
    DocBin(docs=[doc]).to_disk(tmp_path / "doc.spacy")
    (tmp_path / "doc.bin").write_bytes(doc.to_bytes())
    (tmp_path / "doc.json").write_text(json.dumps(doc.to_json()))
    nlp.to_disk(tmp_path / "pipeline")
    package(tmp_path / "pipeline", tmp_path, name="acts", version="1.0.0", create_sdist=False)
    meta = json.loads((tmp_path / "en_acts-1.0.0" / "meta.json").read_text())
    assert any(requirement.startswith("spacy-posdar") for requirement in meta["requirements"])
    (tmp_path / "en_acts-1.0.0" / "en_acts" / "meta.json").write_text(json.dumps(meta))
    read = subprocess.run([sys.executable, "-c", READ, TEXT, tmp_path], capture_output=True, text=True)
    assert read.returncode == 0, read.stderr
    expected = [list(act) for act in acts(doc)]
    assert json.loads(read.stdout) == dict.fromkeys(
        ["docbin", "bytes", "json", "pipeline", "package"], expected
    )


def test_confidences_survive_docbin_and_pickle(nlp):
    doc = nlp(TEXT)
    assert confidences(
        next(DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(Vocab()))
    ) == confidences(doc)
    assert confidences(pickle.loads(pickle.dumps(doc))) == confidences(doc)


def test_joined_docs_keep_acts_and_speakers(nlp):
    docs = [nlp(TEXT), nlp("Cy: Where is it?")]
    assert acts(Doc.from_docs(docs)) == acts(docs[0]) + acts(docs[1])


def test_a_pipeline_can_be_pickled_for_workers(nlp):
    assert acts(pickle.loads(pickle.dumps(nlp))(TEXT)) == acts(nlp(TEXT))


def test_loading_leaves_the_hosts_vocab_alone(nlp, tagging):
    host = tagging()
    host.vocab.lookups.add_table("mine", {"a": "b"})
    host.get_pipe("dialogue_act_tagger").from_bytes(nlp.get_pipe("dialogue_act_tagger").to_bytes())
    assert host.vocab.lookups.get_table("mine")["a"] == "b"
    assert confidences(host(TEXT)) == confidences(nlp(TEXT))


def test_a_later_format_and_a_missing_file_are_refused(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    meta = tmp_path / "dialogue_act_tagger" / "meta.json"
    meta.write_text(json.dumps(json.loads(meta.read_text()) | {"version": 3}))
    with pytest.raises(ValueError, match="format version 3, expected at most 2"):
        spacy.load(tmp_path)
    meta.unlink()
    with pytest.raises(ValueError, match=r"lacks meta\.json"):
        spacy.load(tmp_path)
    doc = nlp(TEXT)
    doc.spans["dialogue_acts"].attrs["version"] = 3
    with pytest.raises(ValueError, match="format version 3, expected at most 2"):
        acts(doc)


def test_what_format_1_saved_still_opens():
    expected = json.loads((V1 / "expected.json").read_text())
    nlp = spacy.load(V1 / "pipeline")
    for doc in nlp(expected["text"]), *DocBin().from_disk(V1 / "docs.spacy").get_docs(nlp.vocab):
        assert [list(act) for act in acts(doc)] == expected["acts"]
        assert confidences(doc) == pytest.approx(expected["confidences"], abs=1e-4)


def test_format_1_turns_and_acts_follow_retokenizing():
    nlp = spacy.load(V1 / "pipeline")
    doc = Doc(nlp.vocab).from_bytes((V1 / "turns.bin").read_bytes())
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    expected = json.loads((V1 / "expected.json").read_text())["acts"]
    assert [list(act) for act in acts(Doc(nlp.vocab).from_bytes(doc.to_bytes()))] == expected
    assert [list(act) for act in acts(nlp(doc))] == expected


def test_a_format_1_live_state_opens_with_the_model_that_saved_it():
    state = (V1 / "live-state.bin").read_bytes()
    found = LiveTagger("conversation-live").from_bytes(state).push("Ann", "Yeah. Until six.")
    assert [(act.label_, act._.confidence) for act in found] == [
        ("yes_answer", pytest.approx(0.98229, abs=1e-4)),
        ("statement", pytest.approx(0.9217, abs=1e-4)),
    ]
    with pytest.raises(ValueError, match="conversation-live"):
        LiveTagger().from_bytes(state)
