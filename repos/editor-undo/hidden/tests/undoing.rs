use editor_undo::{Buffer, Command, Gravity, Key, Motion, Query, Selection, Settings};
use std::collections::BTreeMap;
use std::ops::Range;

const TEXT: &str = "añb€ cd\nefg";
const LENGTH: usize = 11;

fn open_at(anchor: usize, head: usize) -> Buffer {
    let mut buffer = Buffer::open(TEXT, Settings::default());
    buffer.select(anchor, head).unwrap();
    buffer
}

fn hold(buffer: &mut Buffer, key: Key, times: usize) {
    for _ in 0..times {
        buffer.press(key, 0);
    }
}

/// Undoes everything, and counts the steps.
fn unwind(buffer: &mut Buffer) -> usize {
    (0..100).take_while(|_| buffer.undo()).count()
}

/// Checks that one undo after `edit` puts back a mark of each gravity at every offset, also after a redo.
fn assert_marks_return(mut buffer: Buffer, edit: impl Fn(&mut Buffer)) {
    let marks: Vec<(String, usize, Gravity)> = (0..=LENGTH)
        .flat_map(|at| [Gravity::Left, Gravity::Right].map(|g| (format!("{g:?} {at}"), at, g)))
        .collect();
    for (name, at, gravity) in &marks {
        buffer.set_mark(name, *at, *gravity).unwrap();
    }
    let places = |buffer: &Buffer| marks.iter().map(|m| buffer.mark(&m.0)).collect::<Vec<_>>();
    let before = (buffer.text(), buffer.selection(), places(&buffer));
    edit(&mut buffer);
    let after = (buffer.text(), buffer.selection(), places(&buffer));
    for _ in 0..2 {
        assert!(buffer.undo());
        assert_eq!((buffer.text(), buffer.selection(), places(&buffer)), before);
        assert!(buffer.redo());
        assert_eq!((buffer.text(), buffer.selection(), places(&buffer)), after);
    }
}

#[test]
fn a_held_key_is_one_step_and_undo_leaves_a_plain_cursor() {
    for (key, left) in [(Key::Backspace, "acd\nefg"), (Key::Delete, "añb€ fg")] {
        let mut buffer = open_at(5, 5);
        hold(&mut buffer, key, 4);
        assert_eq!(buffer.text(), left);
        assert_eq!(unwind(&mut buffer), 1);
        assert_eq!((buffer.text().as_str(), buffer.selection()), (TEXT, Selection::caret(5)));
    }
}

#[test]
fn each_word_backspace_is_a_step_and_undo_leaves_a_plain_cursor() {
    let mut buffer = open_at(LENGTH, LENGTH);
    hold(&mut buffer, Key::WordBackspace, 2);
    assert_eq!(buffer.text(), "añb€ ");
    assert_eq!(unwind(&mut buffer), 2);
    assert_eq!(buffer.selection(), Selection::caret(LENGTH));
}

#[test]
fn removing_a_selection_is_a_step_of_its_own() {
    for key in [Key::Backspace, Key::Delete] {
        let mut buffer = open_at(5, 4);
        hold(&mut buffer, key, 3);
        assert_eq!(unwind(&mut buffer), 2);
        assert_eq!(buffer.selection(), Selection { anchor: 5, head: 4 });
    }
}

#[test]
fn a_pause_is_measured_from_the_last_keystroke() {
    let mut buffer = open_at(9, 9);
    for at in [0, 1000, 2000, 3001, 3002] {
        buffer.press(Key::Backspace, at);
    }
    buffer.undo();
    assert_eq!(buffer.text(), "añb€ cfg");
    assert_eq!(unwind(&mut buffer), 1);
}

#[test]
fn anything_else_ends_a_run() {
    let interruptions: [fn(&mut Buffer); 7] = [
        |buffer| buffer.select(buffer.selection().head, buffer.selection().head).unwrap(),
        |buffer| {
            [Motion::Left, Motion::Right].into_iter().for_each(|m| buffer.press(Key::Move(m), 0))
        },
        |buffer| {
            [Motion::Left, Motion::Right].into_iter().for_each(|m| buffer.press(Key::Extend(m), 0))
        },
        |buffer| buffer.set_mark("new", 0, Gravity::Left).unwrap(),
        |buffer| drop(buffer.save()),
        |buffer| assert!(buffer.undo() && buffer.redo()),
        |buffer| buffer.run(&Command::TrimTrailingBlanks),
    ];
    for (number, interrupt) in interruptions.iter().enumerate() {
        for key in [Key::Backspace, Key::Delete, Key::Char('x')] {
            let mut buffer = open_at(4, 4);
            hold(&mut buffer, key, 2);
            interrupt(&mut buffer);
            hold(&mut buffer, key, 2);
            assert_eq!(unwind(&mut buffer), 2, "interruption {number} of {key:?}");
        }
    }
}

