//! Parses bash into a tree and a list of programs. It never refuses a line: agents also write zsh
//! and PowerShell, whose simple commands read the same.

use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::launchers::launched;
use super::program::{Join, Program, Sink, base_name};
use super::roles::role;
use super::scanner::{Pause, Scanner};
use super::tree::{Inherits, Loop, Node, Rounds};
use super::variables::{Variables, assignment};
use crate::session::paths;

/// The rest of a longer or deeper line is not read.
const MOST_COMMANDS: usize = 500;
const MOST_DEPTH: usize = 24;

const CLOSING_KEYWORDS: &[&str] = &["then", "elif", "else", "fi", "do", "done", "esac", "}"];

pub(super) struct Parsed<'a> {
    pub programs: Vec<Program<'a>>,
    pub tree: Node,
    pub variables: Variables<'a>,
    pub has_nested_script: bool,
}

pub(super) fn parse(text: &str) -> Parsed<'_> {
    let mut parser = Parser {
        text,
        scanner: Scanner::new(text, 0..text.len()),
        programs: Vec::new(),
        variables: Variables::default(),
        functions: Vec::new(),
        folders: Vec::new(),
        join: Join::Sequence,
        commands: 0,
        depth: 0,
        has_nested_script: false,
    };
    let tree = parser.script();
    let Parser { programs, variables, has_nested_script, .. } = parser;
    Parsed { programs, tree, variables, has_nested_script }
}

struct Parser<'a> {
    text: &'a str,
    scanner: Scanner<'a>,
    programs: Vec<Program<'a>>,
    variables: Variables<'a>,
    /// Each with where its body stands.
    functions: Vec<(&'a str, Range<usize>)>,
    /// Where each `cd` so far has led. The last is the current folder.
    folders: Vec<Rc<str>>,
    /// How the next program is joined to the one before it.
    join: Join,
    commands: usize,
    depth: usize,
    has_nested_script: bool,
}

#[derive(Default)]
struct Redirections<'a> {
    sink: Sink<'a>,
    input_file: Option<&'a str>,
    here_document: Option<Range<usize>>,
    discards_errors: bool,
}

/// Each with its quotes.
type Words = SmallVec<[Range<usize>; 12]>;

impl<'a> Parser<'a> {
    /// All the text that is left.
    fn script(&mut self) -> Node {
        let first = self.programs.len();
        let list = self.list();
        if self.scanner.rest().is_empty() {
            return list;
        }
        while !self.scanner.rest().is_empty() && self.has_room() {
            // A bracket, an operator or a keyword that closes nothing.
            self.scanner.at += self.scanner.plain_word().len().max(1);
            self.commands += 1;
            self.list();
        }
        self.unclear_from(first)
    }

    /// Commands, up to what closes them.
    fn list(&mut self) -> Node {
        let mut nodes = Vec::new();
        loop {
            self.scanner.skip_blank_lines();
            let is_closed = matches!(self.scanner.rest(), [] | [b')' | b';' | b'|', ..])
                || CLOSING_KEYWORDS.contains(&self.scanner.plain_word());
            if is_closed {
                return one_or(nodes, Node::Sequence);
            }
            let first = self.programs.len();
            let mut node = self.chain();
            if self.scanner.take("&") {
                self.mark(first, |program| program.is_background = true);
                node = Node::Background(Box::new(node));
            } else if !self.scanner.rest().starts_with(b";;") {
                self.scanner.take(";");
            }
            self.join = Join::Sequence;
            nodes.push(node);
        }
    }

    fn chain(&mut self) -> Node {
        let first = self.pipeline();
        if !matches!(self.scanner.rest(), [b'&', b'&', ..] | [b'|', b'|', ..]) {
            return first;
        }
        let mut links = vec![(Join::Sequence, first)];
        loop {
            let join = if self.scanner.take("&&") {
                Join::And
            } else if self.scanner.take("||") {
                Join::Or
            } else {
                return Node::Chain(links);
            };
            self.join = join;
            self.scanner.skip_blank_lines();
            let first = self.programs.len();
            links.push((join, self.pipeline()));
            if join == Join::Or {
                self.mark(first, |program| program.is_conditional = true);
            }
        }
    }

