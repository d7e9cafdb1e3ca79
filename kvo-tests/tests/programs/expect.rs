//! What one observer has to hear, and what it may.

use kvo_core::{ListEdit, Options};

use crate::model::{Graph, Key, Numbers, Place, Reading};

pub type Verdict = Result<(), String>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sort {
    Observe,
    AddObserver,
    AddLocalObserver,
    ByString,
    Edits,
    Effect,
    ValueStream,
    ChangeStream,
    EditStream,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Initial,
    Prior,
    Final,
}

/// One call of an observer, or one item of a stream.
#[derive(Debug)]
pub enum Heard {
    Change(Moment, Option<Reading>, Option<Reading>),
    Edit(ListEdit<usize>),
    Run(Reading),
}

/// What one write or batch did to an observed path.
#[derive(Debug)]
pub struct Step {
    pub write: u32,
    pub old: Reading,
    pub new: Reading,
}

/// What has happened to an observer since everything was last at rest.
#[derive(Default)]
struct Turn {
    steps: Vec<Step>,
    /// How many steps the observer is past.
    passed: usize,
    /// How many changes it has heard.
    heard: usize,
    /// A batch's changes may have been kept apart.
    split: bool,
    /// It has heard nothing since the latest step.
    behind: bool,
    /// A link on its path was written, so it may hear several steps as one.
    rewired: bool,
    /// An object on its path was written silently.
    silenced: bool,
}

pub struct Expectation {
    pub sort: Sort,
    pub root: usize,
    pub path: &'static [Key],
    pub options: Options,
    pub live: bool,
    /// The value at registration, until the observer has been told it.
    initial: Option<Reading>,
    /// The value as the observer knows it, unless a silent write or its options keep that from it.
    known: Option<Reading>,
    /// The old value of a prior notice whose change has not come.
    announced: Option<Option<Reading>>,
    /// What an effect's last run read.
    dependencies: Vec<Place>,
    /// What its earlier runs read, while none since has returned. Those may run it again, but need not.
    outdated: Vec<Place>,
    mirror: Numbers,
    turn: Turn,
}

impl Expectation {
    pub fn new(sort: Sort, root: usize, path: &'static [Key], options: Options, graph: &Graph) -> Self {
        let options = match sort {
            Sort::AddObserver | Sort::AddLocalObserver | Sort::ByString => options,
            Sort::Observe | Sort::ValueStream => Options::NEW,
            Sort::ChangeStream => Options::OLD | Options::NEW,
            Sort::Edits | Sort::EditStream | Sort::Effect => Options::INITIAL,
        };
        let value = graph.read(root, path).0;
        let (initial, mut turn) =
            (options.contains(Options::INITIAL).then(|| value.clone()), Turn::default());
        if sort == Sort::ValueStream {
            turn.steps.push(Step { write: 0, old: None, new: value.clone() });
        }
        let known = Some(value).filter(|_| sort != Sort::ValueStream);
        let (dependencies, outdated, mirror, announced) = Default::default();
        Self {
            sort,
            root,
            path,
            options,
            live: true,
            initial,
            known,
            announced,
            dependencies,
            outdated,
            mirror,
            turn,
        }
    }

    pub fn reads(&self, graph: &Graph) -> Vec<Place> {
        match self.sort {
            Sort::Effect => [&self.dependencies[..], &self.outdated].concat(),
            _ => graph.read(self.root, self.path).1,
        }
    }

    /// The key, if this observes a stored one of its own object.
    pub fn own_key(&self) -> Option<Place> {
        Some((self.root, self.path[0]))
            .filter(|(_, key)| self.path.len() == 1 && (*key as u8) < Key::Total as u8)
    }

    pub fn is_unstarted_effect(&self) -> bool {
        self.sort == Sort::Effect && self.initial.is_some()
    }

    fn is_distinct(&self) -> bool {
        self.sort != Sort::Effect && matches!(self.path.last(), Some(Key::Mode | Key::Parity))
    }

    /// Whether it hears a list's edits one by one, and only the items that they involve.
    fn is_itemwise(&self) -> bool {
        self.sort == Sort::ByString && self.path.ends_with(&[Key::Items])
    }

