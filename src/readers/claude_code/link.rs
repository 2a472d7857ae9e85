//! Follows the lines of one conversation in file order, and makes steps of them.

use foldhash::{HashMap, HashSet};

use super::calls::Purpose;
use super::content::{DISPLAYED, POLLED, READ, SAID_INSTEAD, WHOLE_LINE};
use super::index::{Holds, Node, whole_line};
use super::queue::Queue;
use super::results::{Answer, Remark};
use crate::readers::steps::Step;
use crate::session::{Ended, EventKind, Stop, Usage, key_of};

/// What all the conversations of a session have in common.
#[derive(Default)]
pub(super) struct Shared {
    /// A sub-agent's file can repeat the parent's lines.
    lines: HashSet<u64>,
    pub has_cost: bool,
    /// The keys of the sub-agents that have a file, and of the calls that have progress lines.
    pub recorded: HashSet<u64>,
    /// There is work of sub-agents that no result names.
    pub has_unnamed_work: bool,
    /// By the file and offset of a shell's result: the file in `tool-results` that has its output.
    pub saved_outputs: HashMap<(u16, u64), Box<str>>,
}

struct Conversation<'a> {
    shared: &'a mut Shared,
    file: u16,
    steps: Vec<Step>,
    /// By reply: the step that holds its usage.
    paying: HashMap<u64, usize>,
    last_reply: Option<u64>,
    /// The digest of the last request, until something else follows it.
    last_request: Option<u64>,
    /// It is a request only if the model answers it. `/model` and `/exit` are not.
    slash_command: Option<Step>,
    queue: Queue,
    /// Of the calls that have no result yet.
    purposes: HashMap<u64, Purpose>,
    /// Results of what went on in the background, by the id of their call and of their task.
    running: HashMap<u64, usize>,
}

pub(super) fn steps(nodes: Vec<Node>, file: u16, shared: &mut Shared) -> Vec<Step> {
    let mut conversation = Conversation {
        shared,
        file,
        steps: Vec::new(),
        paying: HashMap::default(),
        last_reply: None,
        last_request: None,
        slash_command: None,
        queue: Queue::default(),
        purposes: HashMap::default(),
        running: HashMap::default(),
    };
    for mut node in nodes {
        if node.identity.is_none_or(|identity| conversation.shared.lines.insert(identity)) {
            let holds = std::mem::replace(&mut node.holds, Holds::Unknown);
            conversation.add(&node, holds);
        }
    }
    conversation.steps
}

/// Thinking has a line of its own, which ends a turn in silence only if it is the whole reply.
fn is_silent(step: &Step) -> bool {
    step.event.reply().is_some_and(|reply| reply.is_empty() && reply.stop == Stop::Finished)
}

