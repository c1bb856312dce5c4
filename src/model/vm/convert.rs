//! Conversions between types, and the words that messages use for values.

use super::prelude::*;

const ABSOLUTE_USAGE: &str = "memory_get_usage() other than in a difference over allocations of known size";

impl Vm<'_> {
    pub fn unknown_usage(&mut self) -> Value {
        self.unsupported(ABSOLUTE_USAGE)
    }

    pub fn is_true(&mut self, value: Value) -> bool {
        match self.heap.deref(value) {
            Value::Undefined | Value::Uninitialized | Value::Null => false,
            Value::Bool(bool) => bool,
            Value::Int(int) => int != 0,
            Value::Float(float) if float.is_nan() => {
                self.ask(Operation::Call("boolval"), &[Plain::Float(float)]);
                true
            }
            Value::Float(float) => float != 0.0,
            Value::String(string) => !matches!(&**self.heap.text(string), b"" | b"0"),
            Value::Array(array) => self.heap.table(array).count() > 0,
            unknown @ Value::Clock => self.plain(unknown).is_some(),
            _ => true,
        }
    }

    pub fn type_mask(&self, value: Value) -> TypeMask {
        match self.heap.deref(value) {
            Value::Bool(false) => TypeMask::FALSE,
            Value::Bool(true) => TypeMask::TRUE,
            Value::Int(_) | Value::Usage { .. } => TypeMask::INT,
            Value::Float(_) | Value::Clock => TypeMask::FLOAT,
            Value::String(_) => TypeMask::STRING,
            Value::Array(_) => TypeMask::ARRAY,
            Value::Object(_) => TypeMask::OBJECT,
            Value::Resource(_) => TypeMask::RESOURCE,
            _ => TypeMask::NULL,
        }
    }

    /// `int`, `null`, or an object's class.
    pub fn type_name(&self, value: Value) -> Vec<u8> {
        if let Value::Object(object) = self.heap.deref(value) {
            return self.class_of(object).name().to_vec();
        }
        text![match self.type_mask(value) {
            TypeMask::FALSE | TypeMask::TRUE => "bool",
            TypeMask::INT => "int",
            TypeMask::FLOAT => "float",
            TypeMask::STRING => "string",
            TypeMask::ARRAY => "array",
            TypeMask::RESOURCE => "resource",
            _ => "null",
        }]
    }

    /// What most messages call a value that is of the wrong type.
    pub fn describe(&self, value: Value) -> Vec<u8> {
        match self.heap.deref(value) {
            Value::Bool(bool) if self.version.names_values_in_errors() => text![bool.to_string()],
            _ => self.type_name(value),
        }
    }

    /// As `gettype()` has it.
    pub fn legacy_type_name(&self, value: Value) -> &'static str {
        match self.heap.deref(value) {
            Value::Bool(_) => "boolean",
            Value::Int(_) | Value::Usage { .. } => "integer",
            Value::Float(_) | Value::Clock => "double",
            Value::String(_) => "string",
            Value::Array(_) => "array",
            Value::Object(_) => "object",
            Value::Resource(id) if self.heap.resource(id).kind.is_none() => "resource (closed)",
            Value::Resource(_) => "resource",
            _ => "NULL",
        }
    }

    /// A copy for the host. `None` if there is an object or resource in it, or it is nested too deep.
    pub fn plain(&mut self, value: Value) -> Option<Plain> {
        self.plain_within(value, Plain::MAX_DEPTH)
    }

    fn plain_within(&mut self, value: Value, depth: usize) -> Option<Plain> {
        Some(match self.heap.deref(value) {
            Value::Undefined | Value::Uninitialized | Value::Null => Plain::Null,
            Value::Bool(bool) => Plain::Bool(bool),
            Value::Int(int) => Plain::Int(int),
            Value::Float(float) => Plain::Float(float),
            Value::String(string) => Plain::String(self.heap.text(string).to_vec()),
            Value::Array(array) => {
                let depth = depth.checked_sub(1)?;
                let mut entries = Vec::new();
                for (key, value) in self.heap.entries(array) {
                    entries.push((self.plain(key.value())?, self.plain_within(value, depth)?));
                }
                Plain::Array(entries)
            }
            Value::Clock => {
                self.unsupported("the times in gc_status()");
                return None;
            }
            Value::Usage { .. } => {
                self.unknown_usage();
                return None;
            }
            _ => return None,
        })
    }

    /// A scalar from the host. A string is a new one.
    pub fn scalar(&mut self, plain: Plain) -> Value {
        match plain {
            Plain::Null => Value::Null,
            Plain::Bool(bool) => Value::Bool(bool),
            Plain::Int(int) => Value::Int(int),
            Plain::Float(float) => Value::Float(float),
            Plain::String(text) => self.string(text),
            Plain::Array(_) => self.unsupported("an array from the host"),
        }
    }

    /// Asks the host about scalars.
    pub fn compute(&mut self, operation: Operation<'_>, operands: &[Value]) -> Value {
        let operands: Option<Vec<_>> = operands.iter().map(|&operand| self.plain(operand)).collect();
        let answer = operands.and_then(|operands| self.ask(operation, &operands));
        answer.map_or(Value::Undefined, |answer| self.scalar(answer))
    }

    /// Single digits are interned.
    pub fn int_string(&mut self, int: i64) -> Id {
        self.heap.new_string_unless_short(&text![int])
    }

    /// The empty string if it throws.
    pub fn stringify(&mut self, value: Value) -> Id {
        let value = self.heap.deref(value);
        let converted = match value {
            Value::String(_) => self.heap.share(value),
            Value::Int(int) => return self.int_string(int),
            Value::Bool(true) => self.interned("1"),
            Value::Float(_) | Value::Usage { .. } | Value::Clock => self.compute(Operation::ToString, &[value]),
            Value::Array(_) => {
                self.warn(text!["Array to string conversion"]);
                self.interned("Array")
            }
            Value::Object(object) => self.stringify_object(object).unwrap_or_else(|| {
                if !self.has_failed() {
                    self.throw_error(text![
                        "Object of class ",
                        self.type_name(value),
                        " could not be converted to string"
                    ]);
                }
                Value::Null
            }),
            Value::Resource(id) => self.string(text!["Resource id #", self.heap.resource(id).handle]),
            _ => Value::Null,
        };
        converted.as_string().unwrap_or_else(|| self.heap.intern(b""))
    }

    pub fn stringify_object(&mut self, object: Id) -> Option<Value> {
        if !self.class_of(object).has_method("__tostring") {
            return None;
        }
        self.heap.hold(object);
        let result = self.call_method(object, "__tostring", &[]);
        self.release(Value::Object(object));
        Some(self.heap.unwrap(result)).filter(|result| result.is_defined())
    }

    /// The bytes of a value as a string.
    pub fn text_of(&mut self, value: Value) -> Text {
        let string = self.stringify(value);
        let text = self.text(string);
        self.release(Value::String(string));
        text
    }

    /// Runs `work` on a value as a name. A string is borrowed; anything else is converted for as long as it runs.
    pub(super) fn with_name<T: Default>(&mut self, value: Value, work: impl FnOnce(&mut Self, Id) -> T) -> T {
        if let Value::String(name) = self.heap.deref(value) {
            return work(self, name);
        }
        let name = self.stringify(value);
        let result = if self.has_failed() { T::default() } else { work(self, name) };
        self.release(Value::String(name));
        result
    }

    pub fn int_of(&mut self, value: Value) -> i64 {
        match self.heap.deref(value) {
            Value::Int(int) => int,
            Value::Array(_) => self.is_true(value).into(),
            Value::Resource(id) => self.heap.resource(id).handle.into(),
            Value::Object(_) => {
                self.warn(text!["Object of class ", self.type_name(value), " could not be converted to int"]);
                1
            }
            scalar => self.compute(Operation::ToInt, &[scalar]).as_int().unwrap_or_default(),
        }
    }

    pub fn float_of(&mut self, value: Value) -> f64 {
        match self.heap.deref(value) {
            Value::Float(float) => float,
            Value::Object(_) => {
                self.warn(text!["Object of class ", self.type_name(value), " could not be converted to float"]);
                1.0
            }
            string @ Value::String(_) => match self.compute(Operation::ToFloat, &[string]) {
                Value::Float(float) => float,
                _ => 0.0,
            },
            other => self.int_of(other) as f64,
        }
    }

    /// Refuses a string or array that would be too large to model, and says whether it did.
    pub fn is_too_large(&mut self, size: usize) -> bool {
        let limit = crate::model::limits::VALUE_SIZE;
        if size > limit {
            self.refuse(format!("a string or array has more than {limit} bytes or elements"));
        }
        size > limit
    }
}
