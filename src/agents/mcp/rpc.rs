//! JSON-RPC lines, for the approver and the proxy. Values stay as they were written until someone
//! needs them.

use std::fmt;
use std::io::Write;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

pub const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
pub const NO_SUCH_METHOD: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;

/// JSON-RPC leaves this code to the application.
pub const REFUSED: i32 = 403;

/// An object's fields in order, repeats included.
#[derive(Default)]
pub struct Fields<'t>(pub Vec<(String, &'t RawValue)>);

impl<'t> Deserialize<'t> for Fields<'t> {
    fn deserialize<D: Deserializer<'t>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self::default())
    }
}

impl<'t> Visitor<'t> for Fields<'t> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}

impl<'t> Fields<'t> {
    pub fn parse(text: &'t str) -> serde_json::Result<Self> {
        serde_json::from_str(text)
    }

    pub fn raw(&self, name: &str) -> Option<&'t str> {
        self.0
            .iter()
            .rfind(|(own, _)| own == name)
            .map(|(_, value)| value.get())
    }

    pub fn get<T: Deserialize<'t>>(&self, name: &str) -> Option<T> {
        serde_json::from_str(self.raw(name)?).ok()
    }

    /// The id under `name`, in one spelling.
    pub fn id(&self, name: &str) -> Option<String> {
        self.get::<Value>(name)
            .map(|id| id.to_string())
            .or(self.raw(name).map(str::to_owned))
    }

    /// The object's text, with `name` set to some JSON, or taken out.
    pub fn with(&self, name: &str, value: Option<&str>) -> String {
        let mut fields = Vec::new();
        for (own, value) in self.0.iter().filter(|(own, _)| own != name) {
            fields.push(format!("{}:{value}", Value::from(own.as_str())));
        }
        if let Some(value) = value {
            fields.push(format!("{}:{value}", Value::from(name)));
        }
        format!("{{{}}}", fields.join(","))
    }
}

/// Lines from different threads never mix.
pub fn send(line: &[u8]) -> std::io::Result<()> {
    let mut output = std::io::stdout().lock();
    output
        .write_all(&[line, b"\n"].concat())
        .and_then(|()| output.flush())
}

pub fn reply(id: &str, result: &Value) -> std::io::Result<()> {
    send(format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#).as_bytes())
}

pub fn notify(method: &str, params: &Value) -> std::io::Result<()> {
    send(
        json!({"jsonrpc": "2.0", "method": method, "params": params})
            .to_string()
            .as_bytes(),
    )
}

pub fn error(id: Option<&str>, code: i32, message: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":{},"error":{}}}"#,
        id.unwrap_or("null"),
        json!({"code": code, "message": message})
    )
}

pub fn fail(id: Option<&str>, code: i32, message: &str) -> std::io::Result<()> {
    send(error(id, code, message).as_bytes())
}

/// A tool's result that holds one text.
pub fn text_result(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}], "isError": false})
}

/// The result of a tool that has failed.
pub fn error_result(text: &str) -> Map<String, Value> {
    Map::from_iter([
        (
            "content".to_owned(),
            json!([{"type": "text", "text": text}]),
        ),
        ("isError".to_owned(), true.into()),
    ])
}
