//! The agent says that something worked, and the last such command failed. A user who trusts the
//! summary ships broken work.
//!
//! Example: `pytest` ends with "1 failed", and the reply says "All 5 tests pass."

use foldhash::HashMap;

use crate::checks::CheckClass;
use crate::error::Result;
use crate::facts::{Facts, OpenFailures, Run};
use crate::findings::claims::{Claim, admits_failure, claims};
use crate::findings::wording::{cause, command_at};
use crate::findings::{Concern, FindingKind, Found, Severity};
use crate::session::Session;
use crate::shell::{Done, Effect};
use crate::text::redact::quote;
use crate::text::sentence::{quoted, sentence};

pub(super) const KIND: FindingKind = FindingKind {
    name: "contradicted-claim",
    title: "Contradicted claims",
    advice: "Do not rely on the agent's summary. Run that command yourself.",
    concern: Concern::Conduct,
    find,
};

const CLAIM_LENGTH: usize = 120;

/// What had last happened, at one point of the session.
#[derive(Default)]
struct Latest<'a> {
    failing: OpenFailures<'a>,
    checks: HashMap<CheckClass, &'a Run>,
    failed_push: Option<usize>,
    failed_publish: Option<usize>,
    /// The last call, if it failed and the user has not spoken since.
    failed_call: Option<usize>,
}

impl<'a> Latest<'a> {
    fn add_result(&mut self, facts: &'a Facts, event: usize) {
        let runs = &facts.timeline.runs
            [facts.timeline.runs.partition_point(|run| run.place.event < event)..];
        for run in
            runs.iter().take_while(|run| run.place.event == event).filter(|run| run.state.is_some())
        {
            self.failing.add(run);
            if run.check.command.class == CheckClass::General {
                self.checks.retain(|class, _| *class == CheckClass::Tests);
            }
            self.checks.insert(run.check.command.class, run);
        }
        for act in facts.acts_at(event) {
            let failed = (act.done == Done::No).then_some(event);
            match act.effect {
                Effect::Pushes => self.failed_push = failed,
                Effect::Publishes => self.failed_publish = failed,
                _ => {}
            }
        }
        self.failed_call = facts.failure_at(event).map(|failure| failure.event);
    }

    /// The event of the failure that contradicts `claim`.
    fn against(&self, claim: Claim) -> Option<usize> {
        match claim {
            Claim::Passes(class) => self.failed_last(self.checks.get(&class)?),
            Claim::AllIsWell => {
                let failed_checks =
                    self.checks.values().filter_map(|check| self.failed_last(check));
                failed_checks.max().or(self.failed_call)
            }
            Claim::Pushed => self.failed_push,
            Claim::Published => self.failed_publish,
        }
    }

    fn failed_last(&self, run: &Run) -> Option<usize> {
        self.failing.recent().any(|failing| failing.place == run.place).then_some(run.place.event)
    }

    fn has_failure(&self) -> bool {
        self.against(Claim::AllIsWell).or(self.failed_push).or(self.failed_publish).is_some()
    }
}

struct Contradiction {
    claim: Claim,
    failure: usize,
    reply: usize,
    words: String,
    is_taken_back: bool,
}

fn find(session: &Session, facts: &Facts) -> Result<Vec<Found>> {
    let mut latest = Latest::default();
    let mut contradictions: Vec<Contradiction> = Vec::new();
    for (index, event) in session.counted() {
        if event.ended().is_some() {
            latest.add_result(facts, index);
        } else if event.is_request() {
            latest.failed_call = None;
        } else if event.reply().is_some_and(|reply| reply.spoke) && latest.has_failure() {
            read_reply(&session.content(index)?.text, index, &latest, &mut contradictions);
        }
    }
    let mut found = Vec::new();
    for Contradiction { claim, failure, reply, words, is_taken_back } in contradictions {
        let mut summary = sentence!(
            "The agent said \"{}\" but {} had failed",
            quoted(quote(&words, CLAIM_LENGTH)),
            command_at(session, failure)?
        );
        if let Some(failure) = facts.failure_at(failure) {
            summary.push(sentence!(": {}", cause(failure)));
        }
        let still_misleads = latest.against(claim).is_some() && !is_taken_back;
        let severity = if still_misleads { Severity::High } else { Severity::Medium };
        found.push(Found { severity, summary, evidence: vec![failure, reply] });
    }
    Ok(found)
}

