//! Keeping two key paths in agreement.

mod dates;
mod end;
mod one_way;
mod stamp;
mod two_way;

use crate::model::{IsA, Reference};
use crate::observe::Observation;
use crate::path::{KeyPath, WritablePath};
use crate::{Error, ErrorKind, Handle};
use std::fmt::Display;
use std::str::FromStr;

/// Copies the value of `from` on `source` to `to` on `target`: now, and after each write or batch that changes it.
///
/// Both objects are held weakly, and the binding ends with either. Writing the target directly does not end it. A
/// value that the target's validator refuses is skipped. When `to` comes to lead to another object, that one is
/// written too. If the target is also bound two ways, and one batch changes it after the source, it keeps that later
/// value.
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
    convert: impl FnMut(P::Value) -> Q::Leaf + 'static,
) -> Observation
where
    S: Reference + IsA<P::Root>,
    P: KeyPath<Leaf: Clone>,
    T: Reference + IsA<Q::Root>,
    Q: WritablePath,
{
    one_way::connect((source, from), (target, to), convert)
}

/// Keeps `from` on `source` and `to` on `target` equal, starting with the source's value.
///
/// Whichever end changes is copied to the other; if both did, the later. An end that does not take a value as it
/// is, because a validator refuses it or a setter or an observer corrects it, is copied back, so that the two agree.
/// If each refuses the other's value they stay apart. While either path is cut nothing is copied, and afterwards the
/// source's value wins again. Bindings may form any graph, rings included. Lifetimes and threads are as for [`bind`].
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
    mut forward: impl FnMut(P::Leaf) -> Option<Q::Leaf> + 'static,
    mut backward: impl FnMut(Q::Leaf) -> Option<P::Leaf> + 'static,
) -> Observation
where
    S: Reference + IsA<P::Root>,
    P: WritablePath<Leaf: Clone + PartialEq>,
    T: Reference + IsA<Q::Root>,
    Q: WritablePath<Leaf: Clone + PartialEq>,
{
    two_way::connect(
        (source, from),
        (target, to),
        move |value, target| _ = forward(value).map(|value| target.insist(value)),
        move |_, value, source| _ = backward(value).map(|value| source.insist(value)),
    )
}

/// Binds `from` on `source` both ways to the `text` of a form field, which may hold what is not valid yet.
///
/// Text that does not parse, or that a validator refuses, stays as it was typed and leaves the source alone. The
/// field's `problem` then says why, and is `None` otherwise. The rest is as for [`bind_two_way`].
///
/// ```
/// # use kvo_core::prelude::*;
/// #[derive(Observable)]
/// struct Server { port: u16 }
///
/// #[derive(Observable, Default)]
/// struct Field { text: String, problem: Option<String> }
///
/// let (server, field) = (ServerRef::new(Server { port: 80 }), FieldRef::new(Field::default()));
/// let (text, problem) = (key_path!(Field.text), key_path!(Field.problem));
/// let _binding = bind_text(&server, key_path!(Server.port), &field, text, problem);
/// field.set_text("80x".into());
/// assert_eq!((server.port(), field.problem().is_some()), (80, true));
/// field.set_text("8080".into());
/// assert_eq!((server.port(), field.problem()), (8080, None));
/// ```
#[track_caller]
pub fn bind_text<S, P, T, Q, R>(source: &S, from: P, field: &T, text: Q, problem: R) -> Observation
where
    S: Reference + IsA<P::Root>,
    P: WritablePath<Leaf: Clone + PartialEq + Display + FromStr<Err: Display>>,
    T: Reference + IsA<Q::Root> + IsA<R::Root>,
    Q: WritablePath<Leaf = String>,
    R: WritablePath<Leaf = Option<String>>,
{
    // The field shows which key is at fault, so the validator's own words are enough.
    let reason = |error: Error| match error.kind() {
        ErrorKind::Invalid(reason) => reason.to_string(),
        _ => error.to_string(),
    };
    two_way::connect(
        (source, from),
        (field, text),
        move |value, field| {
            field.insist(value.to_string());
            _ = field.object.set(problem, None);
        },
        move |field, text, source| {
            let value = text.parse::<P::Leaf>().map_err(|error| error.to_string());
            _ = field.set(problem, value.and_then(|value| source.propose(value).map_err(reason)).err());
        },
    )
}
