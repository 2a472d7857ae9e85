//! A real git work tree, in which shell commands play the agent and the user.

mod guarantees;
mod random;
mod reports;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use uuid::Uuid;

use super::recorder::{Calls, Options, Recorded, Recorder};
use super::revert::{self, Listing, Made, Order, Request};
use super::{Folders, Result};
use crate::cancel::Cancel;

/// Each path's permission bits, and its bytes or its link's target.
type Tree = BTreeMap<String, (u32, Vec<u8>)>;

struct Scene {
    root: tempfile::TempDir,
    cwd: PathBuf,
    recorder: Option<Recorder>,
    steps: Vec<String>,
    reverts: Vec<String>,
}

impl Scene {
    /// Commits what `script` makes.
    fn committed(script: &str) -> Self {
        let scene = Self::without_git();
        scene.user(&format!("git init -q --template= .\n{script}\ngit add -A"));
        scene.user("git commit -q --allow-empty -m start");
        scene
    }

    fn without_git() -> Self {
        let root = tempfile::tempdir().unwrap();
        let cwd = root.path().join("project");
        fs::create_dir(&cwd).unwrap();
        Self { root, cwd, recorder: None, steps: Vec::new(), reverts: Vec::new() }
    }

    fn at(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    fn folders(&self) -> Folders {
        Folders { cwd: self.cwd.clone(), stores: self.at("stores") }
    }

    fn open(&self) -> Result<Recorder> {
        let options = Options {
            folders: self.folders(),
            session_id: "session".to_owned(),
            agent_folder: self.at("agent"),
            session_folder: self.at("agent/sessions"),
        };
        Recorder::open(&options, &Cancel::default())
    }

    /// Runs a script while no call is open, and gives its output.
    fn user(&self, script: &str) -> String {
        let mut shell = Command::new("sh");
        shell.args(["-ec", script]).current_dir(&self.cwd).env("HOME", self.root.path());
        for who in ["AUTHOR", "COMMITTER"] {
            shell.env(format!("GIT_{who}_NAME"), "test");
            shell.env(format!("GIT_{who}_EMAIL"), "test@example.invalid");
        }
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    fn agent(&mut self, script: &str) -> Option<Recorded> {
        self.call(script, &Calls { may_change_any: true, ..Calls::default() })
    }

    fn call(&mut self, script: &str, calls: &Calls) -> Option<Recorded> {
        let mut recorder = self.recorder.take().unwrap_or_else(|| self.open().unwrap());
        recorder.begin(&Cancel::default()).unwrap();
        self.user(script);
        let recorded = recorder.end(calls, &Cancel::default()).unwrap();
        self.recorder = Some(recorder);
        self.steps.extend(recorded.as_ref().map(|recorded| recorded.step.clone()));
        recorded
    }

    fn request(&self, paths: &[&str]) -> Request {
        Request {
            folders: self.folders(),
            steps: [self.steps.clone(), self.reverts.clone()].concat(),
            paths: paths.iter().map(PathBuf::from).collect(),
            brings_back: false,
        }
    }

    /// Lists a revert, and notes its step as the session would before any file is written.
    fn prepare(&mut self, paths: &[&str]) -> (Listing, Order) {
        let listing = revert::prepare(&self.request(paths), &Cancel::default()).unwrap();
        let order = self.order(&listing, Some(Uuid::nil()));
        (listing, order)
    }

    fn order(&mut self, listing: &Listing, reset_id: Option<Uuid>) -> Order {
        let step = listing.step.clone().unwrap();
        let earlier = self.reverts.clone();
        self.reverts.push(step.clone());
        Order { folders: self.folders(), step, earlier, reset_id }
    }

    /// Gives each file that was left, with the reason.
    fn revert(&mut self) -> Vec<String> {
        let (listing, order) = self.prepare(&[]);
        let left = listing.left.into_iter().chain(make(&order).left);
        left.map(|file| format!("{}: {}", file.path, file.why)).collect()
    }

    fn bring_back(&mut self) -> Made {
        let request =
            Request { steps: self.reverts.clone(), brings_back: true, ..self.request(&[]) };
        let listing = revert::prepare(&request, &Cancel::default()).unwrap();
        make(&self.order(&listing, None))
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.cwd.join(path)).unwrap()
    }

    fn has(&self, path: &str) -> bool {
        fs::symlink_metadata(self.cwd.join(path)).is_ok()
    }

    /// All of the project but git's own folder and the kept patch.
    fn files(&self) -> Tree {
        let mut files = tree(&self.at("project"));
        let is_kept = |part: &str| part != ".agent-postmortem";
        files.retain(|path, _| !super::is_within(path, ".git") && path.split('/').all(is_kept));
        files
    }

    fn git_folder(&self) -> Tree {
        tree(&self.at("project/.git"))
    }
}

fn make(order: &Order) -> Made {
    revert::make(order, &Cancel::default()).unwrap()
}

fn tree(root: &Path) -> Tree {
    let mut tree = Tree::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            let metadata = fs::symlink_metadata(&path).unwrap();
            let mut bytes = Vec::new();
            if metadata.is_symlink() {
                bytes = fs::read_link(&path).unwrap().into_os_string().into_encoded_bytes();
            } else if metadata.is_dir() {
                folders.push(path.clone());
            } else if metadata.is_file() {
                bytes = fs::read(&path).unwrap();
            }
            let name = path.strip_prefix(root).unwrap().to_string_lossy().into_owned();
            tree.insert(name, (metadata.permissions().mode(), bytes));
        }
    }
    tree
}
