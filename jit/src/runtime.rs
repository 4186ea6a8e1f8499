//! The functions that native code calls. Each is a thin wrapper round the definition that the interpreter uses.
//!
//! A PHP value arrives as its payload and its tag, borrowed unless the function says otherwise. All are unsafe in
//! the same way: the trace's guards must have established what the parameters' names and types say.

use std::cell::Cell;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::{self, NonNull};

use phpr_bytecode::{JumpTable, TypeDecl};
use phpr_engine::class::Question;
use phpr_engine::code::{Field, Ins};
use phpr_engine::frame::FrameFlags;
use phpr_engine::{Class, Frame, Func, ObjectExt, Vm, access, generator};
use phpr_value::array::storage::Storage;
use phpr_value::array::{integer_key, may_be_integer_key};
use phpr_value::ops::{self, IntText};
use phpr_value::{Array, BinaryOp, Cast, KeyRef, Object, ObjectFlags, Position, Ref, Str, Tag, Value};

type Borrowed<T> = ManuallyDrop<T>;

unsafe fn borrow(bits: u64, tag: Tag) -> Borrowed<Value> {
    ManuallyDrop::new(Value::from_parts(tag, bits))
}

/// `yield`, which takes the value and the key at `element`.
pub unsafe extern "C" fn suspend(vm: &mut Vm, frame: *mut Frame, resume: *const Ins, element: *mut Value) {
    generator::set_element(vm, element.read(), element.add(1).read());
    generator::suspend(vm, frame, resume);
}

pub unsafe extern "C" fn new_generator(vm: &mut Vm, frame: *mut Frame, resume: *const Ins) -> Object {
    generator::new_generator(vm, frame, resume)
}

/// Starts a `yield from` if nothing about that is unusual, and tells whether it has.
pub unsafe extern "C" fn delegate(vm: &mut Vm, bits: u64, tag: Tag) -> u64 {
    generator::try_delegate(vm, &borrow(bits, tag)).into()
}

/// Takes the share of `this`. The caller writes the captures.
pub unsafe extern "C" fn new_closure(vm: &mut Vm, func: &'static Func, this: u64, tag: Tag) -> Object {
    vm.new_closure(func, Value::from_parts(tag, this))
}

/// The reference that the global named by the instruction's `b` is bound to, borrowed; zero if there is none.
pub unsafe extern "C" fn global_reference(vm: &mut Vm, ins: &Ins) -> usize {
    vm.global_slot(ins, Field::B).and_then(Value::as_reference).map_or(0, Ref::address)
}

/// The slot of the global named by the instruction's `a`; it may be absent.
pub unsafe extern "C" fn global_slot(vm: &mut Vm, ins: &Ins) -> *const Value {
    or_absent(vm.global_slot(ins, Field::A).map(NonNull::from))
}

pub unsafe extern "C" fn is_instance_of_named(vm: &mut Vm, ins: &Ins, class: &'static Class) -> u64 {
    vm.is_instance_of_named(ins, class).into()
}

pub unsafe extern "C" fn release_variables(frame: &Frame, mut which: u64) {
    while which != 0 {
        drop(frame.slot(which.trailing_zeros()).read());
        which &= which - 1;
    }
}

/// Releases those of a header's closure and extras that `parts` has.
pub unsafe extern "C" fn release_header_parts(frame: *mut Frame, parts: FrameFlags) {
    (&raw mut (*frame).this).write(Value::NULL);
    (*frame).flags = (*frame).flags.difference(FrameFlags::CLOSURE | FrameFlags::EXTRAS) | parts;
    Frame::release_header(frame);
}

/// Takes the last share.
pub unsafe extern "C" fn free_string(text: Str) {
    std::hint::assert_unchecked(text.refcount() == 1);
    drop(text);
}

fn unless_remarkable(result: Option<Value>, diagnostics: &ops::Diagnostics) -> Value {
    result.filter(|_| diagnostics.is_empty()).unwrap_or(Value::UNDEF)
}

pub unsafe extern "C" fn binary(left: u64, left_tag: Tag, right: u64, right_tag: Tag, op: u8) -> Value {
    let (op, mut diagnostics) = (std::mem::transmute::<u8, BinaryOp>(op), Vec::new());
    let result = ops::binary(op, &borrow(left, left_tag), &borrow(right, right_tag), &mut diagnostics);
    unless_remarkable(result.ok(), &diagnostics)
}

/// As [`binary`], for the operators that work on numbers.
pub unsafe extern "C" fn arithmetic(left: u64, left_tag: Tag, right: u64, right_tag: Tag, op: u8) -> Value {
    let operands = (borrow(left, left_tag), borrow(right, right_tag));
    ops::quiet_arithmetic(std::mem::transmute::<u8, BinaryOp>(op), &operands.0, &operands.1)
        .unwrap_or_else(|| binary(left, left_tag, right, right_tag, op))
}

