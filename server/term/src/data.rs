use std::fmt;

/// A tree of zeros and pairs: a turn's input, or its result.
///
/// It is stored flat, in prefix order, so that no depth of tree can overflow the native stack.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Data(Vec<Item>);

/// One entry of a [`Data`]. `(n, 0)` is always stored as the number `n + 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Item {
    Number(u64),
    /// Followed by its left part, then its right.
    Pair,
}

/// One step of a path down a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    Left,
    Right,
}

impl Data {
    pub fn number(number: u64) -> Self {
        Self(vec![Item::Number(number)])
    }

    pub fn pair(left: &Data, right: &Data) -> Self {
        Self::from_prefix([&[Item::Pair], left.items(), right.items()].concat())
    }

    pub fn list(elements: impl IntoIterator<Item = Data>) -> Self {
        let cells = elements.into_iter().flat_map(|element| [Item::Pair].into_iter().chain(element.0));
        Self::from_prefix(cells.chain([Item::Number(0)]))
    }

    pub fn string(text: &str) -> Self {
        Self::list(text.chars().map(|character| Self::number(character.into())))
    }

    /// Reads one whole tree in prefix order, folding `(n, 0)` into numbers.
    pub fn from_prefix(prefix: impl IntoIterator<Item = Item>) -> Self {
        let mut items = Vec::new();
        for item in prefix {
            items.push(item);
            if let [.., Item::Pair, Item::Number(n), Item::Number(0)] = items[..] {
                items.truncate(items.len() - 3);
                items.push(Item::Number(n + 1));
            }
        }
        Self(items)
    }

    pub fn items(&self) -> &[Item] {
        &self.0
    }

    /// Its cells, which are also the steps that it takes to build as a literal.
    pub fn size(&self) -> u64 {
        let cells = |item: &Item| match item {
            Item::Number(n) => 2 * n + 1,
            Item::Pair => 1,
        };
        self.0.iter().map(cells).sum()
    }

    pub fn as_number(&self) -> Option<u64> {
        match self.0[..] {
            [Item::Number(n)] => Some(n),
            _ => None,
        }
    }

    /// Its two parts, unless it is zero.
    pub fn as_pair(&self) -> Option<(Data, Data)> {
        match self.0[0] {
            Item::Number(n) => n.checked_sub(1).map(|less| (Self::number(less), Self::number(0))),
            Item::Pair => {
                let (left, right) = split_first_tree(&self.0[1..]);
                Some((Self(left.to_vec()), Self(right.to_vec())))
            }
        }
    }

    /// Its elements; every tree is a list.
    pub fn elements(&self) -> Vec<Data> {
        let mut elements = Vec::new();
        let mut rest = self.items();
        while let [Item::Pair, tail @ ..] = rest {
            let (element, after) = split_first_tree(tail);
            elements.push(Self(element.to_vec()));
            rest = after;
        }
        if let [Item::Number(last @ 1..)] = rest {
            elements.push(Self::number(last - 1));
        }
        elements
    }

    /// Its text, if it is a list of code points.
    pub fn as_string(&self) -> Option<String> {
        let character = |element: &Data| char::from_u32(element.as_number()?.try_into().ok()?);
        self.elements().iter().map(character).collect()
    }

    /// Its text, if a person can type it on one line.
    pub fn as_line(&self) -> Option<String> {
        self.as_string().filter(|text| !text.contains(char::is_control))
    }

    /// Writes numbers as digits and every other pair between the given marks.
    pub fn render(&self, open: &str, comma: &str, close: &str) -> String {
        let mut text = String::new();
        // For each unfinished pair: whether its left part has been written.
        let mut unfinished = Vec::new();
        for item in &self.0 {
            match item {
                Item::Pair => {
                    text += open;
                    unfinished.push(false);
                }
                Item::Number(n) => {
                    text += &n.to_string();
                    while unfinished.pop_if(|left_done| *left_done).is_some() {
                        text += close;
                    }
                    if let Some(left_done) = unfinished.last_mut() {
                        *left_done = true;
                        text += comma;
                    }
                }
            }
        }
        text
    }
}

fn split_first_tree(items: &[Item]) -> (&[Item], &[Item]) {
    let (mut missing, mut length) = (1, 0);
    while missing > 0 {
        missing += if items[length] == Item::Pair { 1 } else { -1 };
        length += 1;
    }
    items.split_at(length)
}

/// Writes it as Telomare source.
impl fmt::Display for Data {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render("(", ", ", ")"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_ends_in_a_number() {
        let list = Data::list([1, 2, 3].map(Data::number));
        assert_eq!(list.to_string(), "(1, (2, 4))");
        assert_eq!(list.size(), 19);
        assert_eq!(list.elements(), [1, 2, 3].map(Data::number));
    }

    #[test]
    fn strings_come_back() {
        for text in ["", "a", "3 é 😀"] {
            assert_eq!(Data::string(text).as_string().as_deref(), Some(text));
        }
    }

    #[test]
    fn pairs_come_apart() {
        let (left, right) = (Data::string("ab"), Data::pair(&Data::number(0), &Data::number(1)));
        assert_eq!(Data::pair(&left, &right).as_pair(), Some((left, right)));
        assert_eq!(Data::number(0).as_pair(), None);
    }
}