    /// Whether it has to hear each step by itself.
    fn is_exact(&self) -> bool {
        let is_steady = !self.turn.rewired && !self.turn.silenced;
        let is_stored = !matches!(self.path.last(), Some(Key::Total | Key::Parity));
        !matches!(self.sort, Sort::Edits | Sort::EditStream | Sort::Effect | Sort::ValueStream)
            && !self.is_itemwise()
            && (self.own_key().is_some() || is_steady && is_stored)
    }

    /// Whether a silent write in this turn leaves open what it hears.
    fn is_in_gap(&self) -> bool {
        self.turn.silenced && !self.is_exact()
    }

    /// A batch that restores a `distinct` key may notify, if a silent write comes in between.
    pub fn allow_repeat(&mut self) {
        self.turn.split = true;
    }

    pub fn open_gap(&mut self) {
        self.turn.silenced |= self.sort != Sort::Effect;
    }

    /// The step changed the place at `position` in [`reads`](Self::reads), which had `count` of them.
    pub fn owe(&mut self, step: Step, position: usize, count: usize) {
        self.turn.rewired |= position + 1 < count || step.old.is_none();
        self.turn.behind |= position < count - self.outdated.len();
        match self.turn.steps.last_mut() {
            Some(last) if last.write == step.write => last.new = step.new,
            _ => self.turn.steps.push(step),
        }
    }

    /// The next step that an exact observer has to hear. A batch that restores a `distinct` key is none.
    fn next_step(&mut self) -> Option<&Step> {
        let is_distinct = self.is_distinct();
        let Turn { steps, passed, .. } = &mut self.turn;
        *passed += 1 + steps[*passed..].iter().position(|step| !is_distinct || step.old != step.new)?;
        Some(&steps[*passed - 1])
    }

    /// The number of the write that an exact observer has heard last.
    pub fn last_write(&self) -> Option<u32> {
        self.turn.steps[..self.turn.passed].last().filter(|_| self.is_exact()).map(|step| step.write)
    }

    pub fn hear(&mut self, heard: Heard, graph: &Graph) -> Verdict {
        let initial = self.initial.take();
        match heard {
            Heard::Change(moment, old, new) => {
                let asked = |option, unless| self.options.contains(option) && moment != unless;
                let is_due =
                    |value: &Option<_>, asked| value.is_some() == asked || asked && self.is_itemwise();
                ensure!(is_due(&old, asked(Options::OLD, Moment::Initial)), "OLD was not as asked");
                ensure!(is_due(&new, asked(Options::NEW, Moment::Prior)), "NEW was not as asked");
                ensure!(
                    initial.is_some() == (moment == Moment::Initial),
                    "INITIAL must come first, and once"
                );
                match moment {
                    Moment::Initial => ensure!(new.is_none() || new == initial, "expected {initial:?}"),
                    Moment::Prior => ensure!(self.announced.replace(old).is_none(), "two prior notices"),
                    Moment::Final => self.hear_change(old, new)?,
                }
            }
            Heard::Edit(edit) => {
                // A reset may also come unprompted, to make up for a silent write.
                let is_reset = matches!(edit, ListEdit::Reset { .. });
                ensure!(initial.is_none() || is_reset, "a reset must come first");
                ensure!(fits(&edit, &self.mirror), "the edit does not fit {:?}", self.mirror);
                ensure!(is_reset || self.turn.silenced || !self.turn.steps.is_empty(), "nothing changed");
                edit.apply_to(&mut self.mirror);
                if let Some(initial) = initial.clone().filter(|_| self.sort == Sort::Edits) {
                    ensure!(self.mirror == initial.unwrap_or_default(), "not the contents at registration");
                }
                self.turn.behind &= initial.is_some() && self.sort == Sort::Edits;
            }
            Heard::Run(value) => {
                let (expected, reads) = graph.read(self.root, self.path);
                self.outdated.extend(std::mem::replace(&mut self.dependencies, reads));
                self.dependencies.extend(graph.0[self.root].as_ref().map(|_| (self.root, Key::Life)));
                ensure!(value == expected, "expected {expected:?}");
                self.turn.heard += usize::from(initial.is_none());
                self.turn.behind = false;
                ensure!(self.turn.heard <= self.turn.steps.len(), "more runs than writes");
            }
        }
        Ok(())
    }

    /// A call has returned, rather than panicked.
    pub fn finish_call(&mut self) {
        self.outdated.clear();
    }

