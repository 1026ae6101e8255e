// The questions with their answers, and the requests and commitments with their replies.
const NO_LINKS = "No links are known for these acts, so the page cannot tell what got a reply.";
const itemsOf = (kind, some = scope()) => some.flatMap((dialogue) => dialogue[kind]).filter(itemMatches);
const quote = (rows) => rows.map((row, place) =>
  (place && row.index > rows[place - 1].index + 1 ? "… " : "") + row.text).join(" ");

// "I'll do that." means little without the last thing of any length that was said before it.
const SHORT_WORDS = { questions: 5, actions: 8 };
const leadIn = ({ dialogue, index }) => dialogue.rows.slice(Math.max(0, index - 3), index).findLast((row) => row.words > 4);

function listItem(item, list) {
  const { first } = item, lead = sum(item.asked, (row) => row.words) < SHORT_WORDS[state.view] && leadIn(first);
  const node = make("article", { className: "item" },
    make("p", { className: "about" }, span("name", first.speaker), span("act", first.label.name),
      state.dialogue === null && span("faint", first.dialogue.id), contextButton(first)),
    lead && make("p", { className: "lead" }, lead.speaker !== first.speaker && `${lead.speaker}: `, span("", lead.text)),
    make("p", { className: "asked", dir: "auto" }, quote(item.asked)),
    item.replies.map((rows) => make("p", { className: "reply" }, span("name", rows[0].speaker), " ", span("", quote(rows)))));
  Object.assign(node.dataset, { list, place: first.dialogue.place * 2 ** 24 + first.index });
  return coloured(node, first.label);
}

// A heading that folds its items. Those that start folded are only made when opened.
function section(title, items, openAtFirst = true) {
  if (!items.length) return null;
  const name = `${state.view} ${title}`, open = state.opened[name] ?? openAtFirst;
  const toggle = () => change({ opened: { ...state.opened, [name]: !open } });
  const heading = button({ id: name, ariaExpanded: open, onclick: toggle }, `${title} (${number(items.length)})`);
  return make("section", { className: "list", ariaLabel: title },
    make("h2", {}, heading), open && inBlocks(items.map((item) => listItem(item, title))));
}

function list(kind, titles, titleOf) {
  const items = itemsOf(kind), parts = groupBy(items, (item) => (item.routine ? "Routine" : titleOf(item)));
  return [
    scope().some((dialogue) => !dialogue.linked) && note(NO_LINKS),
    ...titles.map((title) => section(title, parts.get(title) ?? [])),
    section("Routine", parts.get("Routine") ?? [], false),
    !items.length && note(`No ${kind} to show.`),
  ];
}

const questionList = () => list("questions", ["Unanswered", "Answered", "Asked"],
  (item) => (item.unanswered ? "Unanswered" : item.replies.length ? "Answered" : "Asked"));

const ACTION_TITLES = { commitment: "Commitments", offer: "Offers", suggestion: "Accepted suggestions", suggest: "Accepted suggestions" };
const actionList = () => list("actions", ["Commitments", "Requests", "Offers", "Accepted suggestions"],
  (item) => ACTION_TITLES[item.first.label.name] ?? "Requests");
