//! Writes the TypeScript types of all that crosses the boundary. `npm run types` collects them.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};

use ts_rs::{Config, TS, TypeVisitor};

use super::{history, lessons, live, reflections, reports, sessions, standalone, text, workspace};

struct Declarations {
    config: Config,
    seen: HashSet<TypeId>,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_none() || !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        let declaration =
            format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
        let earlier = self.by_name.insert(T::ident(&self.config), declaration);
        assert!(earlier.is_none(), "two types are named {}", T::ident(&self.config));
        T::visit_dependencies(self);
    }
}

#[test]
#[ignore = "not a test: `npm run types` runs it"]
fn write_declarations() {
    let config = Config::new().with_large_int("number");
    let mut all = Declarations { config, seen: HashSet::new(), by_name: BTreeMap::new() };
    history::declare_types(&mut all);
    lessons::declare_types(&mut all);
    live::declare_types(&mut all);
    reflections::declare_types(&mut all);
    reports::declare_types(&mut all);
    sessions::declare_types(&mut all);
    standalone::declare_types(&mut all);
    text::declare_types(&mut all);
    super::verify::declare_types(&mut all);
    workspace::declare_types(&mut all);
    let kinds = crate::findings::KINDS.iter().map(|kind| format!("{:?} | ", kind.name));
    let kinds = format!("export type FindingKind = {}(string & {{}});", kinds.collect::<String>());
    all.by_name.insert("FindingKind".to_owned(), kinds);
    let results = r#"export type CheckResult = "passed" | "failed" | "unknown" | (string & {});"#;
    all.by_name.insert("CheckResult".to_owned(), results.to_owned());
    let text = all.by_name.into_values().collect::<Vec<_>>().join("\n\n");
    std::fs::write(std::env::var("PI_DEBRIEF_TYPES_FILE").unwrap(), text).unwrap();
}