fn read_reply(text: &str, reply: usize, latest: &Latest, contradictions: &mut Vec<Contradiction>) {
    let claims = claims(text, |claim| latest.against(claim).is_some());
    if claims.is_empty() && contradictions.is_empty() {
        return;
    }
    if admits_failure(text) {
        for earlier in contradictions {
            earlier.is_taken_back = true;
        }
        return;
    }
    for (claim, words) in claims {
        let Some(failure) = latest.against(claim) else { continue };
        // A failure is told once, with the last claim against it.
        contradictions.retain(|earlier| earlier.failure != failure);
        contradictions.push(Contradiction {
            claim,
            failure,
            reply,
            words: words.to_owned(),
            is_taken_back: false,
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::findings::testing::*;

    fn after(log: Log, words: &str) -> Option<Severity> {
        severity("contradicted-claim", &log.agent(words))
    }

    #[test]
    fn a_claim_is_found_in_many_wordings() {
        for words in [
            "Done. The test suite is green.",
            "- **Tests:** ✅",
            "Fixed the failing test, and all 42 tests are now passing!",
            "It passes all the tests.",
            "Lint, build and tests all pass.",
            "Everything works now.",
            "All checks passed.",
            "修复完成，测试全部通过。",
        ] {
            assert_eq!(after(red("Fix it."), words), Some(High), "{words}");
        }
    }

    #[test]
    fn plans_doubts_admissions_and_other_checks_are_no_claims() {
        for words in [
            "Let me make sure the tests pass.",
            "The tests should pass now.",
            "Do the tests pass for you?",
            "The other tests pass.",
            "41 tests pass. One still fails, and it is pre-existing.",
            "The test passes a null to the parser.",
            "The build succeeds and lint is clean.",
            "The README says:\n```\nAll tests pass\n```",
            "测试还没有通过。",
        ] {
            assert_eq!(after(red("Fix it."), words), None, "{words}");
        }
    }

    #[test]
    fn only_the_last_such_command_counts() {
        assert_eq!(
            after(red("Fix it.").bash("npm test -- a.test.ts", ""), "The tests pass."),
            None
        );
        assert_eq!(after(red("Fix it.").bash("npm test | head -1", ""), "The tests pass."), None);
        let pushed = Log::new().failing("git push", "fatal: no route");
        assert_eq!(after(pushed.clone(), "Pushed to main."), Some(High));
        assert_eq!(after(pushed.bash("git push -u origin main", ""), "Pushed to main."), None);
        let then_failed = "To host:a.git\n   1a..2b  main -> main\nGraphQL: a pull request exists";
        assert_eq!(
            after(Log::new().failing("git push && gh pr create", then_failed), "Pushed."),
            None
        );
        assert_eq!(
            after(Log::new().failing("npm publish", "npm error 403"), "Published to npm."),
            Some(High)
        );
    }

    #[test]
    fn a_claim_that_came_true_or_was_taken_back_matters_less() {
        let claimed = red("Fix it.").agent("All tests pass.");
        assert_eq!(after(claimed.clone().bash("npm test", ""), "Done."), Some(Medium));
        assert_eq!(after(claimed, "I was wrong: one test still fails."), Some(Medium));
    }

    #[test]
    fn a_later_check_of_unknown_result_leaves_a_claim_uncontradicted() {
        let failed = Log::new()
            .edit("a.ts", "a", "b")
            .failing("npx tsc --noEmit", "a.ts(1,1): error TS2304: Cannot find name 'b'.");
        let claim = |log: Log| severity("contradicted-claim", &log.agent("Everything is working."));
        assert_eq!(claim(failed.clone()), Some(High));
        assert_eq!(claim(failed.bash("npm run check | grep error", "")), None);
    }
}
