//! The search on small programs and on whole applications. Every finding is replayed on the meter.

mod faults;
mod generated;
mod state;
mod witnesses;

use std::path::Path;

use telomare_base::Cancel;
use telomare_lower::{Draft, Modules};
use telomare_machine::{Executable, Meter, Outcome, RunLimits, Turn};
use telomare_search::{Findings, Goals, Subject, THOROUGH_STEPS, search};
use telomare_term::core::{NodeId, Program, SiteId};
use telomare_term::turn;

/// Accepts at most 12 characters of ASCII.
const SHORT: &str =
    r#"short = \s -> assert ($12 (\next l -> and (not ($127 left (left l))) (next (right l))) not s) "long""#;

struct App {
    source: String,
    program: Program,
    caps: Option<Vec<Option<u32>>>,
}

impl App {
    /// It may use the prelude and `short`.
    fn new(definitions: &str) -> Self {
        Self::of(&[("app", &format!("import Prelude\n{SHORT}\n{definitions}\n"))])
    }

    /// From the folder `programs`, with the modules beside it.
    fn load(file: &str) -> Self {
        let entry = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/search/programs").join(file);
        let beside = entry.parent().unwrap().read_dir().unwrap().map(|file| file.unwrap().path());
        let files: Vec<_> = [entry.clone()].into_iter().chain(beside.filter(|path| path.is_file())).collect();
        let texts: Vec<_> = files.iter().map(|file| std::fs::read_to_string(file).unwrap()).collect();
        let names = files.iter().map(|file| file.file_stem().unwrap().to_str().unwrap());
        Self::of(&names.zip(texts.iter().map(String::as_str)).collect::<Vec<_>>())
    }

    fn of(sources: &[(&str, &str)]) -> Self {
        let program =
            Draft::new(&Modules::from_sources(sources), &Cancel::default()).unwrap().program.unwrap();
        Self { source: sources[0].1.to_owned(), program, caps: None }
    }

    fn with_compiler_caps(self) -> Self {
        let caps = telomare_sizing::size(&self.program.core, &Cancel::default()).unwrap().caps;
        Self { caps: Some(caps), ..self }
    }

    fn with_caps_of(self, cap: u32) -> Self {
        Self { caps: Some(vec![Some(cap); self.program.core.site_count]), ..self }
    }

    fn subject(&self) -> Subject<'_> {
        Subject { core: &self.program.core, caps: self.caps.as_deref(), largest_line: None, sessions: &[] }
    }

    fn search(&self, goals: &Goals) -> Findings {
        self.search_for(goals, THOROUGH_STEPS)
    }

    fn search_for(&self, goals: &Goals, steps: u64) -> Findings {
        search(self.subject(), goals, steps, &Cancel::default()).unwrap()
    }

    fn every_site(&self) -> Goals {
        Goals { overflows: (0..self.program.core.site_count).map(SiteId::new).collect(), ..Goals::default() }
    }

    /// The last turn of a session, which must get that far.
    fn replay(&self, lines: &[impl AsRef<str>]) -> Turn {
        let core = &self.program.core;
        let program = &match &self.caps {
            Some(caps) => Executable::new(core, caps, &[]),
            None => Executable::uncapped(core, &[]),
        };
        let meter = Meter { program, limits: RunLimits::PATIENT, cancel: &Cancel::default() };
        lines.iter().fold(meter.turn(&turn::opening_input()).unwrap(), |last, line| {
            let Outcome::Data(result) = last.outcome else { panic!("it ends early: {:?}", last.outcome) };
            let state = turn::display_and_state(&result).unwrap().1.unwrap();
            meter.turn(&turn::input(line.as_ref(), &state)).unwrap()
        })
    }

    /// The source of a node of the entry file.
    fn text(&self, node: NodeId) -> &str {
        &self.source[self.program.source.spans[node.index()].unwrap().range]
    }
}
