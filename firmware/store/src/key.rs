//! Keys, and their form in flash.

use sequential_storage::map::{self, SerializationError};

const LONGEST: usize = 15;

/// One to fifteen bytes of any kind.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Key {
    /// The length, the bytes, and zeros.
    stored: [u8; 1 + LONGEST],
}

impl Key {
    pub(crate) const IMPOSSIBLE: Key = Key { stored: [0; _] };

    pub fn new(bytes: &[u8]) -> Option<Key> {
        let mut stored = [0; 1 + LONGEST];
        stored.get_mut(1..1 + bytes.len()).filter(|room| !room.is_empty())?.copy_from_slice(bytes);
        stored[0] = bytes.len() as u8;
        Some(Key { stored })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.stored[1..][..usize::from(self.stored[0])]
    }
}

impl map::Key for Key {
    fn serialize_into(&self, buffer: &mut [u8]) -> Result<usize, SerializationError> {
        let size = 1 + self.bytes().len();
        buffer.get_mut(..size).ok_or(SerializationError::BufferTooSmall)?.copy_from_slice(&self.stored[..size]);
        Ok(size)
    }

    fn deserialize_from(buffer: &[u8]) -> Result<(Key, usize), SerializationError> {
        let key = buffer.split_first().and_then(|(&length, rest)| Key::new(rest.get(..length.into())?));
        key.map(|key| (key, 1 + key.bytes().len())).ok_or(SerializationError::InvalidFormat)
    }
}
