// Which utterances match, and the controls that say so.
const FIRST_SPEAKERS = 30;
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase()
  .replace(/[‘’ʼ`]/g, "'").replace(/[“”„]/g, '"').replace(/[‐–—]/g, "-").replace(/\s+/g, " ");

// Marks each row. A count beside a choice is what that choice gives under the other filters.
function applyFilters() {
  const speakersOff = new Set(state.speakersOff), labelsOff = new Set(state.labelsOff), words = fold(state.search).trim();
  const counts = { speakers: new Map(), labels: new Map() };
  const add = (map, key, amount) => map.set(key, (map.get(key) ?? 0) + amount);
  for (const dialogue of dialogues) {
    for (const row of dialogue.rows) {
      const confidence = Math.round((row.confidence ?? 1) * 100), sure = state.least <= confidence && confidence <= state.most;
      const speaker = !speakersOff.has(row.speaker), label = !labelsOff.has(row.label.name);
      row.hasWords = !words || (row.folded ??= fold(row.text)).includes(words);
      row.chosen = speaker && label && sure;
      row.matches = row.chosen && row.hasWords;
      if (state.dialogue !== null && state.dialogue !== dialogue.place) continue;
      add(counts.speakers, row.speaker, label && sure && row.hasWords);
      add(counts.labels, row.label.name, speaker && sure && row.hasWords);
    }
    dialogue.matching = dialogue.rows.filter((row) => row.matches);
  }
  return counts;
}

// An item goes by its own speaker and acts, and the words may be in a reply.
const itemMatches = (item) => item.asked.some((row) => row.chosen)
  && [item.asked, ...item.replies].some((rows) => rows.some((row) => row.hasWords));

function describeFilters() {
  const choice = (name, every, off) => {
    const hidden = new Set(off), on = every.filter((value) => !hidden.has(value));
    return off.length && `${name}: ${on.length <= off.length ? on.join(", ") || "none" : `all but ${off.join(", ")}`}`;
  };
  return [
    state.search.trim() && `words: “${state.search.trim()}”`,
    choice("speakers", everySpeaker, state.speakersOff),
    choice("acts", labels.map((label) => label.name), state.labelsOff),
    (state.least > 0 || state.most < 100) && `confidence: ${state.least}% to ${state.most}%`,
  ].filter(Boolean);
}

// A checkbox that shows or hides `values`, which are among `every`.
function choice(filter, every, values, name, count, kind) {
  const off = values.filter((value) => state[filter].includes(value)).length;
  const without = (some) => some.filter((value) => !values.includes(value));
  const box = make("input", {
    type: "checkbox", id: `${kind} ${name}`, ariaLabel: name, autocomplete: "off",
    checked: !off, indeterminate: off > 0 && off < values.length,
    onchange: () => change({ [filter]: [...without(state[filter]), ...(box.checked ? [] : values)] }),
  });
  const only = button({ id: `only ${kind} ${name}`, ariaLabel: `only ${name}`, onclick: () => change({ [filter]: without(every) }) }, "only");
  return make("div", { className: `choice ${kind}` }, make("label", {}, box, span("name", breakable(name))), span("count", number(count)), only);
}

function drawSpeakerChoices(counts) {
  const spoken = groupBy(scope().flatMap((dialogue) => dialogue.rows), (row) => row.speaker);
  const names = [...spoken.keys()].sort((first, second) => spoken.get(second).length - spoken.get(first).length);
  const listed = state.opened.speakers ? names : names.slice(0, FIRST_SPEAKERS);
  const more = () => change({ opened: { ...state.opened, speakers: true } });
  ui.speakers.replaceChildren(make("div", {},
    listed.map((name) => choice("speakersOff", everySpeaker, [name], name, counts.get(name), "speaker")),
    listed.length < names.length && button({ onclick: more }, `Show all ${number(names.length)}`)));
}

function drawActChoices(counts) {
  const names = (some) => some.map((label) => label.name), lines = [];
  for (const [group, members] of groupBy(labels, (label) => label.group)) {
    const present = members.filter((label) => counts.has(label.name));
    const line = (some, name, kind) => coloured(
      choice("labelsOff", names(labels), names(some), name, sum(some, (label) => counts.get(label.name) ?? 0), kind), some[0]);
    if (group && present.length) lines.push(line(members, group, "group"));
    for (const label of present) {
      lines.push(Object.assign(line([label], label.name, group ? "member" : "label"), { title: label.definition }));
    }
  }
  ui.acts.replaceChildren(make("div", {}, lines));
  const shown = labels.filter((label) => counts.get(label.name) && !state.labelsOff.includes(label.name));
  ui.key.replaceChildren(...shown.map((label) => coloured(span("swatch", `${label.name} ${number(counts.get(label.name))}`), label)));
}

function drawFilters(counts) {
  drawSpeakerChoices(counts.speakers);
  drawActChoices(counts.labels);
  if (ui.search.value !== state.search) ui.search.value = state.search;
  for (const name of ["least", "most"]) {
    ui[name].value = state[name];
    ui[name].nextSibling.value = `${state[name]}%`;
  }
  ui.context.checked = state.context;
}