pub extern "C" fn int_to_str(number: i64) -> Str {
    ops::int_to_str(number)
}

pub extern "C" fn compare_strings(left: Borrowed<Str>, right: Borrowed<Str>) -> i64 {
    ops::compare_strings(&left, &right) as i64
}

pub extern "C" fn strings_loosely_equal(left: Borrowed<Str>, right: Borrowed<Str>) -> u64 {
    ops::strings_loosely_equal(&left, &right).into()
}

/// `$float ** 2`, in bits. The system's `pow` errs by a little over half a unit in the last place, so it is sure to agree
/// with the product only where that is not nearly halfway between two floats.
pub extern "C" fn square(bits: u64) -> u64 {
    const SMALLEST_WITH_EXACT_ERROR: f64 = 1e-280;
    let base = f64::from_bits(bits);
    let product = base * base;
    let is_clear = product >= SMALLEST_WITH_EXACT_ERROR && product + 1.25 * base.mul_add(base, -product) == product;
    // The compiler would turn a known exponent into the product.
    if is_clear { product } else { ops::power_floats(base, std::hint::black_box(2.0)) }.to_bits()
}

pub unsafe extern "C" fn cast(bits: u64, tag: Tag, target: u8) -> Value {
    let (target, mut diagnostics) = (std::mem::transmute::<u8, Cast>(target), Vec::new());
    unless_remarkable(ops::cast(target, &borrow(bits, tag), &mut diagnostics), &diagnostics)
}

pub unsafe extern "C" fn identical(left: u64, left_tag: Tag, right: u64, right_tag: Tag) -> Value {
    ops::try_identical(&borrow(left, left_tag), &borrow(right, right_tag)).map_or(Value::UNDEF, Value::bool)
}

/// For null, booleans, integers and strings, or a float and a string. What does not compare counts as greater.
pub unsafe extern "C" fn compare(left: u64, left_tag: Tag, right: u64, right_tag: Tag) -> i64 {
    ops::compare(&borrow(left, left_tag), &borrow(right, right_tag), &mut ops::NoObjects)
        .map_or(1, |order| order as i64)
}

pub extern "C" fn strings_identical(left: Borrowed<Str>, right: Borrowed<Str>) -> u64 {
    (*left == *right).into()
}

#[inline(always)]
unsafe fn with_text<T>(bits: u64, tag: Tag, action: impl FnOnce(&[u8]) -> T) -> T {
    let (text, digits);
    let bytes: &[u8] = match tag {
        Tag::Str => {
            text = ManuallyDrop::new(Str::from_address(bits as usize));
            &text
        }
        Tag::Int => {
            digits = IntText::new(bits as i64);
            &digits
        }
        _ => return with_rare_text(bits, tag, action),
    };
    action(bytes)
}

#[cold]
unsafe fn with_rare_text<T>(bits: u64, tag: Tag, action: impl FnOnce(&[u8]) -> T) -> T {
    action(&ops::to_str(&borrow(bits, tag), &mut Vec::new()))
}

/// For null and scalars other than NaN.
pub unsafe extern "C" fn concat(left: u64, left_tag: Tag, right: u64, right_tag: Tag) -> Str {
    ops::join(&[&*borrow(left, left_tag), &*borrow(right, right_tag)])
}

pub unsafe extern "C" fn join(parts: *const Value, count: usize) -> Str {
    ops::join(std::slice::from_raw_parts(parts, count))
}

// These take the string's share, and return it.

pub unsafe extern "C" fn append_all(mut text: Str, parts: *const Value, count: usize) -> Str {
    ops::append_all(&mut text, std::slice::from_raw_parts(parts, count));
    text
}

pub extern "C" fn append_string(mut text: Str, more: Borrowed<Str>) -> Str {
    if text.is_same(&more) {
        return Str::concat(&[&text, &text]);
    }
    text.append_str(&more);
    text
}

pub extern "C" fn append_byte(mut text: Str, byte: u8) -> Str {
    text.append(&[byte]);
    text
}

pub unsafe extern "C" fn set_byte(mut text: Str, offset: usize, byte: u8) -> Str {
    *text.make_mut().get_unchecked_mut(offset) = byte;
    text
}

pub extern "C" fn switch_target(table: &JumpTable, subject: Borrowed<Str>) -> u64 {
    table.cases.get(&*subject).map_or(table.default, |index| table.targets[index.bits() as usize]).0.into()
}

struct Absent(Value);
// SAFETY: it is never written to.
unsafe impl Sync for Absent {}
static ABSENT: Absent = Absent(Value::UNDEF);