impl Conversation<'_> {
    fn add(&mut self, node: &Node, holds: Holds) {
        let last_request = self.last_request.take();
        match holds {
            Holds::Reply { id, steps, purposes, usage, has_cost } => {
                self.shared.has_cost |= has_cost;
                self.purposes.extend(purposes);
                self.add_reply(node, id, steps, usage);
            }
            Holds::Results(answers) => {
                for answer in answers {
                    self.add_result(node, answer);
                }
            }
            Holds::Request { text, is_queued } => {
                self.queue.note_request(text, is_queued);
                self.last_request = Some(text).filter(|_| !node.is_rewound);
                if last_request != Some(text) {
                    self.slash_command = None;
                    self.last_reply = None;
                    self.push(node, whole_line(EventKind::Request));
                }
            }
            Holds::Added { text, is_skill } => {
                self.queue.forget(text);
                self.last_request = last_request;
                if is_skill || self.slash_command.is_some() {
                    self.push(node, Step::instruction());
                }
            }
            Holds::Instructions => {
                self.last_request = last_request;
                self.push(node, Step::instruction());
            }
            Holds::Queue(operation) => {
                self.last_request = last_request;
                self.queue.apply(operation, node.place(whole_line(EventKind::Request), self.file));
            }
            Holds::SlashCommand => {
                self.slash_command = Some(node.place(whole_line(EventKind::Request), self.file))
            }
            // Its exit code is not recorded.
            Holds::ShellInput => {
                self.push(node, whole_line(EventKind::UserCommand(Ended::Running)))
            }
            Holds::ShellOutput => {
                self.continue_last(node, |kind| matches!(kind, EventKind::UserCommand(_)))
            }
            Holds::Interruption => {
                let reply = self.last_reply.unwrap_or(node.span.offset());
                let mut step = Step { reply, ..Step::reply(Stop::Aborted, false) };
                step.event.span.item = WHOLE_LINE;
                self.push(node, step);
            }
            Holds::TaskEnded { ids, ended, has_report } => {
                let task = ids.into_iter().find(|id| self.running.contains_key(id));
                self.update_task(task, node, has_report.then_some(WHOLE_LINE), ended);
            }
            Holds::CompactBoundary => {
                self.slash_command = None;
                self.push(node, whole_line(EventKind::Compaction { first_kept: 0 }));
            }
            Holds::CompactSummary => {
                self.continue_last(node, |kind| matches!(kind, EventKind::Compaction { .. }))
            }
            Holds::Cost(_) | Holds::Title { .. } | Holds::Nothing | Holds::Unknown => {
                self.last_request = last_request
            }
        }
    }

    fn push(&mut self, node: &Node, step: Step) {
        self.steps.push(node.place(step, self.file));
    }

    fn continue_last(&mut self, node: &Node, fits: fn(&EventKind) -> bool) {
        let last = self.steps.iter_mut().rfind(|step| !step.is_instruction);
        if let Some(last) = last.filter(|last| fits(&last.event.kind)) {
            last.continue_in(node.span.in_file(self.file).with_item(WHOLE_LINE));
        }
    }

    fn add_reply(&mut self, node: &Node, id: u64, mut steps: Vec<Step>, mut usage: Usage) {
        if steps.is_empty() && usage.tokens() == 0 {
            return;
        }
        self.steps.extend(self.slash_command.take());
        if self.last_reply != Some(id) {
            self.steps.extend(self.queue.take_seen(node.at));
        }
        self.last_reply = Some(id);
        if let Some(&earlier) = self.paying.get(&id) {
            let earlier = &mut self.steps[earlier];
            // While a reply streams, its output count grows from line to line.
            if let Some(counted) = earlier.event.usage.take()
                && counted.output > usage.output
            {
                usage = *counted;
            }
            steps.retain(|step| !is_silent(step));
            if steps.is_empty() {
                earlier.event.usage = Some(Box::new(usage));
                return;
            }
            if is_silent(earlier) {
                earlier.event.kind = EventKind::Other;
            }
        }
        if steps.is_empty() {
            steps.push(whole_line(EventKind::Other));
        }
        steps[0].event.usage = Some(Box::new(usage));
        self.paying.insert(id, self.steps.len());
        for step in steps {
            self.push(node, Step { reply: id, ..step });
        }
    }

    fn add_result(&mut self, node: &Node, Answer { call, mut step, remark }: Answer) {
        let purpose = self.purposes.remove(&call);
        let (ended, item) = (step.event.ended(), step.event.span.item);
        if let Some(Purpose::Delegate { is_read_only: false }) = purpose {
            step.hides_work = self.is_work_missing(call, ended, &remark);
        }
        match purpose.filter(|_| ended == Some(Ended::Ok)) {
            Some(Purpose::Run { displays }) => {
                self.update_task(displays, node, Some(DISPLAYED + item), None);
            }
            Some(Purpose::ReadTask(task)) => {
                self.update_task(Some(task), node, Some(READ + item), None);
            }
            _ => {}
        }
        if ended == Some(Ended::Running) {
            self.running.insert(call, self.steps.len());
        }
        match (remark, purpose) {
            (Remark::StartedTask(task), _) => drop(self.running.insert(task, self.steps.len())),
            (Remark::SubAgent { id, is_async: true, .. }, _) => {
                self.running.insert(key_of(&*id), self.steps.len());
            }
            (Remark::Polled { task, ended }, Some(Purpose::PollTask(asked))) => {
                self.update_task(task.or(asked), node, Some(POLLED + item), ended);
            }
            (Remark::SavedAs(name), Some(Purpose::Run { .. })) => {
                self.shared.saved_outputs.insert((self.file, node.span.offset()), name);
            }
            (Remark::MayBeRefusal, Some(Purpose::Run { .. })) => step.set_ended(Ended::Denied),
            (Remark::SaidInstead, _) => {
                self.push(node, step);
                step = Step::new(EventKind::Request);
                step.event.span.item = SAID_INSTEAD;
            }
            _ => {}
        }
        self.push(node, step);
    }

    /// The `item` of this line shows more of a background task's output.
    fn update_task(
        &mut self,
        task: Option<u64>,
        node: &Node,
        item: Option<u16>,
        ended: Option<Ended>,
    ) {
        let Some(&result) = task.and_then(|task| self.running.get(&task)) else { return };
        let result = &mut self.steps[result];
        if let Some(item) = item {
            result.continue_in(node.span.in_file(self.file).with_item(item));
        }
        if let Some(ended) = ended {
            result.set_ended(ended);
        }
    }

    fn is_work_missing(&self, call: u64, ended: Option<Ended>, remark: &Remark) -> bool {
        let Shared { recorded, has_unnamed_work, .. } = &*self.shared;
        let is_recorded = match remark {
            Remark::SubAgent { only_read: true, .. } => return false,
            // Progress lines stop when a sub-agent goes into the background.
            Remark::SubAgent { id, is_async, .. } => {
                recorded.contains(&key_of(&**id)) || (!is_async && recorded.contains(&call))
            }
            _ => *has_unnamed_work || recorded.contains(&call),
        };
        !is_recorded && matches!(ended, Some(Ended::Ok | Ended::Interrupted))
    }
}
