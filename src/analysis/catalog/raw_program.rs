//! An entry of the catalog as it is written: in full, or as its classes alone.

use std::fmt;

use serde::{Deserialize, de};

use super::program::Program;
use crate::rule::does::Does;

/// A [`Program`] that YAML may also give as one word, such as `destroys`.
#[derive(Debug)]
pub struct RawProgram(pub Program);

/// An untagged enum would lose the place and the cause of an error inside the entry.
struct ClassesOrKeys;

impl<'de> de::Visitor<'de> for ClassesOrKeys {
    type Value = Program;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a class such as `destroys`, or keys such as `safe:` and `operands:`")
    }

    fn visit_str<E: de::Error>(self, classes: &str) -> Result<Program, E> {
        Ok(Program {
            does: Some(Does::try_from(classes.to_owned()).map_err(E::custom)?),
            ..Program::default()
        })
    }

    fn visit_unit<E: de::Error>(self) -> Result<Program, E> {
        Ok(Program::default())
    }

    fn visit_map<M: de::MapAccess<'de>>(self, keys: M) -> Result<Program, M::Error> {
        Program::deserialize(de::value::MapAccessDeserializer::new(keys))
    }
}

impl<'de> Deserialize<'de> for RawProgram {
    fn deserialize<D: de::Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        value.deserialize_any(ClassesOrKeys).map(Self)
    }
}

#[cfg(feature = "cli")]
impl schemars::JsonSchema for RawProgram {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Described".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"anyOf": [generator.subschema_for::<Does>(), generator.subschema_for::<Program>()]})
    }
}
