// The tables of speakers and of dialogues. Their figures are those of `posdar summary`, over what matches the filters.
const MOST_FIELDS = 6;

// A column has a title, a record's `value` to sort by, and perhaps a way to `show` it. The first names the row.
function sortableTable(name, columns, records) {
  const { title: sortedBy, descending } = state.sorts[name] ?? {};
  const sorted = columns.findIndex((column) => column.title === sortedBy);
  const lines = records.map((record) => ({ record, values: columns.map((column) => column.value(record)) }));
  if (columns[sorted]) {
    lines.sort(({ values: { [sorted]: a } }, { values: { [sorted]: b } }) => (a === null) - (b === null)
      || (descending ? -1 : 1) * (typeof a === "string" ? naturally(a, b) : a - b));
  }
  const heads = columns.map(({ title, text }, place) => {
    const sort = { title, descending: place === sorted ? !descending : !text };
    const onclick = () => change({ sorts: { ...state.sorts, [name]: sort } });
    const ariaSort = place === sorted ? (descending ? "descending" : "ascending") : null;
    return make("th", { scope: "col", ariaSort, className: text ? "words" : "" }, button({ id: `${name} ${place}`, onclick }, title));
  });
  const cells = ({ record, values }) => columns.map(({ show, text }, place) => {
    const value = values[place], content = value === null ? "" : show ? show(value, record) : text ? value : number(value);
    return make(place ? "td" : "th", { className: text ? "words" : "", ...(!place && { scope: "row" }) }, content);
  });
  return make("div", { className: "table" }, make("table", { ariaLabel: name },
    make("thead", {}, make("tr", {}, heads)), make("tbody", {}, lines.map((line) => make("tr", {}, cells(line))))));
}

function withShare(count, share, label) {
  const cell = make("span", { className: "share" }, count === null ? percent(share) : [number(count), " ", span("faint", `(${percent(share)})`)]);
  cell.style.setProperty("--share", `${100 * share}%`);
  return label ? coloured(cell, label) : cell;
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b), middle = (sorted.length - 1) / 2;
  return sorted.length ? (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2 : null;
}

// For records with `questions` and `linked`.
function questionColumns(records) {
  const counted = (test) => (record) => (record.linked ? sum(record.questions, test) : null);
  const wait = (record) => median(record.questions.map((item) => item.seconds).filter((seconds) => seconds !== null));
  return [
    { title: "Questions asked", value: counted((item) => item.unanswered || item.replies.length > 0) },
    { title: "Unanswered", value: counted((item) => item.unanswered) },
    { title: "Median wait", value: wait, show: (seconds) => (seconds < 60 ? `${seconds.toFixed(1)} s` : clock(seconds)) },
  ].filter((column) => records.some((record) => column.value(record) !== null));
}

function speakerTable() {
  const partOf = (label) => (state.byLabel ? label.name : label.group ?? label.name);
  const matching = scope().flatMap((dialogue) => dialogue.matching);
  const asked = groupBy(itemsOf("questions"), (item) => item.first.speaker);
  const wordsIn = new Map(scope().map((dialogue) => [dialogue, sum(dialogue.rows, (row) => row.words)]));
  const records = [...groupBy(matching, (row) => row.speaker)].map(([name, rows]) => {
    const present = [...new Set(rows.map((row) => row.dialogue))], words = sum(rows, (row) => row.words);
    return {
      name, rows, words, share: words / (sum(present, (dialogue) => wordsIn.get(dialogue)) || 1),
      parts: groupBy(rows, (row) => partOf(row.label)),
      questions: asked.get(name) ?? [], linked: present.every((dialogue) => dialogue.linked),
    };
  }).sort((first, second) => second.words - first.words);
  if (!records.length) return [note("No speakers to show.")];
  const used = new Set(matching.map((row) => row.label));
  const parts = [...groupBy(labels.filter((label) => used.has(label)), partOf)].map(([title, [label]]) => ({
    title, value: (record) => record.parts.get(title)?.length ?? 0,
    show: (count, record) => (count ? withShare(count, count / record.rows.length, label) : span("faint", "0")),
  }));
  const name = { title: "Speaker", text: true, value: (record) => record.name };
  const box = make("input", { type: "checkbox", id: "by label", checked: state.byLabel, onchange: () => change({ byLabel: box.checked }) });
  return [
    make("h2", {}, "Talk and questions"),
    sortableTable("Talk and questions", [
      name,
      { title: "Utterances", value: (record) => record.rows.length },
      { title: "Words", value: (record) => record.words },
      { title: "Talk share", value: (record) => record.share, show: (share) => withShare(null, share) },
      ...questionColumns(records),
    ], records),
    make("h2", {}, "Each speaker's acts",
      labels.some((label) => label.group) && make("label", { className: "setting" }, box, " Show each label")),
    sortableTable("Each speaker's acts", [name, ...parts], records),
  ];
}

function overview() {
  const filtered = describeFilters().length > 0;
  const records = dialogues.filter((dialogue) => !filtered || dialogue.matching.length).map((dialogue) => (
    { dialogue, linked: dialogue.linked, questions: itemsOf("questions", [dialogue]) }));
  if (!records.length) return [note(filtered ? "No dialogue matches the filters." : "No dialogues to show.")];
  const fields = [...new Set(dialogues.flatMap((dialogue) => [...dialogue.fields.keys()]))].slice(0, MOST_FIELDS);
  const open = (id, { dialogue }) => button({ className: "link", dir: "auto", onclick: () => go({ dialogue: dialogue.place }) }, id);
  return [sortableTable("Dialogues", [
    { title: "Dialogue", text: true, value: ({ dialogue }) => dialogue.id, show: open },
    ...fields.map((title) => ({ title, text: true, value: ({ dialogue }) => dialogue.fields.get(title) ?? null })),
    { title: "Speakers", value: ({ dialogue }) => dialogue.speakers.length },
    { title: "Utterances", value: ({ dialogue }) => dialogue.rows.length },
    { title: "Matching", value: ({ dialogue }) => dialogue.matching.length },
    { title: "Actions", value: ({ dialogue }) => sum(itemsOf("actions", [dialogue]), (item) => !item.routine) },
    ...questionColumns(records),
  ], records)];
}
