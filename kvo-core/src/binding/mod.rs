//! Keeping two key paths in agreement.

mod node;
mod two_way;

use crate::Handle;
use crate::model::{IsA, Reference};
use crate::observe::{Observation, Site};
use crate::path::{KeyPath, WritablePath};
use crate::weak::WeakRef;
use node::Step;

/// Copies the value of `from` on `source` to `to` on `target`: now, and after each write or batch that changes it.
///
/// Both objects are held weakly, and the binding ends with either. Writing the target directly does not end it. A
/// value that the target's validator refuses is skipped. When `to` comes to lead to another object, that one is
/// written too.
///
/// The two objects may be of different kinds. If either is local, the binding runs only on this thread, and writes
/// from other threads wait for [`run_pending`](crate::run_pending).
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Person { name: String }
///
/// #[derive(Observable)]
/// struct Label { text: String }
///
/// let ada = PersonRef::new(Person { name: "Ada".into() });
/// let label = LabelRef::new(Label { text: String::new() });
/// let _binding = bind(&ada, key_path!(Person.name), &label, key_path!(Label.text));
/// assert_eq!(label.text(), "Ada");
/// ada.set_name("Ada Lovelace".into());
/// assert_eq!(label.text(), "Ada Lovelace");
/// ```
#[track_caller]
pub fn bind<S, P, T, Q>(source: &S, from: P, target: &T, to: Q) -> Observation
where
    S: Reference + IsA<P::Root>,
    P: KeyPath<Leaf: Clone>,
    T: Reference + IsA<Q::Root>,
    Q: WritablePath<Leaf = P::Value>,
{
    bind_map(source, from, target, to, |value| value)
}

/// As [`bind`], through a conversion. If that is not `Send`, the binding runs only on this thread.
#[track_caller]
pub fn bind_map<S, P, T, Q>(
    source: &S,
    from: P,
    target: &T,
    to: Q,
    mut convert: impl FnMut(P::Value) -> Q::Leaf + 'static,
) -> Observation
where
    S: Reference + IsA<P::Root>,
    P: KeyPath<Leaf: Clone>,
    T: Reference + IsA<Q::Root>,
    Q: WritablePath,
{
    let (source, target) = (WeakRef::to(source), WeakRef::to(target));
    node::connect(Site::new("<binding>"), move |[origin, destination], _| {
        let value = origin.reads.track(|| Some(source.upgrade()?.get(from)))?;
        let target =
            destination.reads.track(|| target.upgrade().inspect(|t| _ = to.locate(IsA::as_base(t))))?;
        if origin.heard || destination.heard {
            _ = target.set(to, convert(value));
        }
        Some(Step::Done)
    })
}

/// Keeps `from` on `source` and `to` on `target` equal, starting with the source's value.
///
/// Whichever end changes is copied to the other; if both did, the later. An end that does not take a value as it
/// is, because a validator refuses it or a setter or an observer corrects it, is copied back, so that the two agree.
/// If each refuses the other's value they stay apart. While either path is cut nothing is copied, and afterwards the
/// source's value wins again. Lifetimes and threads are as for [`bind`].
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Person { age: u32 }
///
/// #[derive(Observable)]
/// struct Slider { value: u32 }
///
/// let ada = PersonRef::new(Person { age: 35 });
/// let slider = SliderRef::new(Slider { value: 0 });
/// let _binding = bind_two_way(&ada, key_path!(Person.age), &slider, key_path!(Slider.value));
/// slider.update_value(|value| *value += 1);
/// assert_eq!((ada.age(), slider.value()), (36, 36));
/// ```
#[track_caller]
pub fn bind_two_way<S, P, T, Q>(source: &S, from: P, target: &T, to: Q) -> Observation
where
    S: Reference + IsA<P::Root>,
    P: WritablePath<Leaf: Clone + PartialEq>,
    T: Reference + IsA<Q::Root>,
    Q: WritablePath<Leaf = P::Leaf>,
{
    bind_two_way_map(source, from, target, to, Some, Some)
}

/// As [`bind_two_way`], through a conversion each way. One that returns `None` leaves the other end alone.
///
/// They need not be inverses: a value is never converted back to the end that it came from. If either is not `Send`,
/// the binding runs only on this thread.
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Form { age: u32, text: String }
///
/// let form = FormRef::new(Form { age: 35, text: String::new() });
/// let (age, text) = (key_path!(Form.age), key_path!(Form.text));
/// let _binding =
///     bind_two_way_map(&form, age, &form, text, |age| Some(age.to_string()), |text| text.parse().ok());
/// form.set_text("036".into());
/// assert_eq!((form.age(), form.text().as_str()), (36, "036"));
/// form.set_text("old".into());
/// assert_eq!(form.age(), 36);
/// ```
#[track_caller]
pub fn bind_two_way_map<S, P, T, Q>(
    source: &S,
    from: P,
    target: &T,
    to: Q,
    forward: impl FnMut(P::Leaf) -> Option<Q::Leaf> + 'static,
    backward: impl FnMut(Q::Leaf) -> Option<P::Leaf> + 'static,
) -> Observation
where
    S: Reference + IsA<P::Root>,
    P: WritablePath<Leaf: Clone + PartialEq>,
    T: Reference + IsA<Q::Root>,
    Q: WritablePath<Leaf: Clone + PartialEq>,
{
    let (source, target) = (two_way::End::new(source, from), two_way::End::new(target, to));
    node::connect(Site::new("<two-way binding>"), two_way::reconcile(source, target, forward, backward))
}
