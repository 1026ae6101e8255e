// One conversation, an utterance a line.
const contextButton = (row) =>
  button({ className: "place", ariaLabel: `Show ${placeOf(row)} in context`, onclick: () => goTo(row) }, placeOf(row));

function utterance(row, before, filtered) {
  const target = row.dialogue.rows[row.target];
  const about = make("span", { className: "about" },
    make("span", { className: "act", title: row.label.definition }, row.label.name),
    row.confidence !== null && make("span", { className: "faint", title: "confidence" }, percent(row.confidence)),
    target && make("span", { className: "faint", title: target.text }, `↩ ${target.speaker}`),
    row.unanswered && span("flag", "unanswered"));
  const opensTurn = before?.speaker !== row.speaker || before.index !== row.index - 1;
  const node = make("div", { className: `utterance${opensTurn ? " turn" : ""}${row.matches ? "" : " faded"}` },
    opensTurn && span("name", row.speaker),
    make("span", { className: "said" }, span("text", row.text), " ", about),
    filtered ? contextButton(row) : span("place", placeOf(row)));
  node.dataset.place = row.index;
  if (row.index === state.found) Object.assign(node, { className: `${node.className} found`, tabIndex: -1 });
  return coloured(node, row.label);
}

function conversation(dialogue) {
  const rows = state.context ? dialogue.rows : dialogue.matching, filtered = rows.length < dialogue.rows.length;
  return [
    dialogue.matching.length > 0 && timeline(dialogue),
    ...inBlocks(rows.map((row, place) => utterance(row, rows[place - 1], filtered))),
    !rows.length && note(filtered ? "No utterance matches the filters." : "No utterances to show."),
  ];
}