    fn hear_change(&mut self, old: Option<Reading>, new: Option<Reading>) -> Verdict {
        let agrees = |told: &Option<Reading>, value: &Reading| told.as_ref().is_none_or(|told| told == value);
        let (announced, known) = (self.announced.take(), self.known.take());
        ensure!(announced.is_some() == self.options.contains(Options::PRIOR), "PRIOR was not as asked");
        (self.turn.heard, self.turn.behind) = (self.turn.heard + 1, false);
        if self.is_in_gap() {
            return Ok(());
        }
        if self.is_itemwise() {
            ensure!(!self.turn.steps.is_empty(), "nothing changed");
            return Ok(());
        }
        let is_as_announced = announced.as_ref().is_none_or(|prior| *prior == old);
        ensure!(is_as_announced || known.is_none() && !self.is_exact(), "the prior notice had {announced:?}");
        let next = self.turn.steps.get(self.turn.passed).filter(|_| self.turn.split && self.is_distinct());
        if self.is_exact()
            && next.is_some_and(|step| {
                step.old == step.new && agrees(&old, &step.old) && agrees(&new, &step.new)
            })
        {
            (self.turn.passed, self.known) = (self.turn.passed + 1, new);
            return Ok(());
        }
        if self.is_exact() {
            let step = self.next_step().ok_or("no change was due")?;
            ensure!(agrees(&old, &step.old) && agrees(&new, &step.new), "expected {step:?}");
            self.known = Some(step.new.clone());
            return Ok(());
        }
        let is_repeat = self.is_distinct() && announced.is_none() && old.is_some() && old == new;
        let Turn { steps, passed, heard, .. } = &mut self.turn;
        ensure!(*heard <= steps.len(), "more changes than writes: {steps:?}");
        ensure!(known.as_ref().is_none_or(|known| agrees(&old, known)), "the old value should be {known:?}");
        ensure!(!is_repeat, "a distinct key repeated itself");
        let from = passed.saturating_sub(1);
        let found = steps[from..].iter().position(|step| agrees(&new, &step.new));
        *passed = from + 1 + found.ok_or_else(|| format!("expected one of {:?}", &steps[from..]))?;
        self.known = new;
        Ok(())
    }

    /// Checks that it has heard everything, once the outermost write has returned.
    pub fn rest(&mut self, graph: &Graph) -> Verdict {
        let value = graph.read(self.root, self.path).0;
        let is_current = !self.turn.silenced && (self.known.is_some() || self.turn.heard > 0);
        ensure!(self.initial.is_none(), "INITIAL never came");
        ensure!(self.announced.is_none(), "a prior notice was not followed by its change");
        if self.is_exact() {
            let missed = self.next_step();
            ensure!(missed.is_none(), "it missed {missed:?}");
        } else if !self.is_in_gap() {
            ensure!(!self.turn.behind || self.is_distinct(), "it missed the last of {:?}", self.turn.steps);
            match self.sort {
                Sort::Effect => {}
                Sort::Edits | Sort::EditStream => {
                    let is_gap = self.known.is_none() && self.turn.steps.is_empty();
                    ensure!(
                        is_gap || self.mirror == value.clone().unwrap_or_default(),
                        "it has {:?}",
                        self.mirror
                    );
                }
                _ => ensure!(
                    self.known.as_ref().is_none_or(|known| *known == value),
                    "it has {:?}",
                    self.known
                ),
            }
        }
        let is_mirrored = matches!(self.sort, Sort::Edits | Sort::EditStream) && !self.turn.steps.is_empty();
        self.known = Some(value).filter(|_| is_current || is_mirrored && !self.turn.silenced);
        self.turn = Turn::default();
        Ok(())
    }
}

/// Whether `list` has the positions that the edit names, and the items that it claims to remove.
fn fits(edit: &ListEdit<usize>, list: &[usize]) -> bool {
    match edit {
        ListEdit::Reset { .. } => true,
        ListEdit::Insert { index, .. } => *index <= list.len(),
        ListEdit::Remove { index, items } | ListEdit::Replace { index, old: items, .. } => {
            list.get(*index..).is_some_and(|rest| rest.starts_with(items))
        }
        ListEdit::Move { from, to } => *from.max(to) < list.len(),
    }
}
