//! What kvo aims for on each row, as a multiple of a reference's time in the same run.

use crate::harness::Kind;

#[derive(Clone, Copy)]
pub struct Target {
    /// `None` if the row is compared but has no target yet.
    pub ratio: Option<f64>,
    /// The fastest of these contenders is the reference.
    pub references: &'static [&'static str],
}

const fn times(ratio: f64, references: &'static [&'static str]) -> Target {
    Target { ratio: Some(ratio), references }
}

const fn beside(references: &'static [&'static str]) -> Target {
    Target { ratio: None, references }
}

const FLOOR: &[&str] = &["floor"];
const RXRUST: &[&str] = &["rxrust"];
const ALIEN: &[&str] = &["alien-signals"];
const FUTURES: &[&str] = &["futures-signals"];
const GLIB: &[&str] = &["glib"];
const STREAMS: &[&str] = &["eyeball", "futures-signals"];

/// The row, its local target and its thread-safe target, in the order of the report.
#[rustfmt::skip]
const TARGETS: &[(&str, Target, Target)] = &[
    ("get",            times(1.25, FLOOR),   times(1.1, FLOOR)),
    ("set_unobserved", times(0.5, RXRUST),   times(1.1, FLOOR)),
    ("set_sibling",    times(0.75, RXRUST),  times(1.1, FLOOR)),
    ("set_1",          times(1.5, RXRUST),   times(0.8, RXRUST)),
    ("set_8",          times(1.25, RXRUST),  times(0.9, RXRUST)),
    ("set_1000",       times(1.2, RXRUST),   times(1.2, RXRUST)),
    ("set_string_1",   times(0.8, RXRUST),   times(0.9, RXRUST)),
    ("path3",          times(1.5, RXRUST),   times(0.6, RXRUST)),
    ("path3_rewire",   times(0.5, ALIEN),    times(0.6, FUTURES)),
    ("computed",       times(0.5, ALIEN),    times(0.75, FUTURES)),
    ("add_remove",     times(0.75, RXRUST),  times(0.5, RXRUST)),
    ("create_drop",    times(1.3, FLOOR),    times(1.3, FLOOR)),
    ("kvc_get",        times(0.1, GLIB),     times(0.25, GLIB)),
    ("kvc_set",        times(0.04, GLIB),    times(0.07, GLIB)),
    ("vec_push",       times(0.25, FUTURES), times(0.5, FUTURES)),
    ("stream_poll",    times(1.0, STREAMS),  times(1.0, STREAMS)),
    ("bind_two_way",   beside(GLIB),         beside(GLIB)),
];

pub fn find(row: &str, kind: Kind) -> Option<Target> {
    let &(_, local, thread_safe) = TARGETS.get(position(row))?;
    Some(match kind {
        Kind::Local => local,
        Kind::ThreadSafe => thread_safe,
    })
}

/// Where a row goes in the report. Rows that are not listed here come last.
pub fn position(row: &str) -> usize {
    let listed = TARGETS.iter().position(|&(name, ..)| name == row);
    listed.unwrap_or(TARGETS.len())
}
