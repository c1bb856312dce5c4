//! Making, cloning and destructing objects, and finding their properties and methods.

use std::{mem, rc::Rc};

use bstr::ByteSlice;

use super::{Layout, calls::Call, frame::Source, operands::Input};
use crate::{
    model::{
        observer::Event,
        php5::{
            Machine, Result,
            core::{Closure, Key, ObjectId, Slot, Table, Value, Zval},
            unsupported,
        },
    },
    zend::{
        Name,
        class::Property,
        code::{Function, Modifiers, Op, Operand},
        opcode::Opcode,
    },
};

impl Machine<'_> {
    /// Every instance starts by sharing the zvals of its class's defaults.
    fn new_object(&mut self, layout: Rc<Layout>) -> Result<ObjectId> {
        layout.check()?;
        if layout.class.modifiers.intersects(Modifiers::ABSTRACT | Modifiers::INTERFACE | Modifiers::TRAIT) {
            return unsupported("new on a class that cannot have instances");
        }
        let mut properties = Table::default();
        for (property, default) in &layout.properties {
            properties.push(Key::Text(property.key.clone()), Slot::new(self.heap.share(*default)));
        }
        Ok(self.heap.add_object(layout, properties))
    }

    pub(super) fn instantiate(&mut self, op: &Op) -> Result {
        let layout = self.class_operand(op.op1)?;
        let object = self.new_object(layout.clone())?;
        let zval = self.heap.allocate(Value::Object(object));
        // PHP 5 made no temporary for an object that the statement drops.
        let is_dropped = self.frame().consumer(op).is_some_and(|consumer| consumer.opcode == Opcode::Free);
        let result = if is_dropped { Operand::Unused(0) } else { op.result };
        let Some(constructor) = &layout.class.constructor else {
            if self.advance().opcode != Opcode::DoFcall {
                return unsupported("arguments without a constructor, which PHP 5 does not evaluate");
            }
            return self.hand_over(result, zval, Source::Expression);
        };
        self.give_zval(result, zval);
        let call = self.method_call(&layout, constructor, Some(zval))?;
        self.frame().pending.push(call);
        Ok(())
    }

    /// The new zval has `is_ref` set, which makes an assignment copy it.
    pub(super) fn clone_object(&mut self, operand: Operand) -> Result<Zval> {
        let input = self.input(operand)?;
        let Value::Object(original) = *input.value(&self.heap) else { return unsupported("clone of a non-object") };
        let clone =
            if let Some(&Closure { ref function, ref variables, this, scope }) = self.heap[original].closure.as_ref() {
                self.add_closure(Closure { function: function.clone(), variables: variables.copy(), this, scope })?
            } else {
                let properties = self.heap.share_all(self.heap[original].properties.copy());
                let clone = self.heap.add_object(self.heap[original].layout.clone(), properties);
                self.heap[clone].has_table = self.heap[original].has_table;
                self.call_magic(clone, b"__clone")?;
                clone
            };
        let zval = self.heap.allocate(Value::Object(clone));
        self.heap[zval].is_ref = true;
        self.drop_input(input).map(|()| zval)
    }

    /// Runs the destructor, once in an object's life.
    pub fn destruct(&mut self, object: ObjectId) -> Result {
        if mem::replace(&mut self.heap[object].is_destructed, true) {
            return Ok(());
        }
        if self.heap[object].layout.class.methods.contains_key(b"__destruct".as_slice()) {
            self.heap.tell(Event::DestructorCalled { object: object.serial() });
        }
        self.call_magic(object, b"__destruct")
    }

    /// As the collector and the shutdown do it: with a hold of their own, whose end frees nothing.
    pub fn destruct_held(&mut self, object: ObjectId) -> Result {
        self.heap[object].count.refcount += 1;
        self.destruct(object)?;
        self.heap[object].count.refcount -= 1;
        Ok(())
    }

    /// The engine calls the method on a new zval, which it holds beside `$this`.
    fn call_magic(&mut self, object: ObjectId, name: &[u8]) -> Result {
        let layout = self.heap[object].layout.clone();
        let Some(method) = layout.class.methods.get(name) else { return Ok(()) };
        let value = self.heap.share_object(object);
        let zval = self.heap.allocate(value);
        let this = self.heap.share(zval);
        let call = self.method_call(&layout, method, Some(this))?;
        let result = self.call(call, true)?;
        self.release_all(result.into_iter().chain([zval]))
    }

    /// `this` is already held for the call.
    fn method_call(&mut self, home: &Layout, method: &Rc<Function>, this: Option<Zval>) -> Result<Call> {
        let is_usable = method.root_scope.is_some_and(|root| {
            let owner = method.scope.filter(|_| method.modifiers.contains(Modifiers::PRIVATE));
            self.may_use(method.modifiers, owner.unwrap_or(root))
        });
        if !is_usable || method.modifiers.contains(Modifiers::ABSTRACT) {
            return unsupported("calling a method that is hidden or abstract");
        }
        let mut call = Call::of(method.clone());
        call.home = Some(home.class.id);
        call.called = this.and_then(|this| self.class_of(this)).or(call.home);
        call.this = this;
        Ok(call)
    }

    fn find_method(layout: &Layout, name: &[u8]) -> Result<Rc<Function>> {
        let method = layout.class.methods.get(name.to_ascii_lowercase().as_slice()).cloned();
        method.map_or_else(|| unsupported(format!("the undefined method {}()", name.as_bstr())), Ok)
    }

    /// The class of the running code, if an instance of `layout` has its private members.
    fn private_scope(&mut self, layout: &Layout) -> Option<Rc<Layout>> {
        let scope = self.frame().call.scope.filter(|&scope| layout.is_a(scope))?;
        Some(self.layout(scope))
    }

    pub(super) fn begin_method_call(&mut self, op: &Op) -> Result {
        let name = self.input_text(op.op2)?;
        let input = self.input(op.op1)?;
        let (&Value::Object(object), &(Input::Borrowed(zval) | Input::Locked(zval))) =
            (input.value(&self.heap), &input)
        else {
            return unsupported("a method call on a non-object");
        };
        let layout = self.heap[object].layout.clone();
        let own = self.private_scope(&layout).filter(|scope| {
            let method = Self::find_method(scope, &name);
            method.is_ok_and(|method| {
                method.modifiers.contains(Modifiers::PRIVATE) && method.scope == Some(scope.class.id)
            })
        });
        let home = own.as_ref().unwrap_or(&layout);
        let method = Self::find_method(home, &name)?;
        let this = (!method.modifiers.contains(Modifiers::STATIC)).then(|| self.heap.share_or_copy(zval));
        let mut call = self.method_call(home, &method, this)?;
        call.called = Some(layout.class.id);
        self.frame().pending.push(call);
        self.drop_input(input)
    }

    pub(super) fn begin_static_call(&mut self, op: &Op) -> Result {
        let layout = self.class_operand(op.op1)?;
        layout.check()?;
        let name =
            if matches!(op.op2, Operand::Unused(_)) { Name::from(*b"__construct") } else { self.name(op.op2, 0)? };
        let method = Self::find_method(&layout, &name)?;
        let this = self.frame().call.this.filter(|_| !method.modifiers.contains(Modifiers::STATIC));
        let is_related =
            this.and_then(|this| self.class_of(this)).is_some_and(|it| self.layout(it).is_a(layout.class.id));
        if !is_related && !method.modifiers.contains(Modifiers::STATIC) {
            return unsupported("a static call of a method that is not static");
        }
        let this = this.map(|this| self.heap.share(this));
        let mut call = self.method_call(&layout, &method, this)?;
        if this.is_none() && Self::is_forwarding(op.op1) {
            call.called = self.frame().call.called;
        }
        self.frame().pending.push(call);
        Ok(())
    }

    /// The declared property that the running code means by a name.
    fn declared(&mut self, layout: &Layout, name: &[u8]) -> Option<Rc<Property>> {
        let named = |layout: &Layout, private_only: bool| {
            let is_meant = |property: &&Rc<Property>| match property.modifiers.contains(Modifiers::PRIVATE) {
                true => property.class == layout.class.id,
                false => !private_only,
            };
            layout.class.properties.iter().filter(|property| &*property.name == name).find(is_meant).cloned()
        };
        self.private_scope(layout).and_then(|scope| named(&scope, true)).or_else(|| named(layout, false))
    }

    /// The key in the object's table for the name in `op2`.
    pub(super) fn property_key(&mut self, object: ObjectId, op: &Op) -> Result<Key> {
        let indexes = self.frame().consumer(op).is_some_and(|consumer| <&str>::from(consumer.opcode).contains("_DIM"));
        if indexes && !matches!(op.op2, Operand::Const(_)) {
            return unsupported("$object->$name[…], which PHP 5 reads as $object->{$name[…]}");
        }
        let name = self.input_text(op.op2)?;
        if name.first().is_none_or(|&first| first == 0) || self.heap[object].closure.is_some() {
            return unsupported("a property that PHP 5 does not allow");
        }
        match self.declared(&self.heap[object].layout.clone(), &name) {
            None => Ok(Key::Text(name.as_slice().into())),
            Some(it) if !it.modifiers.contains(Modifiers::STATIC) && self.may_use(it.modifiers, it.class) => {
                Ok(Key::Text(it.key.clone()))
            }
            Some(_) => unsupported("a property that is hidden or static"),
        }
    }

    /// The name under which `foreach` shows a property to the running code.
    pub(super) fn visible_name(&mut self, object: ObjectId, key: &Key) -> Option<Name> {
        let Key::Text(key) = key else { return None };
        let name = key.rsplit_once_str("\0").map_or(&**key, |(_, name)| name);
        let is_visible = match self.declared(&self.heap[object].layout.clone(), name) {
            Some(property) => property.key == *key && self.may_use(property.modifiers, property.class),
            None => name == &**key,
        };
        is_visible.then(|| name.into())
    }

    pub(super) fn read_property(&mut self, container: &Input, op: &Op) -> Result<Zval> {
        let Value::Object(object) = *container.value(&self.heap) else {
            return self.input_text(op.op2).map(|_| Zval::UNINITIALIZED);
        };
        let key = self.property_key(object, op)?;
        Ok(self.heap[object].properties.get(&key).map_or(Zval::UNINITIALIZED, Slot::get))
    }

    /// Finds or adds the property. Writing to an object never separates the zval that contains it.
    pub(super) fn property_slot(&mut self, container: &Slot, op: &Op) -> Result<Slot> {
        let is_silent = matches!(op.opcode, Opcode::FetchObjW | Opcode::FetchObjRw | Opcode::FetchObjFuncArg);
        if self.is_blank(container.get()) && (is_silent || op.opcode == Opcode::AssignObjRef) {
            let zval = self.heap.separate(container);
            let layout = self.named_class(b"stdClass").map(|class| self.layout(class))?;
            self.heap[zval].value = Value::Object(self.new_object(layout)?);
        }
        let Value::Object(object) = self.heap[container.get()].value else {
            return unsupported("writing a property of a non-object, which raises a warning");
        };
        let key = self.property_key(object, op)?;
        if let Some(slot) = self.heap[object].properties.get(&key) {
            return Ok(slot.clone());
        }
        let slot = self.heap.new_slot();
        let object = &mut self.heap[object];
        let declared = object.layout.properties.iter().position(|(property, _)| key == Key::Text(property.key.clone()));
        match declared.filter(|_| !object.has_table) {
            Some(position) => object.properties.insert_at(position as u64, key, slot.clone()),
            None => {
                object.has_table = true;
                object.properties.push(key, slot.clone());
            }
        }
        Ok(slot)
    }

    /// `$object->name = …`
    pub(super) fn write_property(&mut self, op: &Op) -> Result {
        let frame = self.frame();
        let source = frame.code.ops[frame.next].op1;
        if matches!((op.op1, source), (Operand::Var(_), Operand::Cv(_))) && self.writes_inside(op, source) {
            return unsupported("$a[…]->name = $a, where PHP 5 reads $a first");
        }
        let container = self.place(op.op1)?;
        let source = self.data_operand();
        let (zval, lock) = match self.input(source)? {
            Input::Value(value) => (self.heap.allocate(value), None),
            Input::Borrowed(zval) => (self.heap.lock(zval), None),
            Input::Locked(zval) => (self.heap.lock(zval), Some(zval)),
        };
        let slot = self.property_slot(&container.slot, op)?;
        self.assign_property(&slot, zval)?;
        self.give_zval(op.result, zval);
        self.release(zval)?;
        lock.map_or(Ok(()), |lock| self.release_lock(lock))?;
        self.drop_place(container)
    }
}
