use crate::change::Edit;
use crate::document::Document;
use crate::file::{self, Style};
use crate::history::{History, Step, Stroke};
use crate::{Command, Gravity, Motion, OutOfRange, Position, Query, Selection, Settings};

#[derive(Debug)]
pub struct Buffer {
    settings: Settings,
    style: Style,
    document: Document,
    selection: Selection,
    history: History,
}

impl Buffer {
    /// Takes the contents of a file. The cursor starts at the top.
    pub fn open(contents: &str, settings: Settings) -> Buffer {
        Buffer {
            settings,
            style: Style::detect(contents),
            document: Document::holding(&file::normalise(contents)),
            selection: Selection::default(),
            history: History::blank(settings),
        }
    }

    /// Gives the contents to write to the file.
    pub fn save(&mut self) -> String {
        self.history.note_saved();
        self.style.dress(&self.text())
    }

    pub fn is_modified(&self) -> bool {
        !self.history.is_saved()
    }

    pub fn text(&self) -> String {
        self.document.slice(0..self.document.end())
    }

    pub fn selection(&self) -> Selection {
        self.selection
    }

    pub fn cursor(&self) -> Position {
        self.document.position(self.selection.head)
    }

    pub fn select(&mut self, anchor: usize, head: usize) -> Result<(), OutOfRange> {
        let (anchor, head) = (self.document.checked(anchor)?, self.document.checked(head)?);
        self.place(Selection { anchor, head });
        Ok(())
    }

    /// Selects the next match, going round at the end of the text. Returns whether there is any.
    pub fn find_next(&mut self, query: &Query) -> bool {
        let matches = query.matches(&self.document);
        let from = self.selection.range().end;
        let Some(found) = matches.iter().find(|found| found.start >= from).or(matches.first())
        else {
            return false;
        };
        self.place(Selection { anchor: found.start, head: found.end });
        true
    }

    pub fn paste(&mut self, text: &str) {
        self.overwrite(&file::normalise(text), None);
    }

    pub fn run(&mut self, command: &Command) {
        self.perform(command.edits(&self.document, self.selection, &self.settings), None);
    }

    /// Returns whether there was a step to undo.
    pub fn undo(&mut self) -> bool {
        self.history.undo(&mut self.document).map(|before| self.selection = before).is_some()
    }

    /// Returns whether there was a step to redo.
    pub fn redo(&mut self) -> bool {
        self.history.redo(&mut self.document).map(|after| self.selection = after).is_some()
    }

    pub fn mark(&self, name: &str) -> Option<usize> {
        self.document.marks.offset_of(name)
    }

    pub fn set_mark(
        &mut self,
        name: &str,
        offset: usize,
        gravity: Gravity,
    ) -> Result<(), OutOfRange> {
        let offset = self.document.checked(offset)?;
        self.history.end_run();
        self.document.marks.set(name, offset, gravity);
        Ok(())
    }

    /// Returns whether there was such a mark.
    pub fn remove_mark(&mut self, name: &str) -> bool {
        self.history.end_run();
        self.document.marks.unset(name)
    }

    pub(crate) fn document(&self) -> &Document {
        &self.document
    }

    /// Left and right only collapse a selection, to that end of it.
    pub(crate) fn travel(&mut self, motion: Motion) {
        let range = self.selection.range();
        self.place(Selection::caret(match motion {
            Motion::Left if !range.is_empty() => range.start,
            Motion::Right if !range.is_empty() => range.end,
            _ => motion.target(&self.document, self.selection.head),
        }));
    }

    pub(crate) fn extend(&mut self, motion: Motion) {
        let head = motion.target(&self.document, self.selection.head);
        self.place(Selection { head, ..self.selection });
    }

    pub(crate) fn overwrite(&mut self, text: &str, stroke: Option<Stroke>) {
        self.perform(vec![Edit::of(self.selection.range(), text)], stroke);
    }

    /// Makes the edits from the bottom up, so that none disturbs the offsets of the next.
    pub(crate) fn perform(&mut self, edits: Vec<Edit>, stroke: Option<Stroke>) {
        let before = self.selection;
        let mut changes = Vec::new();
        for edit in edits.into_iter().rev().filter(|edit| !edit.is_idle()) {
            self.selection = self.selection.after(&edit);
            changes.push(self.document.apply(edit));
        }
        if changes.is_empty() {
            self.history.end_run();
        } else {
            self.history.record(Step { changes, before, after: self.selection }, stroke);
        }
    }

    fn place(&mut self, selection: Selection) {
        self.history.end_run();
        self.selection = selection;
    }
}
