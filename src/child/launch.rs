//! The caller's side: starts a child PHP, and exchanges a request for a reply.

use std::{
    ffi::{OsStr, OsString},
    fs::File,
    io::{self, Read, Seek},
    os::{
        fd::OwnedFd,
        unix::{ffi::OsStrExt, net::UnixStream},
    },
    path::{Path, PathBuf},
    process::{Child, Command},
};

use bstr::ByteSlice;

use super::{Error, Job, MARKER, Program, Request, wire};
use crate::zend::version::Version;

/// A script's own settings may override these.
const DEFAULTS: &[&str] = &["display_errors=1", "html_errors=0", "log_errors=0"];
/// These would change the code that runs.
const OVERRIDES: &[&str] = &["opcache.enable=0", "opcache.enable_cli=0", "auto_prepend_file=", "auto_append_file="];

/// The PHP that children run.
#[derive(Clone, Debug)]
pub struct Php {
    pub binary: PathBuf,
    pub version: Version,
    /// Shared libraries in the order of loading, this one among them.
    pub extensions: Vec<PathBuf>,
    /// The `-n`, `-c` and `-d` options that the running PHP was started with.
    pub options: Vec<OsString>,
}

impl Php {
    /// With `keeps_alive`, programs that have the same command line share the cost of starting PHP, and nothing else.
    pub fn runner(&self, keeps_alive: bool) -> Runner<'_> {
        Runner { php: self, keeps_alive, child: None }
    }

    fn command_line(&self, program: &Program) -> CommandLine {
        let extensions = self.extensions.iter().map(|path| [OsStr::new("extension="), path.as_ref()].join("".as_ref()));
        let settings = (extensions.chain(DEFAULTS.iter().map(OsString::from)))
            .chain(program.settings.iter().cloned())
            .chain(OVERRIDES.iter().map(OsString::from))
            .chain([OsStr::from_bytes(MARKER.to_bytes()).into()]);
        let file = program.file.as_deref().unwrap_or(Path::new("/dev/null"));
        let mut arguments = vec![OsString::from("-n")];
        arguments.extend(settings.flat_map(|setting| ["-d".into(), setting]));
        arguments.extend(["-f".into(), file.into(), "--".into()]);
        arguments.extend(program.arguments.iter().cloned());
        CommandLine { arguments, environment: program.environment.clone() }
    }
}

#[derive(PartialEq)]
struct CommandLine {
    arguments: Vec<OsString>,
    environment: Vec<(OsString, OsString)>,
}

pub struct Runner<'a> {
    php: &'a Php,
    keeps_alive: bool,
    child: Option<Process>,
}

impl Runner<'_> {
    pub fn run<J: Job>(&mut self, program: &Program, job: &J) -> Result<J::Report, Error> {
        let binary = &self.php.binary;
        let command_line = self.php.command_line(program);
        let mut child = match self.child.take().filter(|child| child.command_line == command_line) {
            Some(child) => child,
            None => Process::start(binary, command_line).map_err(|error| {
                Error::Failed(format!("cannot start {}: {error}; see zvalscope.php_binary", binary.display()))
            })?,
        };
        let request = Request {
            version: self.php.version,
            source: program.source.clone().into(),
            name: program.name.as_ref().map(|name| name.as_os_str().as_bytes().into()),
            recording: job.recording(),
            is_for_php5: job.is_for_php5(),
            keeps_alive: self.keeps_alive,
            job_name: J::NAME.into(),
            job: wire::encode(job).into(),
        };
        let reply = wire::send(&child.socket, &request).and_then(|()| wire::receive(&child.socket));
        let reply = reply.map_err(|_| Error::Failed(format!("{} {}", binary.display(), child.last_words())))?;
        self.child = self.keeps_alive.then_some(child);
        reply
    }
}

struct Process {
    command_line: CommandLine,
    child: Child,
    /// The other end is the child's standard input, until the child moves it out of the script's sight.
    socket: UnixStream,
    /// What it prints before and beside the script.
    log: File,
}

impl Process {
    fn start(binary: &Path, command_line: CommandLine) -> io::Result<Self> {
        let (socket, far_end) = UnixStream::pair()?;
        let log = tempfile::tempfile()?;
        let child = Command::new(binary)
            .args(&command_line.arguments)
            .envs(command_line.environment.iter().cloned())
            .stdin(OwnedFd::from(far_end))
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?)
            .spawn()?;
        Ok(Self { command_line, child, socket, log })
    }

    fn last_words(&mut self) -> String {
        let status = self.child.wait().map_or_else(|error| error.to_string(), |status| status.to_string());
        let mut log = Vec::new();
        // Without its words the status has to do.
        let _ = self.log.rewind().and_then(|()| (&self.log).take(2000).read_to_end(&mut log));
        match log.trim_ascii().to_str_lossy() {
            words if words.starts_with("memory allocation of") => {
                "ran out of memory: the script needs far more than its memory_limit".into()
            }
            words if words.is_empty() => format!("ended without an answer ({status})"),
            words => format!("ended without an answer ({status}): {words}"),
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The child leaves once it finds that no request follows. A host that reaps its own children fails `wait`.
        let _ = self.socket.shutdown(std::net::Shutdown::Both);
        let _ = self.child.wait();
    }
}
