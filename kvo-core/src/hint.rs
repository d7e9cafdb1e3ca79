//! Telling the compiler which way a hot path goes.

/// Marks the branch that calls it as the unlikely one, so that the other runs straight through. It counts only for
/// the `if` or `match` that it stands in, and not through an `Option` that a helper returns.
#[cold]
#[inline]
pub(crate) fn rarely() {}

#[inline(always)]
pub(crate) fn unlikely(condition: bool) -> bool {
    if condition {
        rarely();
        true
    } else {
        false
    }
}
