//! The kinds of field: bytes, ints of 8 bytes, texts, options and lists.

use crate::Error;

#[derive(Default)]
pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    pub fn int(&mut self, int: i64) {
        self.0.extend(int.to_le_bytes());
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.int(bytes.len() as i64);
        self.0.extend(bytes);
    }

    pub fn text(&mut self, text: &str) {
        self.bytes(text.as_bytes());
    }

    pub fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.int(items.len() as i64);
        items.iter().for_each(|item| write(self, item));
    }
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    pub offset: usize,
    /// What is being read, for the message if the file ends there.
    field: &'static str,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0, field: "start" }
    }

    pub fn field(&mut self, name: &'static str) -> &mut Self {
        self.field = name;
        self
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.offset..]
    }

    pub fn take(&mut self, length: usize) -> Result<&'a [u8], Error> {
        let taken = self.rest().get(..length).ok_or(Error::Cut(self.field))?;
        self.offset += length;
        Ok(taken)
    }

    pub fn byte(&mut self) -> Result<u8, Error> {
        Ok(self.take(1)?[0])
    }

    pub fn int(&mut self) -> Result<i64, Error> {
        Ok(i64::from_le_bytes(self.take(8)?.try_into().expect("eight bytes were taken")))
    }

    /// An int that counts or numbers something.
    pub fn count(&mut self) -> Result<u32, Error> {
        let int = self.int()?;
        u32::try_from(int).map_err(|_| self.damaged(format!("{int} cannot be right in its {}", self.field)))
    }

    pub fn bytes(&mut self) -> Result<&'a [u8], Error> {
        let length = self.count()?;
        self.take(length as usize)
    }

    pub fn text(&mut self) -> Result<String, Error> {
        let text = str::from_utf8(self.bytes()?);
        text.map(str::to_owned).map_err(|_| self.damaged(format!("its {} is not UTF-8", self.field)))
    }

    pub fn optional<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        (self.byte()? != 0).then(|| read(self)).transpose()
    }

    /// Memory grows with the items that are really there, whatever the count claims.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut items = Vec::new();
        for _ in 0..self.count()? {
            items.push(read(self)?);
        }
        Ok(items)
    }

    pub fn damaged(&self, reason: impl Into<String>) -> Error {
        Error::Damaged { offset: self.offset, reason: reason.into() }
    }
}