#[test]
fn marks_return_after_a_selection_is_removed() {
    assert_marks_return(open_at(2, 6), |buffer| hold(buffer, Key::Delete, 1));
}

#[test]
fn marks_return_after_a_replacement_of_the_same_length() {
    assert_marks_return(open_at(2, 6), |buffer| buffer.paste("wxyz"));
}

#[test]
fn marks_return_after_a_run_of_backspaces() {
    assert_marks_return(open_at(9, 9), |buffer| hold(buffer, Key::Backspace, 8));
}

#[test]
fn marks_return_after_a_run_of_deletes() {
    assert_marks_return(open_at(1, 1), |buffer| hold(buffer, Key::Delete, 8));
}

#[test]
fn marks_return_after_typing_over_a_selection() {
    assert_marks_return(open_at(6, 3), |buffer| hold(buffer, Key::Char('é'), 5));
}

#[test]
fn marks_return_after_a_command() {
    for command in [Command::Indent, Command::JoinLines, Command::ToggleComment("#".into())] {
        assert_marks_return(open_at(0, LENGTH), |buffer| buffer.run(&command));
    }
}

#[test]
fn undo_does_not_take_back_what_was_done_to_a_mark() {
    let mut buffer = open_at(6, 6);
    for name in ["moved", "removed", "set in place"] {
        buffer.set_mark(name, 4, Gravity::Right).unwrap();
    }
    hold(&mut buffer, Key::Backspace, 4);
    buffer.set_mark("moved", 3, Gravity::Right).unwrap();
    buffer.set_mark("set in place", 2, Gravity::Right).unwrap();
    buffer.remove_mark("removed");
    buffer.undo();
    let marks = ["moved", "removed", "set in place"].map(|name| buffer.mark(name));
    assert_eq!(marks, [Some(7), None, Some(6)]);
}

fn short_history() -> Buffer {
    Buffer::open("", Settings { history_limit: 3, ..Settings::default() })
}

#[test]
fn an_edit_after_saving_with_a_full_history_is_unsaved() {
    let mut buffer = short_history();
    hold(&mut buffer, Key::Enter, 5);
    buffer.save();
    for steps in 1..=3 {
        hold(&mut buffer, Key::Enter, steps);
        for _ in 0..steps {
            assert!(buffer.is_modified());
            buffer.undo();
        }
        assert!(!buffer.is_modified());
    }
}

#[test]
fn a_saved_point_that_has_left_the_history_is_never_reached() {
    let mut buffer = short_history();
    hold(&mut buffer, Key::Enter, 4);
    assert_eq!(unwind(&mut buffer), 3);
    assert_eq!((buffer.text().as_str(), buffer.is_modified()), ("\n", true));
}

#[test]
fn a_saved_point_on_a_discarded_branch_is_never_reached() {
    let mut buffer = short_history();
    buffer.paste("a");
    buffer.save();
    buffer.undo();
    buffer.paste("a");
    assert!(buffer.is_modified());
}

/// A seeded source of numbers, so that every run tries the same inputs.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// Offset, gravity, and a number for this setting of the mark.
type Marks = BTreeMap<&'static str, (usize, Gravity, usize)>;

struct Step {
    /// Offset, old text and new text of each edit, one for each keystroke.
    edits: Vec<(usize, Vec<char>, Vec<char>)>,
    marks: Marks,
    selections: [Selection; 2],
    /// The points in history that it leads from and to.
    points: [usize; 2],
}

/// Keeps a copy of all marks for each step, and never joins edits.
#[derive(Default)]
struct Model {
    text: Vec<char>,
    selection: Selection,
    marks: Marks,
    done: Vec<Step>,
    undone: Vec<Step>,
    run: Option<(Key, u64)>,
    point: usize,
    saved: usize,
    counter: usize,
}

fn carried(offset: usize, gravity: Gravity, range: &Range<usize>, length: usize) -> usize {
    if offset < range.start {
        offset
    } else if offset > range.end {
        offset + length - range.len()
    } else {
        range.start + if gravity == Gravity::Right { length } else { 0 }
    }
}

impl Model {
    fn splice(&mut self, range: Range<usize>, new: &[char]) -> Vec<char> {
        for (offset, gravity, _) in self.marks.values_mut() {
            *offset = carried(*offset, *gravity, &range, new.len());
        }
        for end in [&mut self.selection.anchor, &mut self.selection.head] {
            *end = carried(*end, Gravity::Right, &range, new.len());
        }
        self.text.splice(range, new.iter().copied()).collect()
    }

    fn edit(&mut self, ranges: Vec<Range<usize>>, new: &str, run: Option<(Key, u64)>) {
        let joins = self.run.zip(run).is_some_and(|(a, b)| a.0 == b.0 && b.1 - a.1 <= 1000);
        self.run = run;
        if ranges.is_empty() {
            return;
        }
        if !joins {
            self.counter += 1;
            let (selections, points) = ([self.selection; 2], [self.point, self.counter]);
            self.done.push(Step {
                edits: Vec::new(),
                marks: self.marks.clone(),
                selections,
                points,
            });
            self.undone.clear();
            self.point = self.counter;
        }
        let new: Vec<char> = new.chars().collect();
        for range in ranges {
            let edit = (range.start, self.splice(range, &new), new.clone());
            let step = self.done.last_mut().unwrap();
            step.edits.push(edit);
            step.selections[1] = self.selection;
        }
    }

