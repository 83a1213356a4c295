// The layout of the report. Every value comes from `data`, which is a report.document.Document, and is shown as plain text.
// No page break is forced, so that no page is left nearly empty. The text refers to sections by their numbers.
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
#let ruled(columns, heads, rows, align: left) = (if rows.len() > 4 { block } else { together.with(most: 5cm) })({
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
  header: small[#data.short_title #h(1fr) #if data.practice [*PRACTICE CASE: not real evidence*]],
  footer: context small[MEPESD #data.version · #data.date #h(1fr) Page #counter(page).display() of #counter(page).final().first()],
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

#text(size: 20pt, weight: "bold", fill: accent)[Report on hidden data in images]
#grid(columns: (1fr, 1fr), gutter: 8pt, ..data.details.chunks(3).map(half => facts(half, names: 6.5em)))
#if not data.custody.intact { warning[*The evidence check failed.* #data.custody.verification] }
#if data.summary.incomplete != "" { warning[*The analysis is incomplete.* #data.summary.incomplete] }

= Summary
A message or a file can be hidden in a picture without changing how it looks. This examination looked for such data.
#data.summary.scope

== What was found
#shaded(strong(data.summary.headline))
#if data.summary.leads.len() > 0 {
  let rows = data.summary.leads.map(((name, said, which)) => (name, [#said #if which != "" [\ #small(which)]]))
  ruled((1fr, 3fr), ([Lead], [What the person's files show]), rows)
}
#data.summary.meanings.join(" ")

#data.summary.others

== What could not have been seen
#list(spacing: 0.8em, ..data.summary.unseen)

#if data.custody.intact [
  == The evidence
  It was hashed again for this report. #data.custody.verification
]

= The examiner's conclusion
#if data.examiner.description.len() > 0 [#introducing(small[Description of the case]) #quoted(lines(data.examiner.description))]
#if data.examiner.conclusion.len() > 0 [
  #together(most: 6cm)[#introducing(small[Conclusion, in the examiner's own words]) #quoted(lines(data.examiner.conclusion))]
] else [The examiner has recorded no conclusion.]
#if data.examiner.notes.len() > 0 {
  ruled((2fr, 1fr, 3fr), ([Note on], [Tags], [Note]), data.examiner.notes.map(((about, tags, note)) => (about, tags, [#lines(note)])))
}

= Exhibits
#block(sticky: data.exhibits.shown.len() > 0)[
  #data.exhibits.about
  #if data.exhibits.shown.len() > 0 [#data.exhibits.left_out]
  #if data.exhibits.shown.any(each => each.findings.any(one => one.command != "")) [
    Each command shows a finding with a program other than MEPESD; FILE stands for a copy of the file.
  ]
]
#for each in data.exhibits.shown {
  let finding(one) = together({
    facts((
      (strong[Finding], one.words),
      ..if one.place != none { (([], picture(one.place, width: 100%)),) },
      ..if one.command != "" { (([To check it], mono(one.command)),) },
      ..if one.sha256 != "" { (([Data's SHA-256], mono(one.sha256)),) },
    ))
    if one.contents != none { shaded[#small(one.contents.title) \ #mono(lines(one.contents.lines))] }
  })
  let colour = if each.carrier { alarm } else { luma(70) }
  set text(size: 9.5pt)
  together(above: 1.3em, {
    block(below: 6pt, line(length: 100%, stroke: 0.7pt + accent))
    grid(
      columns: (1fr, auto), gutter: 8pt,
      heading(level: 2)[#each.title: #each.path], text(size: 11.5pt, fill: colour, strong(each.status)),
    )
    if each.fault != "" { warning(strong(each.fault)) }
    grid(
      columns: (1fr, auto), gutter: 10pt,
      [#facts(each.facts) #small(each.pictures.problem)],
      if each.pictures.figures.len() > 0 { figures(each.pictures.figures, 3.6cm) },
    )
    facts((([File's SHA-256], mono(each.sha256)),))
    if each.findings.len() > 0 { finding(each.findings.first()) }
    if each.findings.len() < 2 and each.remarks != "" { par(each.remarks) }
  })
  if each.findings.len() > 1 { each.findings.slice(1).map(finding).join() + if each.remarks != "" { par(each.remarks) } }
  if each.note.len() > 0 { quoted[#small[The examiner's note] \ #lines(each.note)] }
}

= Leads
#if data.leads.len() == 0 [There are none.]
#for lead in data.leads {
  together(above: 1.3em, {
    heading(level: 2)[Lead: #lead.name]
    par(lead.verdict)
    let about = text(size: 9.5pt, facts(lead.facts))
    let charts = lead.charts.map(chart => [#picture(chart.svg, width: 100%) #v(-6pt) #small(chart.caption)])
    if charts.len() == 1 { grid(columns: (1fr, 1fr), gutter: 10pt, about, ..charts) } else {
      about
      grid(columns: (1fr, 1fr), gutter: 10pt, ..charts)
    }
  })
  if lead.about_files != "" { introducing(small(lead.about_files)) }
  ruled(
    (1fr, auto, auto), ([File and SHA-256], [Standing], [File score]), align: (left, left, right),
    lead.files.map(((path, hash, ..rest)) => (table.cell(breakable: path.len() > 500)[#path \ #mono(hash)], ..rest)),
  )
  grid(columns: (1fr, 1fr), gutter: 10pt, ..lead.pictured.map(each => block(breakable: false)[
    #small(each.path)
    #if each.figures.len() > 0 { block(above: 5pt, figures(each.figures, 3.9cm)) } else { par(small(each.problem)) }
  ]))
}

== Links between people and files
#links-section(data.links, ruled, small)

= Everyone in the case
#let everyone = data.everyone
#introducing[
  Someone is always ranked first, so rank alone accuses nobody. A score of 2 means that at most about 1 innocent person in 100
  looks this suspicious, and 3 means 1 in 1,000; it is not a probability of guilt. In this case the threshold for a
  lead is #everyone.threshold.
  #if everyone.any_confirmed [People with a confirmed file come first, and need no score.]
]
#ruled(
  (auto, 1fr, auto, auto, auto, auto, auto, auto),
  ([Rank], [Person], [Verdict], [Exact checks], [Score], [Images], [Examined], [Unsearched]),
  everyone.rows, align: (right, left, left, left, right, right, right, right),
)
#small[Exact checks are "clean" if every quick check ran on every image and no bytes are unexplained. "Images" are those
  that the statistics read, with copies counted once. "Examined" is the share of each that the trained detector read.
  #everyone.sampling "Unsearched" counts the files that the slow search did not reach.]
#block(breakable: false, text(size: 9.5pt, facts(everyone.meanings)))
#if everyone.uncovered.len() > 0 {
  ruled(
    (1fr, auto, auto), ([Files that no verdict covers], [Could not be opened], [Video, sound, text and the like]),
    everyone.uncovered, align: (left, right, right),
  )
}
#if everyone.chart != none { picture(everyone.chart, width: 100%) }
#if everyone.reasons.len() > 0 { ruled((1fr, 2fr), ([Person], [Why the verdict stays open]), everyone.reasons) }
#if everyone.caught.len() > 0 [
  == What would have been caught
  #introducing[
    Test data was hidden, in memory only, in a sample of each person's own images. Each cell gives the least amount
    that would have made a lead 8 times in 10 by statistics alone: first if it were *in every image*, then if it were
    *in only one*. A dash means that no amount is ruled out. "Images" is how many the first amounts cover.
  ]
  #for each in everyone.caught {
    let families = each.heads.len() - 2
    ruled((1fr, auto) + (1fr,) * families, each.heads, each.rows, align: (left, right) + (center,) * families)
  }
]

= Error rates for these kinds of image
#introducing(data.rates.about)
#for group in data.rates.groups { ruled((3fr, 2fr), (group.title, [Result]), group.rows) }
#if data.rates.unmeasured.len() > 0 {
  block(breakable: false)[*No error rate was measured for these kinds of image in this case:* #list(..data.rates.unmeasured)]
}

= Method and limits
#if data.method.has_checks [
  #introducing[*Exact checks* look for what known tools leave in a file: a header, readable text or a whole file. They report only
  what validates, and confirm a file only if the chance of such a trace anywhere in an innocent case is under 1 in 1,000.
  A check runs only on files that its tool could have written, and a slow search on the likeliest of those. The
  numbers count the different files that each ran on.]
  #block(breakable: false, text(size: 9pt, grid(
    columns: (auto, 1fr, auto, 1fr), column-gutter: 7pt, row-gutter: 5pt, align: (right, left, right, left),
    ..data.method.checks.map(((label, count)) => (count, label)).flatten(),
  )))
]

*Statistics* describe the fine noise of each photograph, which hiding disturbs. Images are compared with innocent files
that were measured beforehand, and with those of the other people in this case. A file score counts standard deviations
above innocent files.

#data.method.scoring

#introducing[To repeat the analysis, import the same files under the same people, and run
#mono("mepesd analyse") with these settings and models:]
#block(breakable: false, text(size: 9.5pt, facts(
  names: 11em, data.method.settings + data.method.models.map(((name, hash)) => (name, mono(hash))),
)))

== Limits
- Only images are examined. Data hidden in video, sound or documents is not looked for.
- Methods unlike those tested can be missed, and so can small amounts.
- Saving a JPEG twice, sharpening and added noise can both mimic and mask the statistics of hiding.
- A service that compresses or scales a picture again usually destroys what was hidden in it. This report speaks only
  of the files as they were imported.
- A file belongs to a person by its folder, by a chat export's record, or by the examiner's choice. That does not show who
  made it.

= Every file accounted for
#data.files.counts
#if data.escaped [A character that no font had is printed as its Unicode number, such as #"<U+738B>". The manifest has
  the names in full.]
#for (title, rows) in (
  ([Failed the evidence check], data.files.faults), ([Awaiting analysis], data.files.awaiting),
  ([Skipped], data.files.skipped), ([Examined in part], data.files.in_part),
) {
  if rows.len() > 0 { ruled((2fr, auto, 3fr), (title, [Files], [Which]), rows, align: (left, right, left)) }
}
#if data.files.findings.len() > 0 [
  #ruled((2fr, 3fr), ([File], [A finding that makes no lead]), data.files.findings)
  #data.files.more_findings
]

#block(breakable: false, above: 1.3em, width: 100%)[
  = Custody and signature
  Each file was hashed with SHA-256 when it was imported, and again for this report. #data.custody.verification

  Two files go with this report. The manifest gives the hash, source and status of every file, and the audit log
  records what was done to the case. Their own SHA-256 hashes are:
  #for (name, hash) in data.custody.companions { block(above: 7pt)[#name \ #mono(hash)] }

  The last hash of the audit log when this report was made: \ #mono(data.custody.audit_head)

  #data.custody.caveat

  #block(stroke: 0.7pt + accent, inset: 10pt, width: 100%, above: 1.4em)[
    I have read this report. Section 2, the choice of any numbered exhibits and the notes on them are my own. MEPESD
    produced the rest from the case file.
    #let blank(body) = box(width: 100%, stroke: (bottom: 0.5pt), inset: (bottom: 3pt), body)
    #grid(
      columns: (auto, 1fr, auto, 1fr), column-gutter: 8pt, row-gutter: 1.1cm, align: bottom, inset: (top: 8pt),
      [Name], blank(data.examiner.name), [Position], blank[], [Signature], blank[], [Place and date], blank[],
    )
  ]
]
