// Several drawings under one title. Strings from `data` are shown as they are, never read as markup.
#let data = json(bytes(sys.inputs.data))
#let quiet = luma(90)

#set document(title: data.title, date: none)
#set page(width: 680pt, height: auto, margin: 20pt, fill: white)
#set text(font: data.font, size: 9pt, ligatures: false)
#show regex("\S{24,}"): breakable

#block(below: 7pt, text(size: 13pt, weight: "bold", data.title))
#text(fill: quiet, data.note)

#let label(panel) = [#strong(panel.title) \ #text(size: 7.5pt, fill: quiet, panel.detail)]
#let drawing(panel, ..size) = image(bytes(panel.svg), format: "svg", width: 100%, fit: "contain", ..size)
#if data.columns == 1 {
  grid(columns: (105pt, 1fr), gutter: 6pt, align: bottom, ..data.panels.map(each => (label(each), drawing(each))).flatten())
} else {
  grid(columns: (1fr,) * data.columns, gutter: 12pt, ..data.panels.map(each => label(each) + drawing(each, height: 115pt)))
}
