//! Where each agent keeps its sessions. We only ever read there.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::session::Agent;

/// Claude Code cuts a longer name here, and adds a digest.
const LONGEST_CLAUDE_NAME: usize = 200;

/// The folders that an agent uses when it is started in one folder of a project.
#[derive(Debug)]
pub(crate) struct AgentFolders {
    pub agent: Agent,
    /// Where it saves a session that starts there.
    pub of_folder: Vec<PathBuf>,
    pub of_all: Vec<PathBuf>,
    /// Whether `of_folder` can hold other projects' sessions too.
    pub is_shared: bool,
    /// A sentence for each file of settings that was passed over.
    pub warnings: Vec<String>,
}

impl AgentFolders {
    pub(crate) fn of(agent: Agent, project: &Path) -> Self {
        match agent {
            Agent::Pi => pi(project),
            Agent::ClaudeCode => claude_code(project),
            Agent::Codex => {
                let home = home(agent, project);
                let of_all = vec![home.join("sessions"), home.join("archived_sessions")];
                let of_folder = of_all.clone();
                Self { agent, of_folder, of_all, is_shared: true, warnings: Vec::new() }
            }
        }
    }

    /// The other folders that may hold sessions of these work trees or their subfolders. Their
    /// names cannot tell `app/web` from `app-web`, so a session's header has to.
    pub(crate) fn near(&self, checkouts: &[PathBuf]) -> Vec<PathBuf> {
        if self.of_all == self.of_folder {
            return Vec::new();
        }
        let start_of = |checkout: &PathBuf| {
            let name = self.name_for(checkout);
            name.trim_end_matches('-').chars().take(LONGEST_CLAUDE_NAME).collect()
        };
        let starts: Vec<String> = checkouts.iter().map(start_of).collect();
        let mut folders = Vec::new();
        for entry in self.of_all.iter().flat_map(std::fs::read_dir).flatten().flatten() {
            let name = entry.file_name();
            if starts.iter().any(|start| name.to_string_lossy().starts_with(start))
                && !self.of_folder.contains(&entry.path())
                && entry.path().is_dir()
            {
                folders.push(entry.path());
            }
        }
        folders.sort();
        folders
    }

    /// The name of the folder for the sessions that start in `folder`.
    pub(crate) fn name_for(&self, folder: &Path) -> String {
        match self.agent {
            Agent::Pi => pi_folder_name(&folder.to_string_lossy()),
            Agent::ClaudeCode | Agent::Codex => claude_folder_name(&folder.to_string_lossy()),
        }
    }
}

/// The snapshots of every agent lie in Pi's folder, so that each knows of the others' calls.
pub(crate) fn snapshots(project: &Path) -> PathBuf {
    home(Agent::Pi, project).join("debrief").join("snapshots")
}

/// The folder of an agent's settings and sessions.
pub(crate) fn home(agent: Agent, project: &Path) -> PathBuf {
    match agent {
        Agent::Pi => home_of("PI_CODING_AGENT_DIR", "~/.pi/agent", project),
        Agent::ClaudeCode => home_of("CLAUDE_CONFIG_DIR", "~/.claude", project),
        Agent::Codex => home_of("CODEX_HOME", "~/.codex", project),
    }
}

/// Pi's order: the variable, the project's setting, the user's setting, then a folder for each
/// project.
fn pi(project: &Path) -> AgentFolders {
    let home = home(Agent::Pi, project);
    let mut configured = variable("PI_CODING_AGENT_SESSION_DIR");
    let mut warnings = Vec::new();
    for file in [project.join(".pi"), home.clone()].map(|folder| folder.join("settings.json")) {
        if configured.is_some() {
            break;
        }
        match session_dir_in(&file) {
            Ok(folder) => configured = folder,
            Err(why) => warnings.push(format!(
                "Cannot take sessionDir from {}: {why}. Sessions may be missing.",
                file.display()
            )),
        }
    }
    let configured =
        configured.filter(|path| !path.as_os_str().is_empty()).map(|path| resolve(&path, project));
    let of_all = configured.clone().unwrap_or(home.join("sessions"));
    let of_folder =
        configured.clone().unwrap_or(of_all.join(pi_folder_name(&project.to_string_lossy())));
    AgentFolders {
        agent: Agent::Pi,
        of_folder: vec![of_folder],
        of_all: vec![of_all],
        is_shared: configured.is_some(),
        warnings,
    }
}

/// `/a/b` and `/a-b` get the same folder.
fn claude_code(project: &Path) -> AgentFolders {
    let all = home(Agent::ClaudeCode, project).join("projects");
    let name = claude_folder_name(&project.to_string_lossy());
    let mut of_folder = vec![all.join(&name)];
    if name.len() > LONGEST_CLAUDE_NAME {
        let folders = std::fs::read_dir(&all).into_iter().flatten().flatten();
        let is_own = |folder: &std::fs::DirEntry| {
            folder.file_name().to_string_lossy().starts_with(&name[..LONGEST_CLAUDE_NAME])
        };
        of_folder = folders.filter(is_own).map(|folder| folder.path()).collect();
    }
    // Older sessions stay in the folder with the usual name.
    let chosen = variable("CLAUDE_CODE_PROJECT_DIR_NAME").filter(|name| is_plain_name(name));
    of_folder.extend(chosen.map(|name| all.join(name)));
    of_folder.dedup();
    AgentFolders {
        agent: Agent::ClaudeCode,
        of_folder,
        of_all: vec![all],
        is_shared: true,
        warnings: Vec::new(),
    }
}

fn is_plain_name(name: &Path) -> bool {
    name.to_string_lossy().chars().all(|it| it.is_ascii_alphanumeric() || "-_".contains(it))
}

fn home_of(name: &str, default: &str, project: &Path) -> PathBuf {
    resolve(&variable(name).unwrap_or_else(|| default.split('/').collect()), project)
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn resolve(path: &Path, project: &Path) -> PathBuf {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => project.join(path),
    }
}

fn session_dir_in(settings: &Path) -> Result<Option<PathBuf>, String> {
    let Ok(file) = settings.canonicalize() else { return Ok(None) };
    let text = super::artifacts::read(&file).map_err(|error| error.to_string())?;
    if text.is_empty() {
        return Ok(None);
    }
    let settings: Value =
        serde_json::from_str(&text).map_err(|error| format!("it is not valid JSON ({error})"))?;
    match &settings["sessionDir"] {
        Value::Null => Ok(None),
        Value::String(folder) => Ok(Some(folder.into())),
        _ => Err("its value is not a string".to_owned()),
    }
}

fn pi_folder_name(project: &str) -> String {
    format!(
        "--{}--",
        project.strip_prefix(['/', '\\']).unwrap_or(project).replace(['/', '\\', ':'], "-")
    )
}

/// A dash for each UTF-16 unit that is no letter or digit of ASCII.
fn claude_folder_name(project: &str) -> String {
    let plain = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    project.encode_utf16().map(|unit| plain(unit).map_or('-', char::from)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_a_projects_folder_as_pi_does_on_every_platform() {
        assert_eq!(pi_folder_name("/home/ann/my app"), "--home-ann-my app--");
        assert_eq!(pi_folder_name(r"C:\Users\ann\app"), "--C--Users-ann-app--");
    }

    #[test]
    fn names_a_projects_folder_as_claude_code_does() {
        assert_eq!(claude_folder_name("/srv/my_app.v2/发票"), "-srv-my-app-v2---");
        assert_eq!(claude_folder_name(r"C:\app"), "C--app");
    }
}
