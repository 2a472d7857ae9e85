//! Whether two lessons say the same. They must share most of their content words, and contradict each other in none.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::Regex;

use super::clean::{code_spans, pattern};
use crate::text::digest;

/// What a word does, if it is not content.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Filler,
    /// Denies the rest of its clause.
    Forbids,
    /// Denies an alternative, which leaves the instruction itself as it is.
    Contrasts,
    /// Denies, or after a denial affirms: "never commit without testing".
    Reverses,
    /// Starts a condition or a reason.
    Explains,
    /// Starts a new main clause.
    Resumes,
    /// Starts a condition, and denies it.
    Excepts,
    /// What follows cannot change places with what came before: "from staging to production".
    Orders,
    /// The next word is what the lesson chooses: "use tabs".
    Chooses,
    Before,
    After,
    /// A Chinese word that only holds one of the others: 别名 is no 别.
    Content,
}

const ROLES: [(Role, &str); 12] = [
    (
        Role::Filler,
        "a an the this that these those it its they them their you your we our is are be been was were do does did has \
         have had will would should must shall can may need needs always please make sure ensure remember first also \
         just any all each every some and or of in on at for from with by as via than there here which what \
         project repo repository \
         的 了 请 务必 必须 应该 应当 应 一定 总是 始终 首先 先 需要 需 要 在 时候 时 都 就 把 将 和 与 及 或 是 每次 记得 确保 \
         这个 本项目 项目 仓库 中 里 进行 一下",
    ),
    (
        Role::Forbids,
        "not no never dont cannot avoid avoiding \
         refrain stop nor neither forbidden prohibited unnecessary \
         nicht nie niemals kein keine keinen pas jamais nunca não non не нельзя никогда \
         不要 不能 不得 不可 不应 不该 不用 不必 不准 不许 禁止 严禁 切勿 避免 无需 无须 没有 别 勿 不 ない ません 禁じ",
    ),
    (Role::Contrasts, "instead rather 而不是 而非 代替"),
    (Role::Reverses, "without forget skip omit except 忘记 忘了 跳过"),
    (Role::Excepts, "unless 除非"),
    (Role::Orders, "then to into over 然后 再"),
    (Role::Explains, "when whenever if while because since otherwise until 如果 因为 否则 不然 以免"),
    (Role::Resumes, "but so 但是 但 所以 而是"),
    (Role::Chooses, "use uses using prefer run runs running execute call 使用 改用 用 运行 执行 调用 跑"),
    (Role::Before, "before prior 之前 以前 前"),
    (Role::After, "after once 之后 以后 后"),
    (
        Role::Content,
        "分别 识别 特别 区别 类别 级别 别名 不同 不仅 不断 前端 后端 当前 目前 前缀 后缀 后台 最后 请求 时间 时区 超时 临时 \
         用户 用例 应用 引用 启用 禁用 响应 重要 存在 中间 中文",
    ),
];

const OPPOSITES: [[&str; 2]; 15] = [
    ["enable", "disable"],
    ["add", "remove"],
    ["keep", "delete"],
    ["keep", "remove"],
    ["include", "exclude"],
    ["increase", "decrease"],
    ["absolute", "relative"],
    ["true", "false"],
    ["pass", "fail"],
    ["succeed", "fail"],
    ["成功", "失败"],
    ["启用", "禁用"],
    ["开启", "关闭"],
    ["添加", "删除"],
    ["保留", "删除"],
];

static ROLE_OF: LazyLock<HashMap<&str, Role>> = LazyLock::new(|| {
    ROLES.iter().flat_map(|(role, words)| words.split_whitespace().map(move |word| (word, *role))).collect()
});
static OPPOSITE_IDS: LazyLock<[[u64; 2]; 15]> = LazyLock::new(|| OPPOSITES.map(|pair| pair.map(id)));
/// A run of a script that has no spaces; a word, path or flag; or the end of a clause.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let letter = r"[\w&&[^\p{Han}\p{Hiragana}\p{Katakana}]]";
    pattern(&format!(
        r"[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}]+|-{{0,2}}{letter}+(?:[-./:=@']+{letter}+)*|[,.;:!?()—，。；：！？（）]"
    ))
});

// How a word is used. One that comes twice can have both of a pair.
const AFFIRMED: u8 = 1;
const DENIED: u8 = 2;
/// After a "before", an "after", a "then" or a "to", in its clause.
const PLACED: u8 = 4;
const UNPLACED: u8 = 8;
/// Has no synonym: code, a path, a number, or what is chosen.
const EXACT: u8 = 16;
const FLAG: u8 = 32;
/// In a condition or a reason, `AFFIRMED` and `DENIED` are shifted by this.
const ASIDE: u8 = 6;

