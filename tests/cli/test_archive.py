import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import spacy
from typer.testing import CliRunner

from spacy_posdar.cli import app
from spacy_posdar.formats import stream
from spacy_posdar.tagging.workers import usable_cores

CALL = "Ann: Do you live in town?\nBo: No.\n"
CAPTIONS = "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Cy>Thank you.\n"
ON_THIS_MACHINE = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
}


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in Path(folder).rglob("*")
        if path.is_file()
    }


def texts(path):
    return [json.loads(line)["text"] for line in Path(path).read_text().splitlines()]


def counts(result):
    """Tagged, already finished and failed, from the summary line."""
    summary = next(line for line in result.stderr.splitlines() if line.endswith(" failed"))
    return tuple(int(part.split()[0].replace(",", "")) for part in summary.rpartition(":")[2].split(", "))


def test_like_names_never_collide_and_a_bad_file_stops_no_other(posdar, save):
    save("in/a.txt", CALL)
    save("in/a.vtt", CAPTIONS)
    save("in/b.json", "{")
    save("in/sub/a.txt", "Dee: Hello.")
    result = posdar("tag", "in", "-o", "out", status=1)
    assert counts(result) == (3, 0, 1) and "b.json" in result.stderr.splitlines()[-1]
    assert {name: texts(f"out/{name}") for name in contents("out") if name[0] != "."} == {
        "a.txt.jsonl": ["Do you live in town?", "No."],
        "a.vtt.jsonl": ["Thank you."],
        "sub/a.txt.jsonl": ["Hello."],
    }
    save("in/b.json", '{"segments": [{"start": 0, "end": 1, "text": "Mended."}]}')
    assert counts(posdar("tag", "in", "-o", "out")) == (1, 3, 0)


def test_two_folders_share_an_output_only_in_one_command(posdar, save):
    save("jan/call.txt", CALL)
    save("feb/call.txt", "Dee: Hello.")
    posdar("tag", "jan", "feb", "-o", "both")
    assert texts("both/feb/call.txt.jsonl") == ["Hello."] != texts("both/jan/call.txt.jsonl")
    posdar("tag", "feb", "-o", "out")
    assert "holds the results of" in posdar("tag", "jan", "-o", "out", status=1).stderr
    assert texts("out/call.txt.jsonl") == ["Hello."]


def test_a_rerun_does_only_what_changed(posdar, save):
    for name in "abcd":
        save(f"in/{name}.txt", CALL)
    command = ("tag", "in", "-o", "in/out")
    assert counts(posdar(*command)) == (4, 0, 0)
    first, untouched = contents("in/out"), os.stat("in/out/d.txt.jsonl").st_ino
    assert counts(posdar(*command)) == (0, 4, 0)
    assert contents("in/out") == first

    before = os.stat("in/a.txt")
    os.utime(save("in/a.txt", CALL.replace("town", "Rome")), ns=(before.st_atime_ns, before.st_mtime_ns))
    os.remove("in/out/b.txt.jsonl")
    save("in/out/c.txt.jsonl", "")
    save("in/out/.0123456789abcdef.posdar-partial", "{")
    save("in/out/.posdar-finished", first[".posdar-finished"] + b'[1, "cut sh')
    assert counts(posdar(*command)) == (3, 1, 0)
    assert texts("in/out/a.txt.jsonl")[0] == "Do you live in Rome?"
    assert texts("in/out/b.txt.jsonl") == texts("in/out/c.txt.jsonl") == texts("in/out/d.txt.jsonl")
    assert os.stat("in/out/d.txt.jsonl").st_ino == untouched
    assert contents("in/out").keys() == first.keys()
    assert counts(posdar(*command, "--segment", "lines")) == (4, 0, 0)


def test_an_edited_output_and_a_strange_file_are_kept(posdar, save):
    save("in/a.txt", CALL)
    posdar("tag", "in", "-o", "out")
    save("out/a.txt.jsonl", "corrected")
    save("in/b.txt", CALL)
    save("out/b.txt.jsonl", "mine")
    for changed in (False, True, True):
        save("in/a.txt", CALL + "Ann: Oh." * changed)
        result = posdar("tag", "in", "-o", "out", status=1)
        edited, _, strange = result.stderr.splitlines()
        assert "a.txt.jsonl: edited, so it is kept" in edited and ("have changed" in edited) == changed
        assert "b.txt.jsonl: not as posdar wrote it, so it is kept" in strange
        assert counts(result) == (0, 1, 1)
        assert [content for name, content in sorted(contents("out").items())[1:]] == [b"corrected", b"mine"]
    for name in "ab":
        os.remove(f"out/{name}.txt.jsonl")
    assert counts(posdar("tag", "in", "-o", "out")) == (2, 0, 0)
    os.remove("out/.posdar-finished")
    assert counts(posdar("tag", "in", "-o", "out")) == (2, 0, 0)


