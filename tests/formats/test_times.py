import csv
import io

import pytest

from spacy_posdar.formats import read


@pytest.fixture
def timed(save):
    """The (start, end) of each row of a table with these start cells, and the warnings."""

    def timed(*cells, column="start"):
        file, warnings = io.StringIO(), []
        csv.writer(file).writerows([("text", column), *(("Hi", cell) for cell in cells)])
        [dialogue] = read(save("a.csv", file.getvalue()), warn=warnings.append)
        return [turn.time_of(0, 2) for turn in dialogue.turns], warnings

    return timed


@pytest.mark.parametrize(
    "typed",
    [
        *["2m15s", "2 min 15 sec", "2.25 minutes", "135000 ms", "PT2M15S", "2'15\"", "2′15″", "0h 2m 15s"],
        *["[02:15]", "(2:15)", "#00:02:15-0#", "00:02:15:12", "00;02;15;12", "00.02.15", "0 days 00:02:15"],
        "12:02:15 AM",
    ],
)
def test_spellings(timed, typed):
    assert timed(typed) == ([(135, None)], [])


@pytest.mark.parametrize(
    ("column", "typed"),
    [("Start (min)", "2.25"), ("start_ms", "135,000"), ("startMs", "2:15"), ("Start (hh:mm:ss)", "0:02:15")],
)
def test_a_columns_unit_is_for_bare_numbers(timed, column, typed):
    assert timed(typed, column=column) == ([(135, None)], [])


@pytest.mark.parametrize(
    "cells",
    [
        ("2024-03-14 23:59:30", "2024-03-15 00:01:00"),
        ("2024-03-14T10:15:00Z", "2024-03-14T11:16:30+01:00"),
        ("03/04/2024 11:59 AM", "03/04/2024 12:00:30 PM"),
        ("3/12/24, 23:59", "3/13/24, 00:00:30"),
        ("03.04.2024 23:59", "04.04.2024 00:00:30"),
        ("March 3, 2024 at 1:00 pm", "3 Mar 2024 13:01:30"),
        ("1710000000", "1710000090000"),
    ],
)
def test_dates_count_from_the_first(timed, cells):
    assert timed(*cells) == ([(0, None), (90, None)], [])


def test_a_range_and_thousands(timed):
    assert timed("0:01 - 0:04", "1,201.5", "1,203") == ([(1, 4), (1201.5, None), (1203, None)], [])


def test_a_time_may_be_missing(timed):
    assert timed("", "n/a", "-", "NaN") == ([(None, None)] * 4, [])


@pytest.mark.parametrize("typed", ["about 3", "#VALUE!", "-2", "2024-03-14", "inf"])
def test_an_unreadable_time_is_reported_once(timed, typed):
    times, [warning] = timed("1", typed, "soon")
    assert times == [(1, None), (None, None), (None, None)]
    assert f"a.csv, dialogue 'a', row 3: {typed!r} is not a time" in warning


def test_day_and_month_are_not_guessed(timed):
    times, [warning] = timed("03/04/2024 10:00", "04/04/2024 10:00")
    assert times == [(None, None)] * 2
    assert "day or the month" in warning


def test_python_is_warned_by_default(save):
    with pytest.warns(UserWarning, match="'soon' is not a time"):
        read(save("a.jsonl", '{"speaker": "Ann", "text": "Hi", "start": "soon"}'))


@pytest.mark.parametrize(
    ("table", "starts"),
    [
        ("date,time,text\n2025-03-14,18:00,Hi\n2025-03-15,09:00,Yes", [0, 54000]),
        ("Date,Time,Text\n14/03/2025,10:00,Hi\n14/03/2025,10:05,Yes", [0, 300]),
        ("Date,Content\n2025-03-14T10:00:00+01:00,Hi\n2025-03-14T10:05:00+01:00,Yes", [0, 300]),
        ("date,time,text\n2025-03-14,00:10,Hi\n2025-03-14,10:00,Yes", [10, 600]),
        ("date,text\n2025-03-14,Hi\n2025-03-15,Yes", [None, None]),
    ],
)
def test_a_date_in_a_column_of_its_own(save, table, starts):
    assert [turn.start for turn in read(save("a.csv", table))[0].turns] == starts
