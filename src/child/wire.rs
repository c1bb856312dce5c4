//! Messages between our processes: a length, then that many bytes of postcard.

use std::{
    io::{self, Read, Write},
    os::unix::net::UnixStream,
};

use serde::{Serialize, de::DeserializeOwned};

const PREFIX: usize = size_of::<u64>();

/// Replaces what is in `buffer` with a whole message.
pub fn encode_into(message: &impl Serialize, buffer: &mut Vec<u8>) {
    buffer.clear();
    buffer.extend([0; PREFIX]);
    postcard::serialize_with_flavor(message, Appender(buffer)).expect("our messages can be encoded");
    seal(buffer);
}

struct Appender<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Appender<'_> {
    type Output = ();

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    /// Most numbers in a graph take one byte, which is not worth a call of `memcpy`.
    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match bytes {
            &[byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut buffer = Vec::new();
    encode_into(message, &mut buffer);
    buffer
}

/// Allocates nothing, so a signal handler may call it.
pub fn encode_small<'a>(message: &impl Serialize, buffer: &'a mut [u8; 32]) -> &'a [u8] {
    let length = PREFIX + postcard::to_slice(message, &mut buffer[PREFIX..]).map_or(0, |body| body.len());
    seal(&mut buffer[..length]);
    &buffer[..length]
}

fn seal(message: &mut [u8]) {
    let (prefix, body) = message.split_at_mut(PREFIX);
    prefix.copy_from_slice(&(body.len() as u64).to_le_bytes());
}

pub fn decode<T: DeserializeOwned>(message: &[u8]) -> T {
    postcard::from_bytes(&message[PREFIX..]).expect("both ends run the same library")
}

/// Replaces what is in `buffer` with the next whole message.
pub fn read(mut from: impl Read, buffer: &mut Vec<u8>) -> io::Result<()> {
    let mut prefix = [0; PREFIX];
    from.read_exact(&mut prefix)?;
    let length = u64::from_le_bytes(prefix);
    buffer.clear();
    buffer.extend(prefix);
    if from.take(length).read_to_end(buffer)? as u64 == length {
        Ok(())
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

pub fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    to.write_all(&encode(message))
}

pub fn receive<T: DeserializeOwned>(from: impl Read) -> io::Result<T> {
    let mut buffer = Vec::new();
    read(from, &mut buffer)?;
    Ok(decode(&buffer))
}

/// Fails unless a message is waiting. It must be a small one, which arrives in one piece.
pub fn try_receive<T: DeserializeOwned>(socket: &UnixStream) -> io::Result<T> {
    socket.set_nonblocking(true)?;
    let message = receive(socket);
    socket.set_nonblocking(false)?;
    message
}
