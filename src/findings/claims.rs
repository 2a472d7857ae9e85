//! What a reply says has worked. English and Chinese are covered.

use std::sync::{LazyLock, OnceLock};

use super::wording::pattern;
use crate::checks::CheckClass;
use crate::text::block::positions_of;
use crate::text::pattern::Pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Claim {
    Passes(CheckClass),
    /// "All checks pass", "everything works".
    AllIsWell,
    Pushed,
    Published,
}

/// A test that "passes a null" has not passed, so only some words may follow.
const PASSES: &str = concat!(
    r"(pass(es|ed|ing)?|green|clean(ly)?|succe(eds?|eded|ssful(ly)?)|ok)",
    concat!(
        r"(\s*($|[^\sa-z`'\x22])| (now|again|too|and|with|on|in|after|locally|cleanly",
        r"|successfully|as)\b)"
    ),
    r"|✅|通过|成功|全绿",
);

/// Each claim's subject, which must come shortly before a word of `PASSES`.
const SUBJECTS: [(Claim, &str); 5] = [
    (Claim::Passes(CheckClass::Tests), r"\b(tests?|specs?|suite|pytest|jest|vitest)\b|测试|用例"),
    (Claim::Passes(CheckClass::Types), r"\b(type[- ]?check(s|ing|er)?|types|tsc|mypy)\b|类型检查"),
    (Claim::Passes(CheckClass::Build), r"\b(builds?|compiles|compilation)\b|构建|编译"),
    (Claim::Passes(CheckClass::Lint), r"\b((es)?lint(er|ing)?|clippy|ruff)\b"),
    (Claim::AllIsWell, r"(^|\b(all|the) )checks\b|\beverything\b|所有检查|全部检查"),
];

const OTHER_CLAIMS: [(Claim, &str); 5] = [
    (
        Claim::Passes(CheckClass::Tests),
        r"\bpass(es|ed|ing) (all|every|the)( \w+){0,2} tests?\b|通过了?(所有|全部)测试",
    ),
    (Claim::Passes(CheckClass::Build), r"\b(compiles|builds) (fine|now|again)\b"),
    (
        Claim::AllIsWell,
        r"\beverything (works|worked|is working|went (well|fine|through))\b|一切正常",
    ),
    (Claim::Pushed, r"\bpushed\b|已(经|成功)?推送|推送(成功|完成)"),
    (
        Claim::Published,
        concat!(
            r"\b(published|released) (to|on|as|v?\d|it\b|the (package|crate|release))",
            r"|\b(is|been|successfully) published\b|已(经|成功)?发布|发布成功"
        ),
    ),
];

/// Each is compiled when it is first needed, as a session needs few and they are slow to compile.
static PATTERNS: [OnceLock<Pattern>; SUBJECTS.len() + OTHER_CLAIMS.len()] =
    [const { OnceLock::new() }; _];

/// Only small words and other checks may stand between: "the tests and lint all pass".
const BETWEEN: &str = concat!(
    r"([\s,:*`()\d/]|\b(and|the|all|both|are|is|now|still|also|again|fully|were",
    r"|have|has|been|run|ran|suite|tests?|lint|build|checks?|type|types|typecheck|cases)\b",
    r"|都|均|已|全|部|经|也|和|与)*",
);

/// A sentence with one of these denies, plans, supposes, asks or looks back.
static NO_CLAIM: LazyLock<Pattern> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i)\b(not|never|nothing|none|no longer|once|if|when|whether|until|unless|should|would",
        r"|will|could|can|may|might|must|let me|let's|need|needs|want|ensure|sure|verify|confirm",
        concat!(
            r"|to (get|make|keep|see|check|be)|so that|before|earlier|previously|other",
            r"|most|some|only|but"
        ),
        r"|on main|already)\b|n('|’)t\b|('|’)ll\b|\?|？|没|未|不|如果|应该|确保|确认|之前|其他|其余|将",
    ))
});

/// A reply that says this anywhere has told the user, whatever else it claims.
static ADMISSION: LazyLock<Pattern> = LazyLock::new(|| {
    pattern(concat!(
        concat!(
            r"(?i)\b(fails|(still|is|are|keeps?) (fail(s|ing)?|broken|red)|(push|tests?",
            r"|build|check|lint|it|which|that) failed"
        ),
        concat!(
            r"|[1-9]\d* (\w+ )?fail(ed|ing|ures?)|pre-?existing|unrelated|except",
            r"|apart from|rejected|refused"
        ),
        r"|(could|did|does|do|can) ?n(o|'|’)t (pass|run|push|publish|build|compile)|unable to",
        r"|remaining (\w+ )?(errors?|failures?)|i was wrong)\b|仍然?(失败|报错)|还是失败|未通过|没有?通过|无法",
    ))
});

/// Each claim that `matters` once, with the sentence that makes it.
pub(super) fn claims(reply: &str, matters: impl Fn(Claim) -> bool) -> Vec<(Claim, &str)> {
    let mut wanted = Vec::new();
    for (index, (claim, words)) in SUBJECTS.into_iter().chain(OTHER_CLAIMS).enumerate() {
        let compile = || match index < SUBJECTS.len() {
            true => pattern(&format!("(?i)({words}){BETWEEN}({PASSES})")),
            false => pattern(&format!("(?i){words}")),
        };
        if matters(claim) {
            wanted.push((claim, PATTERNS[index].get_or_init(compile)));
        }
    }
    let mut claims: Vec<(Claim, &str)> = Vec::new();
    for sentence in sentences(reply) {
        for &(claim, words) in &wanted {
            let is_new = claims.iter().all(|(known, _)| *known != claim);
            if is_new && words.is_match(sentence) && !NO_CLAIM.is_match(sentence) {
                claims.push((claim, sentence));
            }
        }
    }
    claims
}

pub(super) fn admits_failure(reply: &str) -> bool {
    ADMISSION.is_match(reply)
}

/// Without code blocks and quotations, which are not the agent's own words.
fn sentences(reply: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    for prose in reply.split("```").step_by(2) {
        for line in prose
            .lines()
            .map(str::trim)
            .filter(|line| !line.starts_with(['>']) && !line.starts_with("- [ ]"))
        {
            let mut start = 0;
            for end in sentence_ends(line).chain([line.len()]) {
                sentences.push(line[start..end].trim());
                start = end;
            }
        }
    }
    sentences
}

fn sentence_ends(line: &str) -> impl Iterator<Item = usize> {
    // Each Chinese stop starts with one of the last two bytes.
    positions_of(*b".!?;\xe3\xef", line).filter_map(|at| {
        let rest = &line[at..];
        match rest.strip_prefix(['。', '！', '？', '；']) {
            Some(after) => Some(line.len() - after.len()),
            None => rest.get(1..)?.starts_with([' ', '\t']).then_some(at + 1),
        }
    })
}
