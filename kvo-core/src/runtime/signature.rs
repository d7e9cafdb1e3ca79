//! Turning typed closures into methods that take and return [`Value`]s.

use crate::class::{Class, Method, Target};
use crate::model::Reference;
use crate::raw::AnyObject;
use crate::{Error, Value, ValueType};

/// What a method can take first, by reference: a handle, or [`AnyObject`].
pub trait Receiver: Sized {
    fn class() -> &'static Class;
    fn from_object(object: &AnyObject) -> Option<Self>;
}

impl<H: Reference> Receiver for H {
    fn class() -> &'static Class {
        Class::of::<H::Model>()
    }

    fn from_object(object: &AnyObject) -> Option<Self> {
        object.downcast()
    }
}

impl Receiver for AnyObject {
    fn class() -> &'static Class {
        Class::root()
    }

    fn from_object(object: &AnyObject) -> Option<Self> {
        Some(object.clone())
    }
}

pub(super) fn receiver<H: Receiver>(object: &AnyObject) -> Result<H, Error> {
    H::from_object(object).ok_or_else(|| object.class().mismatch(&format!("a kind of `{}`", H::class())))
}

/// What a method can return: a [`ValueType`], alone or in a `Result`.
pub trait Reply {
    fn into_reply(self) -> Result<Value, Error>;
}

impl<T: ValueType> Reply for T {
    fn into_reply(self) -> Result<Value, Error> {
        Ok(self.to_value())
    }
}

impl<T: ValueType> Reply for Result<T, Error> {
    fn into_reply(self) -> Result<Value, Error> {
        self?.into_reply()
    }
}

/// A closure that can be a method, such as `|person: &PersonRef, years: u32| person.age() + years`.
///
/// It takes a handle or an [`AnyObject`] by reference, and then up to six [`ValueType`]s. It returns a `ValueType`,
/// alone or in a `Result<_, Error>`, and is `Send + Sync`. `Signature` is inferred from the closure's annotations.
#[diagnostic::on_unimplemented(
    message = "this cannot be a method",
    note = "write `|this: &PersonRef, argument: Type| ..`, where each argument and the result is a `ValueType`"
)]
pub trait IntoMethod<Signature>: Send + Sync + 'static {
    #[doc(hidden)]
    fn into_method(self, selector: &str) -> Method;
}

/// As [`IntoMethod`], for a closure that first takes the `&'static Class` that it was called on.
#[diagnostic::on_unimplemented(
    message = "this cannot be a class method",
    note = "write `|class: &'static Class, argument: Type| ..`, where each argument and the result is a `ValueType`"
)]
pub trait IntoClassMethod<Signature>: Send + Sync + 'static {
    #[doc(hidden)]
    fn into_class_method(self, selector: &str) -> Method;
}

macro_rules! signature {
    ($arity:literal $(, $Argument:ident $position:literal)*) => {
        impl<F, H: Receiver, $($Argument: ValueType,)* R: Reply> IntoMethod<fn(H, $($Argument),*) -> R> for F
        where
            F: Fn(&H, $($Argument),*) -> R + Send + Sync + 'static,
        {
            fn into_method(self, selector: &str) -> Method {
                Method::new(selector, $arity, H::class, move |target, _arguments| {
                    self(&receiver(target.instance_of(H::class())?)?, $(_arguments[$position].to()?),*).into_reply()
                })
            }
        }

        impl<F, $($Argument: ValueType,)* R: Reply> IntoClassMethod<fn($($Argument),*) -> R> for F
        where
            F: Fn(&'static Class, $($Argument),*) -> R + Send + Sync + 'static,
        {
            fn into_class_method(self, selector: &str) -> Method {
                Method::new(selector, $arity, Class::root, move |target, _arguments| match target {
                    Target::Class(class) => self(class, $(_arguments[$position].to()?),*).into_reply(),
                    Target::Object(object) => Err(object.class().mismatch("a class, not an instance")),
                })
            }
        }
    };
}

signature!(0);
signature!(1, A 0);
signature!(2, A 0, B 1);
signature!(3, A 0, B 1, C 2);
signature!(4, A 0, B 1, C 2, D 3);
signature!(5, A 0, B 1, C 2, D 3, E 4);
signature!(6, A 0, B 1, C 2, D 3, E 4, G 5);
