//! Classes as PHP 5 links them: default values are zvals, shared with subclasses and with every instance.

use std::rc::Rc;

use bstr::ByteSlice;

use super::Temporary;
use crate::{
    model::php5::{
        Machine, Result,
        core::{Key, Slot, Value, Zval},
        unsupported,
    },
    zend::{
        class::{Class, ClassId, Property},
        code::{Modifiers, Op, Operand},
        literal::Literal,
        opcode::Opcode,
    },
};

/// How an operand names a class without its name.
const FETCH_MASK: u32 = 0x0f;
const SELF: u32 = 1;
const PARENT: u32 = 2;
const STATIC: u32 = 3;

pub struct Layout {
    pub class: Rc<Class>,
    pub(super) parent: Option<Rc<Self>>,
    /// With their defaults, in the order in which PHP 5 lists them: the class's own first.
    pub properties: Vec<(Rc<Property>, Zval)>,
    pub statics: Vec<(Rc<Property>, Slot)>,
    /// Why the class cannot be used here.
    obstacle: Option<&'static str>,
}

impl Layout {
    pub(super) fn ancestry(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |layout| layout.parent.as_deref())
    }

    pub(super) fn is_a(&self, class: ClassId) -> bool {
        self.class.interfaces.contains(&class) || self.ancestry().any(|layout| layout.class.id == class)
    }

    pub fn keys_by_slot(&self) -> impl Iterator<Item = Key> {
        self.class.slots.iter().filter_map(|(property, _)| Some(Key::Text(property.as_ref()?.key.clone())))
    }

    pub(super) fn check(&self) -> Result {
        self.obstacle.map_or(Ok(()), |obstacle| unsupported(format!("{obstacle} ({})", self.class.name.as_bstr())))
    }
}

fn obstacle(class: &Class) -> Option<&'static str> {
    let mut defaults = class.slots.iter().map(|(_, default)| default).chain(class.static_slots.iter().flatten());
    if class.modifiers.contains(Modifiers::INTERNAL) && &*class.name != b"stdClass" {
        Some("an internal class")
    } else if class.modifiers.contains(Modifiers::ENUM) || class.properties.iter().any(|it| it.declared_type.is_some())
    {
        Some("an enum or a typed property, which PHP 5 does not have")
    } else if class.methods.contains_key(class.name.to_ascii_lowercase().as_slice()) {
        Some("a method that PHP 5 takes for the constructor")
    } else if ["__get", "__set", "__isset", "__unset"].iter().any(|name| class.methods.contains_key(name.as_bytes())) {
        Some("magic properties")
    } else if defaults.any(|default| matches!(default, Literal::Expr(_))) {
        Some("a constant as a property's default")
    } else {
        None
    }
}

