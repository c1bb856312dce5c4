//! A script from start to shutdown.

use super::{Halt, diagnostics::Diagnostics, prelude::*};
use crate::model::{Ending, Fault, Run, host::Host, observer::Observer};

/// Runs the host's script by the rules of the host's PHP.
pub fn run(host: &mut dyn Host, observer: &mut dyn Observer, fault: Option<Fault>) -> Run {
    let version = host.version();
    if !version.is_known() {
        return Run {
            ending: Ending::Unsupported { construct: format!("PHP {version}"), line: 0 },
            output: Vec::new(),
        };
    }
    let mut heap = Heap::new(version);
    let globals = heap.new_array(Table::new(Layout::Hashed, 64));
    heap.fault = fault;
    heap.events = observer.wants_events().then(Vec::new);
    let (program, classes, constants, frames, closures, generators, iterations, weak) = Default::default();
    let (autoloaders, shutdown_functions, library, output) = Default::default();
    let mut vm = Vm {
        heap,
        version,
        host,
        observer: Some(observer),
        halt: None,
        program,
        classes,
        constants,
        globals,
        spare_symbol_tables: Vec::new(),
        frames,
        exception: None,
        diagnostics: Diagnostics::default(),
        closures,
        generators,
        iterations,
        weak,
        wrappers: FxHashMap::default(),
        autoloaders,
        shutdown_functions,
        library,
        output,
        usage_epoch: 0,
        nesting: 0,
        is_at_end: false,
        has_output: false,
        visiting: Default::default(),
        stale_tables: Vec::new(),
        evaluating: Vec::new(),
    };
    vm.run_main();
    vm.shut_down();
    vm.observe(|_, _| ());
    let ending = match vm.halt {
        Some(Halt::Ended(ending)) => ending,
        _ => Ending::Finished,
    };
    Run { ending, output: vm.output }
}

impl Vm<'_> {
    fn run_main(&mut self) {
        let script = self.host.script();
        self.absorb_news();
        if self.host.setting("disable_classes").is_some_and(|classes| !classes.is_empty()) {
            self.unsupported("disable_classes");
        }
        let reporting = self.ask(Operation::Call("error_reporting"), &[]);
        self.diagnostics.reporting = if let Some(Plain::Int(levels)) = reporting { levels } else { 0 };
        self.heap.collector.is_enabled = self.is_enabled("zend.enable_gc");
        self.heap.collector.has_buffer = self.heap.collector.is_enabled;
        for (name, literal) in &script.globals {
            let (key, value) = (self.interned_key(name), self.literal(literal));
            self.heap.insert(self.globals, key, value);
        }
        let main = self.routine(&script.main);
        self.adopt_compiler_warning(&main);
        self.program.included.extend(main.file.map(|file| self.heap.text(file).to_vec()));
        self.enter_top_level(Callee::function(main.clone()), self.globals, false);
        if let Flow::Return(_) = self.execute() {
            self.leave_top_level();
            self.deliver_uncaught(true);
            self.discard_code(&main);
        }
    }

    /// A warning from compiling the script is the last error, and already holds the file's name.
    fn adopt_compiler_warning(&mut self, main: &Routine) {
        let Some(Plain::Array(fields)) = self.ask(Operation::Call("error_get_last"), &[]) else { return };
        if let ([(_, Plain::Int(level)), (_, Plain::String(message)), _, (_, Plain::Int(line))], Some(file)) =
            (&fields[..], main.file)
        {
            let (message, file) = (self.string(&message[..]), Value::String(file));
            self.diagnostics.last =
                Some(super::diagnostics::LastError { level: Level(*level), message, file, line: *line as u32 });
            self.has_output = self.diagnostics.reporting & level != 0;
        }
    }

    /// Shutdown functions, then the globals that alone hold an object, newest first, then every other destructor.
    fn shut_down(&mut self) {
        if matches!(self.halt, Some(Halt::Fatal)) && !self.shutdown_functions.is_empty() {
            self.halt = None;
            self.unsupported("a shutdown function after a fatal error");
        }
        let mut next = 0;
        while let Some(registered) = self.shutdown_functions.get(next) {
            let (callee, arguments) = (registered.callee.clone(), registered.arguments.clone());
            self.call_and_discard(&callee, &arguments);
            next += 1;
        }
        self.halt.take_if(|halt| matches!(halt, Halt::Stage));
        while self.halt.is_none() && self.release_sole_globals() {}
        self.heap.objects.is_closing = true;
        let mut handle = 1;
        while handle <= self.heap.objects.top() && self.halt.is_none() {
            if let Some(object) = self.heap.objects.get(handle) {
                self.destruct_once(object);
                self.escape_from_shutdown();
            }
            handle += 1;
        }
        let buffered = std::mem::take(&mut self.library.output_buffers).concat();
        self.output.extend(buffered);
    }

    /// Says whether the number of globals changed.
    fn release_sole_globals(&mut self) -> bool {
        let before = self.heap.table(self.globals).count();
        for position in (0..self.heap.table(self.globals).used()).rev() {
            if let Some(&(_, Value::Object(object))) = self.heap.table(self.globals).at(position)
                && self.heap.cell(object).refcount == 1
                && self.halt.is_none()
            {
                self.remove(self.globals, position);
                self.escape_from_shutdown();
            }
        }
        self.heap.table(self.globals).count() != before
    }

    /// An exception with no frame to unwind abandons the current stage of the shutdown.
    pub(super) fn escape_from_shutdown(&mut self) {
        if self.exception.is_some() && self.deliver_uncaught(self.version.suspends_exception_handler()) {
            self.halt.get_or_insert(Halt::Stage);
        }
    }
}
