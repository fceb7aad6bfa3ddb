// The data, what is chosen, and building elements. Text only ever becomes a text node.
const data = JSON.parse(document.getElementById("data").textContent);
const chosen = { level: data.own, example: 0, colouring: null, node: null, state: null, zoom: 1 };

const level = () => data.levels[chosen.level];
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const capital = (text) => text[0].toUpperCase() + text.slice(1);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== null && child !== false));
  return element;
}

const el = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const shape = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const aside = (...children) => el("span", { class: "aside" }, children);

function put(id, ...children) {
  const element = document.getElementById(id);
  element.replaceChildren();
  return filled(element, {}, children);
}

// Attributes that make any element act as a button, for the keyboard too. `key` keeps the focus across redraws.
function pressable(change, key = null) {
  const keydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose(change);
  };
  return { role: "button", tabindex: 0, "data-key": key, click: () => choose(change), keydown };
}

function words(spans) {
  return spans.map(({ text, code, fill }) => {
    if (!code) return text;
    const look = { class: code === chosen.state ? "state chosen" : "state", style: `background:${fill}` };
    return el("span", { ...look, "data-code": code, ...pressable({ state: code, node: null }) }, text);
  });
}

function className(label) {
  const { name, colour } = level().classes[label];
  return el("span", { class: "class", style: `--class:${colour}` }, name);
}

// A state's definition, or a rule's conditions.
function cases(entry) {
  if (entry.parts.length === 1) return words(entry.parts[0]);
  return [`${entry.lead}:`, el("ul", {}, entry.parts.map((part) => el("li", {}, words(part))))];
}

const layers = () => level().sections.filter((section) => section.states.length);

// The entry of the state that each node of an example has in a layer's section.
function statesOf(example, section) {
  const byNumber = new Map(section.states.map((entry) => [entry.number, entry]));
  const leaves = level().results[example].leaves[section.tree];
  return leaves.map((leaf) => byNumber.get(level().leafStates[section.tree][leaf]));
}
