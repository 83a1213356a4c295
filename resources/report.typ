// The layout of the report. Every value comes from `data`, which is a report.document.Document, and is shown as plain text.
// No page break is forced, so that no page is left nearly empty. The text refers to sections by their labels.
#let data = json(bytes(sys.inputs.data))
#let accent = rgb("#1f3a5f")
#let alarm = rgb("#a84300")
#let picture(svg, ..more) = image(bytes(svg), format: "svg", ..more)
#let small(body) = text(size: 9pt, fill: luma(60), body)
#let mono(value) = text(font: "DejaVu Sans Mono", size: 7.5pt, ligatures: false, value)
#let lines(each) = each.join(linebreak())
#let quoted(body) = block(stroke: (left: 2pt + luma(170)), inset: (left: 8pt, y: 3pt), width: 100%, body)
#let shaded(body) = block(fill: luma(243), inset: 8pt, radius: 3pt, width: 100%, body)
#let warning(body) = block(stroke: 1pt + alarm, inset: 8pt, width: 100%, body)
#let introducing(body) = block(sticky: true, body)
// Kept on one page only if it is short: a block that cannot break and does not fit would lose its end.
#let together(body, most: 11cm, ..more) = block(width: 100%, ..more, layout(room => block(
  breakable: measure(body, width: room.width).height > most, width: 100%, body,
)))
// On one page, and drawn smaller if need be. Only what would become too small to read is broken.
#let one-page(body, room: 23.5cm, ..more) = block(width: 100%, ..more, layout(page => {
  let whole = block(width: page.width, body)
  let share = room / measure(whole).height
  if share < 0.7 { body } else { block(breakable: false, scale(calc.min(share, 1) * 100%, reflow: true, whole)) }
}))
#let ruled(columns, heads, rows, align: left) = (if rows.len() > 10 { block } else { together.with(most: 6cm) })({
  set text(size: 9.5pt)
  table(
    columns: columns, align: align, inset: (x: 4pt, y: 3.5pt),
    stroke: (_, y) => (bottom: if y == 0 { 0.7pt + accent } else { 0.3pt + luma(205) }),
    table.header(..heads.map(strong)), ..rows.flatten(),
  )
})
#let facts(rows, names: 8.5em) = grid(
  columns: (names, 1fr), row-gutter: 6pt,
  ..rows.map(((name, value)) => (text(fill: luma(70), name), value)).flatten(),
)
#let figures(each, side) = grid(
  columns: each.map(_ => side), column-gutter: 6pt, row-gutter: 4pt, align: (_, y) => if y == 0 { bottom } else { top },
  ..each.map(one => context {
    let size = measure(picture(one.svg))
    box(stroke: 0.3pt + luma(170), picture(one.svg, width: side * calc.min(1, size.width / size.height)))
  }),
  ..each.map(one => par(leading: 0.4em, text(size: 8pt, fill: luma(60), one.caption))),
)

#set document(title: "Report on hidden data in images")
#set text(size: 10.5pt, lang: "en")
#set par(spacing: 0.95em)
#set page(
  paper: "a4", margin: (x: 2cm, y: 2.2cm),
  header: context small[
    #if counter(page).get().first() > 1 [#data.short_title] #h(1fr)
    #if data.practice [*PRACTICE CASE: not real evidence*] else if counter(page).get().first() > 1 [#data.lab]
  ],
  footer: context small[MEPESD #data.version #h(1fr) Page #counter(page).display() of #counter(page).final().first()],
)
#show heading.where(level: 1): set heading(numbering: "1")
#show heading: set text(fill: accent)
#show heading: set block(above: 1.3em, below: 0.7em)
#show heading.where(level: 2): set text(size: 11.5pt)
// Long names have no spaces to break at. Hashes and commands that fit a line stay whole, as do right-to-left words.
#show regex("[^\s/\p{Arabic}\p{Hebrew}]{24,}"): it => context {
  if lower(repr(text.font)).contains("mono") and it.text.len() < 80 { it } else {
    it.text.matches(regex("<U\+\w+>|.\p{M}*")).map(each => box(each.text)).join()
  }
}

