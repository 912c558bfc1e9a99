use crate::change::{Edit, Run};
use crate::history::Stroke;
use crate::{Buffer, Motion};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Char(char),
    /// The new line gets the indentation of the old one.
    Enter,
    Backspace,
    WordBackspace,
    Delete,
    /// An arrow key, or the like.
    Move(Motion),
    /// The same with Shift held down.
    Extend(Motion),
}

impl Buffer {
    /// `at_ms` is the time of the keystroke, on any clock that does not go back.
    pub fn press(&mut self, key: Key, at_ms: u64) {
        let stroke = |run| Some(Stroke { run, at_ms });
        match key {
            Key::Char(c) => self.overwrite(&c.to_string(), stroke(Run::Typing)),
            Key::Enter => self.break_line(),
            Key::Backspace => self.erase(Motion::Left, stroke(Run::Backspacing)),
            Key::WordBackspace => self.erase(Motion::WordLeft, None),
            Key::Delete => self.erase(Motion::Right, stroke(Run::Deleting)),
            Key::Move(motion) => self.travel(motion),
            Key::Extend(motion) => self.extend(motion),
        }
    }

    fn break_line(&mut self) {
        let start = self.selection().range().start;
        let blanks = self.document().indentation(self.document().position(start).line);
        let indentation = self.document().slice(blanks.start..blanks.end.min(start));
        self.overwrite(&format!("\n{indentation}"), None);
    }

    /// Removes the selection or, if that is empty, whatever the motion passes over.
    fn erase(&mut self, motion: Motion, stroke: Option<Stroke>) {
        if self.selection().is_empty() {
            let from = self.selection().head;
            let to = motion.target(self.document(), from);
            self.perform(vec![Edit::of(from.min(to)..from.max(to), "")], stroke);
        } else {
            self.overwrite("", None);
        }
    }
}
