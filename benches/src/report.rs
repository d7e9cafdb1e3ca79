//! The two Markdown tables.

use crate::contenders::{CONTENDERS, FLOOR, KVO};
use crate::harness::{Kind, Timing};
use crate::targets::{self, Target};

/// kvo's time on each row and kind, beside its reference and the fastest other library.
pub fn against_targets(timings: &[Timing]) -> String {
    let header =
        ["row", "kind", "kvo ns", "reference", "ns", "ratio", "target", "result", "fastest other", "ns"];
    let mut lines = vec![header.map(String::from).to_vec()];
    for row in rows(timings) {
        lines.extend(Kind::ALL.into_iter().filter_map(|kind| target_line(row, kind)));
    }
    markdown(&lines)
}

fn target_line(row: &[Timing], kind: Kind) -> Option<Vec<String>> {
    let kvo = find(row, KVO, kind);
    let target = targets::find(row[0].row, kind);
    if target.is_none() && row.iter().all(|timing| timing.kind != kind) {
        return None;
    }
    let reference = target.and_then(|target| reference(row, target, kind));
    let ratio = kvo.zip(reference).map(|(kvo, reference)| kvo.ns / reference.ns);
    let limit = target.and_then(|target| target.ratio);
    // A thread-safe library can do a local one's job, but not the reverse.
    let other = fastest(row.iter().filter(|timing| {
        ![KVO, FLOOR].contains(&timing.contender) && (kind == Kind::Local || timing.kind == kind)
    }));

    Some(vec![
        row[0].row.to_string(),
        kind.to_string(),
        cell(kvo, ns),
        cell(reference, |timing| name(timing, kind)),
        cell(reference, ns),
        cell(ratio, |ratio| format!("{ratio:.3}")),
        cell(limit, |limit| format!("{limit:.2}")),
        cell(ratio.zip(limit), |(ratio, limit)| if ratio <= limit { "met" } else { "missed" }.into()),
        cell(other, |timing| name(timing, kind)),
        cell(other, ns),
    ])
}

/// The fastest of the target's references. One that comes in a single kind serves for both.
fn reference(row: &[Timing], target: Target, kind: Kind) -> Option<&Timing> {
    fastest(target.references.iter().filter_map(|&contender| {
        find(row, contender, kind).or_else(|| row.iter().find(|t| t.contender == contender))
    }))
}

/// Nanoseconds for each row, with a column for each contender and kind.
pub fn every_contender(timings: &[Timing]) -> String {
    let columns: Vec<(&str, Kind)> = Kind::ALL
        .into_iter()
        .flat_map(|kind| CONTENDERS.iter().map(move |&(contender, _)| (contender, kind)))
        .filter(|&(contender, kind)| find(timings, contender, kind).is_some())
        .collect();

    let mut header = vec!["ns".to_string()];
    header.extend(columns.iter().map(|(contender, kind)| format!("{contender}, {kind}")));
    let mut lines = vec![header];
    for row in rows(timings) {
        let mut line = vec![row[0].row.to_string()];
        line.extend(columns.iter().map(|&(contender, kind)| cell(find(row, contender, kind), ns)));
        lines.push(line);
    }
    markdown(&lines)
}

fn rows(timings: &[Timing]) -> impl Iterator<Item = &[Timing]> {
    timings.chunk_by(|a, b| a.row == b.row)
}

fn find<'a>(timings: &'a [Timing], contender: &str, kind: Kind) -> Option<&'a Timing> {
    timings.iter().find(|timing| timing.contender == contender && timing.kind == kind)
}

fn fastest<'a>(timings: impl Iterator<Item = &'a Timing>) -> Option<&'a Timing> {
    timings.min_by(|a, b| a.ns.total_cmp(&b.ns))
}

fn cell<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map(show).unwrap_or_default()
}

/// The contender's name, with its kind if that is not the line's.
fn name(timing: &Timing, line: Kind) -> String {
    if timing.kind == line {
        timing.contender.to_string()
    } else {
        format!("{}, {}", timing.contender, timing.kind)
    }
}

fn ns(timing: &Timing) -> String {
    let decimals = match timing.ns {
        ..10.0 => 2,
        10.0..100.0 => 1,
        _ => 0,
    };
    format!("{:.decimals$}", timing.ns)
}

/// Pads the columns, so that the table also reads well in a terminal. `lines[0]` is the header.
fn markdown(lines: &[Vec<String>]) -> String {
    let widths: Vec<usize> = (0..lines[0].len())
        .map(|column| lines.iter().map(|line| line[column].len()).fold(3, usize::max))
        .collect();
    let rule = widths.iter().map(|&width| "-".repeat(width)).collect();

    let mut table = String::new();
    for line in [&lines[0], &rule].into_iter().chain(&lines[1..]) {
        for (cell, &width) in line.iter().zip(&widths) {
            table += &format!("| {cell:width$} ");
        }
        table += "|\n";
    }
    table
}
