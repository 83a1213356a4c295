// The layout of the report. Every value comes from `data` and is shown as plain text.
#let data = json(bytes(sys.inputs.data))
#let accent = rgb("#1f3a5f")
#let picture(svg, ..more) = image(bytes(svg), format: "svg", ..more)
#let small(body) = text(size: 8.5pt, fill: luma(70), body)
#let digest(value) = text(font: "DejaVu Sans Mono", size: 7pt, value)
#let ruled(columns, heads, rows, align: left) = table(
  columns: columns, align: align, inset: (x: 4pt, y: 3.5pt),
  stroke: (_, y) => (bottom: if y == 0 { 0.7pt + accent } else { 0.3pt + luma(205) }),
  table.header(..heads.map(strong)), ..rows.flatten(),
)
#let facts(rows) = table(
  columns: (9.5em, 1fr), stroke: none, inset: (x: 0pt, y: 2.5pt),
  ..rows.map(((name, value)) => (text(fill: luma(70), name), value)).flatten(),
)

#set document(title: "Steganographer detection report")
#set text(size: 10.5pt, lang: "en")
#set page(
  paper: "a4", margin: (x: 2cm, y: 2.2cm),
  header: small[#data.short_title #h(1fr) #if data.practice [*PRACTICE CASE: not real evidence*]],
  footer: context small[MEPESD #data.version · #data.date #h(1fr) Page #counter(page).display() of #counter(page).final().first()],
)
#show heading: set text(fill: accent)
#show heading: set block(above: 1.4em, below: 0.7em)
// Long names and paths have no spaces to break at.
#show regex("[^\s]{36,}"): it => it.text.clusters().map(box).join()

#text(size: 20pt, weight: "bold", fill: accent)[Steganographer detection report]
#facts(data.details)

= Summary
#block(fill: luma(243), inset: 9pt, radius: 3pt, width: 100%, strong(data.sentence))
#for paragraph in data.summary { par(paragraph) }
#if data.integrity.problems.len() > 0 or data.integrity.audit_broken {
  block(stroke: 1pt + rgb("#d55e00"), inset: 8pt, width: 100%)[*The evidence check failed.* #data.integrity.summary]
} else [The evidence was hashed again for this report. #data.integrity.summary]

= Ranking
#picture(data.ranking_svg, width: 100%)
#small[Someone is always ranked first, so rank alone accuses nobody. "Would have caught" is the smallest amount of
  adaptive hiding, in every image, that would have made a lead 8 times in 10. "Examined" is the share of each image that
  the trained detector read; the tests for common tools read all of it.]
#[
  #set text(size: 9.5pt)
  #ruled(
    (3em, 1fr, 7.5em, 4em, 4.5em, 5.5em, 10em),
    ([Rank], [User], [Verdict], [Score], [Images], [Examined], [Would have caught]),
    data.ranking, align: (right, left, left, right, right, right, right),
  )
]

#for lead in data.leads [
  #pagebreak(weak: true)
  = Lead: #lead.name
  #lead.verdict
  #facts(lead.facts)
  #grid(columns: (1fr, 1fr), gutter: 8pt, ..lead.charts.map(chart => picture(chart.svg, width: 100%)))
  #small[Left: how suspicious each image looks to the default detector. Right: the Gaussian vote of Zhong et al., a weaker
    second opinion that plays no part in the verdict.]
  == The images that weigh most
  #small(if data.with_images [The coloured map shows where data _would_ be hidden (yellow is likeliest). Clean images light
    up too: it is no picture of hidden data.] else [Pictures were left out of this report.])
  #for each in lead.images {
    let words = [#strong(each.path) \ Image score #each.score \ #each.about]
    block(breakable: false, stack(spacing: 4pt, grid(
      columns: each.pictures.map(_ => 4.2cm) + (1fr,), gutter: 8pt,
      ..each.pictures.map(one => picture(one.svg, width: 4.2cm, height: 3.4cm, fit: "contain")), text(size: 9pt, words),
    ), [#small[SHA-256] #digest(each.sha256)]))
  }
]
#if data.leads.len() > 0 { pagebreak(weak: true) }

#if data.inconclusive.len() > 0 [
  = Inconclusive users
  #ruled((1fr, 2fr), ([User], [Reason]), data.inconclusive)
]

= The analyst's notes
#if data.notes.len() > 0 { ruled((1fr, 1fr, 3fr), ([User], [Tags], [Notes]), data.notes) } else [None.]

= Method
Each image is described by statistics of its fine noise, weighted towards the places where hiding methods put their
changes. A user's images are pooled and compared with innocent sources: those the models were trained on, and the other
users of this case. Test messages are embedded, in memory only, into a sample of each user's own images, to adapt the
detector and to measure what it would have caught. A score of 2 means that about 1 innocent user in 100 looks this
suspicious, and 3 means 1 in 1,000. It is not a probability of guilt. Users with a confirmed file
are given scores above all others.
#facts(data.settings)
#ruled((auto, 1fr), ([Model], [SHA-256]), data.models.map(((name, hash)) => (name, digest(hash))))

= Measured error rates
#data.rates_about
#if data.rates.len() > 0 { ruled((3fr, 2fr), ([Test], [Result]), data.rates) }

= Limits
#list(..data.limits)

= Files
#data.counts
#set text(size: 9pt)
#if data.integrity.problems.len() > 0 [
  == Changed or missing since import
  #ruled((3fr, 2fr), ([File], [State]), data.integrity.problems)
]
#if data.skipped.len() > 0 [
  == Not analysed
  #ruled((3fr, 2fr), ([File], [Reason]), data.skipped)
]
#if data.trailers.len() > 0 [
  == Data after the end of the image
  Phones and cameras often add such data. It makes a lead only where it is a hidden file or message.
  #ruled((3fr, 2fr), ([File], [What follows]), data.trailers)
]

#small[Last hash of the audit log when this report was made:] #digest(data.audit_head)

#small(data.integrity.caveat)
