// All that decides what is shown. The controls are set from it, and the browser's history keeps it.
const NO_FILTERS = { search: "", least: 0, most: 100, speakersOff: [], labelsOff: [], context: false };
// `dialogue` is a place in `dialogues`, or null for all of them. `found` is the index of an utterance that was gone to.
const FIRST_STATE = {
  ...NO_FILTERS, dialogue: dialogues.length === 1 ? 0 : null, view: "talk", found: null,
  sorts: {}, opened: {}, byLabel: false, scroll: 0,
};
let state = FIRST_STATE;

const scope = () => (state.dialogue === null ? dialogues : [dialogues[state.dialogue]]);

function remember(method) {
  if (window !== top) return; // In a notebook, the history is the notebook's.
  try {
    history[method]({ ...state, scroll: scrollY }, "");
  } catch {
    // Safari refuses more than 100 calls in 10 seconds, which a dragged slider can make.
  }
}

// Change a filter or a setting, and keep the reader's place.
function change(changes) {
  state = { ...state, ...changes };
  keepingPlace(draw);
  remember("replaceState");
}

// Go to another dialogue, view or utterance. Back returns from there.
function go(changes) {
  remember("replaceState");
  state = { ...state, found: null, context: false, ...changes };
  draw();
  scrollTo(0, 0);
  const found = laidOut(ui.main.querySelector(".found"));
  found?.scrollIntoView({ block: "center" });
  found?.focus({ preventScroll: true });
  remember("pushState");
}

const goTo = (row, context = true) => go({ dialogue: row.dialogue.place, view: "talk", found: row.index, context });

function restore() {
  state = { ...FIRST_STATE, ...history.state };
  if (!dialogues[state.dialogue]) state.dialogue = FIRST_STATE.dialogue; // The file has been written again.
  draw();
  scrollTo(0, state.scroll);
}

// The first utterance or item in view stays where it is. If it is filtered out, the next takes its place.
function keepingPlace(redraw) {
  const placed = () => [...ui.main.querySelectorAll("[data-place]")];
  const edge = Math.max(0, ui.head.getBoundingClientRect().bottom);
  const below = (node) => (node.closest(".block") ?? node).getBoundingClientRect().bottom > edge
    && node.getBoundingClientRect().bottom > edge;
  const before = placed(), anchor = before.find(below), offset = anchor?.getBoundingClientRect().top;
  const scrolledPast = anchor && (anchor !== before[0] || offset < edge);
  redraw();
  if (!scrolledPast) return;
  const after = placed().filter((node) => node.dataset.list === anchor.dataset.list);
  const heir = after.find((node) => +node.dataset.place >= +anchor.dataset.place) ?? after.at(-1);
  if (heir) scrollBy(0, laidOut(heir).getBoundingClientRect().top - offset);
}
