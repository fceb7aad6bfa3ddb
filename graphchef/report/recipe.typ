// A recipe as a document. Strings from `data` are shown as they are, never read as markup.
#let data = json(bytes(sys.inputs.data))
#let quiet = luma(85)
#let hair = 0.4pt + luma(205)

#set document(title: data.title, date: none)
#set page(
  paper: "a4",
  margin: (x: 40pt, top: 40pt, bottom: 48pt),
  footer: context align(center, text(size: 7.5pt, fill: quiet, counter(page).display())),
)
#set text(font: data.font, size: 8.2pt, ligatures: false)
#set par(leading: 5.5pt, spacing: 7pt)
#set list(spacing: 5.5pt)
#show heading.where(level: 1): set text(size: 12pt)
#show heading.where(level: 2): set text(size: 9.5pt)
#show heading: set block(above: 16pt, below: 7pt)
#show regex("\S{20,}"): breakable

#let aside(body) = block(text(size: 7.5pt, fill: quiet, body))
#let words(spans) = for span in spans {
  if span.fill == "" { span.text } else {
    // A long word, or one in another script, is set in pieces, whose fills would cover each other's letters.
    let is-whole = not span.text.contains(regex("\S{20}|[^\p{Latin}\p{Common}]"))
    let look = if is-whole { (extent: 1.5pt, radius: 1.5pt) } else { (extent: 0.2pt) }
    h(1.5pt) + highlight(fill: rgb(span.fill), top-edge: 0.92em, bottom-edge: -0.26em, ..look, span.text) + h(1.5pt)
  }
}
#let class-name(label) = text(fill: rgb(data.classes.at(label).colour), weight: "bold", data.classes.at(label).name)
#let cases(entry) = if entry.parts.len() == 1 { words(entry.parts.first()) } else [
  #entry.lead: #list(..entry.parts.map(words))
]
#let picture(example, width: 100%) = box(width: width, {
  block(clip: true, radius: 3pt, stroke: hair, below: 3pt, image(bytes(example.svg), format: "svg", width: 100%))
  text(size: 6.2pt, fill: quiet, example.caption)
})
#let rows(columns, cells) = table(
  columns: columns, inset: (x: 4pt, y: 4.5pt), stroke: (x, y) => (top: hair), ..cells,
)
#let figures(lines, marked: none) = table(
  columns: lines.first().len(),
  align: (x, y) => if x == 0 { left } else { right },
  inset: (x: 5pt, y: 4pt),
  fill: (x, y) => if y - 1 == marked { luma(228) },
  stroke: (x, y) => (bottom: if y == 0 { 0.7pt } else { hair }),
  table.header(..lines.first().map(strong)),
  ..lines.slice(1).flatten(),
)
#let page-of(name) = context link(label(name))[page #locate(label(name)).page()]

// Page one

#let head = {
  block(below: 8pt, text(size: if data.title.clusters().len() > 90 { 10pt } else { 18pt }, weight: "bold", data.title))
  block(below: 10pt, text(size: 10pt, data.summary))
  block(fill: luma(245), radius: 4pt, inset: 8pt, below: 5pt, grid(
    columns: (1fr,) * data.figures.len(),
    align: center,
    row-gutter: 6pt,
    ..data.figures.map(((value, _)) => text(size: 14pt, weight: "bold", value)),
    ..data.figures.map(((_, name)) => text(size: 7.5pt, fill: quiet, name)),
  ))
  aside(data.basis)
}

#let signs = if data.signs.len() > 0 {
  let facts(sign) = {
    set par(leading: 3.5pt, spacing: 4.5pt)
    for fact in sign.facts { block(text(size: 7pt, fact)) }
  }
  // Rows of four, with the titles, the pictures and the facts each in line.
  let cards(signs, title) = for row in signs.chunks(4) {
    let blanks = (none,) * (4 - row.len())
    block(below: 10pt, grid(
      columns: (1fr,) * 4, column-gutter: 10pt, row-gutter: 4.5pt,
      ..row.map(sign => align(bottom, title(sign))), ..blanks, ..row.map(picture), ..blanks, ..row.map(facts),
    ))
  }
  let labels = data.signs.map(sign => sign.label).dedup()
  if data.instance != "node" and (labels.len() == 1 or (labels.len() == 2 and data.signs.len() > 4)) {
    for label in labels {
      heading[Signs of #class-name(label)]
      cards(data.signs.filter(sign => sign.label == label), sign => strong(words(sign.name)))
    }
  } else {
    heading[Signs of each class]
    cards(data.signs, sign => [#class-name(sign.label) #if sign.name != () [\ #strong(words(sign.name))]])
  }
  aside(data.signs_note)
}

#let all-states = data.sections.map(section => section.states).flatten()
#let all-rules = data.classes.map(class => class.rules.len()).sum()

// The states that `spans` name and, if `deep`, those that their definitions name in turn.
#let states-in(spans, deep) = {
  let codes = spans.map(span => span.code)
  for entry in all-states.rev() {
    if deep and entry.label.first().code in codes { codes += entry.parts.flatten().map(span => span.code) }
  }
  all-states.filter(entry => entry.label.first().code in codes)
}

// `legend` is "defined", "drawn" or none.
#let front-rules(count, legend) = {
  let shown = data.front.slice(0, count).sorted(key: rule => rule.class)
  let states = states-in(shown.map(rule => rule.words).flatten(), legend == "defined")
  heading(if count == all-rules [The rules] else [The main rules])
  aside[
    #data.guide
    #if count < all-rules [
      #if count == 1 [This one of the #all-rules rules covers] else [These #count of the #all-rules rules cover]
      #calc.floor(100 * shown.map(rule => rule.share).sum())% of it; all are listed from #page-of("rules").
    ]
    #if legend != "defined" and states.len() > 0 [The states are defined from #page-of("trees").]
  ]
  rows((auto, 1fr, auto), shown.map(rule => (
    block(width: if data.classes.all(class => class.name.len() < 20) { auto } else { 90pt }, class-name(rule.class)),
    words(rule.words),
    align(right, text(size: 7pt, fill: quiet, rule.detail.split(", ").join(linebreak()))),
  )).flatten())
  if legend != none and states.len() > 0 {
    heading(level: 2)[The states in them#if legend == "drawn" [, each in its commonest place]]
    if legend == "defined" {
      rows((150pt, 1fr), states.map(entry => (words(entry.label), cases(entry))).flatten())
    } else {
      let tile(entry) = {
        let (code, fill, ..) = entry.label.first()
        block(clip: true, radius: 3pt, stroke: hair, image(bytes(entry.close), format: "svg", width: 100%))
        place(top + left, dx: 1pt, dy: 3pt, text(size: 7pt, words(((text: code, fill: fill),))))
      }
      grid(columns: (1fr,) * calc.clamp(states.len(), 8, 11), gutter: 3pt, ..states.filter(each => each.close != none).map(tile))
    }
  }
}

