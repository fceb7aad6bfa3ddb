// The example graphs: choosing one, and drawing it coloured by state or by importance.
const IMPORTANCE = "importance";
const LARGEST_SCALE = 2.2;
const MOST_IN_LEGEND = 12; // of a layer with more states, only the example's own are listed

// The layer's section that colours the nodes, or undefined for importance.
function colouring() {
  if (chosen.colouring === IMPORTANCE) return undefined;
  return layers().find((section) => section.tree === chosen.colouring) ?? layers().at(-1);
}

function heat(value) {
  const channels = data.heat[value > 0 ? "for" : "against"].map((each) => 255 * (1 - (1 - each) * Math.abs(value)));
  return `rgb(${channels.map(Math.round).join(",")})`;
}

// Each node's fill and code.
function marksOf(index, section) {
  if (section) return statesOf(index, section).map((entry) => entry.label[0]);
  const { importance } = level().results[index];
  const top = Math.max(...importance.map(Math.abs)) || 1;
  return importance.map((each) => ({ fill: heat(each / top), code: "" }));
}

function edgePath({ points, radius, directed }, edges) {
  const segment = ([from, to]) => {
    const [[ax, ay], [bx, by]] = [points[from], points[to]];
    if (!directed) return `M${ax} ${ay}L${bx} ${by}`;
    const length = Math.hypot(bx - ax, by - ay) || 1;
    const [dx, dy] = [(bx - ax) / length, (by - ay) / length];
    const [x, y] = [bx - radius * dx, by - radius * dy];
    const barb = (side) => `M${x} ${y}l${-5 * dx + 2 * side * dy} ${-5 * dy - 2 * side * dx}`;
    return `M${ax} ${ay}L${x} ${y}${barb(1)}${barb(-1)}`;
  };
  return edges.map(segment).join("");
}

// An example's shapes. `ringed` nodes stand out, `faded` ones recede, and `extra` gives a node more attributes.
function shapesOf(index, section, { ringed, faded = () => false, extra = () => ({}) }) {
  const example = data.examples[index];
  const { points, radius, edges, ink } = example;
  const marks = marksOf(index, section);
  const near = edges.filter((ends) => ends.includes(ringed));
  const circles = points.map(([cx, cy], node) => {
    const outline = node === ringed ? ["#111", 2.6] : [ink ? "none" : "#777", 0.7];
    const look = { fill: marks[node].fill, stroke: outline[0], "stroke-width": outline[1] };
    const name = shape("title", {}, `${data.node} ${example.nodes[node]}`);
    return shape("circle", { cx, cy, r: radius, opacity: faded(node) ? 0.15 : null, ...look, ...extra(node) }, name);
  });
  const code = ([x, y], node) =>
    !faded(node) && shape("text", { x, y: y + 3, "text-anchor": "middle", "font-size": 8.5 }, marks[node].code);
  return [
    shape("path", { d: edgePath(example, edges), stroke: "#bbb", "stroke-width": 0.8, fill: "none" }),
    shape("path", { d: edgePath(example, near), stroke: "#111", "stroke-width": 1.4, fill: "none" }),
    circles,
    ink ? shape("image", { href: ink.url, width: ink.width, height: ink.height }) : points.map(code),
  ];
}

function drawGraph() {
  const { points, radius, nodes } = data.examples[chosen.example];
  const section = colouring();
  const states = section && chosen.state && statesOf(chosen.example, section).map((entry) => entry.label[0].code);
  const isOfLayer = states && section.states.some((entry) => entry.label[0].code === chosen.state);
  const shapes = shapesOf(chosen.example, section, {
    ringed: chosen.node ?? (data.instance === "node" ? 0 : null),
    faded: (node) => isOfLayer && states[node] !== chosen.state,
    extra: (node) => ({
      class: "node",
      "aria-label": `${data.node} ${nodes[node]}`,
      ...pressable({ node: node === chosen.node ? null : node, state: null }, `node ${node}`),
    }),
  });
  const frame = document.getElementById("graph");
  const box = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const size = Math.max(high - low + 4 * radius, [frame.offsetWidth, frame.offsetHeight][axis] / LARGEST_SCALE);
    return [(low + high - size) / 2, size];
  });
  const viewBox = [box[0][0], box[1][0], box[0][1], box[1][1]].join(" ");
  const size = `${100 * chosen.zoom}%`;
  frame.firstChild?.setAttribute("id", "old");
  frame.append(shape("svg", { viewBox, width: size, height: size }, shapes));
  document.getElementById("old")?.remove(); // only now, so that the frame keeps its scroll position
}

function choice(text, change, isChosen, more = {}) {
  const press = { click: () => choose(change), "data-key": JSON.stringify(change), "aria-pressed": isChosen };
  return el("button", { class: "choice", ...press, ...more }, text);
}

function outcomeOf(index) {
  const { label } = data.examples[index];
  if (label === null) return "unlabelled";
  return label === level().results[index].label ? "right" : "wrong";
}

function drawChoices() {
  const rows = ["right", "wrong", "unlabelled"].map((outcome) => {
    const buttons = data.examples.map(({ id, short, label }, index) => {
      if (outcomeOf(index) !== outcome) return null;
      const { name, colour } = level().classes[label ?? level().results[index].label];
      const more = { style: `--class:${colour}`, title: `${id}: ${name}` };
      return choice(short, { example: index, node: null, zoom: 1 }, index === chosen.example, more);
    });
    return buttons.some(Boolean) && el("div", { "data-outcome": outcome }, aside(outcome), buttons);
  });
  put("choices", rows);
}

function drawLegend(section) {
  const { note } = data.examples[chosen.example];
  if (section) {
    const present = new Set(statesOf(chosen.example, section));
    const listed = section.states.filter((entry) => section.states.length <= MOST_IN_LEGEND || present.has(entry));
    return put("legend", listed.map((entry) => words(entry.label)), aside(note));
  }
  const { label } = level().results[chosen.example];
  const scale = el("span", { class: "scale", style: `background:linear-gradient(90deg,${[-1, 0, 1].map(heat)})` });
  return put("legend", aside("against"), scale, aside("for ", className(label)), aside(note));
}

function drawExamples() {
  const [example, result] = [data.examples[chosen.example], level().results[chosen.example]];
  const [section, outcome] = [colouring(), outcomeOf(chosen.example)];
  drawChoices();
  put(
    "verdict",
    `${capital(`${data.examplesAre} ${data.instance}`.trim())} ${example.id} gets `,
    className(result.label),
    ` by rule ${result.rule + 1}`,
    { right: ", which is right.", wrong: [", but it is ", outcome === "wrong" && className(example.label), "."] }[outcome] ?? ".",
  );
  put(
    "controls",
    aside("Colour by"),
    layers().map((each) => choice(each.title, { colouring: each.tree, state: null }, each === section)),
    choice("Importance", { colouring: IMPORTANCE, state: null }, !section),
    choice("−", { zoom: Math.max(chosen.zoom / 2, 1) }, null, { class: "choice push", "aria-label": "Zoom out", "data-key": "out" }),
    choice("+", { zoom: Math.min(chosen.zoom * 2, 16) }, null, { "aria-label": "Zoom in", "data-key": "in" }),
  );
  drawGraph();
  drawLegend(section);
}
