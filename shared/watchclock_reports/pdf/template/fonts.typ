// Which fonts are used, and what becomes of a character that no font on this computer has.

#import "style.typ": bold, grey

// This one is inside Typst, so Latin, Greek and Cyrillic print on a computer that has no fonts at all.
#let built-in = "Libertinus Serif"

// In order of preference. For any other script, Typst takes the installed font that is most like the first.
#let families(han-region) = (
  "Noto Sans",
  "Noto Sans Arabic",
  "Noto Sans Hebrew",
  "Noto Sans Devanagari",
  "Noto Sans Thai",
  "Noto Sans CJK " + han-region,
  built-in,
)

// A character that may lack a font, in JSON. A letter is taken with its marks, since one font must have all.
#let glyph = regex(`[^"\\ ]\p{M}+|[^\x00-\x7f]`.text)

// Edges that follow the ink make it very unlikely that two different glyphs measure the same.
// The empty boxes keep `string` from the ends of its line, where Typst narrows Chinese punctuation.
#let ink-size(string, font) = measure(
  text(font: font, top-edge: "bounds", bottom-edge: "bounds", box() + string + box()),
)

// Typst has no way to ask whether a font has a character. Where none has, it draws the first font's empty box
// for each code point, so we compare with code points that no font can have.
#let is-unprintable(glyph) = {
  let fonts = (built-in, ..families("SC"))
  let size = ink-size(glyph, fonts)
  let never-assigned = "\u{10FFFF}"
  if size == ink-size(never-assigned * glyph.codepoints().len(), fonts) { return true }
  // Another font inside Typst has Devanagari's letters but does not join them, which would misspell a name.
  glyph.contains(regex(`\p{Devanagari}`.text)) and size == ink-size(glyph, "New Computer Modern")
}

// The glyphs of `source` that no font has, each once. It must be called in a context.
#let unprintable(source) = {
  let distinct = source.matches(glyph).map(found => (found.text, true)).to-dict()
  // A mark of another script than its letter is drawn apart from it, so the parts are tried alone too.
  distinct.keys().filter(glyph => (glyph, ..glyph.codepoints()).any(is-unprintable))
}

// `[U+1F6AA]`
#let code(character) = {
  let digits = upper(str(character.to-unicode(), base: 16))
  "[U+" + "0" * calc.max(0, 4 - digits.len()) + digits + "]"
}

#let codes(glyph) = glyph.codepoints().map(code).join()

#let spell-out(source, missing) = {
  if missing == () { return source }
  let spellings = missing.map(glyph => (glyph, codes(glyph))).to-dict()
  source.replace(glyph, found => spellings.at(found.text, default: found.text))
}

#let east-asian = regex(`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\u{FF00}-\u{FFEF}]`.text)
#let emoji = regex(`[\p{Extended_Pictographic}\p{Emoji_Presentation}]`.text)

#let font-to-install(glyph) = {
  if glyph.contains(east-asian) { return "Noto Sans CJK (on Debian, fonts-noto-cjk)" }
  if glyph.contains(emoji) { return "Noto Color Emoji (on Debian, fonts-noto-color-emoji)" }
  "the Noto font of that script (on Debian, most are in fonts-noto-core)"
}

#let most-codes-listed = 24

#let remedy(font, glyphs) = {
  let listed = glyphs.slice(0, calc.min(glyphs.len(), most-codes-listed))
  let others = glyphs.len() - listed.len()
  let more = if others > 0 { " and " + str(others) + " more" }
  par[For #listed.map(codes).join(" ")#more, install #font.]
}

#let missing-fonts-notice(missing) = if missing != () {
  block(width: 100%, above: 4mm, inset: 3mm, stroke: 0.3mm + grey, {
    set text(lang: "en", dir: ltr)
    par[
      #bold[Some characters are printed as their Unicode codes,]
      because the computer that made this report has no font for them.
    ]
    for font in missing.map(font-to-install).dedup() {
      remedy(font, missing.filter(glyph => font-to-install(glyph) == font))
    }
  })
}
