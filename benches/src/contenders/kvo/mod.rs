//! kvo itself. Each file is stamped twice, for local and for thread-safe objects.

mod compared;
mod graphs;
mod shapes;
mod threads;

use crate::harness::{Case, Kind, cases};

pub fn all() -> Vec<Case> {
    let local = [compared::local::ROWS, shapes::local::ROWS, graphs::local::ROWS];
    let shared = [compared::shared::ROWS, shapes::shared::ROWS, graphs::shared::ROWS, threads::ROWS];
    [cases(Kind::Local, &local.concat()), cases(Kind::ThreadSafe, &shared.concat())].concat()
}
