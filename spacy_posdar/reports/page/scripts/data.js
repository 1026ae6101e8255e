// The dialogues as objects. data.py packs them.
const { labels, dialogues } = JSON.parse(ui.data.textContent);
const labelByNumber = new Map(labels.map((label) => [label.number, label]));

dialogues.sort((first, second) => naturally(first.id, second.id));
dialogues.forEach((dialogue, place) => {
  dialogue.place = place;
  dialogue.fields = new Map(dialogue.fields);
  dialogue.speakers = dialogue.speakers.map((name) => name ?? "Unnamed");
  const rows = dialogue.rows = dialogue.rows.map(([speaker, label, confidence, start, target, text], index) => ({
    dialogue, index, confidence, start, target, text,
    speaker: dialogue.speakers[speaker], label: labelByNumber.get(label), words: text.match(/\S+/g)?.length ?? 0,
  }));
  for (const kind of ["questions", "actions"]) {
    dialogue[kind] = dialogue[kind].map(([asked, replies, routine, seconds]) => ({
      routine, seconds, first: rows[asked[0]],
      asked: asked.map((index) => rows[index]),
      replies: replies.map((quote) => quote.map((index) => rows[index])),
      unanswered: kind === "questions" && dialogue.linked && !routine && !replies.length,
    }));
  }
  for (const question of dialogue.questions) question.asked.at(-1).unanswered = question.unanswered;
});
const everySpeaker = [...new Set(dialogues.flatMap((dialogue) => dialogue.speakers))];

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) (groups.get(key(item)) ?? groups.set(key(item), []).get(key(item))).push(item);
  return groups;
}
