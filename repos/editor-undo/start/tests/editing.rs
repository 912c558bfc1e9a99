use editor_undo::{Buffer, Command, Gravity, Key, Query, Settings};

fn open(text: &str) -> Buffer {
    Buffer::open(text, Settings::default())
}

#[test]
fn typing_is_undone_in_one_go() {
    let mut buffer = open("port = ");
    buffer.select(7, 7).unwrap();
    for (c, at) in "8080".chars().zip((0..).step_by(100)) {
        buffer.press(Key::Char(c), at);
    }
    assert!(buffer.undo());
    assert_eq!(buffer.text(), "port = ");
    assert!(buffer.redo());
    assert_eq!(buffer.text(), "port = 8080");
}

#[test]
fn a_held_backspace_is_undone_in_one_go() {
    let mut buffer = open("port = 8080");
    buffer.select(11, 11).unwrap();
    for at in [0, 30, 60, 90] {
        buffer.press(Key::Backspace, at);
    }
    assert_eq!(buffer.text(), "port = ");
    assert!(buffer.undo());
    assert_eq!(buffer.text(), "port = 8080");
}

#[test]
fn a_bookmark_comes_back_with_its_text() {
    let mut buffer = open("one two three");
    buffer.set_mark("here", 5, Gravity::Left).unwrap();
    buffer.select(3, 7).unwrap();
    buffer.press(Key::Delete, 0);
    assert_eq!(buffer.mark("here"), Some(3));
    buffer.undo();
    assert_eq!(buffer.mark("here"), Some(5));
}

#[test]
fn the_title_shows_unsaved_changes() {
    let mut buffer = open("a = 1\r\nb = 1\r\n");
    buffer.run(&Command::ReplaceAll(Query::exact("1"), "2".into()));
    assert_eq!(buffer.title("app.conf"), "*app.conf");
    assert_eq!(buffer.save(), "a = 2\r\nb = 2\r\n");
    assert_eq!(buffer.title("app.conf"), "app.conf");
    buffer.undo();
    assert!(buffer.is_modified());
}
