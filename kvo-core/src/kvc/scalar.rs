//! Observing a scalar field of the root. Its type cannot change, so the presenter hears it untranslated.

use super::present::Callback;
use crate::change::Options;
use crate::key::Setter;
use crate::observe::{Site, Subscription};
use crate::path::{Sure, Traits, present};
use crate::value::{Codec, Type};
use crate::{AnyObject, ValueType};
use std::any::Any;

/// Observes the field with this index, which is not `distinct`.
type Observe = fn(&AnyObject, u32, Options, Site, Callback) -> Subscription;

/// `None` unless `ty` is one of the commonest scalars.
pub(super) fn observer_of(ty: &dyn Type) -> Option<Observe> {
    fn of<V: ValueType + Clone>(ty: &dyn Any) -> Option<Observe> {
        ty.is::<Codec<V>>().then_some(observe::<V>)
    }
    let all = [of::<bool>, of::<i32>, of::<i64>, of::<u32>, of::<u64>, of::<usize>, of::<f64>, of::<String>];
    all.into_iter().find_map(|of| of(ty))
}

fn observe<V: ValueType + Clone>(
    root: &AnyObject,
    index: u32,
    options: Options,
    site: Site,
    mut callback: Callback,
) -> Subscription {
    let traits = Traits { setter: Setter::COPYING, same: None, is_collection: false, is_derived: false };
    let request = present::<V, Sure, _>(traits, options, false, site, move |change| {
        let (old, new) = (change.old.map(V::to_value), change.new.map(V::to_value));
        callback(&change.showing(old.as_ref(), new.as_ref()));
    });
    request.subscribe(root, index, None)
}
