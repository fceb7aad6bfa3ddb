// One explanation. Strings from `data` are shown as they are, never read as markup.
#let data = json(bytes(sys.inputs.data))
#let quiet = luma(90)

#set document(title: data.title, date: none)
#set page(width: data.page * 1pt, height: auto, margin: 20pt, fill: white)
#set text(font: data.font, size: 9pt, ligatures: false)
#show regex("\S{36,}"): breakable

#block(below: 7pt, text(size: 13pt, weight: "bold", data.title))
#text(fill: quiet, data.record)
#list(..data.facts)

#align(center, image(bytes(data.svg), format: "svg", width: data.width * 1pt))

#grid(
  columns: (1fr, auto, 1fr),
  align: (right + horizon, center, left + horizon),
  column-gutter: 6pt,
  data.ends.first(),
  stack(dir: ltr, ..data.scale.map(colour => rect(width: 16pt, height: 9pt, fill: rgb(colour), stroke: 0.3pt + luma(170)))),
  data.ends.last(),
)
#align(center, text(fill: quiet, size: 8pt, data.notes.join(" ")))
