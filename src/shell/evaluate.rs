//! Works out which programs of a command line passed, failed or never ran.
//!
//! It follows every way through the tree, in which each program may pass or fail, and keeps the
//! ways that agree with the exit code and with the clues from the output. A program has passed only
//! if it passes on all of them.

use smallvec::{SmallVec, smallvec};

use super::line::CommandLine;
use super::program::{Join, Program};
use super::tree::{Inherits, Loop, Node, Rounds};

/// One bit for each program. Nothing is known of those that come later.
type Programs = u128;
/// A line that takes more is left unknown.
const MOST_STEPS: usize = 50_000;

/// What is known of one program from elsewhere.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clue {
    pub has_run: Option<bool>,
    /// Whether it passes if it runs.
    pub passes: Option<bool>,
    /// Whether `$?` was 0 when it started.
    pub follows_success: Option<bool>,
}

/// What may have become of one program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fate {
    pub may_have_passed: bool,
    pub may_have_failed: bool,
    pub has_surely_run: bool,
}

impl Fate {
    const UNKNOWN: Self =
        Self { may_have_passed: true, may_have_failed: true, has_surely_run: false };

    pub(crate) fn has_passed(self) -> bool {
        self.has_surely_run && !self.may_have_failed
    }

    pub(crate) fn has_failed(self) -> bool {
        self.has_surely_run && !self.may_have_passed
    }

    pub(crate) fn was_skipped(self) -> bool {
        !self.may_have_passed && !self.may_have_failed
    }
}

/// `exited_zero` is `None` if the line's end is not known. There is a clue for each program. Clues
/// that contradict the exit code or each other are all set aside.
pub(crate) fn evaluate(line: &CommandLine, exited_zero: Option<bool>, clues: &[Clue]) -> Vec<Fate> {
    let count = line.programs().len();
    let found = ways(line, exited_zero, clues)
        .or_else(|| ways(line, exited_zero, &vec![Clue::default(); count]));
    let fate = |at: usize| match found {
        Some(way) if bit(at) != 0 => Fate {
            may_have_passed: way.passed & bit(at) != 0,
            may_have_failed: way.failed & bit(at) != 0,
            has_surely_run: way.ran & bit(at) != 0,
        },
        _ => Fate::UNKNOWN,
    };
    (0..count).map(fate).collect()
}

/// All the ways that fit, merged.
fn ways(line: &CommandLine, exited_zero: Option<bool>, clues: &[Clue]) -> Option<Way> {
    let seen = clues.iter().enumerate().filter(|(_, clue)| clue.has_run == Some(true));
    let seen = seen.fold(0, |programs, (at, _)| programs | bit(at));
    let mut walker = Walker { programs: line.programs(), clues, seen, steps: 0 };
    let start = Way { shell: Shell { is_ok: true, ..Shell::default() }, ..Way::default() };
    let ends = walker.run(&line.tree, start, false);
    let fits = |way: &Way| {
        way.ran & seen == seen && exited_zero.is_none_or(|is_ok| is_ok == way.shell.is_ok)
    };
    ends.into_iter().filter(fits).reduce(Way::merged).filter(|_| walker.steps <= MOST_STEPS)
}

fn bit(at: usize) -> Programs {
    if at < Programs::BITS as usize { 1 << at } else { 0 }
}

/// All that decides what the shell does next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Shell {
    /// `$?` is 0.
    is_ok: bool,
    /// `set -e`
    stops_on_error: bool,
    pipefail: bool,
    jump: Option<Jump>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Jump {
    Exit,
    Return,
    Break,
    Continue,
}

/// The ways that lead to one state of the shell.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Way {
    shell: Shell,
    /// On any of them.
    passed: Programs,
    failed: Programs,
    /// On all of them.
    ran: Programs,
}

type Ways = SmallVec<[Way; 4]>;

impl Way {
    fn merged(self, other: Self) -> Self {
        let (passed, failed) = (self.passed | other.passed, self.failed | other.failed);
        Self { shell: self.shell, passed, failed, ran: self.ran & other.ran }
    }

    fn with_status(self, is_ok: bool) -> Self {
        Self { shell: Shell { is_ok, ..self.shell }, ..self }
    }

    fn with_jump(self, jump: Option<Jump>) -> Self {
        Self { shell: Shell { jump, ..self.shell }, ..self }
    }

    /// `is_tested` says that an `if`, a `!`, `&&` or `||` takes the status, so `set -e` does not.
    fn stopped_on_error(self, is_tested: bool) -> Self {
        let Shell { is_ok, stops_on_error, jump, .. } = self.shell;
        let stops = !is_ok && stops_on_error && !is_tested && jump.is_none();
        if stops { self.with_jump(Some(Jump::Exit)) } else { self }
    }
}

struct Walker<'a> {
    programs: &'a [Program<'a>],
    clues: &'a [Clue],
    /// The programs that are known to have run.
    seen: Programs,
    steps: usize,
}

