//! A script, and how PHP is to be started for it.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use super::limits;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub source: Vec<u8>,
    /// The file on PHP's command line, and so `$argv[0]`. PHP only opens it: what it compiles is `source`.
    pub file: Option<PathBuf>,
    /// `__FILE__`, where that is not `file`.
    pub name: Option<PathBuf>,
    pub arguments: Vec<OsString>,
    /// `name=value`, as for `php -d`.
    pub settings: Vec<OsString>,
    pub environment: Vec<(OsString, OsString)>,
}

impl Program {
    /// Code that has no file runs as if it were `script.php` in the working directory.
    pub fn from_code(source: impl Into<Vec<u8>>) -> Self {
        let name = std::path::absolute("script.php").unwrap_or_else(|_| "script.php".into());
        Self { source: source.into(), name: Some(name), ..Self::default() }
    }

    pub fn from_reader(reader: impl Read) -> io::Result<Self> {
        let mut source = Vec::new();
        if reader.take(limits::SOURCE_BYTES + 1).read_to_end(&mut source)? as u64 > limits::SOURCE_BYTES {
            return Err(io::Error::other(format!("it is over the limit of {} MB", limits::SOURCE_BYTES >> 20)));
        }
        Ok(Self::from_code(source))
    }

    pub fn from_file(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let program = Self::from_reader(&file)?;
        // A pipe cannot be opened a second time.
        let is_regular = file.metadata()?.is_file() && !path.starts_with("/dev");
        Ok(if is_regular { Self { file: Some(path.into()), name: None, ..program } } else { program })
    }
}