pub fn or_absent(found: Option<NonNull<Value>>) -> *const Value {
    found.map_or(&raw const ABSENT.0, |found| found.as_ptr())
}

pub extern "C" fn find_int(array: &Storage, key: i64) -> *const Value {
    or_absent(array.find_int(key))
}

/// For a key that is known not to be a number.
pub extern "C" fn find_name(array: &Storage, key: Borrowed<Str>) -> *const Value {
    #[inline(never)]
    extern "C" fn search(array: &Storage, key: Borrowed<Str>) -> *const Value {
        or_absent(array.find_str(&key))
    }
    array.try_find_str(&key).map_or_else(|| search(array, key), or_absent)
}

pub extern "C" fn find_str(array: &Storage, key: Borrowed<Str>) -> *const Value {
    #[inline(never)]
    extern "C" fn find_maybe_number(array: &Storage, key: Borrowed<Str>) -> *const Value {
        integer_key(&key).map_or_else(|| find_name(array, key), |index| find_int(array, index))
    }
    if may_be_integer_key(&key) { find_maybe_number(array, key) } else { find_name(array, key) }
}

/// Takes the array's share, and returns an unshared array.
pub extern "C" fn separate(mut array: Array) -> Array {
    array.unshare();
    array
}

// The arrays that these change are unshared, so their handles stay as they are.

pub unsafe extern "C" fn entry(mut array: Borrowed<Array>, key: u64, tag: Tag) -> *mut Value {
    array.entry(borrow(key, tag).as_str().map_or(KeyRef::Int(key as i64), KeyRef::normalized))
}

pub extern "C" fn push_hashed(mut array: Borrowed<Array>) -> *mut Value {
    array.try_push(Value::NULL).map_or(ptr::null_mut(), ptr::from_mut)
}

/// Gives what was there, which may be absent.
pub unsafe extern "C" fn remove(mut array: Borrowed<Array>, key: u64, tag: Tag) -> Value {
    array.remove(borrow(key, tag).as_str().map_or(KeyRef::Int(key as i64), KeyRef::normalized)).unwrap_or(Value::UNDEF)
}

pub extern "C" fn pop(mut array: Borrowed<Array>) -> Value {
    array.pop().map_or(Value::NULL, Value::into_target)
}

pub extern "C" fn new_array(room: usize) -> Array {
    Array::with_capacity(room)
}

pub unsafe extern "C" fn grow(array: &mut Storage) {
    array.grow_packed();
}

/// The caller writes the elements.
pub unsafe extern "C" fn new_list(len: u32) -> Array {
    let list = Array::with_capacity(len as usize);
    let storage = ptr::with_exposed_provenance_mut::<Storage>(list.address());
    ((*storage).len, (*storage).packed_len) = (len, len);
    list
}

pub extern "C" fn is_plain_list(array: Borrowed<Array>) -> u64 {
    array.is_plain_list().into()
}

/// Takes the list's share, and returns it.
pub extern "C" fn append_list(mut list: Array, source: Borrowed<Array>) -> Array {
    list.append_list(&source);
    list
}

/// Steps a `foreach` by reference. Gives the reference, and writes its key if there is a place for that; or null at the
/// end; or an absent value, with nothing done, unless the loop is over an array.
pub unsafe extern "C" fn next_by_reference(state: u64, tag: Tag, key: Option<&mut MaybeUninit<Value>>) -> Value {
    #[inline(never)]
    unsafe extern "C" fn step(state: u64, tag: Tag, key: Option<&mut MaybeUninit<Value>>) -> Value {
        access::next_element_by_reference(&borrow(state, tag)).map_or(Value::UNDEF, |next| deliver(next, key))
    }
    #[inline(always)]
    fn deliver(next: Option<(Value, Value)>, key: Option<&mut MaybeUninit<Value>>) -> Value {
        next.map_or(Value::NULL, |(reference, its_key)| {
            if let Some(key) = key {
                key.write(its_key);
            }
            reference
        })
    }
    match access::next_in_list_by_reference(&borrow(state, tag)) {
        None => step(state, tag, key),
        next => deliver(next, key),
    }
}

/// The caller overwrites the template's values, none of which is counted.
pub unsafe extern "C" fn new_record(template: &Storage) -> Array {
    template.copy_of_permanent()
}

pub extern "C" fn next_position(array: Borrowed<Array>, start: u32) -> u64 {
    array.next_from(Position(start)).unwrap_or(array.end()).0.into()
}

/// Takes the value's share.
pub unsafe extern "C" fn new_reference(bits: u64, tag: Tag) -> Ref {
    Ref::new(if tag == Tag::Undef { Value::NULL } else { Value::from_parts(tag, bits) })
}

