// Making elements and writing figures. Users' text enters the page only as text nodes and attributes.
const ui = Object.fromEntries([...document.querySelectorAll("[id]")].map((node) => [node.id, node]));

function make(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child || child === 0) node.append(child);
  return node;
}

const span = (className, ...children) => make("span", { className, dir: "auto" }, ...children);
const button = (properties, ...children) => make("button", { type: "button", ...properties }, ...children);
const breakable = (name) => name.split(/(?<=_)/).flatMap((part) => [part, make("wbr")]);
const note = (text) => make("p", { className: "note" }, text);

function coloured(node, label) {
  node.style.setProperty("--colour", label.colour);
  return node;
}

// The browser lays out only the blocks in view, which keeps very long lists quick.
function inBlocks(nodes) {
  if (nodes.length <= 2000) return nodes;
  return Array.from({ length: Math.ceil(nodes.length / 100) }, (_, block) =>
    make("div", { className: "block" }, nodes.slice(block * 100, block * 100 + 100)));
}

// Until a block is laid out its height is a guess, which would throw off a scroll to a node in it.
function laidOut(node) {
  const block = node?.closest(".block");
  for (const near of [block?.previousSibling, block, block?.nextSibling]) near?.classList.add("laid-out");
  return node;
}

const wholeNumbers = new Intl.NumberFormat("en");
const number = (count) => wholeNumbers.format(count);
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);
const naturally = new Intl.Collator("en", { numeric: true }).compare;

function clock(seconds) {
  const whole = Math.max(0, Math.floor(seconds)), two = (n) => String(n % 60).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes}:${two(whole)}` : `${Math.floor(minutes / 60)}:${two(minutes)}:${two(whole)}`;
}

const placeOf = (row) => (row.start === null ? `#${number(row.index + 1)}` : clock(row.start));
