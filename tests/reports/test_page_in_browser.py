import re
import shutil

import pytest

from spacy_posdar import summarise
from spacy_posdar.reports import Page
from spacy_posdar.reports.output import write

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

CALL = [
    ("Ann", "Is the bike ready?", "yes_no_question", 0.9),
    ("Bo", "Yes.", "yes_answer", 0.8),
    ("Bo", "We fixed the brakes.", "statement", 0.6),
    ("Ann", "What does it cost?", "wh_question", 0.3),
]
TEXTS = [text for _, text, _, _ in CALL]
NAMES = [f"SPEAKER_OF_THE_MEETING_{number:02}" for number in range(20)]
PHONE = {"width": 375, "height": 700}
A4 = {"width": 718, "height": 1047}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def tab(browser):
    """An offline tab. The test fails if the page reports an error or asks for anything."""
    tab = browser.new_page(offline=True)
    faults = []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("request", lambda request: request.url.endswith("/page.html") or faults.append(request.url))
    yield tab
    tab.close()
    assert faults == []


@pytest.fixture
def show(tab, tmp_path):
    def show(*results):
        write(results, "html", tmp_path / "page.html")
        tab.goto((tmp_path / "page.html").as_uri())
        return tab.locator(".utterance .text")

    return show


@pytest.fixture(scope="module")
def meeting(tagged):
    """20 speakers. Every third utterance is a question, and one in two of those is answered."""
    acts = ["wh_question", "statement", "opinion"]
    texts = [
        "Why did the build fail on server {}?",
        "The disk of server {} was full.",
        "I don’t like server {}.",
    ]
    meeting = tagged("board", [(NAMES[n % 20], texts[n % 3].format(n), acts[n % 3], 0.9) for n in range(300)])
    meeting.linked = True
    for place in range(1, 300, 6):
        meeting.utterances[place].responds_to = place - 1
    return meeting


@pytest.fixture(scope="module")
def calls(tagged):
    """300 calls, in the order of a sorted folder. The refund comes up in each hundredth."""
    calls = []
    for number in sorted(range(1, 301), key=str):
        more = [("Bo", f"Refund {number} is paid.", "statement", 0.9)] * (number % 100 == 0) * (number // 100)
        calls.append(call := tagged(f"call {number}", CALL + more))
        call.linked, call.utterances[1].responds_to, call.fields = True, 0, {"agent_id": f"a{number % 7}"}
    return calls


def view(tab, name):
    tab.locator("nav button", has_text=name).click()


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).first.click()


def table(tab, name):
    """Each row as a dict, by the columns' titles."""
    cells = "table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent))"
    titles, *rows = tab.locator(f'table[aria-label="{name}"]').evaluate(cells)
    return [dict(zip(titles, row)) for row in rows]


def counts(tab, kind):
    pairs = (
        "lines => lines.map(line => ['.name', '.count'].map(part => line.querySelector(part).textContent))"
    )
    return dict(tab.locator(f".choice.{kind}").evaluate_all(pairs))


def test_filters_combine_and_the_counts_follow_them(show, tab, tagged):
    texts = show(tagged("call", CALL))
    expect(texts).to_have_text(TEXTS)
    tab.get_by_role("checkbox", name="Bo").uncheck()
    expect(texts).to_have_text([TEXTS[0], TEXTS[3]])
    assert counts(tab, "group") == {"statement": "0", "question": "2", "answer": "0"}
    tab.get_by_role("checkbox", name="wh_question").uncheck()
    expect(texts).to_have_text([TEXTS[0]])
    assert counts(tab, "speaker") == {"Ann": "1", "Bo": "2"}
    expect(tab.locator("#shown")).to_have_text(
        "1 of 4 utterances · speakers: Ann · acts: all but wh_question"
    )
    press(tab, "Clear filters")
    press(tab, "only question")
    expect(texts).to_have_text([TEXTS[0], TEXTS[3]])
    press(tab, "Clear filters")
    tab.locator("#least").fill("60")
    expect(texts).to_have_text(TEXTS[:3])
    tab.locator("#most").fill("85")
    expect(texts).to_have_text(TEXTS[1:3])


