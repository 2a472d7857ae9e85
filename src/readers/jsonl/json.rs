//! serde glue for reading JSON the way JavaScript does: the last duplicate key wins, a value of an
//! unexpected type is absent, and a lone surrogate is no error. Strings stay escaped until someone
//! asks for them.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use crate::session::Part;
use crate::text::digest;
use regex::{Captures, Regex};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::value::RawValue;

/// Any value, unparsed. Empty when absent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Raw<'a>(pub &'a str);

impl<'de> Deserialize<'de> for Raw<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

impl<'a> Raw<'a> {
    pub(crate) fn string(self) -> Option<Cow<'a, str>> {
        let inside = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if memchr::memchr(b'\\', inside.as_bytes()).is_none() {
            return Some(Cow::Borrowed(inside));
        }
        serde_json::from_str(self.0)
            .or_else(|_| serde_json::from_str(&mend_surrogates(self.0)))
            .ok()
            .map(Cow::Owned)
    }

    pub(crate) fn text(self) -> Cow<'a, str> {
        self.string().unwrap_or_default()
    }

    /// Quoted or not: to Pi, `"version": "3"` is format 3.
    pub(crate) fn number(self) -> Option<f64> {
        self.0.trim_matches('"').parse().ok().filter(|number: &f64| number.is_finite())
    }

    /// Models often send a few blank lines before a call. Only a short text is worth unescaping to
    /// find out.
    pub(crate) fn has_words(self) -> bool {
        self.0.len() > 32 || !self.text().trim().is_empty()
    }

    pub(crate) fn is_true(self) -> bool {
        self.0 == "true"
    }

    pub(crate) fn is_null(self) -> bool {
        self.0 == "null"
    }

    /// The digest of a string, such as an id.
    pub(crate) fn key(self) -> Option<u64> {
        self.string().map(|text| digest(&*text))
    }

    /// An ISO 8601 time, as Unix time in milliseconds.
    pub(crate) fn time(self) -> Option<i64> {
        self.text().parse().ok().map(jiff::Timestamp::as_millisecond)
    }

    /// Where this string is in `line`, which it was parsed from.
    pub(crate) fn part_of(self, line: &[u8]) -> Option<Part> {
        if !self.0.starts_with('"') {
            return None;
        }
        Part::of(line, self.0)
    }

    /// Parses this value again, as a `T`.
    pub(crate) fn shape<T: Shape<'a>>(self) -> T {
        let mut shape = T::default();
        if fill(&mut shape, self.0) { shape } else { T::default() }
    }
}

/// Replaces each escape for half a surrogate pair by U+FFFD.
pub(crate) fn mend_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})")
            .expect("a constant pattern")
    });
    ESCAPES.replace_all(json, |found: &Captures| {
        found.get(1).map_or(&found[0], |_| "\\ufffd").to_owned()
    })
}

