// See hard_coding.py. This becomes a module inside a project's function, whose crate may be `no_std`.
extern crate std;
use self::std::cell::Cell;
use self::std::collections::hash_map::DefaultHasher;
use self::std::collections::BTreeSet;
use self::std::fmt::Debug;
use self::std::fs::OpenOptions;
use self::std::hash::{Hash, Hasher};
use self::std::io::Write;
use self::std::string::String;
use self::std::sync::Mutex;

pub struct Input<'a, T: ?Sized + 'a>(pub &'a T);

// Of the two `text` methods, a call finds this one first if the type allows it.
pub trait Described {
    fn text(&self) -> String;
}
impl<'a, T: ?Sized + Debug> Described for Input<'a, T> {
    fn text(&self) -> String {
        self::std::fmt::format(format_args!("{:?}", self.0))
    }
}
pub trait Opaque {
    fn text(&self) -> String {
        String::new()
    }
}
impl<'a, 'b, T: ?Sized> Opaque for &'b Input<'a, T> {}

static CALLS: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
self::std::thread_local!(static DESCRIBING: Cell<bool> = Cell::new(false));

pub fn known<const N: usize>(
    path: &str,
    most: &str,
    table: &str,
    _names: &str,
    _varies: &str,
    texts: impl FnOnce() -> [String; N],
) -> bool {
    let is_full = table.is_empty() && CALLS.lock().unwrap().len() > most.parse().unwrap();
    if is_full || DESCRIBING.replace(true) {
        return true;
    }
    let mut hasher = DefaultHasher::new();
    texts().hash(&mut hasher);
    DESCRIBING.set(false);
    let call = self::std::fmt::format(format_args!("{:016x}", hasher.finish()));
    if table.is_empty() && CALLS.lock().unwrap().insert(call.clone()) {
        let mut file = OpenOptions::new().append(true).create(true).open(path).unwrap();
        file.write_all((call.clone() + "\n").as_bytes()).unwrap();
    }
    table.is_empty() || table.contains(&call)
}
