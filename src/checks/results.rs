//! How each check of a call ended. A check passes only on evidence.

use std::sync::LazyLock;

use super::check::{Check, CheckCommand, CheckResult, Route};
use super::ci;
use super::class::CheckClass;
use super::filters::{View, view_of};
use super::invocation::{Starter, class_of, invocations};
use super::marks::Mark;
use super::report::{Report, split};
use super::scope::Scope;
use super::survey::{Sighting, Started, Survey};
use super::tasks::class_of_title;
use super::tool::Tool;
use crate::session::paths;
use crate::shell::{Clue, CommandLine, Fate, committed_branch, evaluate};
use crate::text::pattern::Pattern;

/// A cause with one of these says that the check never got to the code.
const MISFIRES: &[&str] = &[
    r"command not found",
    r": not found$",
    r"is not recognized as",
    r"executable file not found",
    r"could not determine executable",
    r"cd: .*no such file",
    r"^\S+: (line \d+: )?\S+: (no such file or directory|permission denied)$",
    r"can't open file",
    r"no matches found",
    r"(unknown|unrecognized|invalid|unexpected) (option|argument|flag|(sub)?command)",
    r"flag provided but not defined",
    r"python[\d.]*: no module named",
    r"no such command",
    r"working directory does not exist",
    r"operation not permitted",
    r"read-only file system",
    r"exec format error",
    r"cannot connect to the docker",
    r"no such host|could not resolve host|getaddrinfo",
];

/// What is known of a call besides its tools' lines.
pub(crate) struct Ending<'e> {
    pub event: usize,
    pub output: &'e str,
    /// `None` if the call has not ended, was cut off, or its exit code is not recorded.
    pub exited_zero: Option<bool>,
    /// The call came to its end, and the session holds what it printed.
    pub is_complete: bool,
    /// The line that says why the call failed, if it did.
    pub cause: Option<&'e str>,
    /// The session's folder.
    pub cwd: Option<&'e str>,
}

/// One tool's part in what one program did. `tool` is `None` for a task in which none was seen.
struct Part<'a> {
    tool: Option<&'static Tool>,
    class: CheckClass,
    report: Report<'a>,
}

impl<'a> Survey<'a> {
    /// The checks, and the fate of each program once their results are taken into account.
    pub(crate) fn results(
        &self,
        line: &CommandLine,
        ending: &Ending,
        mut clues: Vec<Clue>,
    ) -> (Vec<Check>, Vec<Fate>) {
        let mut fates = evaluate(line, ending.exited_zero, &clues);
        let parts: Vec<_> =
            (0..self.started.len()).map(|number| self.parts_of(number, &fates)).collect();
        if self.add_clues(&parts, ending, &fates, &mut clues) {
            fates = evaluate(line, ending.exited_zero, &clues);
        }
        let is_explained = parts.iter().flatten().any(|part| part.report.shows_failure());
        let mut checks = Vec::new();
        for (number, (started, parts)) in self.started.iter().zip(parts).enumerate() {
            if started.invocation.starter == Starter::Ci {
                checks.extend(ci::checks(
                    ending.event,
                    started.at,
                    &line.programs()[started.at],
                    ending.output,
                ));
            } else if !fates[started.at].was_skipped() {
                let run = ProgramRun {
                    survey: self,
                    line,
                    ending,
                    started,
                    fate: fates[started.at],
                    runner: self.runner_report(number),
                    view: view_of(line, started.at, ending.output),
                    is_explained,
                };
                checks.extend(run.checks(parts));
            }
        }
        (checks, fates)
    }

