//! The command line.

use crate::harness::{Entry, Kind};

pub const USAGE: &str = "\
usage: kvo-bench [FILTER...] [--only CONTENDER] [--kind KIND] [--iters N]

  FILTER            the row of that name or, if there is none, the rows that contain it
  --only CONTENDER  one contender, such as `rxrust`
  --kind KIND       `local` or `thread-safe`
  --iters N         run each workload once, for N iterations, to profile it";

#[derive(Default)]
pub struct Options {
    filters: Vec<String>,
    only: Option<String>,
    kind: Option<Kind>,
    pub iters: Option<u64>,
    pub help: bool,
}

impl Options {
    pub fn parse(mut args: impl Iterator<Item = String>) -> Result<Self, String> {
        let mut options = Self::default();
        while let Some(arg) = args.next() {
            let mut value = || args.next().ok_or(format!("`{arg}` needs a value"));
            match arg.as_str() {
                "-h" | "--help" => options.help = true,
                "--only" => options.only = Some(value()?),
                "--kind" => match value()?.as_str() {
                    "local" => options.kind = Some(Kind::Local),
                    "thread-safe" => options.kind = Some(Kind::ThreadSafe),
                    other => return Err(format!("unknown kind `{other}`")),
                },
                "--iters" => match value()?.parse() {
                    Ok(iters @ 1..) => options.iters = Some(iters),
                    _ => return Err("`--iters` needs a positive integer".into()),
                },
                _ if arg.starts_with('-') => return Err(format!("unknown option `{arg}`")),
                _ => options.filters.push(arg),
            }
        }
        Ok(options)
    }

    /// Keeps the entries that were asked for.
    pub fn select(&self, mut entries: Vec<Entry>) -> Result<Vec<Entry>, String> {
        let rows: Vec<&str> = entries.iter().map(|entry| entry.case.row).collect();
        // An exact name wins, or `set_1` could not be had without `set_1000`.
        let matches =
            |row: &str, filter: &str| row == filter || (!rows.contains(&filter) && row.contains(filter));
        for filter in &self.filters {
            if !rows.iter().any(|row| matches(row, filter)) {
                return Err(format!("no row matches `{filter}`"));
            }
        }

        entries.retain(|Entry { contender, case }| {
            (self.filters.is_empty() || self.filters.iter().any(|f| matches(case.row, f)))
                && self.only.as_ref().is_none_or(|only| only == contender)
                && self.kind.is_none_or(|kind| kind == case.kind)
        });
        if entries.is_empty() {
            return Err("no workload matches that contender, kind and row".into());
        }
        Ok(entries)
    }
}
