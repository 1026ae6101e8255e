// Each speaker's acts along one conversation. It is one control: a pointer or the arrow keys pick an utterance.
const MIN_BAR_WIDTH = 5;
const laneWatcher = new ResizeObserver(([entry]) => entry.target.paint());

function timeline(dialogue) {
  const { rows, matching } = dialogue, spoken = groupBy(matching, (row) => row.speaker);
  const caption = make("p", { className: "caption" }, "Pick a place to go there, or use ← → and Enter.");
  const lanes = make("div", { id: "lanes", role: "slider", tabIndex: 0, ariaLabel: "Acts along the conversation" });
  const canvases = new Map();
  let picked = 0;

  function pick(place) {
    const row = matching[picked = Math.min(Math.max(place, 0), matching.length - 1)];
    lanes.ariaValueNow = picked + 1;
    caption.textContent = lanes.ariaValueText = `${placeOf(row)} ${row.speaker}, ${row.label.name}: ${row.text}`;
    lanes.style.setProperty("--at", `${(100 * (row.index + 0.5)) / rows.length}%`);
  }

  for (const [speaker, own] of spoken) {
    const canvas = make("canvas", { role: "img", ariaLabel: `Acts of ${speaker}` });
    const nearest = (event) => {
      const distance = (row) => Math.abs(row.index + 0.5 - (event.offsetX / canvas.clientWidth) * rows.length);
      return own.reduce((best, row) => (distance(row) < distance(best) ? row : best));
    };
    canvas.onclick = (event) => goTo(nearest(event), state.context);
    canvas.onmousemove = (event) => pick(matching.indexOf(nearest(event)));
    canvases.set(canvas, own);
    lanes.append(span("name", speaker), make("div", { className: "lane" }, canvas));
  }
  Object.assign(lanes, { ariaValueMin: 1, ariaValueMax: matching.length, ariaValueNow: 1, onfocus: () => pick(picked) });
  lanes.onkeydown = (event) => {
    const leap = Math.ceil(matching.length / 20);
    const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -leap, PageDown: leap, Home: -Infinity, End: Infinity }[event.key];
    if (event.altKey || event.metaKey || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) pick(picked + step);
    else goTo(matching[picked], state.context);
  };
  const marks = new Set([0, 0.5, 1].map((share) => rows[Math.round(share * (rows.length - 1))]));
  lanes.append(make("div", { className: "axis" }, [...marks].map((row) => span("", placeOf(row)))));
  lanes.classList.toggle("crowded", spoken.size > 8);
  lanes.paint = () => paintLanes(canvases, rows.length);
  laneWatcher.disconnect();
  laneWatcher.observe(lanes);
  return make("section", { className: "timeline" }, lanes, caption);
}

// A bar stands for one utterance or, where those would be too thin to see, stacks the acts of several.
function paintLanes(canvases, length) {
  const [{ clientWidth: width, clientHeight: height }] = canvases.keys();
  if (!width) return;
  const perBar = Math.ceil((length * MIN_BAR_WIDTH) / width), step = (width * devicePixelRatio * perBar) / length;
  for (const [canvas, own] of canvases) {
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    for (const [place, bar] of groupBy(own, (row) => Math.floor(row.index / perBar))) {
      const left = Math.round(place * step), right = Math.round((place + 1) * step) - 1;
      // The square root keeps a lone remark visible beside a speech.
      const each = (canvas.height * Math.sqrt(bar.length / perBar)) / bar.length;
      let top = canvas.height;
      for (const [label, like] of groupBy(bar, (row) => row.label)) {
        pen.fillStyle = label.colour;
        pen.fillRect(left, (top -= each * like.length), right - left, each * like.length);
      }
    }
  }
}