    fn pipeline(&mut self) -> Node {
        let is_negated = self.scanner.take_keyword("!");
        let first = self.programs.len();
        let mut node = self.command();
        let mut earlier = Vec::new();
        while !self.scanner.rest().starts_with(b"||")
            && (self.scanner.take("|&") || self.scanner.take("|"))
        {
            self.join = Join::Pipe;
            self.scanner.skip_blank_lines();
            let next = self.programs.len();
            earlier.push(std::mem::replace(&mut node, self.command()));
            let filters = next..self.programs.len();
            for program in &mut self.programs[first..next] {
                if program.sink == Sink::Screen {
                    program.filters.extend(filters.clone());
                }
            }
        }
        if !earlier.is_empty() {
            earlier.push(node);
            node = Node::Pipeline(earlier);
        }
        if is_negated { Node::Not(Box::new(node)) } else { node }
    }

    fn command(&mut self) -> Node {
        self.commands += 1;
        if !self.has_room() {
            self.scanner.skip_to_end();
            return self.unclear_from(self.programs.len());
        }
        self.depth += 1;
        self.scanner.skip_blanks();
        // PowerShell's way to call a program by its path.
        if self.scanner.take("&") {
            self.scanner.skip_blanks();
        }
        let first = self.programs.len();
        let node = match self.compound() {
            Some(node) => {
                self.redirect_group(first);
                node
            }
            None => self.simple(),
        };
        self.depth -= 1;
        node
    }

    fn has_room(&self) -> bool {
        self.commands <= MOST_COMMANDS && self.depth <= MOST_DEPTH
    }

    /// `None` if a simple command is next.
    fn compound(&mut self) -> Option<Node> {
        let first = self.programs.len();
        let keyword = self.scanner.plain_word();
        let read: fn(&mut Self) -> Option<Node> = match (keyword, self.scanner.rest()) {
            ("", [b'(', b'(', ..]) => Self::arithmetic,
            ("", [b'(', ..]) => Self::brackets,
            ("{", _) => Self::braces,
            ("if", _) => Self::branches,
            ("for", _) => Self::for_loop,
            ("while", _) => |parser| parser.while_loop(false),
            ("until", _) => |parser| parser.while_loop(true),
            ("case", _) => Self::case,
            ("function", _) => Self::function,
            (_, rest)
                if matches!(&rest[keyword.len()..], [b'(', b')', ..] | [b' ', b'(', b')', ..]) =>
            {
                return Some(self.function().unwrap_or_else(|| self.unclear_from(first)));
            }
            _ => return None,
        };
        self.scanner.take(keyword);
        let node = read(self).unwrap_or_else(|| self.unclear_from(first));
        if matches!(node, Node::If(..) | Node::Case(_) | Node::Loop(_)) {
            self.mark(first, |program| program.is_conditional = true);
        }
        Some(node)
    }

    fn arithmetic(&mut self) -> Option<Node> {
        self.scanner.skip_brackets();
        Some(self.add(Program { name: "test", ..Program::default() }))
    }

    fn brackets(&mut self) -> Option<Node> {
        self.scanner.take("(");
        let node = self.subshell(Inherits::All, Self::list);
        self.scanner.take(")").then_some(node)
    }

    fn braces(&mut self) -> Option<Node> {
        self.list_until("}")
    }

    fn list_until(&mut self, keyword: &str) -> Option<Node> {
        let list = self.list();
        self.scanner.take_keyword(keyword).then_some(list)
    }

