//! What one tool's lines say of one run.

use indexmap::IndexSet;

use super::class::CheckClass;
use super::counts::{Counts, Tally};
use super::marks::Mark;
use super::tool::Meaning;
use crate::shell::is_file_name;

/// Of a run with more, the rest are only counted.
const MOST_NAMES: usize = 200;

#[derive(Default)]
pub(super) struct Report<'o> {
    pub counts: Option<Counts>,
    pub failed_tests: IndexSet<&'o str>,
    pub failed_files: IndexSet<&'o str>,
    pub passed_tests: IndexSet<&'o str>,
    pub passed_files: IndexSet<&'o str>,
    /// Its summary says so, which outranks an exit code of 0.
    pub has_failed: bool,
    /// It names a failed test or a fault. A retry may still have passed.
    pub has_faults: bool,
    pub has_passed: bool,
    pub is_empty: bool,
    pub has_misfired: bool,
    pub has_deselected: bool,
}

impl<'o> Report<'o> {
    pub(super) fn of(marks: &[Mark<'o>]) -> Self {
        let mut report = Self::default();
        let mut tally = Tally::default();
        // Some agents store a failed command's output twice.
        let mut counted = foldhash::HashSet::default();
        let mut listed = Counts::default();
        let mut has_totals = false;
        let has_failure = marks.iter().any(Mark::shows_failure);
        for mark in marks {
            if counted.insert(mark.line) || !has_failure {
                tally = tally.plus(mark.tally);
                listed.passed += u32::from(mark.meaning == Meaning::PassedTest);
                listed.skipped += u32::from(mark.meaning == Meaning::SkippedTest);
            }
            has_totals |= mark.meaning == Meaning::Totals;
            report.add(mark);
        }
        listed.failed = report.failed_tests.len() as u32;
        // A test that failed and then passed on a retry is not in the summary's count.
        if has_totals && tally.failed == Some(0) && !report.has_failed {
            (report.has_faults, listed.failed) = (false, 0);
        }
        // The list fills in what the summary leaves out.
        if tally != Tally::default() {
            tally.skipped = tally.skipped.or(Some(listed.skipped));
            tally.failed = tally.failed.or(Some(listed.failed));
            tally.passed = tally.passed.or(tally.total.is_none().then_some(listed.passed));
        }
        let lists_each_test = listed.passed + listed.skipped > 0;
        report.counts = tally.counts().or(lists_each_test.then_some(listed));
        report.has_deselected = tally.deselected.is_some();
        report.has_failed |= tally.failed.is_some_and(|failed| failed > 0);
        report.has_passed |= has_totals || has_met_plan(marks, listed);
        if marks.first().is_some_and(|mark| mark.tool.names_steps) {
            report.has_failed |= report.has_faults;
            report.has_passed |= listed.passed > 0;
        }
        let runs_tests = marks.first().is_some_and(|mark| mark.tool.class == CheckClass::Tests);
        let none_ran = report.counts.is_some_and(|it| runs_tests && it.passed + it.failed == 0);
        report.is_empty =
            (report.is_empty && !report.has_passed) || (none_ran && report.has_passed);
        report
    }

    fn add(&mut self, mark: &Mark<'o>) {
        let remember = |names: &mut IndexSet<&'o str>, name: Option<&'o str>| {
            if names.len() < MOST_NAMES {
                names.extend(name);
            }
        };
        // A file that does not load is reported like a test.
        let (test, file) = match mark.test {
            Some(name) if is_file_name(name) && name.contains('/') => (None, Some(name)),
            test => (test, mark.file),
        };
        match mark.meaning {
            Meaning::Passes => {
                self.has_passed = true;
                remember(&mut self.passed_files, file);
            }
            Meaning::PassedTest => remember(&mut self.passed_tests, test),
            Meaning::Fails | Meaning::FailedTest | Meaning::Fault | Meaning::Heading => {
                self.has_failed |= mark.meaning == Meaning::Fails;
                self.has_faults |= matches!(mark.meaning, Meaning::FailedTest | Meaning::Fault);
                remember(&mut self.failed_tests, test);
                remember(&mut self.failed_files, file);
            }
            Meaning::Empty => self.is_empty = true,
            Meaning::Misfire => self.has_misfired = true,
            Meaning::Totals | Meaning::Count | Meaning::SkippedTest => {}
        }
    }
}

/// Bare TAP has no summary. It has passed once it has listed as many tests as it planned.
fn has_met_plan(marks: &[Mark], listed: Counts) -> bool {
    let planned = marks.iter().find_map(|mark| mark.line.strip_prefix("1..")?.parse().ok());
    planned.is_some_and(|planned: u32| planned > 0 && planned == listed.passed + listed.skipped)
}

/// The marks of each of `runs` runs of one tool, if the output has a summary for each.
pub(super) fn split<'m, 'o>(marks: &'m [Mark<'o>], runs: usize) -> Option<Vec<&'m [Mark<'o>]>> {
    let last = marks.iter().rfind(|mark| mark.meaning == Meaning::Totals)?;
    let parts: Vec<_> = marks.split_inclusive(|mark| mark.template == last.template).collect();
    let summaries = marks.iter().filter(|mark| mark.template == last.template).count();
    (summaries == runs).then(|| parts[..runs].to_vec())
}