def test_search_is_the_first_tab_stop_and_ignores_case_accents_and_quote_style(show, tab, tagged):
    said = ["I don’t know.", "I don't mind the CAFÉ.", "Dont."]
    texts = show(tagged("call", [("Ann", text, "statement", 1.0) for text in said]))
    tab.keyboard.press("Tab")
    tab.keyboard.type("don't")
    expect(texts).to_have_text(said[:2])
    tab.get_by_role("searchbox").fill("don’t mind the cafe")
    expect(texts).to_have_text(said[1:2])


def test_lists_pair_what_was_asked_with_the_reply_and_fold_routine_talk(show, tab, tagged):
    said = [
        ("Ann", "Let me share my screen.", "commitment"),
        ("Ann", "When does the lease end?", "wh_question"),
        ("Bo", "In March.", "statement"),
        ("Bo", "Who pays for the new roof?", "wh_question"),
        ("Ann", "Bo, please send the contract to the landlord by Friday.", "directive"),
        ("Bo", "Sure.", "agreement"),
        ("Ann", "Any other questions?", "yes_no_question"),
    ]
    call = tagged("call", [(*act, 0.9) for act in said])
    call.linked, call.utterances[2].responds_to, call.utterances[5].responds_to = True, 1, 4
    show(call)
    view(tab, "Questions 1 unanswered")
    expect(tab.locator("main h2")).to_have_text(["Unanswered (1)", "Answered (1)", "Routine (1)"])
    expect(tab.locator(".asked")).to_have_text([said[3][1], said[1][1]])
    expect(tab.locator(".reply")).to_contain_text(["Bo In March."])
    view(tab, "Actions")
    expect(tab.locator(".asked")).to_have_text([said[4][1]])
    expect(tab.locator(".reply")).to_have_text("Bo Sure.")
    press(tab, "Routine (1)")
    expect(tab.locator(".asked")).to_have_text([said[4][1], said[0][1]])
    press(tab, "Show 0:20 in context")
    expect(tab.locator(".found .text")).to_have_text(said[4][1])


def test_without_links_no_question_is_called_unanswered(show, tab, tagged):
    show(tagged("call", CALL))
    view(tab, "Questions")
    expect(tab.locator("main")).to_contain_text("No links are known")
    expect(tab.locator("main h2")).to_have_text(["Asked (2)"])


def test_the_speakers_figures_are_written_out_and_equal_the_summary(show, tab, meeting):
    show(meeting)
    view(tab, "Speakers")
    talk = {row["Speaker"]: row for row in table(tab, "Talk and questions")}
    acts = {row["Speaker"]: row for row in table(tab, "Each speaker's acts")}
    assert len(talk) == 20
    for row in summarise(meeting):
        wait = row["median_seconds_to_answer"]
        assert talk[row["speaker"]] == {
            "Speaker": row["speaker"],
            "Utterances": str(row["utterances"]),
            "Words": str(row["words"]),
            "Talk share": f"{row['talk_share']:.0%}",
            "Questions asked": str(row["questions_asked"]),
            "Unanswered": str(row["questions_unanswered"]),
            "Median wait": "" if wait is None else f"{wait} s",
        }
        assert (
            acts[row["speaker"]]["statement"]
            == f"{row['statement_group']} ({row['statement_group_share']:.0%})"
        )


def test_a_filter_keeps_the_place_and_a_result_opens_in_context(show, tab, meeting):
    texts = show(meeting)
    line = tab.locator('.utterance[data-place="200"]')
    line.evaluate("node => node.scrollIntoView()")
    top = line.bounding_box()["y"]
    press(tab, "only opinion")
    expect(texts).to_have_count(100)
    assert line.bounding_box()["y"] == pytest.approx(top, abs=45)
    line.get_by_role("button").click()
    expect(texts).to_have_count(300)
    expect(tab.locator(".found")).to_be_in_viewport()
    expect(tab.locator(".found")).to_contain_text("server 200.")
    expect(tab.locator(".faded")).to_have_count(200)
    tab.go_back()
    expect(texts).to_have_count(100)
    expect(line).to_be_in_viewport()


