// A recipe's title, scores and trees. Strings from `data` are shown as they are, never read as markup.
#let data = json(bytes(sys.inputs.data))
#let quiet = luma(90)

#set document(title: data.title, date: none)
#set page(paper: "a4", margin: (x: 40pt, top: 44pt, bottom: 52pt), numbering: "1")
#set text(font: data.font, size: 9pt, ligatures: false)
#show heading: set text(size: 12pt)
#show heading: set block(above: 20pt, below: 10pt)
// A very long word may break anywhere, so that it stays on the page.
#show regex("\S{36,}"): word => word.text.clusters().map(box).join()

#block(below: 10pt, text(size: 17pt, weight: "bold", data.title))
#text(size: 11pt, upper(data.size.first()) + data.size.slice(1))

#if data.scores.len() > 0 {
  let (header, ..rows) = data.scores
  table(
    columns: header.len(),
    align: (x, y) => if x == 0 { left } else { right },
    stroke: (x, y) => (bottom: if y == 0 { 0.7pt } else { 0.3pt + luma(200) }),
    table.header(..header.map(strong)),
    ..rows.flatten(),
  )
}

#text(fill: quiet)[
  Each tree before the decoder puts every node in a state, which later trees ask about. The states are
  defined below each tree, and the rules are spelt out at the end. The counts in the trees are from the training data.
  #data.note
]

#let glossary(entries) = table(
  columns: (if entries.all(entry => entry.label.len() < 12) { auto } else { 100pt }, 1fr, auto),
  align: (left, left, right),
  stroke: (x, y) => (top: 0.3pt + luma(200)),
  ..entries.map(entry => (
    strong(entry.label),
    if entry.parts.len() == 1 { entry.parts.first() } else [#entry.lead: #list(..entry.parts)],
    text(fill: quiet, entry.detail),
  )).flatten(),
)

#for section in data.sections {
  heading[#section.title#text(weight: "regular", ": " + section.purpose)]
  for (index, part) in section.parts.enumerate() {
    block(breakable: false, above: 12pt, {
      if section.parts.len() > 1 {
        block(below: 4pt, text(fill: quiet)[#section.title, part #(index + 1) of #section.parts.len()])
      }
      image(bytes(part.svg), format: "svg", width: part.width * 1pt)
    })
  }
  glossary(section.states)
}

#for group in data.rules {
  heading("Rules for " + group.class)
  if group.entries.len() == 0 [None.] else { glossary(group.entries) }
}
