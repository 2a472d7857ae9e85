//! A command, module, credential or permission is missing. The user can usually mend that for good.
//!
//! Example: `jq: command not found`.

use crate::diagnosis::Category;
use crate::error::Result;
use crate::facts::{Facts, Failure};
use crate::findings::wording::{cause, failed_call, for_each_fingerprint};
use crate::findings::{Concern, FindingKind, Found};
use crate::session::Session;
use crate::text::sentence::sentence;

pub(super) const KIND: FindingKind = FindingKind {
    name: "environment",
    title: "Environment",
    advice: "Install what is missing, or name what to use instead in the project's instructions.",
    concern: Concern::Trouble,
    find,
};

fn find(session: &Session, facts: &Facts) -> Result<Vec<Found>> {
    let describe = |failure: &Failure| {
        sentence!("{} could not run: {}", failed_call(session, failure), cause(failure))
    };
    Ok(for_each_fingerprint(
        session,
        facts,
        |failure| failure.category == Category::Environment,
        describe,
    ))
}

#[cfg(test)]
mod tests {
    use crate::findings::testing::*;

    #[test]
    fn a_missing_command_or_tool_is_the_environment() {
        assert_eq!(
            kinds(&Log::new().failing("jq . a.json", "bash: line 1: jq: command not found")),
            ["environment"]
        );
        assert_eq!(
            kinds(&Log::new().call("browse", json!({}), "Tool browse not found", true)),
            ["environment"]
        );
    }

    #[test]
    fn our_own_review_and_reset_give_no_finding() {
        let review = Log::new()
            .entry(json!({
                "type": "custom_message", "customType": "agent-postmortem-request", "content": BOOM,
            }))
            .call(
                "bash",
                json!({"command": "npm test"}),
                "pi-debrief: no tool runs during a postmortem.",
                true,
            )
            .stopped("aborted", "")
            .entry(json!({
                "type": "custom", "customType": "agent-postmortem", "data": {"report": BOOM},
            }));
        let reset = review
            .batch(&[
                ("nonesuch", json!({}), "Tool nonesuch not found", true),
                ("reset_context", json!({}), "ok", false),
            ])
            .stopped("error", "This operation was aborted");
        assert_eq!(kinds(&reset), ["environment"], "only the model's own mistake counts");
    }

    #[test]
    fn output_that_starts_like_our_refusal_is_still_a_failure() {
        for output in
            ["pi-debrief: cannot load addon", "pi-debrief: no tool runs during a postmortem."]
        {
            let failures = Log::new().failing("./run.sh", output).debrief().facts.failures;
            assert_eq!(
                failures.iter().map(|failure| &*failure.cause).collect::<Vec<_>>(),
                [output]
            );
        }
    }
}