def test_the_timeline_shows_every_speaker_and_takes_the_keyboard(show, tab, meeting):
    show(meeting)
    boxes = tab.locator("canvas").evaluate_all(
        "lanes => lanes.map(lane => lane.getBoundingClientRect().bottom)"
    )
    assert len(boxes) == 20 and max(boxes) < tab.viewport_size["height"]
    tab.get_by_role("slider", name="Acts along the conversation").focus()
    for key in ("End", "ArrowLeft", "ArrowLeft"):
        tab.keyboard.press(key)
    expect(tab.locator(".caption")).to_contain_text("server 297?")
    tab.keyboard.press("Enter")
    expect(tab.locator(".found")).to_contain_text("server 297?")
    expect(tab.locator(".found")).to_be_in_viewport()
    expect(tab.locator(".found")).to_be_focused()


def test_a_lane_has_its_speakers_acts_in_their_colours(show, tab, tagged):
    show(tagged("call", CALL))
    colours = tab.locator(".said").evaluate_all(
        "nodes => nodes.map(node => getComputedStyle(node).borderLeftColor)"
    )
    assert len(set(colours)) == 4
    lane = tab.get_by_role("img", name="Acts of Bo")
    expect(lane).to_have_attribute("width", re.compile(r"\d"))
    dots = lane.evaluate(
        "lane => [1, 3, 5, 7].map(n => [...lane.getContext('2d').getImageData(lane.width * n / 8, 0, 1, 1).data])"
    )
    assert [f"rgb{tuple(dot[:3])}" if dot[3] else None for dot in dots] == [None, *colours[1:3], None]


def test_a_click_on_a_lane_goes_there_among_2500_utterances(show, tab, tagged):
    expect(show(tagged("long", CALL * 625))).to_have_count(2500)
    lane = tab.locator("canvas").first
    lane.click(position={"x": lane.bounding_box()["width"] * 0.8, "y": 5})
    expect(tab.locator(".found")).to_be_in_viewport()
    assert tab.locator(".found .place").inner_text().startswith("2:4")  # utterance 2,000 starts at 2:46:40


def test_on_a_phone_names_are_whole_and_every_control_shows(show, tab, meeting):
    tab.set_viewport_size(PHONE)
    show(meeting)
    tab.get_by_text("Filters", exact=True).click()
    faults = """() => [
        ...[...document.querySelectorAll(".name, th")].filter(node => node.scrollWidth > node.clientWidth + 1),
        ...[...document.querySelectorAll(".choice button")]
            .filter(node => !node.checkVisibility({ opacityProperty: true })),
        ...(document.documentElement.scrollWidth > innerWidth ? [document.body] : []),
    ].map(node => node.textContent.slice(0, 40))"""
    for name in ("Conversation", "Questions", "Speakers"):
        view(tab, name)
        assert tab.evaluate(faults) == []


def test_print_holds_all_that_is_shown_with_the_key_and_the_filters(show, tab, meeting):
    show(meeting)
    tab.get_by_role("searchbox").fill("disk")
    tab.set_viewport_size(A4)
    tab.emulate_media(media="print")
    expect(tab.locator("#key")).to_have_text("statement 100", use_inner_text=True)
    expect(tab.locator("#key")).to_be_visible()
    expect(tab.get_by_text("100 of 300 utterances · words: “disk”")).to_be_visible()
    last = tab.locator(".utterance").last.bounding_box()
    pages = len(re.findall(rb"/Type /Page\b", tab.pdf(format="A4")))
    assert pages >= last["y"] / 1123 > 2  # A4 is 1,123 pixels tall