    fn undo(&mut self) -> bool {
        self.run = None;
        let Some(step) = self.done.pop() else { return false };
        for (at, old, new) in step.edits.iter().rev() {
            self.splice(*at..at + new.len(), old);
        }
        for (name, mark) in &mut self.marks {
            *mark = *step.marks.get(name).filter(|former| former.2 == mark.2).unwrap_or(mark);
        }
        (self.selection, self.point) = (step.selections[0], step.points[0]);
        self.undone.push(step);
        true
    }

    fn redo(&mut self) -> bool {
        self.run = None;
        let Some(mut step) = self.undone.pop() else { return false };
        step.marks = self.marks.clone();
        for (at, old, new) in &step.edits {
            self.splice(*at..at + old.len(), new);
        }
        (self.selection, self.point) = (step.selections[1], step.points[1]);
        self.done.push(step);
        true
    }

    /// Returns false, having done nothing, if the key has nothing to remove.
    fn press(&mut self, key: Key, now: u64) -> bool {
        let Range { start, end } = self.selection.range();
        match key {
            Key::Char(c) => {
                self.edit(vec![start..end], &c.to_string(), Some((Key::Char('x'), now)))
            }
            _ if start < end => self.edit(vec![start..end], "", None),
            Key::Backspace if start > 0 => self.edit(vec![start - 1..end], "", Some((key, now))),
            Key::Delete if end < self.text.len() => {
                self.edit(vec![start..end + 1], "", Some((key, now)))
            }
            _ => return false,
        }
        true
    }
}

#[test]
fn random_sessions_agree_with_a_model_that_copies_everything() {
    const NAMES: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
    for seed in 0..80 {
        let mut dice = Dice(seed);
        let limit = dice.pick(&[1, 2, 4, 200]);
        let text = TEXT.repeat(2);
        let mut buffer =
            Buffer::open(&text, Settings { history_limit: limit, ..Settings::default() });
        let mut model = Model { text: text.chars().collect(), ..Model::default() };
        let mut now = 0;
        for turn in 0..100 {
            let (name, offset) = (dice.pick(&NAMES), dice.below(model.text.len() + 1));
            match dice.below(22) {
                0..=6 => {
                    let key =
                        dice.pick(&[Key::Backspace, Key::Delete, Key::Char('ñ'), Key::Char('g')]);
                    for _ in 0..1 + dice.below(4) {
                        now += dice.pick(&[0, 30, 30, 30, 600, 600, 1000, 1001]);
                        if model.press(key, now) {
                            buffer.press(key, now);
                        }
                    }
                }
                7..=10 => assert_eq!(buffer.undo(), model.undo()),
                11 | 12 => assert_eq!(buffer.redo(), model.redo()),
                13 | 14 => {
                    let anchor = (offset + dice.pick(&[0, 0, 1, 4])).min(model.text.len());
                    buffer.select(anchor, offset).unwrap();
                    (model.selection, model.run) = (Selection { anchor, head: offset }, None);
                }
                15..=17 => {
                    let gravity = dice.pick(&[Gravity::Left, Gravity::Right]);
                    buffer.set_mark(name, offset, gravity).unwrap();
                    model.marks.insert(name, (offset, gravity, turn));
                    model.run = None;
                }
                18 => {
                    assert_eq!(buffer.remove_mark(name), model.marks.remove(name).is_some());
                    model.run = None;
                }
                19 => {
                    buffer.save();
                    (model.saved, model.run) = (model.point, None);
                }
                20 => {
                    buffer.paste("p€\nq");
                    model.edit(vec![model.selection.range()], "p€\nq", None);
                }
                _ => {
                    let new = dice.pick(&["", "n", "ny"]);
                    buffer.run(&Command::ReplaceAll(Query::exact("ñ"), new.into()));
                    let found = (0..model.text.len()).rev().filter(|&at| model.text[at] == 'ñ');
                    model.edit(found.map(|at| at..at + 1).collect(), new, None);
                }
            }
            model.done.drain(..model.done.len().saturating_sub(limit));
            let marks = NAMES.map(|name| model.marks.get(name).map(|mark| mark.0));
            assert_eq!(
                (
                    buffer.text(),
                    buffer.selection(),
                    NAMES.map(|name| buffer.mark(name)),
                    buffer.is_modified()
                ),
                (
                    String::from_iter(&model.text),
                    model.selection,
                    marks,
                    model.point != model.saved
                ),
                "seed {seed}, turn {turn}"
            );
        }
    }
}