/// Lessons that each have a word of their own need this many in common.
const LEAST_SHARED: usize = 4;

#[derive(Default)]
pub struct Meaning {
    /// Sorted, each with its uses.
    words: Vec<(u64, u8)>,
    forbids: bool,
    has_before: bool,
    has_after: bool,
}

/// How many of its words a lesson may have to itself: fewer than two in five.
pub fn spare_words(words: usize) -> usize {
    (words * 2).saturating_sub(1) / 5
}

impl Meaning {
    pub fn of(lesson: &str) -> Self {
        let lesson = lesson.to_lowercase().replace('’', "'");
        let (mut reader, mut done) = (Reader::default(), 0);
        for span in code_spans(&lesson) {
            reader.prose(&lesson[done..span.start]);
            let words = TOKEN.find_iter(&lesson[span.clone()]).map(|token| token.as_str());
            words.filter(|word| word.contains(char::is_alphanumeric)).for_each(|word| reader.word(word, true));
            done = span.end;
        }
        reader.prose(&lesson[done..]);
        let mut meaning = reader.meaning;
        meaning.words.sort_unstable();
        meaning.words.dedup_by(|next, kept| {
            kept.1 |= if next.0 == kept.0 { next.1 } else { 0 };
            next.0 == kept.0
        });
        meaning
    }

    pub fn words(&self) -> impl ExactSizeIterator<Item = u64> {
        self.words.iter().map(|(word, _)| *word)
    }

    pub fn says_the_same(&self, other: &Self) -> bool {
        let shared = self.words().filter(|&word| other.uses(word) != 0).count();
        let shares_most = |meaning: &Self| meaning.words.len() - shared <= spare_words(meaning.words.len());
        let (fewer, more) = (self.words.len().min(other.words.len()), self.words.len().max(other.words.len()));
        // A word that was replaced may change the sense, where one that was added mostly refines it.
        let is_sure = shared > 0 && (shared == fewer || (shared >= LEAST_SHARED && shared * 3 > more * 2));
        is_sure && shares_most(self) && shares_most(other) && !self.contradicts(other)
    }

    pub fn contradicts(&self, other: &Self) -> bool {
        let either = |test: fn(&Self, &Self) -> bool| test(self, other) || test(other, self);
        let both = |test: fn(&Self, &Self) -> bool| test(self, other) && test(other, self);
        self.forbids != other.forbids
            || either(|a, b| {
                a.has_word(b, |own, theirs| is_reversed(own, theirs) || is_reversed(own >> ASIDE, theirs >> ASIDE))
            })
            || either(|a, b| a.has_before && !a.has_after && b.has_after && !b.has_before)
            || both(|a, b| a.has_word(b, |own, theirs| own & PLACED != 0 && theirs & (PLACED | UNPLACED) == UNPLACED))
            || both(|a, b| a.has_word(b, |own, theirs| own & EXACT != 0 && theirs == 0))
            || either(|a, b| a.has_word(b, |own, theirs| own & FLAG != 0 && theirs == 0))
            || either(|a, b| {
                let has_only = |meaning: &Self, word, opposite| meaning.uses(word) != 0 && meaning.uses(opposite) == 0;
                OPPOSITE_IDS.iter().any(|&[left, right]| has_only(a, left, right) && has_only(b, right, left))
            })
    }

    /// `test` gets a word's uses here and in `other`.
    fn has_word(&self, other: &Self, test: fn(u8, u8) -> bool) -> bool {
        self.words.iter().any(|&(word, uses)| test(uses, other.uses(word)))
    }

    fn uses(&self, word: u64) -> u8 {
        self.words.binary_search_by_key(&word, |(word, _)| *word).map_or(0, |at| self.words[at].1)
    }
}

fn is_reversed(own: u8, theirs: u8) -> bool {
    own & (AFFIRMED | DENIED) == DENIED && theirs & (AFFIRMED | DENIED) == AFFIRMED
}

#[derive(Default)]
struct Reader {
    meaning: Meaning,
    clause: Clause,
}

#[derive(Default)]
struct Clause {
    first_word: usize,
    has_begun: bool,
    is_denied: bool,
    is_placed: bool,
    is_explanation: bool,
    is_choosing: bool,
}