def test_the_overview_sorts_and_shows_which_of_300_calls_match(show, tab, calls):
    show(*calls)
    assert [row["Dialogue"] for row in table(tab, "Dialogues")] == [f"call {n}" for n in range(1, 301)]
    assert tab.locator("option").nth(2).text_content() == "call 2 (4)"
    press(tab, "agent_id")
    assert table(tab, "Dialogues")[0] == {
        "Dialogue": "call 7", "agent_id": "a0", "Speakers": "2", "Utterances": "4", "Matching": "4",
        "Actions": "0", "Questions asked": "2", "Unanswered": "1", "Median wait": "1.0 s",
    }  # fmt: skip
    tab.get_by_role("searchbox").fill("refund")
    press(tab, "Matching")
    matching = [(row["Dialogue"], row["Matching"]) for row in table(tab, "Dialogues")]
    assert matching == [("call 300", "3"), ("call 200", "2"), ("call 100", "1")]
    expect(tab.locator("#shown")).to_contain_text("in 3 of 300 dialogues")


def test_filters_outlast_a_change_of_dialogue_and_back_restores_all(show, tab, calls, tmp_path):
    texts = show(*calls)
    picker = tab.locator("#picker")
    picker.select_option(index=100)
    press(tab, "only Bo")
    tab.locator("#least").fill("70")
    picker.select_option(index=200)
    expected = ["Yes.", "Refund 200 is paid.", "Refund 200 is paid."]
    expect(texts).to_have_text(expected)
    (tmp_path / "other").mkdir()
    (tmp_path / "other/page.html").write_text("<p>Elsewhere")
    tab.goto((tmp_path / "other/page.html").as_uri())
    tab.go_back()
    expect(texts).to_have_text(expected)
    expect(picker).to_have_value("call 200 (3 of 6)")
    expect(tab.locator("#least")).to_have_value("70")
    expect(tab.get_by_role("checkbox", name="Ann")).not_to_be_checked()
    tab.go_back()
    expect(texts).to_have_text(["Yes.", "Refund 100 is paid."])
    expect(picker).to_have_value("call 100 (2 of 5)")


def test_own_labels_and_empty_dialogues_have_a_page(show, tab, tagged):
    texts = show(tagged("memo", [(None, "Buy milk.", "TODO", None)]), tagged("void", []))
    expect(tab.get_by_role("navigation").get_by_role("button")).to_have_text(["Dialogues", "Speakers"])
    press(tab, "memo")
    expect(texts).to_have_text(["Buy milk."])
    view(tab, "Speakers")
    assert table(tab, "Each speaker's acts") == [{"Speaker": "Unnamed", "TODO": "1 (100%)"}]
    tab.get_by_role("combobox").select_option(label="void (0)")
    view(tab, "Conversation")
    expect(tab.locator("main")).to_have_text("No utterances to show.")


def test_markup_stays_text(show, tab, tagged):
    markup = "</script></title><!-- <img src=x onerror=console.error(1)> &amp; $data"
    texts = show(tagged(markup, [(markup, markup, markup, 0.5), (markup, markup, "wh_question", 0.5)]))
    expect(texts).to_have_text([markup] * 2)
    for place in ("h1", ".utterance .name", ".utterance .act"):
        expect(tab.locator(place).first).to_have_text(markup)
    for name in ("Questions", "Speakers"):
        view(tab, name)
        expect(tab.locator("main")).to_contain_text(markup)
        assert tab.locator("img").count() == 0


def test_in_a_notebook_the_page_and_its_host_keep_their_own_styles(tab, tagged, tmp_path):
    write([tagged("call", CALL)], "html", tmp_path / "page.html")
    shown = Page((tmp_path / "page.html").read_text("utf-8"))._repr_html_()
    tab.set_content(f"<style>.text {{ display: none }}</style>{shown}{shown}")
    first, second = (tab.locator("iframe").nth(place).content_frame for place in (0, 1))
    first.get_by_role("checkbox", name="Ann").uncheck()
    expect(first.locator(".text:visible")).to_have_text(TEXTS[1:3])
    first.get_by_role("button", name="Speakers").click()
    expect(first.locator("tbody th")).to_have_text(["Bo", "Bo"])
    expect(second.locator(".text")).to_have_text(TEXTS)
    assert tab.evaluate("getComputedStyle(document.body).display") == "block"