    fn parts_of(&self, number: usize, fates: &[Fate]) -> Vec<Part<'a>> {
        let invocation = &self.started[number].invocation;
        let mut parts: Vec<Part> = Vec::new();
        for sighting in self.sightings.iter().filter(|it| it.tool.tasks.is_none()) {
            let Some(report) = self.report_for(sighting, number, fates) else { continue };
            match invocation.starter {
                // Its own lines, or the TAP that it printed in their place.
                Starter::Tool(tool)
                    if parts.is_empty()
                        || !sighting.marks.is_empty() && parts[0].report.counts.is_none() =>
                {
                    parts = vec![Part {
                        tool: Some(tool),
                        class: invocation.class.unwrap_or(tool.class),
                        report,
                    }];
                }
                Starter::Tool(_) => {}
                _ => parts.push(Part {
                    tool: Some(sighting.tool),
                    class: sighting.tool.class,
                    report,
                }),
            }
            if sighting.tool.names_steps {
                parts.extend(sighting.marks.iter().filter_map(Part::of_step));
            }
        }
        parts
    }

    /// `None` unless that program ran the tool.
    fn report_for(
        &self,
        sighting: &Sighting<'a>,
        number: usize,
        fates: &[Fate],
    ) -> Option<Report<'a>> {
        let fate = |owner: usize| fates[self.started[owner].at];
        let owners: Vec<usize> =
            sighting.owners.iter().copied().filter(|&it| !fate(it).was_skipped()).collect();
        let nth = owners.iter().position(|&owner| owner == number)?;
        if owners.len() == 1 {
            return Some(Report::of(&sighting.marks));
        }
        if let Some(runs) = split(&sighting.marks, owners.len()) {
            return Some(Report::of(runs[nth]));
        }
        // The lines cannot be told apart, so a failure counts against each that may have failed.
        let report = Report::of(&sighting.marks);
        let is_others = report.shows_failure() && !fate(number).may_have_failed;
        let may_be_others = !report.shows_failure() && !fate(number).has_surely_run;
        let is_open = self.started[number].invocation.class.is_none();
        if is_open && (is_others || !report.shows_failure() && nth + 1 < owners.len()) {
            return None;
        }
        Some(if is_others || may_be_others {
            Report::default()
        } else {
            Report { counts: report.counts.filter(|_| report.shows_failure()), ..report }
        })
    }

    /// What the task runner itself printed. Where it ran several tasks, a line counts for those
    /// that it names, or else for all.
    fn runner_report(&self, number: usize) -> Report<'a> {
        let is_runner = |it: &&Sighting| it.tool.tasks.is_some() && it.owners.contains(&number);
        let Some(runner) = self.sightings.iter().find(is_runner) else { return Report::default() };
        let is_named = |mark: &Mark, owner: usize| {
            let Starter::Task(_, name) = self.started[owner].invocation.starter else {
                return false;
            };
            mark.line.split([' ', '"', '\'', '`', '[', ']']).any(|word| word == name)
        };
        let is_own = |mark: &&Mark| {
            is_named(mark, number) || !runner.owners.iter().any(|&it| is_named(mark, it))
        };
        Report::of(&runner.marks.iter().filter(is_own).cloned().collect::<Vec<_>>())
    }

    /// A tool that printed lines has run, and has failed if it says so. Returns whether that is
    /// news.
    fn add_clues(
        &self,
        parts: &[Vec<Part>],
        ending: &Ending,
        fates: &[Fate],
        clues: &mut [Clue],
    ) -> bool {
        let mut is_news = false;
        for (number, (started, parts)) in self.started.iter().zip(parts).enumerate() {
            let is_shared = |it: &Sighting| {
                it.owners.len() > 1 && it.owners.contains(&number) && it.tool.tasks.is_none()
            };
            let (clue, fate) = (&mut clues[started.at], fates[started.at]);
            if started.invocation.starter == Starter::Hook("commit")
                && committed_branch(ending.output).is_some()
            {
                (clue.has_run, clue.passes, is_news) = (Some(true), Some(true), true);
            }
            if self.sightings.iter().any(is_shared) {
                continue;
            }
            if parts.iter().any(|part| part.report.has_passed || part.report.shows_failure()) {
                is_news |= !fate.has_surely_run;
                clue.has_run = Some(true);
            }
            if parts.iter().any(|part| part.report.has_failed) && fate.may_have_failed {
                is_news |= fate.may_have_passed;
                clue.passes = Some(false);
            }
        }
        is_news
    }
}

impl<'a> Part<'a> {
    /// A step such as `pytest` or `Type check`, unless it is only about style.
    fn of_step(mark: &Mark<'a>) -> Option<Self> {
        let name = mark.test?;
        let line = CommandLine::parse(name);
        let class = line.programs().first().and_then(class_of).or_else(|| class_of_title(name))?;
        let report = Report {
            has_failed: mark.shows_failure(),
            has_passed: !mark.shows_failure(),
            ..Report::default()
        };
        matches!(class, CheckClass::Tests | CheckClass::Build | CheckClass::Types).then_some(Self {
            tool: None,
            class,
            report,
        })
    }
}

impl Report<'_> {
    fn shows_failure(&self) -> bool {
        self.has_failed || self.has_faults
    }
}

/// One program of a call, with all that is known of how it ended.
struct ProgramRun<'r, 'a> {
    survey: &'r Survey<'a>,
    line: &'r CommandLine<'r>,
    ending: &'r Ending<'r>,
    started: &'r Started<'a>,
    fate: Fate,
    runner: Report<'a>,
    view: View,
    /// Some tool's lines account for the call's failure.
    is_explained: bool,
}

