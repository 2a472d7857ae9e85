//! Random changes by the agent and the user, then a revert. Every line that is written is unique,
//! and says who wrote it.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::{Scene, Tree};
use crate::testing::seeded;

const PATHS: [&str; 5] = ["a", "b", "src/c", "src/d", "new/deep/e"];

#[derive(Clone, Debug)]
enum Deed {
    Insert { line: usize },
    Replace { line: usize },
    Overwrite,
    Delete,
    MakeExecutable,
    Move { to: &'static str },
}

fn any_deed() -> impl Strategy<Value = Deed> {
    prop_oneof![
        3 => (1..13usize).prop_map(|line| Deed::Insert { line }),
        3 => (1..13usize).prop_map(|line| Deed::Replace { line }),
        1 => Just(Deed::Overwrite),
        1 => Just(Deed::Delete),
        1 => Just(Deed::MakeExecutable),
        2 => prop::sample::select(&PATHS[..]).prop_map(|to| Deed::Move { to }),
    ]
}

fn script(deed: &Deed, path: &str, text: &str) -> String {
    let rewrite = |awk: String| format!("awk '{awk} 1' {path} > ../next; cat ../next > {path}");
    let change = match deed {
        Deed::Insert { line } => rewrite(format!("NR == {line} {{ print \"{text}\" }}")),
        Deed::Replace { line } => rewrite(format!("NR == {line} {{ $0 = \"{text}\" }}")),
        Deed::Overwrite => format!("echo {text} > {path}"),
        Deed::Delete => format!("rm {path}"),
        Deed::MakeExecutable => format!("chmod +x {path}"),
        Deed::Move { to } if *to == path => "true".to_owned(),
        Deed::Move { to } => format!("mkdir -p $(dirname {to}); mv {path} {to}"),
    };
    let create = format!("mkdir -p $(dirname {path}); echo {text} > {path}");
    format!("if [ -e {path} ]; then {change}; else {create}; fi")
}

fn lines_by(who: &str, files: &Tree) -> BTreeSet<String> {
    let texts = files.values().map(|(_, bytes)| str::from_utf8(bytes).unwrap());
    texts.flat_map(str::lines).filter(|line| line.starts_with(who)).map(str::to_owned).collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_revert_loses_nothing_of_the_users_and_can_be_undone(
        deeds in prop::collection::vec(
            (any::<bool>(), prop::sample::select(&PATHS[..]), any_deed()),
            1..14,
        ),
    ) {
        let mut scene = Scene::committed(
            "mkdir src; for path in a b src/c; do seq -f user-$path-%g 12 > $path; done",
        );
        let (start, git) = (scene.files(), scene.git_folder());
        let mut touched_by_agent = BTreeSet::new();
        let mut touched_by_user = BTreeSet::new();
        for (number, (is_agent, path, deed)) in deeds.iter().enumerate() {
            let touched = if *is_agent { &mut touched_by_agent } else { &mut touched_by_user };
            touched.insert(*path);
            if let Deed::Move { to } = deed {
                touched.insert(*to);
            }
            if *is_agent {
                scene.agent(&script(deed, path, &format!("agent-{number}")));
            } else {
                scene.user(&script(deed, path, &format!("user-{number}")));
            }
        }
        let attempt = scene.files();
        let left = scene.revert();
        let reverted = scene.files();

        prop_assert!(lines_by("user", &reverted).is_superset(&lines_by("user", &attempt)));
        for path in PATHS {
            let is_left = left.iter().any(|line| line.starts_with(&format!("{path}:")));
            if is_left || !touched_by_agent.contains(path) {
                prop_assert_eq!(reverted.get(path), attempt.get(path), "{}", path);
            } else if !touched_by_user.contains(path) {
                prop_assert_eq!(reverted.get(path), start.get(path), "{}", path);
            }
        }
        prop_assert_eq!(scene.git_folder(), git);
        scene.bring_back();
        prop_assert_eq!(scene.files(), attempt);
    }
}
