// Drawing replaces the element that has the focus. It goes to its like, or else to the part of the page that held it.
function focusKeeper() {
  const focused = document.activeElement;
  const part = focused?.closest("[id]");
  const { key, code } = focused?.dataset ?? {};
  const likes = () =>
    [...part.querySelectorAll("[data-key], [data-code]")].filter(({ dataset }) => dataset.key === key && dataset.code === code);
  const place = part ? likes().indexOf(focused) : -1;
  return () => {
    if (!part || focused.isConnected) return;
    part.tabIndex = -1;
    (likes()[place] ?? part).focus({ preventScroll: true });
  };
}

// Every change goes through `choose`, which draws the page again.
function choose(change) {
  if ("level" in change && change.level !== chosen.level) chosen.state = null; // its code may mean another now
  Object.assign(chosen, change);
  if (change.state) chosen.colouring = findState(change.state)?.section.tree ?? chosen.colouring;
  const refocus = focusKeeper();
  drawLevels();
  if (data.examples.length) drawExamples();
  drawInspector();
  drawTrees();
  drawRules();
  refocus();
  if (change.state) document.getElementById("inspector").scrollIntoView({ block: "nearest" });
}

function drawSigns() {
  const name = ({ text, code, fill }) => {
    const press = code ? { class: "state", style: `background:${fill}`, ...pressable({ level: data.own, state: code, node: null }) } : {};
    return el("span", press, text);
  };
  const card = (sign) =>
    el(
      "div",
      {},
      el("div", {}, className(sign.label)),
      el("img", { src: sign.url, alt: sign.caption, title: sign.caption }),
      el("b", {}, sign.name.map(name)),
      sign.facts.map((fact) => el("p", {}, fact)),
    );
  const signs = document.getElementById("signs");
  signs.hidden = !data.signs.length;
  signs.lastChild.append(el("div", { class: "cards" }, data.signs.map(card)), el("p", { class: "aside" }, data.signsNote));
}

put("summary", data.summary);
put("figures", data.figures.map(([value, label]) => el("div", {}, el("b", {}, value), aside(label))));
put("basis", data.basis);
put("guide", data.guide);
document.getElementById("examples").hidden = !data.examples.length;
drawSigns();
startSlider();
choose({});
