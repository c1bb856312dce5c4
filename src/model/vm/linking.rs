//! Declaring a class: the model loads what it depends on, and the host links it.

use super::prelude::*;
use crate::model::host::Dependencies;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Need {
    Trait,
    Parent,
    Interface,
}

impl Vm<'_> {
    pub(super) fn op_declare_class(&mut self, op: &Op) {
        let (function, at) = (self.frame().routine().function.clone(), self.frame().ip);
        let dependencies = self.host.dependencies(&function, at);
        self.absorb_news();
        let needs = self.needs(&dependencies);
        if needs.iter().any(|&(name, _)| self.classes.being_linked.contains(&self.text(name).to_ascii_lowercase())) {
            self.unsupported("a class that depends on one that is still being linked");
        }
        self.classes.being_linked.push(self.constant_text(self.peek(op.op1)).to_vec());
        let is_ready = needs.into_iter().all(|(name, need)| self.load_dependency(name, need));
        self.classes.being_linked.pop();
        if !is_ready {
            return;
        }
        self.forget_usage();
        let answer = self.host.declare_class(&function, at);
        if !self.autoloaders.is_empty() && answer.is_err() {
            self.unsupported("linking that needs to autoload the types of signatures");
        }
        if let Some(class) = self.settle(answer) {
            if self.exception.is_some() {
                self.unsupported("an exception from an error handler while a class is linked");
            }
            self.finish(op, Value::Class(class));
        }
    }

    /// In the order in which they are loaded.
    fn needs(&mut self, Dependencies { parent, interfaces, traits }: &Dependencies) -> Vec<(Id, Need)> {
        let kinds = [(&traits[..], Need::Trait), (parent.as_slice(), Need::Parent), (interfaces, Need::Interface)];
        let needs = kinds.into_iter().flat_map(|(names, need)| names.iter().map(move |name| (name, need)));
        needs.filter_map(|(name, need)| Some((self.literal(name).as_string()?, need))).collect()
    }

    /// `false` if it throws. A missing trait that is fatal is left for the host to report.
    fn load_dependency(&mut self, name: Id, need: Need) -> bool {
        // The lookup is given its key, which for a parent is another string.
        let is_found = self.autoload_as_key(name, usize::from(need != Need::Parent)).is_some();
        let name = self.text(name);
        match need {
            _ if is_found => {}
            Need::Parent => self.reject_missing_class(&name, "Class"),
            Need::Interface => self.reject_missing_class(&name, "Interface"),
            Need::Trait if self.version.throws_for_missing_trait() => self.reject_missing_class(&name, "Trait"),
            Need::Trait if self.has_failed() => _ = self.unsupported("an exception while a trait is autoloaded"),
            Need::Trait => {}
        }
        !self.has_failed()
    }
}