impl Machine<'_> {
    /// Links the class on first use. The compiler's classes are linked before the script starts.
    pub(super) fn layout(&mut self, id: ClassId) -> Rc<Layout> {
        if let Some(layout) = self.program.layouts.get(&id) {
            return layout.clone();
        }
        let class = self.host.class(id);
        let parent = class.parent.map(|parent| self.layout(parent));
        let obstacle = obstacle(&class).or(parent.as_ref().and_then(|parent| parent.obstacle));
        let mut layout = Layout { class, parent, properties: Vec::new(), statics: Vec::new(), obstacle };
        if obstacle.is_none() && self.link(&mut layout).is_err() {
            layout.obstacle = Some("a default or a static variable that is not a plain literal");
        }
        self.program.layouts.entry(id).or_insert_with(|| Rc::new(layout)).clone()
    }

    fn link(&mut self, layout: &mut Layout) -> Result {
        let class = layout.class.clone();
        for property in class.properties.iter().filter(|property| property.class == class.id) {
            let slot = property.slot as usize;
            if !property.modifiers.contains(Modifiers::STATIC) {
                let value = self.build(&class.slots[slot].1)?;
                layout.properties.push((property.clone(), self.heap.allocate(value)));
            } else if let Some(default) = &class.static_slots[slot] {
                let value = self.build(default)?;
                layout.statics.push((property.clone(), Slot::new(self.heap.allocate(value))));
            }
        }
        let Some(parent) = layout.parent.clone() else { return Ok(()) };

        let own = layout.properties.len();
        for (property, default) in &parent.properties {
            if layout.properties[..own].iter().all(|(own, _)| own.slot != property.slot) {
                layout.properties.push((property.clone(), self.heap.lock(*default)));
            }
        }
        // An ancestor's private property comes last if a descendant has taken its name.
        let is_hidden =
            |old: &Property| class.properties.iter().any(|new| new.name == old.name && new.slot != old.slot);
        layout.properties[own..].sort_by_key(|(property, _)| is_hidden(property));

        // A subclass shares static properties by reference, and starts with a copy of each method's static variables.
        for (property, slot) in &parent.statics {
            let reference = self.heap.make_reference(slot);
            layout.statics.push((property.clone(), Slot::new(self.heap.lock(reference))));
        }
        for method in class.methods.values().filter(|it| it.statics.is_some() && it.scope != Some(class.id)) {
            let copy = self.statics(Some(parent.class.id), method)?.copy();
            let copy = self.heap.share_all(copy);
            self.program.statics.insert((Some(class.id), method.id), (method.clone(), copy));
        }
        Ok(())
    }

    pub(super) fn declare(&mut self, op: &Op) -> Result {
        let (function, index) = (self.frame().call.function.clone(), self.frame().next - 1);
        let declared = if op.opcode == Opcode::DeclareFunction {
            self.host.declare_function(&function, index)
        } else if self.host.dependencies(&function, index).traits.is_empty() {
            self.host.declare_class(&function, index).map(drop)
        } else {
            return unsupported("a trait");
        };
        self.take_news();
        declared.or_else(|_| unsupported("a declaration that fails"))
    }

    pub(super) fn find_class(&mut self, name: &[u8]) -> Option<ClassId> {
        self.host.find_class(&name.strip_prefix(b"\\").unwrap_or(name).to_ascii_lowercase())
    }

    pub(super) fn named_class(&mut self, name: &[u8]) -> Result<ClassId> {
        self.find_class(name).map_or_else(|| unsupported(format!("the undefined class {}", name.as_bstr())), Ok)
    }

    pub(super) fn class_of(&self, zval: Zval) -> Option<ClassId> {
        if let Value::Object(object) = self.heap[zval].value { Some(self.heap[object].layout.class.id) } else { None }
    }

    pub(super) fn class_operand(&mut self, operand: Operand) -> Result<Rc<Layout>> {
        let class = match operand {
            Operand::Const(_) => self.name(operand, 0).and_then(|name| self.named_class(&name)).map(Some)?,
            Operand::Unused(kind) => match (kind & FETCH_MASK, self.frame().call.scope) {
                (SELF, scope) => scope,
                (PARENT, Some(scope)) => self.layout(scope).class.parent,
                (STATIC, _) => self.frame().call.called,
                _ => None,
            },
            _ => match self.take(operand) {
                Temporary::Class(class) => Some(class),
                _ => None,
            },
        };
        class.map_or_else(|| unsupported("a class that PHP 5 cannot find"), |class| Ok(self.layout(class)))
    }

    /// Whether `self::` or `parent::` passes on what `static::` means.
    pub(super) fn is_forwarding(operand: Operand) -> bool {
        matches!(operand, Operand::Unused(kind) if matches!(kind & FETCH_MASK, SELF | PARENT))
    }

    pub(super) fn fetch_class(&mut self, op: &Op) -> Result {
        let class = if matches!(op.op2, Operand::Unused(_)) {
            self.class_operand(op.op1)?.class.id
        } else {
            let input = self.input(op.op2)?;
            let class = match *input.value(&self.heap) {
                Value::Object(object) => self.heap[object].layout.class.id,
                Value::String(ref name) => self.named_class(&name.clone())?,
                _ => return unsupported("a class name that is not a string"),
            };
            self.drop_input(input).map(|()| class)?
        };
        self.put_result(op.result, Temporary::Class(class));
        Ok(())
    }

    /// Whether the running code may use a member with these modifiers that `owner` declares.
    pub(super) fn may_use(&mut self, modifiers: Modifiers, owner: ClassId) -> bool {
        match self.frame().call.scope {
            _ if !modifiers.intersects(Modifiers::PRIVATE | Modifiers::PROTECTED) => true,
            Some(scope) if modifiers.contains(Modifiers::PROTECTED) => {
                self.layout(scope).is_a(owner) || self.layout(owner).is_a(scope)
            }
            scope => scope == Some(owner),
        }
    }

    pub(super) fn static_property(&mut self, op: &Op) -> Result<Slot> {
        let (name, layout) = (self.name(op.op1, 0)?, self.class_operand(op.op2)?);
        layout.check()?;
        match layout.statics.iter().find(|(property, _)| property.name == name) {
            Some((property, slot)) if self.may_use(property.modifiers, property.class) => Ok(slot.clone()),
            _ => unsupported("a static property that is undeclared or hidden"),
        }
    }

    pub(super) fn class_constant(&mut self, op: &Op) -> Result<Value> {
        let (layout, name) = (self.class_operand(op.op1)?, self.name(op.op2, 0)?);
        let constant = layout.class.constants.iter().find(|constant| constant.name == name);
        match constant {
            Some(constant) if !layout.class.modifiers.contains(Modifiers::INTERNAL) => {
                self.build_constant(&constant.value)
            }
            _ => unsupported(format!("the constant {}::{}", layout.class.name.as_bstr(), name.as_bstr())),
        }
    }
}
