// The links between people. `section` is a report.sections.links.LinksSection, and all of it is shown as plain text.
// This file is put before report.typ, which passes in its own `ruled` table and `small` text.
#let link-graph(section) = layout(room => {
  let row = if section.rows > 12 { 14pt } else { 21pt }
  let (side, hub) = (0.29 * room.width, 62pt)
  let across(on-left, x) = if on-left { x } else { room.width - x }
  let cell(x, y, width, body, ..look) = place(dx: x, dy: y * row - 6pt, box(width: width, height: 12pt, ..look, body))
  set text(size: 9pt)
  block(width: 100%, height: section.rows * row, breakable: false, {
    for (label, colour, y, ends) in section.hubs {
      for (on-left, end) in ends {
        let (from, to) = (across(on-left, side + 6pt), across(on-left, (room.width - hub) / 2))
        let bend = curve.cubic(((from + to) / 2, end * row), ((from + to) / 2, y * row), (to, y * row))
        place(curve(stroke: 1pt + rgb(colour), curve.move((from, end * row)), bend))
      }
      let look = (stroke: 0.7pt + rgb(colour), fill: rgb(colour).lighten(85%), radius: 4pt)
      cell((room.width - hub) / 2, y, hub, align(center + horizon, label), ..look)
    }
    for (name, on-left, y) in section.people {
      place(dx: across(on-left, side + 6pt) - 2pt, dy: y * row - 2pt, circle(radius: 2pt, fill: black))
      let towards = if on-left { right } else { left }
      cell(if on-left { 0pt } else { room.width - side }, y, side, align(towards + horizon, name), clip: true)
    }
  })
})

#let links-section(section, ruled, small) = {
  block(sticky: section.links.len() > 0, section.about)
  if section.rows > 0 { block(sticky: true, width: 100%, link-graph(section)) }
  if section.links.len() > 0 {
    let rows = section.links.map(((number, kind, people, about, files)) => (
      number, kind, people, table.cell(breakable: files.join().len() > 1500)[#about \ #small(files.join(linebreak()))],
    ))
    ruled((auto, auto, 1fr, 3fr), ([No.], [Link], [People], [What they share]), rows)
    par(small(section.meanings))
  }
  if section.opened.len() > 0 {
    let rows = section.opened.map(((origin, paths)) => (origin, small(paths.join(linebreak()))))
    ruled((1fr, 1fr), ([Where a passphrase came from], [What it opened]), rows)
  }
  if section.locked != "" { par(section.locked) }
  if section.sent.len() > 0 {
    ruled((1.2fr, 1fr, 2.3fr), ([Carrier sent], [By], [File]), section.sent)
    par(small(section.about_times))
  }
  if section.left_out != "" { par(small(section.left_out)) }
}
