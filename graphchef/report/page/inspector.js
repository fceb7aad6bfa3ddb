// The panel that says more of the chosen node or state.
const MOST_MEMBERS = 10;

function findState(code) {
  for (const section of layers()) {
    const entry = section.states.find((each) => each.label[0].code === code);
    if (entry) return { section, entry };
  }
  return null;
}

function steps(section) {
  const path = litPath(section);
  if (!path.length) return null;
  const step = (point, at) =>
    el("li", {}, words(point.words), " ", el("b", {}, point.branches[0] === path[at + 1] ? "yes" : "no"));
  return [el("h3", {}, `${section.title}: `, said(path.at(-1))), el("ol", {}, path.slice(0, -1).map(step))];
}

function aboutNode() {
  const { nodes, kinds } = data.examples[chosen.example];
  const importance = level().results[chosen.example].importance[chosen.node];
  const facts = [kinds?.[chosen.node], `importance ${importance > 0 ? "+" : ""}${importance.toFixed(3)}`];
  return [
    el("h2", {}, `${capital(data.node)} ${nodes[chosen.node]} `, aside(facts.filter(Boolean).join(", "))),
    level().sections.map(steps),
  ];
}

function member(section, index, node) {
  const { points, radius, id, nodes, edges } = data.examples[index];
  const near = new Set([node, ...edges.filter((ends) => ends.includes(node)).flat()]);
  const shapes = shapesOf(index, section, { ringed: node, faded: (each) => !near.has(each) });
  const [x, y] = points[node];
  const viewBox = [x - 8 * radius, y - 5.5 * radius, 16 * radius, 11 * radius].join(" ");
  const click = () => choose({ example: index, node, state: null, zoom: 1 });
  const name = data.instance === "node" ? `node ${nodes[node]}` : `${data.instance} ${id}`;
  return el("button", { click }, shape("svg", { viewBox }, shapes), aside(name));
}

function aboutState({ section, entry }) {
  const found = data.examples
    .map((_, index) => [index, statesOf(index, section).flatMap((each, node) => (each === entry ? [node] : []))])
    .filter(([, nodes]) => nodes.length);
  const total = found.reduce((sum, [, nodes]) => sum + nodes.length, 0);
  return [
    el("h2", {}, words(entry.label), " ", aside(`${section.title}; ${entry.detail} in training`)),
    el("div", { id: "definition" }, cases(entry)),
    data.examples.length > 0 && [
      el("h3", {}, "Members ", aside(`${counted(total, data.node)} in ${found.length} of the examples`)),
      el("div", { class: "members" }, found.slice(0, MOST_MEMBERS).map(([index, nodes]) => member(section, index, nodes[0]))),
    ],
  ];
}

function drawInspector() {
  const state = findState(chosen.state);
  if (state) return put("inspector", aboutState(state));
  if (chosen.node !== null) return put("inspector", aboutNode());
  const hint = data.examples.length
    ? `Click any ${data.node} to follow it through the trees, or a state to see its definition and its members.`
    : "Click a state to see its definition. There are no examples, which need data.";
  return put("inspector", aside(hint));
}
