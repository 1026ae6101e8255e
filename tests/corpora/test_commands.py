import hashlib
import shlex
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from zipfile import ZipFile

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_posdar.corpora import CORPORA
from spacy_posdar.corpora.__main__ import main
from spacy_posdar.files import staged

FILES = {"1.txt": "A|Do you ski?|qy\nB|No.|nn\n", "2.txt": "A|Hello.|fp\n", "3.txt": "B|Bye.|fc\n"}


def write_zip(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    with ZipFile(folder / "swda.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return folder / "swda.zip"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.fixture(autouse=True)
def url(tmp_path, monkeypatch):
    """Makes `swda` a three-dialogue corpus whose address is a local server for tmp_path/served."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "served"))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    archive = replace(
        CORPORA["swda"].archive,
        url=f"http://127.0.0.1:{server.server_port}/swda.zip",
        splits={"train": ["1"], "dev": ["2"], "test": ["3"]},
        sha256=sha256("".join(f"{sha256(text)}  {name}\n" for name, text in FILES.items())),
    )
    monkeypatch.setitem(CORPORA, "swda", replace(CORPORA["swda"], archive=archive))
    monkeypatch.setenv("POSDAR_ARCHIVES", "")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    yield archive.url
    server.shutdown()
    server.server_close()


@pytest.fixture
def downloads(tmp_path):
    return tmp_path / "downloads"


def fetch(*options):
    main(["fetch", "swda", "--to", "downloads", *options])


@pytest.mark.parametrize("options", [[], ["--archives", ""], ["--archives"], ["--archives", '""']])
def test_without_a_local_folder_the_archive_is_downloaded(tmp_path, downloads, options):
    served = write_zip(tmp_path / "served", FILES)
    fetch(*options)
    assert [path.read_bytes() for path in downloads.iterdir()] == [served.read_bytes()]


def test_folders_order_and_extra_files_do_not_matter(tmp_path, capsys):
    moved = {f"top/val/{name}": FILES[name] for name in reversed(FILES)}
    write_zip(tmp_path / "served", moved | {"top/README.md": "Hello", "top/4.txt": "not in a split"})
    fetch()
    assert "verified" in capsys.readouterr().out


@pytest.mark.parametrize(("option", "variable"), [("local", ""), ("", "local"), ("local", "elsewhere")])
def test_a_local_folder_replaces_the_download(tmp_path, downloads, monkeypatch, option, variable):
    source = write_zip(tmp_path / "local", FILES)
    monkeypatch.setenv("POSDAR_ARCHIVES", variable)
    fetch("--archives", option)
    assert (downloads / "swda.zip").read_bytes() == source.read_bytes()


@pytest.mark.parametrize("posix", [True, False])
def test_a_quoted_folder_is_found_however_weasel_splits_the_command(tmp_path, downloads, posix):
    write_zip(tmp_path / "Ann's files", FILES)
    fetch(*shlex.split('''--archives "Ann's files"''', posix=posix))
    assert (downloads / "swda.zip").is_file()


def test_the_good_copy_is_found_among_subfolders(tmp_path, downloads):
    write_zip(tmp_path / "local" / "another", {"1.txt": "A|Hi.|fp"})
    good = write_zip(tmp_path / "local" / "talk" / "sources", FILES)
    fetch("--archives", "local")
    assert (downloads / "swda.zip").read_bytes() == good.read_bytes()


def test_a_local_folder_without_the_archive_is_an_error_and_not_a_download(tmp_path):
    write_zip(tmp_path / "served", FILES)
    with pytest.raises(SystemExit, match=r"local.swda\.zip: no such file"):
        fetch("--archives", "local")


def test_a_good_copy_is_kept_and_a_bad_one_is_replaced(tmp_path, downloads):
    target = write_zip(downloads, FILES)
    fetch()  # Nothing is served yet, so a download would fail.
    target.write_bytes(target.read_bytes()[:50])
    served = write_zip(tmp_path / "served", FILES)
    fetch()
    assert target.read_bytes() == served.read_bytes()


@pytest.mark.parametrize(
    ("serve", "cause"),
    [
        (lambda folder: None, "404"),
        (lambda folder: write_zip(folder, {}).write_text("<html>Sign in</html>"), "zip archive"),
        (lambda folder: write_zip(folder, {"1.txt": FILES["1.txt"]}), "2 of 3 dialogues"),
        (lambda folder: write_zip(folder, FILES | {"3.txt": "B|Bye!|fc\n"}), "SHA-256"),
    ],
)
def test_a_failed_download_says_what_to_do_and_leaves_nothing(tmp_path, downloads, url, serve, cause):
    serve(tmp_path / "served")
    with pytest.raises(SystemExit, match=cause) as stop:
        fetch()
    assert f"Get {url} and save it as {downloads.relative_to(tmp_path) / 'swda.zip'}" in stop.value.code
    assert list(downloads.iterdir()) == []


def test_convert_writes_a_gold_doc_for_each_dialogue(tmp_path, downloads):
    write_zip(downloads, FILES)
    main(["convert", "swda", "--downloads", "downloads", "--to", "out"])
    vocab = spacy.blank("en").vocab
    acts = {
        path.name: [
            [(act.text, act.label_) for act in doc.spans["dialogue_acts"]]
            for doc in DocBin().from_disk(path).get_docs(vocab)
        ]
        for path in (tmp_path / "out" / "swda").iterdir()
    }
    assert acts == {
        "train.spacy": [[("Do you ski?", "yes_no_question"), ("No.", "no_answer")]],
        "dev.spacy": [[("Hello.", "opening")]],
        "test.spacy": [[("Bye.", "closing")]],
    }


def test_convert_refuses_changed_files(tmp_path, downloads):
    write_zip(downloads, FILES | {"2.txt": "A|Hello.|sd\n"})
    with pytest.raises(SystemExit, match="SHA-256"):
        main(["convert", "swda", "--downloads", "downloads", "--to", "out"])
    assert not (tmp_path / "out").exists()


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    target = tmp_path / "train.spacy"
    target.write_text("old")
    with pytest.raises(KeyboardInterrupt), staged(target) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
