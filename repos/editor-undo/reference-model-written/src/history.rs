use crate::change::{Change, Run};
use crate::document::Document;
use crate::{Selection, Settings};
use std::collections::VecDeque;

#[derive(Debug)]
pub struct Step {
    /// In the order in which they were made.
    pub changes: Vec<Change>,
    pub before: Selection,
    pub after: Selection,
}

#[derive(Debug, Clone, Copy)]
pub struct Stroke {
    pub run: Run,
    pub at_ms: u64,
}

#[derive(Debug)]
pub struct History {
    settings: Settings,
    done: VecDeque<Step>,
    undone: Vec<Step>,
    /// The latest keystroke, while its run is open.
    open: Option<Stroke>,
    /// The length of `done` at which the text is the saved one, if it can be reached.
    saved: Option<usize>,
}

impl History {
    pub fn blank(settings: Settings) -> History {
        History { settings, done: VecDeque::new(), undone: Vec::new(), open: None, saved: Some(0) }
    }

    pub fn record(&mut self, step: Step, stroke: Option<Stroke>) {
        if self.saved.is_some_and(|depth| depth > self.done.len()) {
            self.saved = None;
        }
        self.undone.clear();
        let continued = stroke.is_some_and(|stroke| self.continues(&stroke));
        self.open = stroke;
        match (continued, self.done.back_mut()) {
            (true, Some(current)) => {
                // They stay apart, since each knows the marks in the offsets of its own moment.
                current.changes.extend(step.changes);
                current.after = step.after;
            }
            _ => self.done.push_back(step),
        }
        if self.done.len() > self.settings.history_limit {
            self.done.pop_front();
            self.saved = self.saved.and_then(|depth| depth.checked_sub(1));
        }
    }

    pub fn end_run(&mut self) {
        self.open = None;
    }

    /// Gives the selection to show, if there was a step to undo.
    pub fn undo(&mut self, document: &mut Document) -> Option<Selection> {
        self.end_run();
        let step = self.done.pop_back()?;
        for change in step.changes.iter().rev() {
            document.revert(change);
        }
        let selection = step.before;
        self.undone.push(step);
        Some(selection)
    }

    pub fn redo(&mut self, document: &mut Document) -> Option<Selection> {
        self.end_run();
        let mut step = self.undone.pop()?;
        for change in &mut step.changes {
            *change = document.apply(change.forward());
        }
        let selection = step.after;
        self.done.push_back(step);
        Some(selection)
    }

    pub fn note_saved(&mut self) {
        self.end_run();
        self.saved = Some(self.done.len());
    }

    pub fn is_saved(&self) -> bool {
        self.saved == Some(self.done.len())
    }

    fn continues(&self, next: &Stroke) -> bool {
        self.open.is_some_and(|last| {
            last.run == next.run && next.at_ms.saturating_sub(last.at_ms) <= self.settings.pause_ms
        })
    }
}