#grid(
  columns: (1fr, auto), column-gutter: 12pt, align: horizon,
  [#if data.lab != "" [#text(size: 12pt, fill: luma(60), data.lab) \ ]
   #text(size: 20pt, weight: "bold", fill: accent)[Report on hidden data in images]],
  if data.logo != none {
    context {
      let size = measure(picture(data.logo))
      picture(data.logo, width: calc.min(4.5cm, 1.8cm * (size.width / size.height)))
    }
  },
)
#grid(
  columns: (1fr, 1fr), gutter: 8pt,
  ..data.details.chunks(calc.ceil(data.details.len() / 2)).map(half => facts(half, names: 6.5em)),
)
#if not data.custody.intact { warning[*The evidence check failed.* #data.custody.verification] }
#if data.summary.incomplete != "" { warning[*The analysis is incomplete.* #data.summary.incomplete] }

= Summary
This examination looked for messages and files that are hidden inside pictures.

#shaded(strong(data.summary.headline))
#if data.summary.leads.len() > 0 { ruled((1fr, 3fr), ([Lead], [Finding]), data.summary.leads) }
#data.summary.others #data.summary.links

#data.summary.meanings

== Limits
#list(spacing: 0.7em, ..data.summary.unseen)

= The examiner's conclusion <conclusion>
#if data.examiner.description.len() > 0 [#introducing(small[Description of the case]) #quoted(lines(data.examiner.description))]
#if data.examiner.conclusion.len() > 0 [
  #together(most: 6cm)[#introducing(small[Conclusion, in the examiner's own words]) #quoted(lines(data.examiner.conclusion))]
] else [The examiner has recorded no conclusion.]
#if data.examiner.notes.len() > 0 {
  ruled((2fr, 1fr, 3fr), ([Note on], [Tags], [Note]), data.examiner.notes.map(((about, tags, note)) => (about, tags, [#lines(note)])))
}

= Exhibits
#block(sticky: data.exhibits.shown.len() > 0, data.exhibits.about)
#for each in data.exhibits.shown {
  let labelled = facts.with(names: 5.5em)
  let words(one) = block(above: 9pt)[
    #if one.headline != "" [#strong(one.headline) \ ] #one.details
    #if one.appendix != none [Command~#one.appendix in the appendix checks this.]
  ]
  let proof(one, ..first) = {
    let rows = (..first.pos(), ([Data hash], one.sha256), ([Command], one.command)).filter(((_, value)) => value != "")
    if rows.len() > 0 { block(above: 6pt, labelled(rows.map(((name, value)) => (name, mono(value))))) }
    if one.place != none { block(above: 6pt, labelled((([Place], picture(one.place, width: 85%)),))) }
    if one.contents != none { shaded[#small(one.contents.title) \ #mono(lines(one.contents.lines))] }
  }
  let (main, hash) = (each.findings.at(0, default: none), ([File hash], each.sha256))
  let colour = if each.carrier { alarm } else { luma(70) }
  set text(size: 9.5pt)
  one-page(above: 1.3em, {
    block(below: 6pt, line(length: 100%, stroke: 0.7pt + accent))
    grid(
      columns: (1fr, auto), gutter: 8pt,
      heading(level: 2)[#each.title: #each.path], text(size: 11.5pt, fill: colour, strong(each.status)),
    )
    if each.fault != "" { warning(strong(each.fault)) }
    grid(
      columns: (1fr, auto), gutter: 10pt,
      [#labelled(each.facts) #if main != none { words(main) } #small(each.pictures.problem)],
      if each.pictures.figures.len() > 0 { figures(each.pictures.figures, 3.4cm) },
    )
    proof(if main != none { main } else { (sha256: "", command: "", place: none, contents: none) }, hash)
    for one in each.findings.slice(calc.min(1, each.findings.len())) { block(above: 9pt, labelled((([Also found], words(one)),))) + proof(one) }
    if each.remarks != "" { par(each.remarks) }
    if each.note.len() > 0 { quoted[#small[The examiner's note] \ #lines(each.note)] }
  })
}

== Links between people and files
#links-section(data.links, ruled, small)

= Everyone in the case
#let everyone = data.everyone
#if everyone.rows.len() > 0 {
  ruled(
    (1fr,) + (auto,) * (everyone.columns.len() - 1), everyone.columns.map(((head, _)) => head), everyone.rows,
    align: everyone.columns.map(((_, numeric)) => if numeric { right } else { left }),
  )
}
#if everyone.scores != "" { par(small(everyone.scores)) }
#if everyone.grounds.len() > 0 { ruled((1fr, 1fr), ([People], [Reason for the verdict]), everyone.grounds) }
#for lead in data.leads {
  let paths-only = lead.files.all(((_, standing, _)) => standing == "")
  together(above: 1.3em, sticky: not paths-only, {
    heading(level: 2)[Lead: #lead.name]
    block(sticky: lead.files.len() > 0, lead.verdict)
    if paths-only and lead.files.len() > 0 { par(small(lead.files.map(each => each.first()).join(", "))) }
  })
  if not paths-only { ruled((2fr, auto, 3fr), ([File], [Status], [Finding]), lead.files) }
  if lead.about_files != "" { par(small(lead.about_files)) }
  let charts = lead.charts.map(chart => [#small(lead.name) #v(-6pt) #picture(chart.svg, width: 100%) #v(-6pt) #small(chart.caption)])
  let pictured = lead.pictured.map(each => [
    #small(each.path)
    #if each.figures.len() > 0 { block(above: 5pt, figures(each.figures, 3.9cm)) } else { par(small(each.problem)) }
  ])
  for row in (charts + pictured).chunks(2) { block(breakable: false, grid(columns: (1fr, 1fr), gutter: 10pt, ..row)) }
}
#if data.more_leads != "" { par(data.more_leads) }

= Method and error rates
#if data.method.has_checks [
  *Exact checks* look for a hiding tool's header, readable text or a whole file. They confirm a file only if the chance
  of such a trace anywhere in an innocent case is under 1 in 1,000.
]
*Statistics* compare the fine noise of each photo with that of innocent photos. Editing can mimic or mask hiding.
“Would have been detected” means at least 8 times in 10, with test messages in the person's photos, or in similar ones of this case.
#data.method.settings

#introducing(data.rates.about)
#if data.rates.by_kind.len() > 0 {
  let heads = data.rates.heads
  ruled(
    (auto, auto) + (1fr,) * heads.len(), ([Kind of image], [In this case], ..heads), data.rates.by_kind,
    align: (left + bottom,) + (right + bottom,) * (heads.len() + 1),
  )
}
#if data.rates.rows.len() > 0 { ruled((1fr, auto), ([Trial], [Result]), data.rates.rows, align: (left, right)) }
#if data.rates.rows.any(((what, _)) => what.contains("bpnzAC")) {
  par(small[“bpnzAC” is bits hidden per non-zero AC coefficient, which measures an amount against a JPEG's detail.])
}
#if data.rates.unmeasured != "" { par(strong(data.rates.unmeasured)) }

= The evidence
#introducing(text(size: 9.5pt, facts(data.files.items)))
#data.files.counts A file is attributed by its folder, by a chat's record or by the examiner, which does not show who made it.
#if data.escaped [A character that no font had is printed as its Unicode number, such as #"<U+738B>". The manifest has
  the names in full.]
#for (title, rows) in (([Failed the evidence check], data.files.faults), ([Not fully examined], data.files.gaps)) {
  if rows.len() > 0 { ruled((2fr, auto, 3fr), (title, [Files], [Which]), rows, align: (left, right, left)) }
}
#if data.files.findings.len() > 0 { ruled((2fr, 3fr), ([File], [Unconfirmed finding]), data.files.findings) }
#data.files.more

#block(breakable: false, above: 1.3em, width: 100%)[
  = Custody and signature
  All hashes are SHA-256. Every file was hashed at import, and again for this report. #data.custody.verification

  The manifest gives every file's hash and status. The audit log records all work, with the settings and models.
  #text(size: 9.5pt, grid(
    columns: (1fr, auto), gutter: 6pt,
    ..(data.custody.companions + (([Last log entry], data.custody.audit_head),)).map(((name, hash)) => (name, mono(hash))).flatten(),
  ))
  #data.custody.caveat

  #block(stroke: 0.7pt + accent, inset: 10pt, width: 100%, above: 1.4em)[
    I have read this report. @conclusion, the notes and the choice of numbered exhibits are mine. MEPESD produced the rest.
    #let blank(body) = box(width: 100%, stroke: (bottom: 0.5pt), inset: (bottom: 3pt), body)
    #grid(
      columns: (auto, 1fr, auto, 1fr), column-gutter: 8pt, row-gutter: 0.9cm, align: bottom, inset: (top: 8pt),
      [Name], blank(data.examiner.name), [Position], blank[], [Signature], blank[], [Place and date], blank[],
    )
  ]
]

#if data.exhibits.long_commands.len() > 0 {
  heading(numbering: none)[Appendix: long commands]
  for (number, command) in data.exhibits.long_commands.enumerate(start: 1) {
    together(facts((([Command #number], mono(command)),), names: 6em))
  }
}
