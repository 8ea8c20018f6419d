//! The programs that are timed.

use std::path::Path;

use telomare_files::Finder;
use telomare_lower::Modules;

pub const GAME: &str = include_str!("../../corpus/connect_three.tel");

/// A program that compiles, with a `main` of its own and a string literal that it uses.
pub struct Subject {
    pub name: String,
    /// Each file's name and text, the entry first.
    files: Vec<(String, String)>,
}

pub fn built_in() -> [Subject; 7] {
    let application = |path| {
        Subject::from_file(&Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/applications").join(path))
    };
    [
        Subject::single("small", include_str!("../../corpus/caesar.tel")),
        Subject::single("game", GAME),
        application("ledger/ledger.tel"),
        application("bowling.tel"),
        application("quick_sort.tel"),
        Subject::single("10 games", &games(10)),
        Subject { name: "200 modules".to_owned(), files: modules(200) },
    ]
}

impl Subject {
    pub fn from_file(path: &Path) -> Self {
        let modules =
            Finder::default().load_file(path).unwrap_or_else(|why| panic!("{}: {why}", path.display()));
        let on_disk = modules.iter().filter(|(_, module)| !module.is_embedded());
        let files = on_disk.map(|(_, module)| (format!("{}.tel", module.name()), module.text().to_owned()));
        Self { name: modules.entry().name().to_owned(), files: files.collect() }
    }

    fn single(name: &str, text: &str) -> Self {
        Self { name: name.to_owned(), files: vec![("app.tel".to_owned(), text.to_owned())] }
    }

    pub fn entry(&self) -> &str {
        &self.files[0].0
    }

    pub fn files(&self) -> Vec<(&str, &str)> {
        self.files.iter().map(|(name, text)| (&**name, &**text)).collect()
    }

    /// The entry file with a space too many at the end of each line.
    pub fn unformatted(&self) -> String {
        self.files[0].1.replace('\n', " \n")
    }

    pub fn parse(&self) -> Modules {
        let sources: Vec<_> =
            self.files().into_iter().map(|(name, text)| (name.trim_end_matches(".tel"), text)).collect();
        Modules::from_sources(&sources)
    }
}

/// Copies of the game under other names, all of which every turn plays.
fn games(copies: usize) -> String {
    let body = GAME.trim_start_matches("import Prelude");
    let names: Vec<&str> = body.lines().filter_map(|line| Some(line.split_once(" =")?.0)).collect();
    let mut text = "import Prelude\n".to_owned();
    for copy in 0..copies {
        for piece in body.split_inclusive(|character: char| !character.is_alphanumeric()) {
            let word = piece.trim_end_matches(|character: char| !character.is_alphanumeric());
            // Names keep their length, since columns matter.
            match word.len().checked_sub(1).filter(|_| names.contains(&word)) {
                Some(last) => text += &format!("{}{copy}{}", &word[..last], &piece[word.len()..]),
                None => text += piece,
            }
        }
    }
    let turns: Vec<String> = (0..copies).map(|copy| format!("mai{copy} input")).collect();
    text + &format!("\nmain = \\input -> (\"played\", [{}])\n", turns.join(", "))
}

/// A tree of modules, three wide, whose every function `main` calls.
fn modules(count: usize) -> Vec<(String, String)> {
    let entry = "import Prelude\nimport M0\n\n\
                 small = \\n -> assert (not ($9 left n)) \"too large\"\n\n\
                 main = \\input -> let n : small = right input in (\"summed\", total0 n)\n";
    let module = |index: usize| {
        let children = (3 * index + 1..=3 * index + 3).filter(|&child| child < count);
        let imports: String = children.clone().map(|child| format!("import M{child}\n")).collect();
        let totals: String = children.map(|child| format!(", total{child} n")).collect();
        let text = format!(
            "{imports}\n\
             weights{index} = [1, 2, {}]\n\n\
             scale{index} = \\n -> map (dPlus n) weights{index}\n\n\
             total{index} = \\n -> [listLength (scale{index} n){totals}]\n",
            index % 7
        );
        (format!("M{index}.tel"), text)
    };
    std::iter::once(("app.tel".to_owned(), entry.to_owned())).chain((0..count).map(module)).collect()
}
