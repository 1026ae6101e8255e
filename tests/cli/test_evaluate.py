import json

import pytest

TABLE = """speaker,text,label,index,responds_to
Ann,Do you live in town?,ask,a,
Bo,No.,reply,b,a
Bo,I moved out last year.,tell,c,
Ann,Uh-huh.,hear,d,c
"""


def figures(result):
    scores = json.loads(result.stdout)
    return scores["rows"], scores["accuracy"], scores["dser"], scores["links"] and scores["links"]["f"]


def test_excerpts_are_scored_from_raw_turns(posdar, save, excerpt, linking):
    save("dev.jsonl", f"{excerpt}\n{excerpt}\n")
    assert figures(posdar("evaluate", "dev.jsonl", "-m", linking, "--json")) == (8, 1, 0, 1)
    shown = posdar("evaluate", "dev.jsonl", "-m", linking).stdout
    assert "(DSER) 0.000" in shown and "links 4   precision 1.000   recall 1.000" in shown
    given = posdar("evaluate", "dev.jsonl", "-m", linking, "--json", "--segment", "lines")
    assert figures(given)[::2] == (8, None)


def test_a_table_is_scored_from_its_joined_rows_when_asked(posdar, save, linking):
    command = ("evaluate", "t.csv", "-m", linking, "--json", "--segment", "auto")
    save("t.csv", TABLE)
    assert figures(posdar(*command)) == (4, 1, 0, 1)
    # The model's longer piece covers Bo's one row, and does not respond.
    save(
        "t.csv",
        TABLE.replace(
            "No.,reply,b,a\nBo,I moved out last year.,tell,c,", "No. I moved out last year.,reply,c,a"
        ),
    )
    assert figures(posdar(*command)) == pytest.approx((3, 2 / 3, 1 / 3, 2 / 3))


def test_a_model_without_links_gets_no_link_score(posdar, save):
    save("t.csv", TABLE.replace("tell", "inform"))
    assert figures(posdar("evaluate", "t.csv", "-m", "meeting", "--json"))[2:] == (None, None)


def test_a_bad_link_or_excerpt_is_named(posdar, save, excerpt):
    save("t.csv", TABLE.replace("d,c", "d,z"))
    assert "responds_to is 'z'" in posdar("evaluate", "t.csv", status=1).stderr
    save("dev.jsonl", f"{excerpt}\n{{")
    assert "dev.jsonl, line 2" in posdar("evaluate", "dev.jsonl", status=1).stderr