impl Reader {
    fn prose(&mut self, text: &str) {
        for token in TOKEN.find_iter(text).map(|token| token.as_str()) {
            if !token.contains(char::is_alphanumeric) {
                self.start_clause();
            } else if token.starts_with(|character| matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{20000}'..)) {
                self.unspaced(token);
            } else if token == "not" && !self.clause.has_begun {
                // "Use pnpm, not npm."
                self.apply(Role::Contrasts);
            } else if token.ends_with("n't") {
                self.apply(Role::Forbids);
            } else if let Some(&role) = ROLE_OF.get(token) {
                self.apply(role);
            } else if token.contains(|character: char| character.is_ascii_digit() || "./:=@_".contains(character))
                || token.starts_with('-')
            {
                self.word(token, true);
            } else {
                token.trim_end_matches("'s").split('-').for_each(|part| self.word(part, false));
            }
        }
    }

    /// With no dictionary, each pair of neighbouring characters stands for a word.
    fn unspaced(&mut self, run: &str) {
        let bounds: Vec<usize> = run.char_indices().map(|(at, _)| at).chain([run.len()]).collect();
        let (mut start, mut at) = (0, 0);
        while at + 1 < bounds.len() {
            let known = (1..=3)
                .rev()
                .find_map(|length| Some((length, *ROLE_OF.get(&run[bounds[at]..*bounds.get(at + length)?])?)));
            let (length, role) = known.unwrap_or((1, Role::Content));
            if role != Role::Content {
                self.pairs(run, &bounds[start..=at]);
                start = at + length;
                let clause = self.clause.first_word;
                self.apply(role);
                // 之前 and 之后 end their clause, where "before" and "after" start it.
                if matches!(role, Role::Before | Role::After) {
                    self.meaning.words[clause..].iter_mut().for_each(|(_, uses)| *uses = *uses & !UNPLACED | PLACED);
                    self.start_clause();
                }
            }
            at += length;
        }
        self.pairs(run, &bounds[start..]);
    }

    fn pairs(&mut self, run: &str, bounds: &[usize]) {
        for window in bounds.windows(bounds.len().clamp(2, 3)) {
            self.word(&run[window[0]..window[window.len() - 1]], false);
        }
    }

    fn apply(&mut self, role: Role) {
        if matches!(role, Role::Explains | Role::Excepts | Role::Resumes | Role::Before | Role::After) {
            self.start_clause();
        }
        let (clause, meaning) = (&mut self.clause, &mut self.meaning);
        clause.has_begun = true;
        match role {
            Role::Forbids => (clause.is_denied, meaning.forbids) = (true, meaning.forbids || !clause.is_explanation),
            Role::Contrasts => clause.is_denied = true,
            Role::Reverses => clause.is_denied = !clause.is_denied,
            Role::Explains => clause.is_explanation = true,
            Role::Excepts => (clause.is_explanation, clause.is_denied) = (true, true),
            Role::Orders => clause.is_placed = true,
            Role::Chooses => clause.is_choosing = true,
            Role::Before => (clause.is_placed, meaning.has_before) = (true, true),
            Role::After => (clause.is_placed, meaning.has_after) = (true, true),
            Role::Filler | Role::Resumes | Role::Content => {}
        }
    }

    fn start_clause(&mut self) {
        self.clause = Clause { first_word: self.meaning.words.len(), ..Clause::default() };
    }

    fn word(&mut self, word: &str, is_exact: bool) {
        let clause = &mut self.clause;
        let is_chosen = std::mem::take(&mut clause.is_choosing);
        clause.has_begun = true;
        // `npm run build` must equal the same words without backticks.
        if is_exact && ROLE_OF.get(word).is_some_and(|role| *role == Role::Chooses) {
            return;
        }
        let stance = if clause.is_denied { DENIED } else { AFFIRMED };
        let uses = if clause.is_explanation { stance << ASIDE } else { stance }
            | if clause.is_placed { PLACED } else { UNPLACED }
            | if is_exact || is_chosen { EXACT } else { 0 }
            | if word.starts_with('-') { FLAG } else { 0 };
        self.meaning.words.push((id(word), uses));
    }
}

/// The same for "commit", "commits" and "committing".
fn id(word: &str) -> u64 {
    if !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return digest(word);
    }
    let without = |word: &'_ str, endings: &[&str]| {
        let ending = endings.iter().find(|ending| word.ends_with(**ending) && word.len() >= ending.len() + 3);
        word.len() - ending.map_or(0, |ending| ending.len())
    };
    let stem = &word[..without(word, &["ies", "ied", "ing", "ed", "es", "s"])];
    let stem = &stem[..without(stem, &["e", "y", "s"])];
    let is_doubled = matches!(stem.as_bytes(), [_, _, .., before, last] if before == last);
    digest(&stem[..stem.len() - usize::from(is_doubled)])
}
