// The trees and the rules, with the chosen node's path lit.

// The points from `point` down to the leaf at that position, or null if it is not below.
function pathTo(point, leaf) {
  if (!point.branches.length) return point.leaf === leaf ? [point] : null;
  const rest = pathTo(point.branches[0], leaf) ?? pathTo(point.branches[1], leaf);
  return rest && [point, ...rest];
}

// The chosen node's path in a layer's tree, or the example's own in the decoder.
function litPath(section) {
  const result = level().results[chosen.example];
  if (!result) return [];
  if (section.states.length) {
    return chosen.node === null ? [] : pathTo(section.root, result.leaves[section.tree][chosen.node]);
  }
  const isAnotherNode = data.instance === "node" && chosen.node > 0;
  return isAnotherNode ? [] : pathTo(section.root, result.rule);
}

function said(point) {
  if (point.label === null) return words(point.words);
  return [`rule ${point.leaf + 1}: `, className(point.label)];
}

function branch(point, answer, path) {
  return el(
    "li",
    { class: path.includes(point) ? "lit" : null },
    el("div", { class: "point" }, answer && el("i", {}, `${answer} →`), said(point), aside(point.detail)),
    point.branches.length > 0 &&
      el("ul", {}, point.branches.map((each, side) => branch(each, side ? "no" : "yes", path))),
  );
}

function drawTrees() {
  const sections = level().sections.map((section) => {
    const path = litPath(section);
    const look = path.length && chosen.node !== null ? "tree traced" : "tree";
    return el(
      "section",
      { "data-tree": section.tree },
      el("h2", {}, section.title, el("span", {}, `: ${section.purpose}`)),
      el("div", { class: look }, el("ul", {}, branch(section.root, null, path))),
    );
  });
  put("trees", sections);
}

function drawRules() {
  const fired = level().results[chosen.example]?.rule;
  const rule = (entry) =>
    el(
      "div",
      { class: entry.number === fired ? "entry fired" : "entry" },
      [el("b", {}, words(entry.label)), " ", aside(entry.detail), el("br", {}), cases(entry)],
    );
  const group = ({ rules }, label) =>
    el("section", {}, el("h2", {}, "Rules for ", className(label)), rules.length ? rules.map(rule) : "None.");
  put("rules", level().classes.map(group));
}
