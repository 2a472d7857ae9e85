//! serde glue for reading JSON the way JavaScript does: the last duplicate key wins, a value of an unexpected type is
//! absent, and a lone surrogate is no error. Strings stay escaped until someone asks for them.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// Any value, unparsed. Empty when absent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Raw<'a>(pub &'a str);

impl<'de> Deserialize<'de> for Raw<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

impl<'a> Raw<'a> {
    pub fn string(self) -> Option<Cow<'a, str>> {
        let inside = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if memchr::memchr(b'\\', inside.as_bytes()).is_none() {
            return Some(Cow::Borrowed(inside));
        }
        serde_json::from_str(self.0).or_else(|_| serde_json::from_str(&mend_surrogates(self.0))).ok().map(Cow::Owned)
    }

    pub fn text(self) -> Cow<'a, str> {
        self.string().unwrap_or_default()
    }

    pub fn number(self) -> Option<f64> {
        self.0.parse().ok().filter(|number: &f64| number.is_finite())
    }

    pub fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub fn is_null(self) -> bool {
        self.0 == "null"
    }

    /// Parses this value again, as a `T`.
    pub fn shape<T: Shape<'a>>(self) -> T {
        serde_json::from_str::<Loose<T>>(self.0).map(|loose| loose.0).unwrap_or_default()
    }
}

/// Replaces each escape for half a surrogate pair by U+FFFD.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("a constant pattern")
    });
    ESCAPES.replace_all(json, |found: &Captures| found.get(1).map_or(&found[0], |_| "\\ufffd").to_owned())
}

/// A type that takes what it knows from an object, an array or a string, and ignores the rest.
pub trait Shape<'de>: Default {
    fn field<A: MapAccess<'de>>(&mut self, _key: Cow<'de, str>, map: &mut A) -> Result<(), A::Error> {
        skip(map)
    }

    /// Takes the next item, or returns false at the end.
    fn item<A: SeqAccess<'de>>(&mut self, items: &mut A) -> Result<bool, A::Error> {
        Ok(items.next_element::<IgnoredAny>()?.is_some())
    }

    fn string(&mut self, _text: Cow<'de, str>) {}
}

pub fn skip<'de, A: MapAccess<'de>>(map: &mut A) -> Result<(), A::Error> {
    map.next_value::<IgnoredAny>().map(drop)
}

pub fn value<'de, T: Shape<'de>, A: MapAccess<'de>>(map: &mut A) -> Result<T, A::Error> {
    map.next_value::<Loose<T>>().map(|loose| loose.0)
}

/// Declares a struct that is read from an object: each field is `Raw`, or another `Shape` where a type is given.
macro_rules! shape {
    ($(#[$doc:meta])* $name:ident { $($key:literal => $field:ident $(: $shape:ty)?,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Default)]
        pub struct $name<'a> {
            $(pub(super) $field: shape!(@type 'a $($shape)?),)*
        }

        impl<'a> Shape<'a> for $name<'a> {
            fn field<A: MapAccess<'a>>(&mut self, key: Cow<'a, str>, map: &mut A) -> Result<(), A::Error> {
                match &*key {
                    $($key => self.$field = shape!(@read map $($shape)?),)*
                    _ => skip(map)?,
                }
                Ok(())
            }
        }
    };
    (@type $life:lifetime) => { Raw<$life> };
    (@type $life:lifetime $shape:ty) => { $shape };
    (@read $map:ident) => { $map.next_value()? };
    (@read $map:ident $shape:ty) => { value($map)? };
}
pub(super) use shape;

impl<'de, T: Shape<'de>> Shape<'de> for Vec<T> {
    fn item<A: SeqAccess<'de>>(&mut self, items: &mut A) -> Result<bool, A::Error> {
        Ok(items.next_element::<Loose<T>>()?.map(|loose| self.push(loose.0)).is_some())
    }
}

impl<'de> Shape<'de> for Cow<'de, str> {
    fn string(&mut self, text: Cow<'de, str>) {
        *self = text;
    }
}

pub struct Loose<T>(pub T);

impl<'de, T: Shape<'de>> Deserialize<'de> for Loose<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LooseVisitor(PhantomData)).map(Loose)
    }
}

struct LooseVisitor<T>(PhantomData<T>);

macro_rules! absent {
    ($($visit:ident($($scalar:ty)?),)*) => {
        $(fn $visit<E>(self $(, _: $scalar)?) -> Result<T, E> { Ok(T::default()) })*
    };
}

impl<'de, T: Shape<'de>> Visitor<'de> for LooseVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    absent!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64),);

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<T, E> {
        Ok(from_string(Cow::Borrowed(text)))
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(from_string(Cow::Owned(text.to_owned())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<T, A::Error> {
        let mut shape = T::default();
        while shape.item(&mut items)? {}
        Ok(shape)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        let mut shape = T::default();
        while let Some(Loose(key)) = map.next_key()? {
            shape.field(key, &mut map)?;
        }
        Ok(shape)
    }
}

fn from_string<'de, T: Shape<'de>>(text: Cow<'de, str>) -> T {
    let mut shape = T::default();
    shape.string(text);
    shape
}