    fn branches(&mut self) -> Option<Node> {
        let mut branches = vec![(self.list_until("then")?, self.list())];
        while self.scanner.take_keyword("elif") {
            branches.push((self.list_until("then")?, self.list()));
        }
        let otherwise = self.scanner.take_keyword("else").then(|| Box::new(self.list()));
        self.scanner.take_keyword("fi").then_some(Node::If(branches, otherwise))
    }

    fn for_loop(&mut self) -> Option<Node> {
        self.scanner.skip_blanks();
        if self.scanner.rest().starts_with(b"(") {
            self.scanner.skip_brackets();
        }
        let mut nodes = Vec::new();
        let words = self.words(&mut Redirections::default(), &mut nodes);
        let mut rounds = Rounds::Any;
        if let [name, "in", values @ ..] = &self.texts(&words)[..] {
            if values.iter().any(|value| !value.contains(['$', '`', '*'])) {
                rounds = Rounds::AtLeastOne;
            }
            self.variables.set(name, values.to_vec(), self.programs.len());
        }
        self.scanner.take(";");
        self.list_until("do")?;
        nodes.push(Node::Loop(Box::new(Loop { rounds, body: self.list_until("done")? })));
        Some(one_or(nodes, Node::Sequence))
    }

    fn while_loop(&mut self, is_until: bool) -> Option<Node> {
        let mut condition = self.list_until("do")?;
        if is_until {
            condition = Node::Not(Box::new(condition));
        }
        let body = self.list_until("done")?;
        Some(Node::Loop(Box::new(Loop { rounds: Rounds::While(condition), body })))
    }

    fn case(&mut self) -> Option<Node> {
        self.scanner.skip_blanks();
        self.word(&mut Vec::new());
        self.scanner.skip_blank_lines();
        self.scanner.take_keyword("in").then_some(())?;
        let mut branches = Vec::new();
        loop {
            self.scanner.skip_blank_lines();
            if self.scanner.take_keyword("esac") {
                return Some(Node::Case(branches));
            }
            if self.scanner.rest().is_empty() {
                return None;
            }
            self.scanner.skip_past(b')');
            branches.push(self.list());
            self.scanner.take(";;");
        }
    }

    /// A definition runs nothing. Its body is read again for each call.
    fn function(&mut self) -> Option<Node> {
        self.scanner.skip_blanks();
        let name = self.scanner.plain_word();
        self.scanner.take(name);
        self.scanner.skip_blanks();
        self.scanner.take("()");
        self.scanner.skip_blank_lines();
        let (start, programs, folders) =
            (self.scanner.at, self.programs.len(), self.folders.clone());
        self.command();
        self.programs.truncate(programs);
        self.folders = folders;
        self.functions.push((name, start..self.scanner.at));
        Some(self.add(Program { name: ":", ..Program::default() }))
    }

    fn simple(&mut self) -> Node {
        let mut redirections = Redirections::default();
        let mut nodes = Vec::new();
        let spans = self.words(&mut redirections, &mut nodes);
        let mut words = self.texts(&spans);
        let lead = words.len() - launched(&words).len();
        if lead == words.len() {
            self.assign(&words);
            // `out=$(make)` ends as `make` does.
            if !nodes.is_empty() {
                return one_or(nodes, Node::Sequence);
            }
        }
        let first = self.programs.len();
        let path = words.get(lead).copied().unwrap_or_default();
        let arguments = spans.get(lead + 1..).unwrap_or_default();
        if let Some(script) = self.nested_script(path, arguments, &redirections) {
            nodes.push(script);
            self.redirect(first, &redirections);
            return one_or(nodes, Node::Sequence);
        }
        let typed = |last: Option<&Range<usize>>| {
            spans.first().zip(last).map_or("", |(first, last)| &self.text[first.start..last.end])
        };
        let name = base_name(path);
        let lead_words = words[..lead].to_vec();
        words.drain(..words.len() - arguments.len());
        let program = Program {
            name,
            path,
            role: role(name, &words),
            lead: lead_words,
            text: typed(spans.last()),
            launcher: typed(spans.get(lead)),
            input_file: redirections.input_file,
            here_document: redirections.here_document.clone().map(|body| &self.text[body]),
            discards_errors: words.contains(&"SilentlyContinue"),
            arguments: words,
            ..Program::default()
        };
        let node = self.add(program);
        self.redirect(first, &redirections);
        self.follow_builtin(first);
        if nodes.is_empty() {
            return node;
        }
        // The command runs however its substitutions end.
        let substitutions = Node::Not(Box::new(Node::Sequence(nodes)));
        Node::Sequence(vec![substitutions, node])
    }

