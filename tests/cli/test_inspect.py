import subprocess
import sys

VISIT = "Date: 3 March\n\nDoctor: Take (coughs) these.\nAspirin: Twice a day.\nPatient: OK.\n"


def rows(output):
    return [" ".join(line.split()) for line in output.splitlines()]


def test_shows_speakers_turns_what_was_set_aside_and_doubts(posdar, save):
    shown = rows(posdar("inspect", save("visit.txt", VISIT)).stdout)
    assert shown[0] == "Format: text"
    assert {"Doctor turns: 1 words: 2", "Aspirin Twice a day."} <= set(shown)
    assert {"line 1 in the header Date: 3 March", "line 3 a sound (coughs)"} <= set(shown)
    assert "line 4: 'Aspirin'" in shown[-1]


def test_speakers_settle_a_doubt(posdar, save):
    shown = rows(posdar("inspect", save("visit.txt", VISIT), "--speakers", "Doctor, Patient").stdout)
    assert "Doctor Aspirin: Twice a day." in shown
    assert "Doubts" not in shown


def test_shows_a_tables_columns(posdar):
    table = "Spkr,Content,StTime,queue\nAnn,Hi\x1b[2J,65,billing\n"
    shown = rows(posdar("inspect", "-", input=table).stdout)
    assert {"Format: csv", "speaker Spkr", "start StTime", "queue", "00:01:05 Ann Hi\\x1b[2J"} <= set(shown)


def test_bad_input_is_one_line(posdar, save, tmp_path):
    assert "a.docx: not a Word document" in posdar("inspect", save("a.docx", "Hi."), status=1).stderr
    assert "a folder" in posdar("inspect", tmp_path, status=1).stderr


def test_loads_no_model(save):
    command = [sys.executable, "-X", "importtime", "-m", "spacy_posdar", "inspect", save("visit.txt", VISIT)]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {"spacy", "torch"} & {line.split("|")[-1].strip() for line in imports.splitlines()}
