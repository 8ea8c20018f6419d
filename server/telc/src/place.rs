//! Where a recursion site is in the source.

use crate::Error;
use crate::fields::{Reader, Writer};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub module: String,
    pub start: Point,
    pub end: Point,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    pub line: u32,
    pub column: u32,
    /// In code points, from 0.
    pub offset: u32,
}

const SOURCE: u8 = 0;
/// A label, and perhaps the place that it was made from.
const GENERATED: u8 = 1;
const BUILTIN: u8 = 2;
/// Run time, decompiled and unknown. They have no fields.
const BARE: [u8; 3] = [3, 4, 5];

pub fn write(out: &mut Writer, mention: Option<&Mention>) {
    let Some(mention) = mention else {
        out.byte(GENERATED);
        out.text("addBuiltins");
        return out.byte(0);
    };
    out.byte(SOURCE);
    out.byte(1);
    out.text(&mention.module);
    for point in [mention.start, mention.end] {
        [point.line, point.column, point.offset].into_iter().for_each(|int| out.int(int.into()));
    }
}

pub fn read(input: &mut Reader) -> Result<Option<Mention>, Error> {
    let point = |input: &mut Reader| {
        Ok(Point { line: input.count()?, column: input.count()?, offset: input.count()? })
    };
    loop {
        match input.byte()? {
            SOURCE => {
                let module = input.optional(Reader::text)?.unwrap_or_default();
                return Ok(Some(Mention { module, start: point(input)?, end: point(input)? }));
            }
            GENERATED => {
                input.bytes()?;
                if input.byte()? == 0 {
                    return Ok(None);
                }
            }
            BUILTIN => return input.bytes().map(|_| None),
            tag if BARE.contains(&tag) => return Ok(None),
            tag => return Err(input.damaged(format!("{tag} is no kind of place"))),
        }
    }
}