    fn add(&mut self, program: Program<'a>) -> Node {
        let (join, folder) = (std::mem::take(&mut self.join), self.folders.last().cloned());
        self.programs.push(Program { join, folder, ..program });
        Node::Program(self.programs.len() - 1)
    }

    /// A call of a function, or a script for `bash -c`.
    fn nested_script(
        &mut self,
        path: &str,
        arguments: &[Range<usize>],
        redirections: &Redirections,
    ) -> Option<Node> {
        if let Some((_, body)) = self.functions.iter().rfind(|(name, _)| *name == path) {
            return Some(Node::Call(Box::new(self.script_in(body.clone()))));
        }
        if !matches!(base_name(path), "bash" | "sh" | "zsh" | "dash" | "pwsh" | "powershell") {
            return None;
        }
        let words = self.texts(arguments);
        let has_letter = |word: &str, letter| {
            word.len() <= 5
                && word.strip_prefix('-').is_some_and(|letters| letters.contains(letter))
        };
        let script =
            match words.iter().position(|word| *word == "-Command" || has_letter(word, 'c')) {
                Some(option) => self.scanner.unquoted(arguments.get(option + 1)?.clone()),
                None if words.iter().any(|word| word.contains('.')) => return None,
                None => redirections.here_document.clone()?,
            };
        let inherits = Inherits::Only {
            stops_on_error: words.iter().any(|word| has_letter(word, 'e')),
            pipefail: words.contains(&"pipefail"),
        };
        self.has_nested_script = true;
        Some(self.subshell(inherits, |parser| parser.script_in(script)))
    }

    fn script_in(&mut self, part: Range<usize>) -> Node {
        let outer = std::mem::replace(&mut self.scanner, Scanner::new(self.text, part));
        let node = self.script();
        self.scanner = outer;
        node
    }

    fn subshell(&mut self, inherits: Inherits, read: impl FnOnce(&mut Self) -> Node) -> Node {
        let folders = self.folders.clone();
        let node = read(self);
        self.folders = folders;
        Node::Subshell(Box::new(node), inherits)
    }

    /// Keeps track of the folder and the variables.
    fn follow_builtin(&mut self, at: usize) {
        let program = &self.programs[at];
        if matches!(program.name, "export" | "local") {
            return self.assign(&program.arguments.clone());
        }
        if !matches!(program.name, "cd" | "pushd" | "popd" | "Set-Location") {
            return;
        }
        if program.name == "popd" || program.arguments == ["-"] {
            self.folders.pop();
            return;
        }
        let target = program.operands().first().copied().unwrap_or("~");
        let folder = match &self.variables.expand(target, at)[..] {
            [folder, ..] if !folder.contains(['$', '`']) => paths::join(program.folder(), folder),
            _ => paths::UNKNOWN_FOLDER.to_owned(),
        };
        self.folders.push(folder.into());
    }

