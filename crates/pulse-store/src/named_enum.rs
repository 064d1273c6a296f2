//! Enums whose variants are lower-case names in files, flags and JSON.

use pulse_base::{Error, Result};
use strum::{EnumMessage, VariantArray, VariantNames};

/// Adds the derives that all such enums share, and parsing by [`parse`]. The string is what an
/// error calls the value. `#[strum(serialize = "…")]` on a variant adds a spelling.
macro_rules! named_enum {
    ($(#[$attribute:meta])* pub enum $name:ident as $field:literal $variants:tt) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, schemars::JsonSchema, strum::Display, strum::IntoStaticStr)]
        #[derive(strum::EnumMessage, strum::VariantArray, strum::VariantNames)]
        #[serde(rename_all = "lowercase")]
        #[strum(serialize_all = "lowercase")]
        $(#[$attribute])*
        pub enum $name $variants

        impl $name {
            pub const NAMES: &[&str] = <Self as strum::VariantNames>::VARIANTS;

            pub fn as_str(self) -> &'static str {
                self.into()
            }
        }

        impl std::str::FromStr for $name {
            type Err = pulse_base::Error;

            fn from_str(text: &str) -> pulse_base::Result<Self> {
                $crate::named_enum::parse($field, text)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
                pulse_base::lenient::parsed(reader)
            }
        }
    };
}
pub(crate) use named_enum;

/// Ignores letter case and surrounding space. Unlike strum's own parser, it lists the valid names.
pub(crate) fn parse<T>(field: &str, text: &str) -> Result<T>
where
    T: Copy + EnumMessage + VariantArray + VariantNames,
{
    let name = text.trim().to_lowercase();
    let mut variants = <T as VariantArray>::VARIANTS.iter().copied();
    variants.find(|variant| variant.get_serializations().contains(&name.as_str())).ok_or_else(
        || {
            Error::invalid(field, format!("unknown {field} {text:?}"))
                .hint(format!("use one of: {}", <T as VariantNames>::VARIANTS.join(", ")))
        },
    )
}
