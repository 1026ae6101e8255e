// Draw the page from the state, and join the controls to it.
const VIEWS = {
  talk: () => (state.dialogue === null ? overview() : conversation(dialogues[state.dialogue])),
  questions: questionList,
  actions: actionList,
  speakers: speakerTable,
};

function drawTabs() {
  const unanswered = sum(itemsOf("questions"), (item) => item.unanswered);
  const titles = {
    talk: state.dialogue === null ? "Dialogues" : "Conversation",
    questions: ["Questions ", unanswered > 0 && span("flag", `${number(unanswered)} unanswered`)],
    actions: "Actions",
    speakers: "Speakers",
  };
  // A user's own labels are in no group, so they make no lists.
  const has = (group) => labels.some((label) => label.group === group);
  const offered = { talk: true, questions: has("question"), actions: has("action"), speakers: true };
  ui.tabs.replaceChildren(...Object.keys(VIEWS).filter((view) => offered[view]).map((view) =>
    button({ id: `view ${view}`, ariaCurrent: view === state.view ? "page" : null, onclick: () => go({ view }) }, titles[view])));
}

function drawStatus() {
  const filters = describeFilters(), some = scope(), several = dialogues.length > 1;
  const part = (count, total) => (filters.length ? `${number(count)} of ${number(total)}` : number(total));
  const said = `${part(sum(some, (dialogue) => dialogue.matching.length), sum(some, (dialogue) => dialogue.rows.length))} utterances`;
  const where = state.dialogue === null
    ? ` in ${part(sum(some, (dialogue) => dialogue.matching.length > 0), some.length)} dialogues`
    : several ? ` in ${some[0].id}` : "";
  ui.shown.textContent = [said + where, ...filters].join(" · ");
  ui.reset.hidden = !filters.length;
  ui.around.hidden = !filters.length || state.dialogue === null || state.view !== "talk";
  ui.picker.hidden = !several;
  ui.all.hidden = !several || state.dialogue === null;
  dialogues.forEach(({ id, matching, rows }, place) => {
    ui.picker.options[place + 1].text = `${id} (${part(matching.length, rows.length)})`;
  });
  ui.picker.selectedIndex = (state.dialogue ?? -1) + 1;
}

function draw() {
  const focused = document.activeElement.id;
  drawFilters(applyFilters());
  drawTabs();
  drawStatus();
  ui.main.replaceChildren(make("div", {}, VIEWS[state.view]()));
  // The control in use may have been made anew.
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

ui.picker.append(new Option(`All ${number(dialogues.length)} dialogues`));
for (const { id } of dialogues) ui.picker.append(new Option(id));
ui.picker.onchange = () => go({ dialogue: ui.picker.selectedIndex ? ui.picker.selectedIndex - 1 : null });
ui.all.onclick = () => go({ dialogue: null });
ui.search.oninput = () => change({ search: ui.search.value });
for (const name of ["least", "most"]) ui[name].oninput = () => change({ [name]: ui[name].valueAsNumber });
ui.context.onchange = () => change({ context: ui.context.checked });
ui.reset.onclick = () => change(NO_FILTERS);
ui.skip.onclick = () => ui.main.focus({ preventScroll: true });

const narrow = matchMedia("(max-width: 760px)");
(narrow.onchange = () => { ui.filters.open = !narrow.matches; })();
new ResizeObserver(() => document.documentElement.style.setProperty("--head", `${ui.head.offsetHeight}px`)).observe(ui.head);
if (window === top) history.scrollRestoration = "manual";
addEventListener("scrollend", () => remember("replaceState"));
addEventListener("popstate", restore);
restore();
