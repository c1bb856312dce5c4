//! `var_dump`, `debug_zval_dump` and `print_r`, as PHP 5.6 words them.

use bstr::ByteSlice;

use super::scalars::scalar_copy;
use crate::model::{
    host::Plain,
    php5::{
        Machine, Result,
        core::{Holder, Key, Table, Value, Zval},
        unsupported,
    },
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Style {
    VarDump,
    Debug,
    Readable,
}

/// An array or object, about to be listed.
struct Listing {
    holder: Holder,
    /// An object's class and handle.
    object: Option<(Vec<u8>, u32)>,
    entries: Vec<(Key, Zval)>,
}

impl Style {
    fn key(self, key: &Key, is_property: bool) -> Vec<u8> {
        let quote: &[u8] = if self == Self::Readable { b"" } else { b"\"" };
        let text = match key {
            Key::Int(index) => return index.to_string().into_bytes(),
            Key::Text(text) => text,
        };
        match text.strip_prefix(b"\0").filter(|_| is_property).and_then(|rest| rest.split_once_str("\0")) {
            None => [quote, text, quote].concat(),
            Some((b"*", name)) => [quote, name, quote, b":protected"].concat(),
            Some((class, name)) => [quote, name, quote, b":", quote, class, quote, b":private"].concat(),
        }
    }
}

impl Machine<'_> {
    /// `open` lists the arrays and objects that the zval is inside of.
    pub(super) fn print(&mut self, zval: Zval, style: Style, open: &mut Vec<Holder>) -> Result {
        let listing = self.listing(zval)?;
        if listing.as_ref().is_some_and(|listing| open.contains(&listing.holder)) || open.len() > Plain::MAX_DEPTH {
            return unsupported("printing a value that contains itself, or nests this deeply");
        }
        if style == Style::Readable {
            return self.print_readable(zval, listing, open);
        }
        let indent = "  ".repeat(open.len());
        let mark = if self.heap[zval].is_ref { "&" } else { "" };
        let count = format!(" refcount({})", self.heap.refcount(zval));
        let (count, brace) = if style == Style::Debug { (count.as_str(), "{\n") } else { ("", " {\n") };
        let Some(Listing { holder, object, entries }) = listing else {
            let scalar = self.describe_scalar(zval, style)?;
            return self.echo(&[indent.as_bytes(), mark.as_bytes(), &scalar, count.as_bytes(), b"\n"].concat());
        };
        let head = match &object {
            Some((class, handle)) => {
                [b"object(", &**class, format!(")#{handle} ({})", entries.len()).as_bytes()].concat()
            }
            None => format!("array({})", entries.len()).into_bytes(),
        };
        self.echo(&[indent.as_bytes(), mark.as_bytes(), &head, count.as_bytes(), brace.as_bytes()].concat())?;
        open.push(holder);
        for (key, element) in entries {
            self.echo(&[indent.as_bytes(), b"  [", &style.key(&key, object.is_some()), b"]=>\n"].concat())?;
            self.print(element, style, open)?;
        }
        open.pop();
        self.echo(format!("{indent}}}\n").as_bytes())
    }

    fn describe_scalar(&mut self, zval: Zval, style: Style) -> Result<Vec<u8>> {
        let value = scalar_copy(&self.heap[zval].value)?;
        let text = self.text(&value)?;
        let name: &[u8] = match (value, style) {
            (Value::Bool(value), _) => return Ok(format!("bool({value})").into_bytes()),
            (Value::String(_), _) => {
                return Ok([format!("string({}) \"", text.len()).as_bytes(), &text, b"\""].concat());
            }
            (Value::Int(_), Style::Debug) => b"long",
            (Value::Int(_), _) => b"int",
            (Value::Float(_), Style::Debug) => b"double",
            (Value::Float(_), _) => b"float",
            _ => return Ok(b"NULL".into()),
        };
        Ok([name, b"(", &text, b")"].concat())
    }

    fn print_readable(&mut self, zval: Zval, listing: Option<Listing>, open: &mut Vec<Holder>) -> Result {
        let Some(Listing { holder, object, entries }) = listing else {
            let text = self.text(&scalar_copy(&self.heap[zval].value)?)?;
            return self.echo(&text);
        };
        let indent = " ".repeat(8 * open.len());
        let head = object.as_ref().map_or(b"Array".into(), |(class, _)| [class, b" Object".as_slice()].concat());
        self.echo(&[&head, format!("\n{indent}(\n").as_bytes()].concat())?;
        open.push(holder);
        for (key, element) in entries {
            self.echo(&[indent.as_bytes(), b"    [", &Style::Readable.key(&key, object.is_some()), b"] => "].concat())?;
            self.print(element, Style::Readable, open)?;
            self.echo(b"\n")?;
        }
        open.pop();
        self.echo(format!("{indent})\n").as_bytes())
    }

    fn listing(&mut self, zval: Zval) -> Result<Option<Listing>> {
        let entries = |table: &Table| table.entries().map(|(key, zval)| (key.clone(), zval)).collect();
        Ok(match self.heap[zval].value {
            Value::Array(ref table) => {
                Some(Listing { holder: Holder::Zval(zval), object: None, entries: entries(table) })
            }
            Value::Object(id) => {
                let object = &mut self.heap[id];
                if object.closure.is_some() || object.layout.class.methods.contains_key(b"__debuginfo".as_slice()) {
                    return unsupported("printing a closure, or an object with __debugInfo()");
                }
                object.has_table = true;
                let named = (object.layout.class.name.to_vec(), object.handle);
                Some(Listing { holder: Holder::Object(id), object: Some(named), entries: entries(&object.properties) })
            }
            _ => None,
        })
    }
}