impl<'a> ProgramRun<'_, 'a> {
    fn checks(&self, mut parts: Vec<Part<'a>>) -> Vec<Check> {
        let invocation = &self.started.invocation;
        let is_hook = matches!(invocation.starter, Starter::Hook(_));
        let has_failed_part = parts.iter().any(|part| part.report.shows_failure());
        let has_failed = self.fate.has_failed() || self.runner.has_failed;
        // A task stands for itself unless the tools that were seen account for it.
        let is_accounted_for = |class| match class {
            _ if has_failed => has_failed_part,
            CheckClass::General => !parts.is_empty(),
            CheckClass::Build => parts.iter().any(|part| part.class == class),
            _ => parts
                .iter()
                .any(|part| part.class == class || part.class.is_style() && class.is_style()),
        };
        if let Some(class) = invocation.class.filter(|&class| !is_accounted_for(class))
            && !matches!(invocation.starter, Starter::Tool(_))
        {
            parts.push(Part { tool: None, class, report: Report::default() });
        }
        if is_hook && !has_failed_part && self.hook_has_failed() {
            parts.push(Part {
                tool: None,
                class: CheckClass::General,
                report: Report { has_failed: true, ..Report::default() },
            });
        }
        let has_any_failed = parts.iter().any(|part| part.report.shows_failure());
        let scope = Scope::of(self.line, self.started.at, invocation, self.ending.cwd);
        if scope.covered().iter().all(|path| paths::is_scratch(path)) {
            return Vec::new();
        }
        let mut checks: Vec<Check> = Vec::new();
        for part in &parts {
            let result = self.result_of(part, has_any_failed, parts.len() == 1);
            // A tool that a wrapper only named may never have been reached.
            if result != CheckResult::Unknown
                || invocation.class == Some(part.class)
                || parts.len() == 1 && invocation.class.is_some()
            {
                checks.push(self.check(part, result, scope.clone()));
            }
        }
        let has_passed_whole =
            !has_failed && checks.iter().all(|it| it.result == CheckResult::Passed);
        for check in &mut checks {
            check.has_passed_whole = has_passed_whole;
        }
        checks
    }

    fn hook_has_failed(&self) -> bool {
        let says_so = |line: &str| line.starts_with("husky - ") && line.contains("(code ");
        self.ending.cause.is_some() && self.ending.output.lines().any(says_so)
    }

    fn result_of(&self, part: &Part, has_any_failed: bool, is_alone: bool) -> CheckResult {
        let report = &part.report;
        let is_named = matches!(self.started.invocation.starter, Starter::Tool(_));
        let names_faults =
            !report.failed_tests.is_empty() || report.counts.is_some_and(|it| it.failed > 0);
        if (report.has_misfired || self.runner.has_misfired)
            && !names_faults
            && !self.fate.has_passed()
        {
            return CheckResult::Misfired;
        }
        if report.has_failed || (report.has_faults && !(self.fate.has_passed() && is_named)) {
            let is_blocked = !names_faults && self.has_misfire_cause();
            return if is_blocked { CheckResult::Misfired } else { CheckResult::Failed };
        }
        if report.is_empty || self.runner.is_empty || (part.tool.is_none() && self.is_idle_task()) {
            return CheckResult::Empty;
        }
        if self.fate.has_passed() || self.runner.has_passed && !self.runner.has_failed {
            // Exit code 0 from a wrapper says nothing of a tool that it only names.
            let is_meant =
                self.started.invocation.class.is_some() || part.class != CheckClass::Tests;
            if is_meant || report.has_passed {
                return CheckResult::Passed;
            }
        }
        let has_failed = self.fate.has_failed() || self.runner.has_failed;
        // Tests can pass and their runner still fail, as for too little coverage.
        let is_to_blame =
            is_alone && self.started.invocation.class.is_some() || part.tool.is_none();
        let is_others = !self.fate.has_failed() && report.has_passed && self.is_explained;
        if has_failed && !has_any_failed && is_to_blame && !is_others {
            return self.failure();
        }
        let speaks_for_all = is_named && part.tool.is_some_and(|tool| !tool.reports_in_parts);
        if report.has_passed && (self.view <= View::Failures || speaks_for_all) {
            return CheckResult::Passed;
        }
        if !has_failed && self.is_silently_passed(part) {
            return CheckResult::Passed;
        }
        if !report.has_passed && !self.is_explained && self.is_only_suspect() {
            return self.failure();
        }
        CheckResult::Unknown
    }

    fn failure(&self) -> CheckResult {
        if self.has_misfire_cause() { CheckResult::Misfired } else { CheckResult::Failed }
    }

    fn has_misfire_cause(&self) -> bool {
        static MISFIRE: LazyLock<Pattern> =
            LazyLock::new(|| Pattern::new(&format!("(?i){}", MISFIRES.join("|"))));
        self.ending.cause.is_some_and(|cause| MISFIRE.is_match(cause))
    }

    /// The call shows a failure that no tool's lines explain, and nothing else can have printed it.
    fn is_only_suspect(&self) -> bool {
        let programs = self.line.programs();
        let is_other =
            |at: usize| at != self.started.at && programs[at].role != crate::shell::Role::Utility;
        let is_first_of_chain = self.ending.exited_zero == Some(false)
            && self.fate.has_surely_run
            && (0..programs.len()).filter(|&at| is_other(at)).all(|at| {
                at > self.started.at
                    && self
                        .survey
                        .started
                        .iter()
                        .any(|it| it.at == at && it.invocation.class.is_some())
            });
        let is_signed = |cause: &str| {
            let mut utilities = programs.iter().filter(|it| it.role == crate::shell::Role::Utility);
            utilities.any(|it| cause.split(": ").take(3).any(|field| field == it.name))
        };
        self.started.invocation.class.is_some()
            && self.ending.is_complete
            && self.ending.cause.is_some_and(|cause| !is_signed(cause))
            && (is_first_of_chain || !(0..programs.len()).any(is_other))
    }

    /// `npm test` with a script of `exit 0`, or with none and `--if-present`.
    fn is_idle_task(&self) -> bool {
        let program = &self.line.programs()[self.started.at];
        let is_absent = program.has(&["--if-present"]) && !self.ending.output.contains("> ");
        let is_task = matches!(self.started.invocation.starter, Starter::Task(..));
        is_task && (self.survey.has_only_idle_echoes || is_absent)
    }

    /// A failure would have shown, and none does.
    fn is_silently_passed(&self, part: &Part) -> bool {
        let invocation = &self.started.invocation;
        let announces = matches!(invocation.starter, Starter::Task(runner, _)
            if runner.tasks.is_some_and(|tasks| tasks.announces_failure));
        let is_silent = part.tool.is_some_and(|tool| tool.is_silent) || invocation.fixes;
        let is_quiet = self.ending.cause.is_none()
            || self.is_explained && is_silent && invocation.class.is_some();
        let is_sure = self.fate.has_surely_run
            || self.ending.cause.is_none() && !self.line.programs()[self.started.at].is_conditional;
        (is_silent || announces && part.class != CheckClass::Tests)
            && self.view <= View::End
            && self.ending.is_complete
            && !self.line.programs()[self.started.at].is_background
            && is_sure
            && is_quiet
    }

    /// The paths that a task gave to the tool, where it echoed that command.
    fn echoed_paths(&self, part: &Part, folder: &str) -> Vec<String> {
        let mut echoes = self.survey.echoes.iter().filter(|(tool, _)| Some(*tool) == part.tool);
        let (Some((_, echo)), None) = (echoes.next(), echoes.next()) else { return Vec::new() };
        let text = format!("cd '{folder}' && {echo}");
        let line = CommandLine::parse(&text);
        let Some(invocation) = line.programs().get(1).and_then(|it| invocations(it).pop()) else {
            return Vec::new();
        };
        Scope::of(&line, 1, &invocation, self.ending.cwd).paths
    }

    fn check(&self, part: &Part, result: CheckResult, mut scope: Scope) -> Check {
        let Started { at, invocation } = self.started;
        let (route, runner) = match invocation.starter {
            Starter::Task(runner, name) => (Route::Task(name.into()), Some(runner)),
            Starter::Script(path) => (Route::Task(path.trim_start_matches("./").into()), None),
            Starter::Hook(verb) => (Route::Hook(verb.into()), None),
            Starter::Tool(_) | Starter::Ci => (Route::Direct, None),
        };
        let report = &part.report;
        if result.is_failure() && route != Route::Direct && scope.is_whole() {
            scope.paths = self.echoed_paths(part, &scope.folder);
        }
        if report.has_deselected && scope.names.is_empty() && scope.filters.is_empty() {
            scope.filters.push("deselected".to_owned());
        }
        scope.extras.extend(part.tool.and_then(|tool| tool.suite).map(str::to_owned));
        let language =
            part.tool.and_then(|tool| tool.language).or(runner.and_then(|it| it.language));
        let command = CheckCommand { class: part.class, tool: part.tool, language, route, scope };
        let (tests, files) = match result {
            CheckResult::Failed => (&report.failed_tests, &report.failed_files),
            _ => (&report.passed_tests, &report.passed_files),
        };
        let program = &self.line.programs()[*at];
        let text = match invocation.starter {
            Starter::Hook(verb) => &format!("git {verb}"),
            _ => program.text,
        };
        Check {
            fixes: invocation.fixes,
            counts: report
                .counts
                .filter(|_| part.class == CheckClass::Tests && result != CheckResult::Unknown),
            tests: tests.iter().map(|&name| name.into()).collect(),
            files: files.iter().map(|&name| name.into()).collect(),
            ..Check::new(self.ending.event, *at, command, text, result)
        }
    }
}
