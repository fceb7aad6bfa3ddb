// One drawing on a page of its own size.
#let data = json(bytes(sys.inputs.data))
#set page(width: auto, height: auto, margin: 0pt)
#set text(font: data.font)
#image(bytes(data.svg), format: "svg", width: data.width * 1pt)
