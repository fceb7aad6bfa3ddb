// The slider over the levels, and the plot of size against accuracy. Level 0 is the largest.
const SERIES = [["training", "#0067a3", null], ["validation", "#b84a00", "5 3"]];

function startSlider() {
  const slider = document.getElementById("slider");
  slider.max = data.levels.length - 1;
  slider.addEventListener("input", () => choose({ level: slider.max - slider.value }));
  document.getElementById("levels").hidden = data.levels.length < 2;
}

function drawLevels() {
  if (data.levels.length < 2) return;
  const { number, decisions, depth, training, validation } = level();
  const slider = document.getElementById("slider");
  slider.value = slider.max - chosen.level;
  slider.setAttribute("aria-valuetext", counted(decisions, "decision"));
  put(
    "readout",
    number !== null && `Level ${number}: `,
    el("b", {}, counted(decisions, "decision")),
    ` in ${counted(depth, "layer")}`,
    number !== null && [", ", el("b", {}, percent(training)), " training and "],
    number !== null && [el("b", {}, percent(validation)), " validation accuracy"],
    ". ",
    chosen.level === data.own
      ? aside("This is the recipe described above.")
      : el("button", { class: "choice", click: () => choose({ level: data.own }) }, "back"),
  );
  put("plot", plot());
}

function plot() {
  const measured = data.levels.filter((each) => each.number !== null);
  const values = [data.majority, ...measured.flatMap((each) => [each.training, each.validation])];
  const low = Math.max(Math.ceil(10 * Math.min(...values) - 1) / 10, 0);
  const high = Math.max(Math.ceil(10 * Math.max(...values)) / 10, low + 0.1);
  const largest = Math.max(1, ...data.levels.map((each) => each.decisions));
  const x = (size) => 44 + (430 * size) / largest;
  const y = (share) => 130 - (120 * (share - low)) / (high - low);
  const text = (left, top, anchor, said, fill = "#555") =>
    shape("text", { x: left, y: top, "text-anchor": anchor, fill }, said);
  const series = SERIES.map(([name, colour, dashes], row) => [
    shape("polyline", {
      points: measured.map((each) => `${x(each.decisions)},${y(each[name])}`).join(" "),
      fill: "none", stroke: colour, "stroke-width": 1.5, "stroke-dasharray": dashes,
    }),
    measured.map((each) => shape("circle", { cx: x(each.decisions), cy: y(each[name]), r: 2.5, fill: colour })),
    shape("path", { d: `M488 ${16 + 16 * row}h18`, stroke: colour, "stroke-width": 1.5, "stroke-dasharray": dashes }),
    text(510, 20 + 16 * row, "start", name, colour),
  ]);
  const bands = data.levels.map((each, index) =>
    shape("rect", {
      class: "level", x: x(each.decisions) - 5, y: 4, width: 10, height: 126, rx: 3,
      fill: index === chosen.level ? "#0002" : "transparent", click: () => choose({ level: index }),
    }),
  );
  return shape(
    "svg",
    { viewBox: "0 0 590 150", role: "img", "aria-label": "Accuracy against size" },
    shape("path", { d: "M44 4V130H478", fill: "none", stroke: "#777" }),
    shape("path", { d: `M44 ${y(data.majority)}H478M488 48h18`, stroke: "#777", "stroke-dasharray": "1 3" }),
    text(510, 52, "start", "majority"),
    [low, (low + high) / 2, high].map((share) => text(39, y(share) + 4, "end", `${Math.round(100 * share)}%`)),
    [text(x(0), 144, "middle", "0"), text(260, 144, "middle", "decisions"), text(x(largest), 144, "middle", `${largest}`)],
    series,
    bands,
  );
}
