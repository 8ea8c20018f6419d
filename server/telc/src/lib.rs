//! Reads and writes `.telc`, the compiler's format for a compiled program. `docs/artifacts.md` lists its fields.

mod fields;
mod forms;
mod place;
mod read_term;
mod seal;
mod space;
mod write_term;

use std::fmt;

use telomare_base::exact_figure;
use telomare_bound::Estimate;
use telomare_term::core::Core;

use fields::{Reader, Writer};
pub use place::{Mention, Point};
pub use seal::source_hash;

/// The bytes of one file.
pub const MOST_BYTES: usize = 64 << 20;
/// The nodes of its term, where a number, a variable or a tower counts as one.
const MOST_NODES: usize = 2_000_000;

const MAGIC: &[u8] = b"TELC";
/// The unrollings that the compiler's sizing may try. It is recorded, and changes no run.
const SIZING_BUDGET: i64 = 65_536;

#[derive(Clone, Debug, PartialEq)]
pub struct Artifact {
    /// The module that holds `main`. The compiler looks for its source by this name.
    pub entry: String,
    /// See [`source_hash`].
    pub source_hash: String,
    /// Whole lines of free text, which the compiler prints on request.
    pub certificate: String,
    /// By site: the name that brings the recursion in. A triple directly in `main` has none.
    pub mentions: Vec<Option<Mention>>,
    /// By site: the cap that the term runs with, or none for a site that sizing never reached.
    pub caps: Vec<Option<u32>>,
    /// The bound on a turn's cells, which version 3 has and version 2 has not.
    pub space: Option<Estimate>,
    pub core: Core,
}

/// An artifact, and what reading it showed.
#[derive(Clone, Debug, PartialEq)]
pub struct Loaded {
    pub artifact: Artifact,
    /// Whether the term has other caps than the file lists, so that its certificate is not about that term.
    pub is_retuned: bool,
}

/// Why bytes are no artifact, or an artifact cannot be written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    NotAnArtifact,
    Version(i64),
    /// The file ends inside this field.
    Cut(&'static str),
    Damaged {
        offset: usize,
        reason: String,
    },
    BrokenSeal,
    TooLarge,
}

impl Artifact {
    pub fn version(&self) -> u8 {
        if self.space.is_some() { 3 } else { 2 }
    }

    /// The certificate gains a last line with a checksum of the file, which the format itself lacks.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut head = Writer(MAGIC.to_vec());
        head.int(self.version().into());
        head.text(&self.entry);
        head.text(&self.source_hash);

        let mut tail = Writer::default();
        let reached: Vec<_> =
            self.caps.iter().zip(0..).filter_map(|(cap, site)| Some((site, (*cap)?))).collect();
        tail.list(&reached, |out, &(site, cap)| {
            out.int(site);
            out.byte(1);
            out.int(cap.into());
        });
        tail.list(&self.mentions.iter().zip(0..).collect::<Vec<_>>(), |out, &(mention, site)| {
            out.int(site);
            place::write(out, mention.as_ref());
        });
        tail.int(SIZING_BUDGET);
        if let Some(space) = &self.space {
            space::write(&mut tail, space);
        }
        write_term::write(&mut tail, &self.core, &self.caps)?;

        head.text(&seal::sealed(&self.certificate, &head.0, &tail.0));
        head.0.extend(tail.0);
        if head.0.len() > MOST_BYTES { Err(Error::TooLarge) } else { Ok(head.0) }
    }
}

/// Reads a file of version 2 or 3. As in the compiler, bytes after the term are ignored.
pub fn read(bytes: &[u8]) -> Result<Loaded, Error> {
    if bytes.len() > MOST_BYTES {
        return Err(Error::TooLarge);
    }
    let mut input = Reader::new(bytes);
    if input.take(MAGIC.len()) != Ok(MAGIC) {
        return Err(Error::NotAnArtifact);
    }
    let version = input.field("version").int()?;
    if !(2..=3).contains(&version) {
        return Err(Error::Version(version));
    }
    let entry = input.field("entry module").text()?;
    let source_hash = input.field("source hash").text()?;
    let head = &bytes[..input.offset];
    let certificate = input.field("certificate").text()?;
    let tail_start = input.offset;

    let listed = input.field("caps").list(|input| Ok((input.count()?, input.optional(Reader::count)?)))?;
    let mut sites = 0..;
    let mentions = input.field("places").list(|input| match input.count()? {
        site if Some(site) == sites.next() => place::read(input),
        _ => Err(input.damaged("the sites are out of order")),
    })?;
    let mut listed_caps = vec![None; mentions.len()];
    for (site, cap) in listed {
        *listed_caps.get_mut(site as usize).ok_or_else(|| input.damaged("a cap is for no site"))? = cap;
    }
    input.field("sizing budget").int()?;
    let space = (version == 3).then(|| space::read(input.field("space bound"))).transpose()?;
    let (core, towers) = read_term::read(input.field("term"), mentions.len())?;
    let certificate = seal::opened(certificate, head, &bytes[tail_start..input.offset])?;

    // A site that sizing never reached has the tower of a cap of 0.
    let cap =
        |(tower, listed): (&u32, &Option<u32>)| Some(tower - 1).filter(|&cap| cap > 0 || listed.is_some());
    let caps: Vec<_> = towers.iter().zip(&listed_caps).map(cap).collect();
    let is_retuned = caps != listed_caps;
    Ok(Loaded {
        artifact: Artifact { entry, source_hash, certificate, mentions, caps, space, core },
        is_retuned,
    })
}

/// A clause that can follow the file's name.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAnArtifact => write!(f, "it is not a compiled program, as it does not start with TELC"),
            Self::Version(version) => write!(f, "it is of version {version}, and only 2 and 3 can be read"),
            Self::Cut(field) => write!(f, "it is cut short, in its {field}"),
            Self::Damaged { offset, reason } => write!(f, "it is damaged near byte {offset}: {reason}"),
            Self::BrokenSeal => {
                write!(f, "it was damaged or edited after it was built, as its checksum shows")
            }
            Self::TooLarge => write!(
                f,
                "a compiled program may have at most {} MiB and {} nodes",
                MOST_BYTES >> 20,
                exact_figure(MOST_NODES as u64)
            ),
        }
    }
}