    fn assign(&mut self, words: &[&'a str]) {
        for (name, value) in words.iter().filter_map(|word| assignment(word)) {
            self.variables.set(name, vec![value], self.programs.len());
        }
    }

    /// The words of a simple command. The commands inside them go to `substitutions`.
    fn words(
        &mut self,
        redirections: &mut Redirections<'a>,
        substitutions: &mut Vec<Node>,
    ) -> Words {
        let mut words = Words::new();
        let mut is_in_test = false;
        loop {
            self.scanner.skip_blanks();
            if is_in_test
                && !matches!(self.scanner.rest(), [] | [b'\n', ..])
                && !self.scanner.is_at_word()
            {
                self.scanner.at += 1;
            } else if let Some(operator) = self.scanner.take_redirection() {
                self.redirection(operator, redirections, substitutions);
            } else if self.scanner.take("<(") || self.scanner.take(">(") {
                substitutions.push(self.substitution());
            } else if self.scanner.is_at_word() {
                let word = self.word(substitutions);
                match &self.text[word.clone()] {
                    "[[" => is_in_test = true,
                    "]]" => is_in_test = false,
                    _ => {}
                }
                words.push(word);
            } else {
                return words;
            }
        }
    }

    fn word(&mut self, substitutions: &mut Vec<Node>) -> Range<usize> {
        let start = self.scanner.at;
        let mut in_quotes = false;
        while let Pause::Substitution = self.scanner.read_word(&mut in_quotes) {
            substitutions.push(self.substitution());
        }
        start..self.scanner.at
    }

    fn substitution(&mut self) -> Node {
        let (first, join) = (self.programs.len(), self.join);
        let node = self.subshell(Inherits::Pipefail, Self::list);
        self.scanner.take(")");
        self.redirect(first, &Redirections { sink: Sink::Variable, ..Redirections::default() });
        self.join = join;
        node
    }

    fn texts(&self, words: &[Range<usize>]) -> Vec<&'a str> {
        words.iter().map(|word| &self.text[self.scanner.unquoted(word.clone())]).collect()
    }

    fn redirection(&mut self, operator: &str, found: &mut Redirections<'a>, nodes: &mut Vec<Node>) {
        self.scanner.skip_blanks();
        let word = self.word(nodes);
        let target = &self.text[self.scanner.unquoted(word)];
        let is_nowhere = matches!(target, "/dev/null" | "$null" | "nul" | "NUL");
        match operator {
            "<<" | "<<-" => {
                let closing = target.trim_matches(['\\', '\'', '"']);
                found.here_document = Some(self.scanner.here_document(closing));
            }
            "<" => found.input_file = Some(target),
            "2>" | "2>>" => found.discards_errors = true,
            "2>&" => found.discards_errors |= found.sink == Sink::Nowhere,
            ">" | "1>" | ">|" | "&>" | "*>" | ">>" | "1>>" | "&>>" if is_nowhere => {
                found.sink = Sink::Nowhere;
                found.discards_errors |= operator.starts_with(['&', '*']);
            }
            ">" | "1>" | ">|" | "&>" | "*>" if !target.is_empty() => {
                found.sink = Sink::File(target)
            }
            ">>" | "1>>" | "&>>" => found.sink = Sink::EndOfFile(target),
            _ => {}
        }
    }

    /// The redirections after `done` or a closing bracket.
    fn redirect_group(&mut self, first: usize) {
        let mut redirections = Redirections::default();
        self.scanner.skip_blanks();
        while let Some(operator) = self.scanner.take_redirection() {
            self.redirection(operator, &mut redirections, &mut Vec::new());
            self.scanner.skip_blanks();
        }
        self.redirect(first, &redirections);
    }

    fn redirect(&mut self, first: usize, redirections: &Redirections<'a>) {
        self.mark(first, |program| {
            if program.sink == Sink::Screen && program.filters.is_empty() {
                program.sink = redirections.sink;
            }
            program.discards_errors |= redirections.discards_errors;
        });
    }

    fn mark(&mut self, first: usize, change: impl FnMut(&mut Program<'a>)) {
        self.programs[first..].iter_mut().for_each(change);
    }

    fn unclear_from(&self, first: usize) -> Node {
        Node::Unclear(first..self.programs.len())
    }
}

fn one_or(mut nodes: Vec<Node>, several: fn(Vec<Node>) -> Node) -> Node {
    if nodes.len() == 1 { nodes.remove(0) } else { several(nodes) }
}