@pytest.mark.parametrize(
    "step", ["journal.Journal.announce", "archive.put_in_place", "journal.Journal.confirm"]
)
def test_a_run_that_ends_at_any_step_leaves_outputs_that_are_known_as_ours(posdar, save, monkeypatch, step):
    save("in/a.txt", "Ann: First.")
    posdar("tag", "in", "-o", "out")
    save("in/a.txt", "Ann: Second.")
    with monkeypatch.context() as patch:
        patch.setattr(f"spacy_posdar.tagging.{step}", lambda *_: sys.exit(9))
        posdar("tag", "in", "-o", "out", status=9)
    save("in/a.txt", "Ann: Third.")
    assert counts(posdar("tag", "in", "-o", "out")) == (1, 0, 0)
    assert texts("out/a.txt.jsonl") == ["Third."] and len(contents("out")) == 2


def test_an_earlier_releases_outputs_are_replaced_unless_edited(posdar, save):
    digest, lines = hashlib.sha256(b"old").hexdigest()[:32], ""
    for name, content in (("a", "old"), ("b", "corrected")):
        save(f"out/{name}.txt.jsonl", content)
        lines += (
            json.dumps([1, f"{name}.txt.jsonl", str(save(f"in/{name}.txt", CALL)), "0" * 32, digest]) + "\n"
        )
    save("out/.posdar-finished", lines)
    assert counts(posdar("tag", "in", "-o", "out")) == (1, 1, 0)
    assert texts("out/a.txt.jsonl")[1] == "No." and Path("out/b.txt.jsonl").read_text() == "corrected"


def test_earlier_results_among_the_inputs_are_not_tagged_again(posdar, save):
    save("in/a.txt", CALL)
    posdar("tag", "in", "-o", "in/first", "-f", "table")
    for name in ("all.jsonl", "all.csv"):
        posdar("tag", "in/a.txt", "-o", f"in/joined/{name}")
    save("in/first/new.txt", "Dee: Hello.")
    result = posdar("tag", "in", "-o", "out")
    assert "a.txt.txt and 2 more: earlier results" in result.stderr
    assert sorted(contents("out"))[1:] == ["a.txt.jsonl", "first/new.txt.jsonl"]
    assert counts(posdar("tag", "in/joined", "-o", "again")) == (2, 0, 0)


def test_a_linked_subfolder_is_reported(posdar, save):
    save("in/a.txt", CALL)
    os.symlink(save("elsewhere/b.txt", CALL).parent, "in/link")
    for output in ("out", "out.csv"):
        assert "warning: in/link: not read" in posdar("tag", "in", "-o", output).stderr


def test_a_model_changed_in_place_redoes_everything(posdar, save):
    save("in/a.txt", CALL)
    for scheme in ("conversation", "meeting"):
        nlp = spacy.blank("en")
        nlp.add_pipe("dialogue_act_tagger", config={"pretrained": scheme})
        nlp.to_disk("mine")
        assert counts(posdar("tag", "in", "-o", "out", "--model", "mine")) == (1, 0, 0)
    shutil.move("mine", "moved")
    assert counts(posdar("tag", "in", "-o", "out", "--model", "moved")) == (0, 1, 0)


def test_an_output_never_lands_on_an_input(posdar, save):
    save("in/in/a.txt", CALL)
    save("in/a.txt.jsonl", "precious")
    assert "is an input" in posdar("tag", "in", "-o", ".", status=1).stderr
    assert Path("in/a.txt.jsonl").read_text() == "precious"


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_huge_file_is_written_while_it_is_still_being_read(posdar, save, monkeypatch, format):
    save(
        "in/huge.csv",
        "dialogue,speaker,text\n" + "".join(f"{number},Ann,Is it ready?\n" for number in range(1000)),
    )
    written = []

    def watched_stream(*arguments, **options):
        for dialogue in stream(*arguments, **options):
            written.append(sum(path.stat().st_size for path in Path("out").iterdir()))
            yield dialogue

    monkeypatch.setattr("spacy_posdar.tagging.transcripts.stream", watched_stream)
    posdar("tag", "in", "-o", "out", "--format", format)
    assert len(written) == 1000
    assert written[-1] > os.path.getsize(f"out/huge.csv.{format}") / 2


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """A folder of calls that takes several tasks."""
    folder = tmp_path_factory.mktemp("archive")
    for number in range(1200):
        (folder / f"{number}.txt").write_text(f"Ann: Is order {number} ready?\n{CALL}")
    return folder


