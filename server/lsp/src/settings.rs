//! What the user has chosen.

use std::path::PathBuf;

use serde_json::Value;
use telomare_ide::costs::HintSettings;

/// The name of our section in the client's configuration.
pub const SECTION: &str = "telomare";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub hints: HintSettings,
    /// Folders to look for imports in. Relative ones start at the file's workspace folder.
    pub libraries: Vec<PathBuf>,
}

/// Where the settings come from.
#[derive(Default)]
pub struct SettingSources {
    /// The initialization options, which hold whenever the client's configuration says nothing.
    pub initial: Settings,
    /// Counts the client's changes, so that the answer to an older question is ignored.
    pub round: u64,
}

impl Settings {
    /// Reads our section, or a value that holds it. A setting that is missing or of the wrong type keeps
    /// its default.
    pub fn read(value: &Value) -> Self {
        let section = value.get(SECTION).unwrap_or(value);
        let switch = |name: &str| {
            let setting = section["hints"].get(name).or(section.get(format!("hints.{name}")));
            setting.and_then(Value::as_bool)
        };
        let is_on = |name: &str| switch(name).unwrap_or(true);
        let libraries = section["libraries"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Self {
            hints: HintSettings {
                cells: is_on("cells"),
                steps: is_on("steps"),
                caps: is_on("caps"),
                locals: is_on("locals"),
                cheap: switch("cheap").unwrap_or(false),
            },
            libraries: libraries.map(PathBuf::from).collect(),
        }
    }

    /// Whether a value says anything about our settings. Clients send null or `{}` when they have none.
    pub fn are_in(value: &Value) -> bool {
        let mut keys = value.as_object().into_iter().flat_map(|keys| keys.keys());
        value[SECTION].is_object() || keys.any(|key| key.starts_with("hints") || key == "libraries")
    }
}