impl Walker<'_> {
    fn run(&mut self, node: &Node, way: Way, is_tested: bool) -> Ways {
        self.steps += 1;
        if self.steps > MOST_STEPS || way.shell.jump.is_some() {
            return smallvec![way];
        }
        let stop_on_error = |end: Way| end.stopped_on_error(is_tested);
        match node {
            Node::Program(at) => self.program(*at, way).into_iter().map(stop_on_error).collect(),
            Node::Sequence(nodes) => {
                let mut ways = smallvec![way];
                for node in nodes {
                    ways = self.each(ways, |walker, way| walker.run(node, way, is_tested));
                }
                ways
            }
            Node::Chain(links) => self.chain(links, way, is_tested),
            Node::Pipeline(nodes) => {
                self.pipeline(nodes, way, is_tested).into_iter().map(stop_on_error).collect()
            }
            Node::Not(node) => self.negated(node, way),
            Node::Background(node) => {
                // The line may have ended before it did.
                let unfinished = |end: Way| {
                    let started = (end.passed | end.failed) & !(way.passed | way.failed);
                    Way { failed: end.failed | started, ..end.with_status(true) }
                };
                self.subshell(node, Inherits::All, way, is_tested)
                    .into_iter()
                    .map(unfinished)
                    .collect()
            }
            Node::Subshell(node, inherits) => self
                .subshell(node, *inherits, way, is_tested)
                .into_iter()
                .map(stop_on_error)
                .collect(),
            Node::Call(body) => {
                let returned =
                    |end: Way| end.with_jump(end.shell.jump.filter(|jump| *jump != Jump::Return));
                self.run(body, way, is_tested)
                    .into_iter()
                    .map(returned)
                    .map(stop_on_error)
                    .collect()
            }
            Node::If(branches, otherwise) => {
                self.branch(branches, otherwise.as_deref(), way, is_tested)
            }
            Node::Case(branches) => {
                let mut ends = smallvec![way.with_status(true)];
                for branch in branches {
                    let more = self.run(branch, way, is_tested);
                    self.add(&mut ends, more);
                }
                ends
            }
            Node::Loop(looped) => self.repeat(looped, way, is_tested),
            Node::Unclear(programs) => {
                let all = programs.clone().fold(0, |all, at| all | bit(at));
                let ran = way.ran | (all & self.seen);
                let way = Way { passed: way.passed | all, failed: way.failed | all, ran, ..way };
                let ends = [way.with_status(true), way.with_status(false)];
                ends.into_iter().flat_map(|end| [end, end.with_jump(Some(Jump::Exit))]).collect()
            }
        }
    }

    fn program(&self, at: usize, mut way: Way) -> Ways {
        let (program, clue) = (&self.programs[at], self.clues[at]);
        if clue.has_run == Some(false) || clue.follows_success == Some(!way.shell.is_ok) {
            return Ways::new();
        }
        way.ran |= bit(at);
        let passes = match (program.name, &program.arguments[..]) {
            ("false", _) => Some(false),
            ("true" | ":" | "" | "set" | "break" | "continue", _) => Some(true),
            ("exit" | "return", []) => Some(way.shell.is_ok),
            ("exit" | "return", [code]) => code.parse::<u8>().ok().map(|code| code == 0),
            _ => clue.passes,
        };
        match program.name {
            "set" => set_options(&mut way.shell, &program.arguments),
            "exit" => way.shell.jump = Some(Jump::Exit),
            "return" => way.shell.jump = Some(Jump::Return),
            "break" => way.shell.jump = Some(Jump::Break),
            "continue" => way.shell.jump = Some(Jump::Continue),
            _ if program.lead.first() == Some(&"exec") => way.shell.jump = Some(Jump::Exit),
            _ => {}
        }
        let mut ends = Ways::new();
        if passes != Some(false) {
            ends.push(Way { passed: way.passed | bit(at), ..way.with_status(true) });
        }
        if passes != Some(true) {
            ends.push(Way { failed: way.failed | bit(at), ..way.with_status(false) });
        }
        ends
    }

    fn chain(&mut self, links: &[(Join, Node)], way: Way, is_tested: bool) -> Ways {
        let mut ways = smallvec![way];
        for (number, (join, node)) in (1..).zip(links) {
            let is_tested = is_tested || number < links.len();
            ways = self.each(ways, |walker, way| match (join, way.shell.is_ok) {
                (Join::And, false) | (Join::Or, true) => smallvec![way],
                _ => walker.run(node, way, is_tested),
            });
        }
        ways
    }

    fn pipeline(&mut self, nodes: &[Node], start: Way, is_tested: bool) -> Ways {
        let mut ways = smallvec![start.with_status(true)];
        for node in nodes {
            ways = self.each(ways, |walker, way| {
                let may_pass = way.shell.is_ok || !start.shell.pipefail;
                let way = way.with_status(start.shell.is_ok);
                let ends = walker.subshell(node, Inherits::All, way, is_tested);
                ends.into_iter().map(|end| end.with_status(end.shell.is_ok && may_pass)).collect()
            });
        }
        ways
    }

    fn negated(&mut self, node: &Node, way: Way) -> Ways {
        let mut ends = self.run(node, way, true);
        // Bash heeds a `set -e` that is given inside, if none was in force before.
        if !way.shell.stops_on_error {
            let untested = self.run(node, way, false);
            self.add(&mut ends, untested);
        }
        let mut negated = Ways::new();
        for end in ends {
            negated.push(end.with_status(!end.shell.is_ok));
            // Whether the `!` applies to a jump's status depends on the jump.
            negated.extend(end.shell.jump.map(|_| end));
        }
        negated
    }

    fn subshell(&mut self, node: &Node, inherits: Inherits, way: Way, is_tested: bool) -> Ways {
        let (shell, is_tested) = match inherits {
            Inherits::All => (way.shell, is_tested),
            Inherits::Pipefail => (Shell { stops_on_error: false, ..way.shell }, is_tested),
            Inherits::Only { stops_on_error, pipefail } => {
                (Shell { is_ok: true, stops_on_error, pipefail, jump: None }, false)
            }
        };
        let ends = self.run(node, Way { shell, ..way }, is_tested).into_iter();
        ends.map(|end| Way { shell: way.shell, ..end }.with_status(end.shell.is_ok)).collect()
    }

    fn branch(
        &mut self,
        branches: &[(Node, Node)],
        otherwise: Option<&Node>,
        way: Way,
        is_tested: bool,
    ) -> Ways {
        let Some(((condition, body), later)) = branches.split_first() else {
            return match otherwise {
                Some(body) => self.run(body, way, is_tested),
                None => smallvec![way.with_status(true)],
            };
        };
        let decided = self.run(condition, way, true);
        self.each(decided, |walker, way| {
            if way.shell.is_ok || way.shell.jump.is_some() {
                walker.run(body, way, is_tested)
            } else {
                walker.branch(later, otherwise, way, is_tested)
            }
        })
    }

    /// Goes round until another round adds no new way.
    fn repeat(&mut self, looped: &Loop, way: Way, is_tested: bool) -> Ways {
        let mut ends = Ways::new();
        let mut after_rounds = Ways::new();
        let mut starts: Ways = smallvec![way];
        let mut is_first = true;
        while self.steps <= MOST_STEPS {
            let known = after_rounds.clone();
            for start in starts {
                let finished = |end: Way| end.with_status(is_first || start.shell.is_ok);
                let mut entering: Ways = smallvec![start];
                match &looped.rounds {
                    Rounds::AtLeastOne if is_first => {}
                    Rounds::AtLeastOne | Rounds::Any => self.add(&mut ends, [finished(start)]),
                    Rounds::While(condition) => {
                        entering = self.run(condition, start, true);
                        let is_over = |way: &Way| !way.shell.is_ok && way.shell.jump.is_none();
                        self.add(&mut ends, entering.iter().copied().filter(is_over).map(finished));
                        entering.retain(|way| !is_over(way));
                    }
                }
                for end in self.each(entering, |it, way| it.run(&looped.body, way, is_tested)) {
                    match end.shell.jump {
                        None | Some(Jump::Continue) => {
                            self.add(&mut after_rounds, [end.with_jump(None)])
                        }
                        Some(Jump::Break) => self.add(&mut ends, [end.with_jump(None)]),
                        Some(Jump::Exit | Jump::Return) => self.add(&mut ends, [end]),
                    }
                }
            }
            if after_rounds == known {
                break;
            }
            (starts, is_first) = (after_rounds.clone(), false);
        }
        ends
    }

    fn each(&mut self, ways: Ways, mut go_on: impl FnMut(&mut Self, Way) -> Ways) -> Ways {
        let mut ends = Ways::new();
        for way in ways {
            let more = go_on(self, way);
            self.add(&mut ends, more);
        }
        ends
    }

    /// Ways with the same future are merged, which keeps their number small.
    fn add(&mut self, ways: &mut Ways, more: impl IntoIterator<Item = Way>) {
        for way in more {
            self.steps += ways.len() / 8;
            let is_alike = |known: &&mut Way| {
                known.shell == way.shell && (known.ran ^ way.ran) & self.seen == 0
            };
            match ways.iter_mut().find(is_alike) {
                Some(known) => *known = known.merged(way),
                None => ways.push(way),
            }
        }
    }
}

/// `set -euo pipefail`, `set +e`
fn set_options(shell: &mut Shell, arguments: &[&str]) {
    let mut is_on = false;
    for &word in arguments {
        match word {
            "--" => return,
            "errexit" => shell.stops_on_error = is_on,
            "pipefail" => shell.pipefail = is_on,
            _ if word.starts_with(['-', '+']) => {
                is_on = word.starts_with('-');
                if word.contains('e') {
                    shell.stops_on_error = is_on;
                }
            }
            _ => {}
        }
    }
}
