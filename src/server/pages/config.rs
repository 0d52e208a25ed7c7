//! `[kiosk]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the kiosk page looks. It picks text colours that can be read on these.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct KioskConfig {
    /// The name at the top of the page.
    pub name: String,
    /// The colour of the microphone's panel, and of the main buttons.
    pub accent: Colour,
    /// The colour behind the answers.
    pub background: Colour,
}

impl Default for KioskConfig {
    fn default() -> Self {
        Self {
            name: "Ask me".into(),
            accent: Colour("#17453b".into()),
            background: Colour("#f6f1e7".into()),
        }
    }
}

/// A colour, written `#rrggbb`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(extend("pattern" = "^#[0-9a-fA-F]{6}$"))]
pub struct Colour(String);

impl TryFrom<String> for Colour {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        match text.strip_prefix('#').map(hex::decode) {
            Some(Ok(channels)) if channels.len() == 3 => Ok(Self(text)),
            _ => Err("a colour is # and six hexadecimal digits, such as \"#17453b\""),
        }
    }
}