/// The caller writes the slots.
pub unsafe extern "C" fn new_object(class: &'static Class) -> Object {
    Object::uninitialized(NonNull::from(class).cast(), class.object_flags, class.slots.len() as u32)
}

/// For a class that the request has made instantiable.
pub extern "C" fn new_default_object(class: &'static Class) -> Object {
    class.allocate(class.request_defaults().unwrap_or_default())
}

/// The reference that is a function's static variable, borrowed; zero if the request has not made it yet.
pub extern "C" fn static_variable(func: &Func, number: i64) -> usize {
    func.static_variables.borrow().get(number).and_then(Value::as_reference).map_or(0, Ref::address)
}

/// Gives the error level to restore.
pub extern "C" fn begin_silence(vm: &mut Vm) -> u64 {
    vm.begin_silence().bits()
}

pub unsafe extern "C" fn end_silence(vm: &mut Vm, saved: u64, tag: Tag) {
    vm.end_silence(&borrow(saved, tag));
}

pub extern "C" fn answer(class: &Class, question: Question, subject: &Class) -> u64 {
    class.answer(question, subject) as u64
}

/// For what [`concat`] takes. Tells whether it has written.
pub unsafe extern "C" fn echo(vm: &mut Vm, bits: u64, tag: Tag) -> u64 {
    with_text(bits, tag, |text| text.is_empty() || vm.try_echo(text)).into()
}

pub extern "C" fn is_instance(vm: &mut Vm, class: &'static Class, of: &'static Class) -> u64 {
    vm.is_instance(class, of).into()
}

pub extern "C" fn find_function(vm: &mut Vm, name: Borrowed<Str>) -> Option<&'static Func> {
    vm.function_named(&name)
}

pub unsafe extern "C" fn find_method(
    vm: &mut Vm,
    func: &Func,
    ins: &Ins,
    class: &'static Class,
) -> Option<&'static Func> {
    vm.plain_method(func, ins, class)
}

pub unsafe extern "C" fn find_property(vm: &mut Vm, func: &Func, ins: &Ins, object: Borrowed<Object>) -> *const Value {
    or_absent(vm.plain_slot(func, ins, object.class()).and_then(|slot| NonNull::new(object.slot_pointer(slot.index()))))
}

pub extern "C" fn find_named_method(
    vm: &mut Vm,
    func: &Func,
    ins: &Ins,
    class: &'static Class,
    name: Borrowed<Str>,
) -> Option<&'static Func> {
    vm.named_method(func, ins, class, &name)
}

/// A declared property's slot, if the instruction needs nothing but that; it may be absent.
pub extern "C" fn find_named_property(
    vm: &mut Vm,
    func: &Func,
    ins: &Ins,
    object: Borrowed<Object>,
    name: Borrowed<Str>,
) -> *const Value {
    let slot = vm.named_slot(func, ins, object.class(), &name);
    or_absent(slot.and_then(|slot| NonNull::new(object.slot_pointer(slot.index()))))
}

/// The word of that property's `PlainSlot`, or zero.
pub extern "C" fn named_slot(vm: &mut Vm, func: &Func, ins: &Ins, class: &'static Class, name: Borrowed<Str>) -> usize {
    vm.named_slot(func, ins, class, &name).map_or(0, |slot| slot.0)
}

/// A dynamic property's slot in an unshared table, added as null if `may_add`; otherwise it may be absent.
pub extern "C" fn dynamic_property_slot(object: Borrowed<Object>, name: Borrowed<Str>, may_add: bool) -> *const Value {
    if object.has_flag(ObjectFlags::LAZY) {
        return or_absent(None);
    }
    object.with_dynamic_properties(|table| {
        or_absent(if may_add { Some(table.entry(&*name)) } else { table.get_mut(&*name) }.map(NonNull::from))
    })
}

/// A declared type at one site, with the address of the last class that passed.
pub struct ClassCheck {
    pub last_passed: Cell<usize>,
    pub declared: &'static TypeDecl,
    pub scope: Option<&'static Class>,
}

pub extern "C" fn check_class(vm: &mut Vm, check: &ClassCheck, class: &'static Class) -> u64 {
    let passes = vm.class_is_accepted(class, check.declared, check.scope);
    if passes {
        check.last_passed.set(ptr::from_ref(class).addr());
    }
    passes.into()
}

/// Zero once in [`crate::tunables::GUARDS_PER_STRESS`] calls, in the same pattern on every run.
pub extern "C" fn draw_for_stress(state: &Cell<u64>) -> u64 {
    state.set(state.get().wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1));
    (state.get() >> 33) % crate::tunables::GUARDS_PER_STRESS
}
