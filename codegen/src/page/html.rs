//! Writes the page. All that came from the user goes through [`text`], and into no attribute.

use super::column::{Change, Column, Row};
use super::source::{Excerpt, SourceLine};
use html_escape::encode_text as text;
use planish_ssa::text::Subject;
use std::fmt::{self, Write};

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");
/// The page loads nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// Past this many rows in all, the columns between the first and the last pass start folded.
const MAX_OPEN_ROWS: usize = 20_000;

pub fn page(name: &str, setting: &str, sources: &[Excerpt], columns: &[Column]) -> String {
    let mut out = String::new();
    write_page(&mut out, name, setting, sources, columns).expect("writing to a string cannot fail");
    out
}

fn write_page(
    out: &mut String,
    name: &str,
    setting: &str,
    sources: &[Excerpt],
    columns: &[Column],
) -> fmt::Result {
    let (name, setting) = (text(name), text(setting));
    writeln!(
        out,
        r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width">
<title>{name} in Planish</title><style>{STYLE}</style></head>
<body><header><h1>{name}</h1><span>{setting}</span>
<span class="added">added</span><span class="altered">changed or moved</span><span class="removed">removed</span>
<span>Click a value, a block or a line to follow it, and a heading to fold it.</span></header>
<main><details open><summary>source</summary><div>"#
    )?;
    if sources.is_empty() {
        out.push_str("<p>The function has no positions.</p>");
    }
    sources.iter().try_for_each(|excerpt| write_excerpt(out, excerpt))?;
    out.push_str("</div></details>\n");
    let is_small = columns.iter().map(|column| column.rows.len()).sum::<usize>() <= MAX_OPEN_ROWS;
    for (index, column) in columns.iter().enumerate() {
        write_column(out, column, is_small || index + 2 >= columns.len())?;
    }
    writeln!(out, "</main><script>{SCRIPT}</script></body></html>")
}

fn write_excerpt(out: &mut String, excerpt: &Excerpt) -> fmt::Result {
    let fault = if excerpt.is_readable { "" } else { " (cannot be read)" };
    writeln!(out, "<h2>{}{fault}</h2>", text(excerpt.name))?;
    for run in excerpt.lines.chunk_by(|line, next| next.number - 1 == line.number) {
        out.push_str("<section>");
        for SourceLine { number, text: line, remarks } in run {
            let file = excerpt.file.as_u32();
            writeln!(out, r#"<p data-at="{file}:{number}"><b>{number}</b>{}</p>"#, text(line))?;
            for remark in remarks {
                let class = if remark.is_done { "done" } else { "missed" };
                let (summary, reason) = (text(&remark.summary), text(&remark.reason));
                writeln!(out, r#"<aside class="{class}">{summary}: {reason}</aside>"#)?;
            }
        }
        out.push_str("</section>");
    }
    Ok(())
}

fn write_column(out: &mut String, column: &Column, is_open: bool) -> fmt::Result {
    write!(out, "<details{}><summary>{}", if is_open { " open" } else { "" }, column.title)?;
    for (change, sign) in [(Change::Added, '+'), (Change::Altered, '~'), (Change::Removed, '−')] {
        let count = column.rows.iter().filter(|row| row.change == Some(change)).count();
        if count > 0 {
            write!(out, " <small>{sign}{count}</small>")?;
        }
    }
    out.push_str("</summary><div>");
    if let Some(graph) = column.graph.as_ref().filter(|_| column.has_new_graph) {
        out.push_str("<figure>");
        graph.write_svg(out)?;
        out.push_str("</figure>");
    }
    column.rows.iter().try_for_each(|row| write_row(out, row))?;
    out.write_str("</div></details>\n")
}

fn write_row(out: &mut String, row: &Row) -> fmt::Result {
    out.push_str("<p");
    match row.subject {
        Some(Subject::Value(value)) => write!(out, r#" data-is="{value}""#)?,
        Some(Subject::Block(block)) => write!(out, r#" data-is="{block}""#)?,
        _ => {}
    }
    row.line
        .iter()
        .try_for_each(|(file, line)| write!(out, r#" data-at="{}:{line}""#, file.as_u32()))?;
    out.push_str(match row.change {
        Some(Change::Added) => r#" class="added">"#,
        Some(Change::Altered) => r#" class="altered">"#,
        Some(Change::Removed) => r#" class="removed">"#,
        None => ">",
    });
    let mut done = 0;
    for name in &row.names {
        write!(out, "{}<a>{}</a>", text(&row.text[done..name.start]), &row.text[name.clone()])?;
        done = name.end;
    }
    out.push_str(&text(&row.text[done..]));
    if !row.rules.is_empty() {
        write!(out, "<i>{}", row.rules.join(", "))?;
        row.replaces.iter().try_for_each(|value| write!(out, " for <a>{value}</a>"))?;
        out.push_str("</i>");
    }
    out.write_str("</p>\n")
}