@pytest.fixture(scope="module")
def clean_run(archive, tmp_path_factory):
    out = tmp_path_factory.mktemp("clean")
    assert CliRunner().invoke(app, ["tag", str(archive), "-o", str(out), "--workers", "1"]).exit_code == 0
    assert len(contents(out)) == 1201
    return contents(out)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def is_running(process):
    try:
        return process.status() != "zombie"
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("victim", ["worker", "command"])
def test_a_rerun_after_a_kill_equals_a_clean_run(posdar, archive, clean_run, victim):
    command = [sys.executable, "-m", "spacy_posdar", "tag", archive, "-o", "out", "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: process.poll() or len(list(Path("out").glob("*.jsonl"))) >= 200)
        children = psutil.Process(process.pid).children()
        workers = [child for child in children if "resource_tracker" not in str(child.cmdline())]
        (workers[0] if victim == "worker" else process).kill()
        wait_until(lambda: not any(map(is_running, workers)))
        message = process.stderr.read()
    assert len(workers) == 2 and process.returncode != 0
    if victim == "worker":
        assert message.startswith("error: a worker was killed") and message.count("\n") == 1
    tagged, finished, _ = counts(posdar("tag", archive, "-o", "out"))
    assert tagged and finished
    assert contents("out").keys() == clean_run.keys()
    # Where a batch was cut in two, other files' company can move a confidence's last digit.
    for name, content in contents("out").items():
        if content != clean_run[name] and name[0] != ".":
            for line, clean in zip(content.splitlines(), clean_run[name].splitlines(), strict=True):
                assert json.loads(line) == pytest.approx(json.loads(clean), abs=2e-4)


def test_the_cores_are_used_unasked_but_not_for_a_small_job(posdar, save, archive, clean_run, monkeypatch):
    forks, fork = [], os.fork
    monkeypatch.setattr(os, "fork", lambda: forks.append(1) or fork())
    monkeypatch.setattr("spacy_posdar.tagging.workers.usable_cores", lambda: 3)
    posdar("tag", save("in/a.txt", CALL).parent, "-o", "small")
    assert not forks
    monkeypatch.setattr("spacy_posdar.tagging.workers._BYTES_A_WORKER", 10_000)
    posdar("tag", archive, "-o", "out")
    assert len(forks) == 3 and contents("out") == clean_run


def test_only_the_cores_of_the_affinity_count():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        assert usable_cores() == 1
    finally:
        os.sched_setaffinity(0, allowed)


def test_a_dask_cluster_gives_the_same_files_though_a_worker_dies(posdar, archive, clean_run):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **ON_THIS_MACHINE) as cluster,
        ThreadPoolExecutor() as pool,
    ):
        victim = psutil.Process(cluster.workers[0].pid)
        killed = pool.submit(lambda: (wait_until(lambda: any(Path("out").glob("*.jsonl"))), victim.kill()))
        command = ("tag", archive, "-o", "out", "--scheduler", cluster.scheduler_address)
        assert counts(posdar(*command)) == (1200, 0, 0)
        killed.result()
        assert contents("out") == clean_run
        assert counts(posdar(*command)) == (0, 1200, 0)


def test_an_address_without_a_scheduler_gets_one_line(posdar, save):
    dask = pytest.importorskip("dask")
    save("in/a.txt", CALL)
    with socket.socket() as unused, dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}):
        unused.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{unused.getsockname()[1]}", "no-port"):
            (line,) = posdar("tag", "in", "-o", "out", "--scheduler", address, status=1).stderr.splitlines()
            assert line.startswith(f"error: {address}: cannot reach")


def test_a_lost_scheduler_gets_one_line(save, tmp_path):
    pytest.importorskip("distributed")
    save("in/a.txt", CALL)
    start = (
        "import distributed, time\n"
        f"print(distributed.LocalCluster(n_workers=0, **{ON_THIS_MACHINE}).scheduler_address, flush=True)\n"
        "time.sleep(300)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path}
    with subprocess.Popen([sys.executable, "-c", start], **pipes) as scheduler:
        try:
            address = scheduler.stdout.readline().strip()
            arguments = ["tag", "in", "-o", "out", "--scheduler", address]
            patience = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
            command = subprocess.Popen(
                [sys.executable, "-m", "spacy_posdar", *arguments], env=patience, **pipes
            )
            assert "no workers yet" in command.stderr.readline()
            time.sleep(0.5)
        finally:
            scheduler.kill()
    try:
        said = command.communicate(timeout=60)[1]
    finally:
        command.kill()
    assert said.startswith(f"error: {address}: the scheduler was lost") and said.count("\n") == 1, said
    assert command.returncode == 1
