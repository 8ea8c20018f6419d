//! The space bound of version 3: the largest of some sums over the sizes of parts of the input.
//!
//! A part is named by a number: 0 is the input, and the left and right of p are 2p + 1 and 2p + 2.

use telomare_bound::{Bound, Estimate, Factor, PathStep, Sum};

use crate::Error;
use crate::fields::{Reader, Writer};

/// A bound with more terms than this would tell a reader nothing.
const MOST_TERMS: usize = 10_000;
const DEEPEST_PATH_BYTES: usize = 128;

pub fn write(out: &mut Writer, space: &Estimate) {
    let whole_input = Factor::input_size();
    let is_linear = |bound: &&Bound| bound.degree() <= 1 && bound.atoms().all(|atom| *atom == whole_input);
    let Some(bound) = space.known().filter(is_linear) else {
        out.byte(0);
        return out.text(space.reason().unwrap_or("it is not linear in the size of the input"));
    };
    out.byte(1);
    out.byte(1);
    out.list(bound.sums(), |out, sum| {
        out.list(sum.terms(), |out, _| {
            out.byte(0);
            write_natural(out, 0);
            write_natural(out, sum.coefficient(&[whole_input.clone().into()]).rounded_up());
        });
        write_natural(out, sum.constant);
    });
}

pub fn read(input: &mut Reader) -> Result<Estimate, Error> {
    match input.byte()? {
        0 => return Ok(Estimate::unknown(input.text()?)),
        1 => {}
        tag => return Err(input.damaged(format!("{tag} is no kind of space bound"))),
    }
    let read_term = |input: &mut Reader<'_>| match input.byte()? {
        0 => Ok((input.bytes()?.to_vec(), natural(input.bytes()?))),
        _ => Err(input.damaged("a path is negative")),
    };
    let sums =
        input.optional(|input| input.list(|input| Ok((input.list(read_term)?, natural(input.bytes()?)))))?;
    let Some(sums) = sums else { return Ok(Estimate::unknown("the compiler found none")) };

    let terms = || sums.iter().flat_map(|(terms, _)| terms);
    if sums.len() + terms().count() > MOST_TERMS || terms().any(|(path, _)| path.len() > DEEPEST_PATH_BYTES) {
        return Ok(Estimate::unknown("the stored bound is too long to show"));
    }
    let sums = sums.iter().map(|(terms, constant)| {
        let mut sum = Sum::from(*constant);
        for (path, coefficient) in terms {
            sum.add_term(
                (*coefficient).into(),
                [Factor { path: steps(path), ..Factor::input_size() }.into()],
            );
        }
        sum
    });
    Ok(Bound::largest(sums).into())
}

fn write_natural(out: &mut Writer, natural: u64) {
    out.bytes(&natural.to_be_bytes()[natural.leading_zeros() as usize / 8..]);
}

/// It saturates, which makes the bound unknown.
fn natural(digits: &[u8]) -> u64 {
    digits.iter().fold(0, |value: u64, &digit| value.saturating_mul(256).saturating_add(digit.into()))
}

/// In binary, a part's number plus one is a 1 and then its path, with 0 for left and 1 for right.
fn steps(number: &[u8]) -> Vec<PathStep> {
    let mut digits = [&[0], number].concat();
    for digit in digits.iter_mut().rev() {
        *digit = digit.wrapping_add(1);
        if *digit != 0 {
            break;
        }
    }
    let bits = digits.iter().flat_map(|digit| (0..8).rev().map(move |bit| digit >> bit & 1));
    let path = bits.skip_while(|&bit| bit == 0).skip(1);
    path.map(|bit| if bit == 0 { PathStep::Left } else { PathStep::Right }).collect()
}

#[cfg(test)]
mod tests {
    use PathStep::{Left, Right};

    use super::*;

    #[test]
    fn numbers_name_parts_of_the_input() {
        assert_eq!(steps(&[]), []);
        assert_eq!(steps(&[1]), [Left]);
        assert_eq!(steps(&[5]), [Right, Left]);
        assert_eq!(steps(&[255]), [Left; 8]);
        assert_eq!(steps(&[1, 254]), [Right; 8]);
    }

    #[test]
    fn a_bound_has_the_compilers_bytes() {
        let (bound, mut out) = (Estimate::from(Bound::of_input(1, 4301)), Writer::default());
        write(&mut out, &bound);
        let int = |int: i64| int.to_le_bytes();
        let expected = [&[1, 1][..], &int(1), &int(1), &[0], &int(0), &int(1), &[1], &int(2), &[16, 205]];
        assert_eq!(out.0, expected.concat());
        assert_eq!(read(&mut Reader::new(&out.0)), Ok(bound));
    }
}
