// Comes before every template.

// A very long word may break anywhere, so that it stays on the page. Letters that run from right to left
// would lose their order and their joins, so such a word breaks only after an underscore.
#let breakable(word) = if word.text.contains(regex("[\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}]")) {
  word.text.matches(regex("[^_]*_|[^_]+")).map(piece => piece.text).join(h(0pt))
} else {
  word.text.clusters().map(box).join()
}
