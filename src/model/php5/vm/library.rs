//! The internal functions whose behaviour in PHP 5.6 is known here. Each gives a new zval and keeps no argument.

use bstr::ByteSlice;

use super::{calls::Call, check_length, print::Style, scalars::plain};
use crate::{
    graph::Kind,
    model::{
        host::{Operation, Plain},
        php5::{
            Machine, Result,
            core::{Key, Slot, Table, Value, Zval},
            unsupported,
        },
    },
};

/// Whether a format has nothing but `%d`, `%s` and `%%`.
fn is_simple_format(format: &[u8]) -> bool {
    format.replace("%%", "").split_str("%").skip(1).all(|rest| matches!(rest.first(), Some(b'd' | b's')))
}

impl Machine<'_> {
    pub(super) fn call_internal(&mut self, call: &Call) -> Result<Value> {
        let name = call.function.name.as_deref().unwrap_or_default().to_str_lossy();
        let values: Vec<&Value> = call.arguments.iter().map(|&zval| &self.heap[zval].value).collect();
        let is_word = |value: &&Value| matches!(value, Value::Int(_) | Value::String(_));
        Ok(match (&*name, values.as_slice()) {
            ("gc_collect_cycles", []) => Value::Int(self.collect_cycles()?.into()),
            ("count" | "sizeof", [Value::Array(table)]) => Value::Int(table.len() as i64),
            ("gettype", [value]) => Value::string(type_name(value.kind())),
            ("get_class", [Value::Object(object)]) => Value::string(&*self.heap[*object].layout.class.name),
            ("is_null", [value]) => Value::Bool(value.kind() == Kind::Null),
            ("is_int", [value]) => Value::Bool(value.kind() == Kind::Int),
            ("is_string", [value]) => Value::Bool(value.kind() == Kind::String),
            ("is_array", [value]) => Value::Bool(value.kind() == Kind::Array),
            ("is_object", [value]) => Value::Bool(value.kind() == Kind::Object),
            ("range", &[&Value::Int(first), &Value::Int(last)]) => self.range(first, last)?,
            ("var_dump", [_, ..]) => self.print_all(&call.arguments, Style::VarDump).map(|()| Value::Null)?,
            ("debug_zval_dump", [_, ..]) => self.print_all(&call.arguments, Style::Debug).map(|()| Value::Null)?,
            ("print_r", [_]) => self.print_all(&call.arguments, Style::Readable).map(|()| Value::Bool(true))?,
            ("implode", [Value::String(glue), Value::Array(table)]) => {
                let piece = |(zval, index): (Zval, i64)| Ok((Plain::Int(index), plain(&self.heap[zval].value)?));
                let pieces = table.zvals().zip(0..).map(piece).collect::<Result<_>>()?;
                let operands = [Plain::String(glue.to_vec()), Plain::Array(pieces)];
                self.evaluate(Operation::Call("implode"), &operands)?
            }
            ("strlen" | "strtoupper" | "strtolower" | "strrev", [Value::String(_)]) => self.ask_host(&name, call)?,
            ("str_repeat", [Value::String(text), Value::Int(times @ 0..)]) => {
                check_length(text.len().saturating_mul(*times as usize))?;
                self.ask_host(&name, call)?
            }
            ("sprintf" | "printf", [Value::String(format), rest @ ..])
                if is_simple_format(format) && rest.iter().all(is_word) =>
            {
                let text = self.ask_host("sprintf", call)?;
                if name == "sprintf" {
                    return Ok(text);
                }
                let text = self.text(&text)?;
                self.echo(&text).map(|()| Value::Int(text.len() as i64))?
            }
            _ => return unsupported(format!("this call of {name}()")),
        })
    }

    fn ask_host(&mut self, name: &str, call: &Call) -> Result<Value> {
        let operands = call.arguments.iter().map(|&zval| plain(&self.heap[zval].value)).collect::<Result<Vec<_>>>()?;
        self.evaluate(Operation::Call(name), &operands)
    }

    fn range(&mut self, first: i64, last: i64) -> Result<Value> {
        let steps = first.abs_diff(last);
        self.check_allocations(steps as usize)?;
        let mut table = Table::default();
        for step in 0..=steps as i64 {
            let zval = self.heap.allocate(Value::Int(if first < last { first + step } else { first - step }));
            table.push(Key::Int(step), Slot::new(zval));
        }
        Ok(Value::Array(Box::new(table)))
    }

    fn print_all(&mut self, arguments: &[Zval], style: Style) -> Result {
        arguments.iter().try_for_each(|&zval| self.print(zval, style, &mut Vec::new()))
    }
}

fn type_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Bool => "boolean",
        Kind::Int => "integer",
        Kind::Float => "double",
        Kind::String => "string",
        Kind::Array => "array",
        Kind::Object => "object",
        _ => "NULL",
    }
}