// The fullest that fits: a rule for each class matters more than a legend, and a legend more than further rules.
#layout(room => {
  // Signs that would leave no room for a rule come after the rules.
  let is-crowded = measure(width: room.width, head + signs + front-rules(1, none)).height > room.height
  let (before, after) = if is-crowded { (head, signs) } else { (head + signs, none) }
  let left = room.height - measure(width: room.width, before).height - 20pt
  let (least, most) = (calc.min(data.classes.len(), data.front.len()), data.front.len())
  let legends = if all-states.any(entry => entry.close != none) { ("defined", "drawn") } else { ("defined",) }
  let tries = legends.map(legend => range(most, least - 1, step: -1).map(count => (count, legend))).join()
  tries += range(most, 0, step: -1).map(count => (count, none))
  let chosen = tries.find(each => measure(width: room.width, front-rules(..each)).height <= left)
  before + front-rules(..if chosen == none { (1, none) } else { chosen }) + after
})

// The trees

#pagebreak()
#metadata(none) <trees>
#for (number, section) in data.sections.enumerate() {
  heading[#section.title#text(weight: "regular", ": " + section.purpose)]
  for (index, part) in section.parts.enumerate(start: 1) {
    block(breakable: false, width: 100%, above: 10pt, {
      [#metadata(none) #label(str(number) + "-" + str(index))]
      if section.parts.len() > 1 { aside[#section.title, part #index of #section.parts.len()] }
      align(center, box({
        image(bytes(part.svg), format: "svg", width: part.width * 1pt)
        for each in part.links {
          let (x, y, width, height) = each.box.map(length => length * 1pt)
          let target = label(str(number) + "-" + str(each.part))
          place(top + left, dx: x - width / 2, dy: y - height / 2, link(target, box(width: width, height: height)))
        }
      }))
    })
  }
  if section.states.len() > 0 {
    heading(level: 2)[Legend: the states of #if section.title == "Encoder" [the encoder] else { lower(section.title) }]
    if number == 0 and data.examples_note != none { block(sticky: true, aside(data.examples_note)) }
    let most = calc.max(..section.states.map(entry => entry.examples.len()))
    rows((1fr, most * 100pt + 8pt), section.states.map(entry => (
      table.cell(breakable: entry.parts.len() > 6)[
        #strong(words(entry.label)) #h(4pt) #text(fill: quiet, entry.detail)

        #cases(entry)
      ],
      entry.examples.map(picture.with(width: 96pt)).join(h(4pt)),
    )).flatten())
  }
}

// Size against accuracy

#if data.plot != none or data.stages.len() > 0 {
  heading[Size against accuracy]
}
#if data.plot != none {
  block(breakable: false, {
    grid(
      columns: (1fr, auto),
      column-gutter: 10pt,
      image(bytes(data.plot), format: "svg", width: 100%),
      text(size: 7.5pt, figures(data.levels, marked: data.level)),
    )
    aside[Each level is the recipe at another size. Training and validation data made them, and so flatter them.]
  })
}
#if data.stages.len() > 0 {
  block(breakable: false, above: 12pt, text(size: 7.5pt, figures(data.stages)))
}

// Every rule

#for (label, class) in data.classes.enumerate() {
  heading[Rules for #class-name(label)#if label == 0 [#metadata(none) <rules>]]
  if class.rules.len() == 0 [None.] else {
    rows((auto, 1fr, auto), class.rules.map(entry => (
      strong(words(entry.label)),
      table.cell(breakable: entry.parts.len() > 12, cases(entry)),
      align(right, text(fill: quiet, entry.detail)),
    )).flatten())
  }
}
