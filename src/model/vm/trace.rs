//! Backtraces. They hold the arguments of every call, which is how exceptions keep values alive.

use super::{
    frame::{Frame, Presence},
    generators::Generator,
    prelude::*,
    top_level::include_keyword,
};

#[derive(Clone, Copy, Default)]
pub struct TraceOptions {
    pub has_arguments: bool,
    pub has_objects: bool,
    /// Leaves out the innermost call, which asked for the trace.
    pub skips_current: bool,
    /// 0 for no limit.
    pub limit: usize,
}

/// What a trace says of one call. It holds nothing.
struct Entry {
    callee: Callee,
    /// Each with whether it is sensitive.
    arguments: Vec<(Value, bool)>,
    named: Option<Id>,
    is_frameless: bool,
    /// How many generators before it only wait for one that has finished, and so do not count as its caller.
    bystanders: usize,
    /// The file and op at which it is now, if it is user code.
    position: Option<(Id, Op)>,
}

impl Vm<'_> {
    fn entry(&self, frame: &Frame) -> Entry {
        let is_sensitive = |index| frame.routine().parameter(index).is_some_and(|parameter| parameter.is_sensitive);
        let arguments = (0..frame.argument_count).map(|index| (frame.argument(&self.heap, index), is_sensitive(index)));
        Entry {
            callee: frame.call.callee.clone(),
            arguments: arguments.collect(),
            named: frame.call.named,
            is_frameless: frame.presence == Presence::InTracesOnly,
            bystanders: 0,
            position: frame.routine().file.zip(frame.op().copied()),
        }
    }

    /// From the outermost call to the innermost.
    fn entries(&self) -> Vec<Entry> {
        let suspended = |id: &Id| self.generators.get(id)?.frame.as_ref();
        let (mut entries, mut bystanders) = (Vec::new(), 0);
        for frame in &self.frames {
            entries.extend(frame.delegators.iter().filter_map(suspended).map(|delegator| self.entry(delegator)));
            if frame.presence != Presence::Hidden {
                entries.push(Entry { bystanders: std::mem::take(&mut bystanders), ..self.entry(frame) });
            } else if frame.delegators.last().and_then(|id| self.generators.get(id)).is_some_and(Generator::is_finished)
            {
                bystanders = frame.delegators.iter().filter_map(suspended).count();
            }
        }
        entries
    }

    pub fn backtrace(&mut self, options: TraceOptions) -> Id {
        let mut entries = self.entries();
        if options.skips_current {
            entries.pop();
        }
        let trace = self.heap.new_array(Table::default());
        while let Some(entry) = entries.pop() {
            let is_main = entries.is_empty() && entry.callee.routine.function.name.is_none();
            if is_main || (options.limit != 0 && self.heap.table(trace).count() as usize == options.limit) {
                break;
            }
            let is_first = self.heap.table(trace).count() == 0;
            // The made-up `__invoke` of a closure passes on the place that it was called from.
            let caller = entries[..entries.len() - entry.bystanders]
                .iter()
                .rfind(|caller| !caller.callee.routine.is_synthetic() || caller.callee.routine.name() != b"__invoke");
            let called_from = caller.and_then(|caller| caller.position);
            let is_function = entry.callee.routine.function.name.is_some();
            // A call without a frame takes over the place that was given to its callback, which leaves two holes.
            let is_callback = entries.last().is_some_and(|caller| caller.is_frameless);
            let lent = entries.iter().rev().nth(1).and_then(|outer| outer.position).filter(|_| is_callback);
            let row = self.trace_row(entry, called_from.or(lent), options, is_first);
            if lent.is_some() {
                (0..2).for_each(|position| self.remove(row, position));
            }
            self.heap.append(trace, Value::Array(row));
            // A handler or `__toString` that an `include` calls before it has any code to run.
            if let Some((_, op)) = called_from.filter(|(_, op)| is_function && op.opcode == Opcode::IncludeOrEval) {
                let mut fields = self.place_fields(called_from);
                fields.push(("function", self.interned(include_keyword(&op))));
                let row = self.row_of(fields);
                self.heap.append(trace, Value::Array(row));
            }
        }
        trace
    }

    fn place_fields(&mut self, position: Option<(Id, Op)>) -> Vec<(&'static str, Value)> {
        let Some((file, op)) = position else { return Vec::new() };
        vec![("file", self.heap.share(Value::String(file))), ("line", Value::Int(op.line.into()))]
    }

    fn trace_row(&mut self, entry: Entry, called_from: Option<(Id, Op)>, options: TraceOptions, is_first: bool) -> Id {
        let mut fields = self.place_fields(called_from);
        let Callee { routine, this, scope, .. } = &entry.callee;
        if routine.function.name.is_none() {
            let keyword = called_from.map_or("unknown", |(_, op)| include_keyword(&op));
            // The included file's name is taken from the row before.
            if let Some(file) = routine.file.filter(|_| keyword != "eval" && !is_first) {
                let file = self.heap.share(Value::String(file));
                fields.push(("args", self.list(vec![file])));
            }
            fields.push(("function", self.interned(keyword)));
        } else {
            let position = if entry.is_frameless { 0 } else { fields.len() };
            let is_copied = entry.is_frameless && !self.version.shares_frameless_names();
            let name = if is_copied { self.string(routine.name()) } else { self.function_name(routine) };
            fields.insert(position, ("function", name));
            if let Some(class) = scope.or(this.map(|this| self.heap.object(this).class)) {
                let class = self.class(class);
                fields.push(("class", self.interned(&class.class.name)));
                if let Some(this) = this.filter(|_| options.has_objects) {
                    fields.push(("object", self.heap.share(Value::Object(this))));
                }
                fields.push(("type", self.interned(if this.is_some() { "->" } else { "::" })));
            }
            if options.has_arguments {
                fields.push(("args", self.trace_arguments(&entry)));
            }
        }
        self.row_of(fields)
    }

    /// An array that takes the values, under interned keys.
    pub fn row_of(&mut self, fields: Vec<(&str, Value)>) -> Id {
        let row = self.heap.new_array(Table::default());
        for (name, value) in fields {
            let key = self.interned_key(name);
            self.heap.insert(row, key, value);
        }
        row
    }

    fn trace_arguments(&mut self, entry: &Entry) -> Value {
        let values = entry.arguments.iter().map(|&(value, is_sensitive)| self.traced(value, is_sensitive)).collect();
        let list = self.list(values);
        if let (true, Value::Array(list)) = (entry.is_frameless, list) {
            self.heap.table_mut(list).rehash();
        }
        let (is_careful, variadic) = (self.version.hides_named_secrets(), entry.callee.routine.parameter(usize::MAX));
        let is_sensitive = is_careful && variadic.is_some_and(|parameter| parameter.is_sensitive);
        let named = entry.named.filter(|_| !is_careful || entry.callee.routine.is(Modifiers::VARIADIC));
        self.with_named(list, named, |vm, value| vm.traced(value, is_sensitive))
    }

    fn traced(&mut self, argument: Value, is_sensitive: bool) -> Value {
        let value = self.heap.share_value(argument.or_null());
        let wrapper = is_sensitive.then(|| self.builtin_class("SensitiveParameterValue").id());
        wrapper.map_or(value, |class| Value::Object(self.heap.new_object(class, vec![value])))
    }

    /// Takes a list of positional arguments, and adds the named ones.
    pub(super) fn with_named(
        &mut self,
        list: Value,
        named: Option<Id>,
        share: impl Fn(&mut Self, Value) -> Value,
    ) -> Value {
        let (Value::Array(list), Some(named)) = (list, named) else { return list };
        let list = self.heap.separate(list);
        for (key, value) in self.heap.entries(named) {
            let value = share(self, value);
            self.heap.insert(list, key, value);
        }
        Value::Array(list)
    }
}