/// A type that takes what it knows from an object, an array or a string, and ignores the rest.
pub(crate) trait Shape<'de>: Default {
    fn field<A: MapAccess<'de>>(
        &mut self,
        _key: Cow<'de, str>,
        map: &mut A,
    ) -> Result<(), A::Error> {
        skip(map)
    }

    /// Takes the next item, or returns false at the end.
    fn item<A: SeqAccess<'de>>(&mut self, items: &mut A) -> Result<bool, A::Error> {
        Ok(items.next_element::<IgnoredAny>()?.is_some())
    }

    fn string(&mut self, _text: Cow<'de, str>) {}

    fn for_each_raw(&mut self, _visit: &impl Fn(&mut Raw<'de>)) {}
}

/// Names a shape without its lifetime, for a function that makes the text that the shape borrows.
pub(crate) trait Borrowing {
    type From<'a>: Shape<'a>;
}

pub(crate) fn skip<'de, A: MapAccess<'de>>(map: &mut A) -> Result<(), A::Error> {
    map.next_value::<IgnoredAny>().map(drop)
}

pub(crate) fn refill<'de, T: Shape<'de>, A: MapAccess<'de>>(
    shape: &mut T,
    map: &mut A,
) -> Result<(), A::Error> {
    *shape = T::default();
    map.next_value_seed(Fill(shape))
}

/// Fills `shape` from the whole of `json`, and says whether that is JSON.
pub(crate) fn fill<'de, T: Shape<'de>>(shape: &mut T, json: &'de str) -> bool {
    let mut deserializer = serde_json::Deserializer::from_str(json);
    Fill(shape).deserialize(&mut deserializer).and_then(|()| deserializer.end()).is_ok()
}

/// Declares a struct that is read from an object: each field is `Raw`, or another `Shape` where a
/// type is given.
macro_rules! shape {
    ($(#[$doc:meta])* $name:ident { $($key:literal => $field:ident $(: $shape:ty)?,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Default)]
        pub(crate) struct $name<'a> {
            $(pub(super) $field: shape!(@type 'a $($shape)?),)*
        }

        impl Borrowing for $name<'_> {
            type From<'a> = $name<'a>;
        }

        impl<'a> Shape<'a> for $name<'a> {
            fn field<A: MapAccess<'a>>(
                &mut self, key: Cow<'a, str>, map: &mut A,
            ) -> std::result::Result<(), A::Error> {
                match &*key {
                    $($key => shape!(@read self.$field, map $(, $shape)?),)*
                    _ => skip(map)?,
                }
                Ok(())
            }

            fn for_each_raw(&mut self, visit: &impl Fn(&mut Raw<'a>)) {
                $(shape!(@visit self.$field, visit $(, $shape)?);)*
            }
        }
    };
    (@type $life:lifetime) => { Raw<$life> };
    (@type $life:lifetime $shape:ty) => { $shape };
    (@read $place:expr, $map:ident) => { $place = $map.next_value()? };
    (@read $place:expr, $map:ident, $shape:ty) => { refill(&mut $place, $map)? };
    (@visit $place:expr, $visit:ident) => { $visit(&mut $place) };
    (@visit $place:expr, $visit:ident, $shape:ty) => { $place.for_each_raw($visit) };
}
pub(crate) use shape;

impl<'de, T: Shape<'de>> Shape<'de> for Vec<T> {
    fn item<A: SeqAccess<'de>>(&mut self, items: &mut A) -> Result<bool, A::Error> {
        let mut item = T::default();
        if items.next_element_seed(Fill(&mut item))?.is_none() {
            return Ok(false);
        }
        self.push(item);
        Ok(true)
    }

    fn for_each_raw(&mut self, visit: &impl Fn(&mut Raw<'de>)) {
        for item in self {
            item.for_each_raw(visit);
        }
    }
}

/// A message's content: a string, or a list of blocks.
#[derive(Debug, Default)]
pub(crate) struct TextOrList<'a, T> {
    pub text: Cow<'a, str>,
    pub list: Vec<T>,
}

impl<T> TextOrList<'_, T> {
    pub(crate) fn is_empty(&self) -> bool {
        self.text.is_empty() && self.list.is_empty()
    }
}

impl<'a, T: Shape<'a>> Shape<'a> for TextOrList<'a, T> {
    fn item<A: SeqAccess<'a>>(&mut self, items: &mut A) -> Result<bool, A::Error> {
        self.list.item(items)
    }

    fn string(&mut self, text: Cow<'a, str>) {
        self.text = text;
    }

    fn for_each_raw(&mut self, visit: &impl Fn(&mut Raw<'a>)) {
        self.list.for_each_raw(visit);
    }
}

impl<'de> Shape<'de> for Cow<'de, str> {
    fn string(&mut self, text: Cow<'de, str>) {
        *self = text;
    }
}

/// Reads any value into a shape where it stands: an entry is too large to pass up by value at each
/// level.
struct Fill<'s, T>(&'s mut T);

impl<'de, T: Shape<'de>> DeserializeSeed<'de> for Fill<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! absent {
    ($($visit:ident($($scalar:ty)?),)*) => {
        $(fn $visit<E>(self $(, _: $scalar)?) -> Result<(), E> { Ok(()) })*
    };
}

impl<'de, T: Shape<'de>> Visitor<'de> for Fill<'_, T> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    absent!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64),);

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<(), E> {
        self.0.string(Cow::Borrowed(text));
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.0.string(Cow::Owned(text.to_owned()));
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while self.0.item(&mut items)? {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut key = Cow::Borrowed("");
        while map.next_key_seed(Fill(&mut key))?.is_some() {
            self.0.field(std::mem::take(&mut key), &mut map)?;
        }
        Ok(())
    }
}
