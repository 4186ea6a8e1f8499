//! `SplFileObject` and `SplTempFileObject`.

use phpr_engine::prelude::*;

use super::lines::{self, READ_AHEAD, has_flag};
use super::{UNCLONEABLE, call_throwing, not_constructed, pathname, require_path, with_entry};

#[derive(Clone)]
pub(super) struct Stream {
    handle: Value,
    pub mode: Str,
    pub is_temporary: bool,
    /// The line or record that was read and not yet passed.
    pub current: Option<Value>,
    pub line_number: i64,
    pub max_line_len: i64,
    /// The separator, the enclosure and the escape character.
    pub csv: [Str; 3],
    has_chosen_escape: bool,
}

pub(super) fn with_stream<T>(vm: &mut Vm, this: &Object, action: impl FnOnce(&mut Stream) -> T) -> Result<T> {
    with_entry(this, |entry| entry.stream.as_mut().map(action)).ok_or_else(|| not_constructed(vm))
}

pub(super) fn call_on_stream(vm: &mut Vm, this: &Object, function: &str, args: &[Value]) -> Result<Value> {
    let handle = with_stream(vm, this, |stream| stream.handle.clone())?;
    vm.call_on_behalf(function, &[&[handle], args].concat())
}

pub(super) fn open(vm: &mut Vm, this: &Object, path: &Str, mode: &Str, searches: bool, context: &Value) -> Result {
    if with_entry(this, |entry| entry.stream.is_some()) {
        return Err(vm.error("Cannot call constructor twice"));
    }
    if ops::is_truthy(&vm.call_on_behalf("is_dir", &[path.into()])?) {
        return Err(vm.throw_new("LogicException", "Cannot use SplFileObject with directories"));
    }
    let handle =
        call_throwing(vm, "RuntimeException", "fopen", &[path.into(), mode.into(), searches.into(), context.clone()])?;
    let stream = Stream {
        handle,
        mode: mode.clone(),
        is_temporary: false,
        current: None,
        line_number: 0,
        max_line_len: 0,
        csv: [",", "\"", "\\"].map(Str::from),
        has_chosen_escape: false,
    };
    let path = path.slice(0..path.len() - usize::from(path.len() > 1 && path.ends_with(b"/")));
    with_entry(this, |entry| (entry.path, entry.stream) = (Some(path), Some(stream)));
    Ok(())
}

fn forget_line(vm: &mut Vm, this: &Object) -> Result {
    with_stream(vm, this, |stream| stream.current = None)
}

/// The characters that were passed from argument `first` on, and `fallback` for the rest.
fn csv_control(
    vm: &mut Vm,
    given: [Option<&Str>; 3],
    first: usize,
    fallback: [Str; 3],
    reminder: Option<&str>,
) -> Result<[Str; 3]> {
    for (character, index) in given.iter().zip(0..) {
        match (character.map(|text| text.len()), index) {
            (None | Some(1), _) | (Some(0), 2) => {}
            (_, 2) => return Err(vm.argument_error(first + index, "must be empty or a single character")),
            _ => return Err(vm.argument_error(first + index, "must be a single character")),
        }
    }
    if let (None, Some(how)) = (given[2], reminder) {
        vm.function_deprecated(format_args!("the $escape parameter must be provided{how}"));
    }
    Ok([0, 1, 2].map(|index| given[index].unwrap_or(&fallback[index]).clone()))
}

fn control_for_call(vm: &mut Vm, this: &Object, given: [Option<&Str>; 3], first: usize) -> Result<[Str; 3]> {
    let (own, has_chosen) = with_stream(vm, this, |stream| (stream.csv.clone(), stream.has_chosen_escape))?;
    let reminder = ", as its default value will change, either explicitly or via SplFileObject::setCsvControl()";
    csv_control(vm, given, first, own, (!has_chosen).then_some(reminder))
}

pub struct SplFileObject;

#[php_class(extends = "SplFileInfo", implements("RecursiveIterator", "SeekableIterator"), handlers = UNCLONEABLE)]
impl SplFileObject {
    const DROP_NEW_LINE: i64 = lines::DROP_NEW_LINE;
    const READ_AHEAD: i64 = READ_AHEAD;
    const SKIP_EMPTY: i64 = lines::SKIP_EMPTY;
    const READ_CSV: i64 = lines::READ_CSV;

    fn __construct(
        vm: &mut Vm,
        this: &Object,
        filename: &Str,
        #[default("r")] mode: &Str,
        #[default(false)] use_include_path: bool,
        #[ty("")]
        #[default(null)]
        context: &Value,
    ) -> Result {
        require_path(vm, filename)?;
        open(vm, this, filename, mode, use_include_path, context)
    }

    fn rewind(vm: &mut Vm, this: &Object) -> Result {
        if call_on_stream(vm, this, "fseek", &[Value::int(0)])?.as_int() != Some(0) {
            let path = pathname(vm, this)?;
            return Err(vm.throw_new("RuntimeException", format_args!("Cannot rewind file {path}")));
        }
        with_stream(vm, this, |stream| (stream.current, stream.line_number) = (None, 0))?;
        if has_flag(this, READ_AHEAD) { lines::element(vm, this).map(drop) } else { Ok(()) }
    }

    fn eof(vm: &mut Vm, this: &Object) -> Result<bool> {
        lines::is_at_end(vm, this)
    }

    fn valid(vm: &mut Vm, this: &Object) -> Result<bool> {
        match with_entry(this, |entry| entry.stream.as_ref().map(|stream| stream.current.is_some())) {
            Some(_) if !has_flag(this, READ_AHEAD) => Ok(!Self::eof(vm, this)?),
            has_current => Ok(has_current == Some(true)),
        }
    }

    fn fgets(vm: &mut Vm, this: &Object) -> Result<Str> {
        let line = lines::raw_line(vm, this)?.ok_or_else(|| lines::past_the_end(vm, this))?;
        with_stream(vm, this, |stream| {
            (stream.current, stream.line_number) = (Some((&line).into()), stream.line_number + 1)
        })?;
        Ok(line)
    }

    #[php(returns = "string|false")]
    fn fread(vm: &mut Vm, this: &Object, length: i64) -> Result<Value> {
        if length <= 0 {
            return Err(vm.argument_error(1, "must be greater than 0"));
        }
        call_on_stream(vm, this, "fread", &[length.into()])
    }

    #[php(returns = "array|false")]
    fn fgetcsv(
        vm: &mut Vm,
        this: &Object,
        #[optional]
        #[constant("\",\"")]
        separator: Option<&Str>,
        #[optional]
        #[constant("\"\\\"\"")]
        enclosure: Option<&Str>,
        #[optional]
        #[constant("\"\\\\\"")]
        escape: Option<&Str>,
    ) -> Result<Value> {
        let control = control_for_call(vm, this, [separator, enclosure, escape], 1)?;
        Ok(lines::record(vm, this, control)?.unwrap_or(Value::FALSE))
    }

    #[php(returns = "int|false")]
    fn fputcsv(
        vm: &mut Vm,
        this: &Object,
        fields: &Array,
        #[optional]
        #[constant("\",\"")]
        separator: Option<&Str>,
        #[optional]
        #[constant("\"\\\"\"")]
        enclosure: Option<&Str>,
        #[optional]
        #[constant("\"\\\\\"")]
        escape: Option<&Str>,
        #[default("\n")] eol: &Str,
    ) -> Result<Value> {
        let [separator, enclosure, escape] =
            control_for_call(vm, this, [separator, enclosure, escape], 2)?.map(Value::from);
        call_on_stream(vm, this, "fputcsv", &[fields.into(), separator, enclosure, escape, eol.into()])
    }

    fn set_csv_control(
        vm: &mut Vm,
        this: &Object,
        #[optional]
        #[constant("\",\"")]
        separator: Option<&Str>,
        #[optional]
        #[constant("\"\\\"\"")]
        enclosure: Option<&Str>,
        #[optional]
        #[constant("\"\\\\\"")]
        escape: Option<&Str>,
    ) -> Result {
        let (defaults, reminder) = ([",", "\"", "\\"].map(Str::from), Some(" as its default value will change"));
        let control = csv_control(vm, [separator, enclosure, escape], 1, defaults, reminder)?;
        with_stream(vm, this, |stream| (stream.csv, stream.has_chosen_escape) = (control, escape.is_some()))
    }

    fn get_csv_control(vm: &mut Vm, this: &Object) -> Result<Array> {
        with_stream(vm, this, |stream| stream.csv.iter().collect())
    }

    fn flock(vm: &mut Vm, this: &Object, operation: i64, would_block: Option<&Ref>) -> Result<bool> {
        if operation & 3 == 0 {
            return Err(vm.argument_error(1, "must be one of LOCK_SH, LOCK_EX, or LOCK_UN"));
        }
        let would_block = would_block.cloned().unwrap_or_else(|| Ref::new(Value::NULL));
        Ok(ops::is_truthy(&call_on_stream(vm, this, "flock", &[operation.into(), would_block.into()])?))
    }

    #[php(returns = "bool")]
    fn fflush(vm: &mut Vm, this: &Object) -> Result<Value> {
        call_on_stream(vm, this, "fflush", &[])
    }

    #[php(returns = "int|false")]
    fn ftell(vm: &mut Vm, this: &Object) -> Result<Value> {
        call_on_stream(vm, this, "ftell", &[])
    }

    #[php(returns = "int")]
    fn fseek(
        vm: &mut Vm,
        this: &Object,
        offset: i64,
        #[default(0)]
        #[constant("SEEK_SET")]
        whence: i64,
    ) -> Result<Value> {
        forget_line(vm, this)?;
        call_on_stream(vm, this, "fseek", &[offset.into(), whence.into()])
    }

    fn fgetc(vm: &mut Vm, this: &Object) -> Result<OrFalse<Str>> {
        let character = call_on_stream(vm, this, "fgetc", &[])?.into_str();
        let ends_line = character.as_ref().is_some_and(|character| character == "\n");
        with_stream(vm, this, |stream| {
            (stream.current, stream.line_number) = (None, stream.line_number + i64::from(ends_line))
        })?;
        Ok(character)
    }

    #[php(returns = "int")]
    fn fpassthru(vm: &mut Vm, this: &Object) -> Result<Value> {
        call_on_stream(vm, this, "fpassthru", &[])
    }

    #[php(returns = "array|int|null")]
    fn fscanf(vm: &mut Vm, this: &Object, format: &Str, #[by_reference] vars: &[Value]) -> Result<Value> {
        let line = lines::plain_line(vm, this)?.ok_or_else(|| lines::past_the_end(vm, this))?;
        vm.call_on_behalf("sscanf", &[&[line, format.into()], vars].concat())
    }

    #[php(returns = "int|false")]
    fn fwrite(vm: &mut Vm, this: &Object, data: &Str, length: Option<i64>) -> Result<Value> {
        call_on_stream(vm, this, "fwrite", &[data.into(), length.into()])
    }

    #[php(returns = "array")]
    fn fstat(vm: &mut Vm, this: &Object) -> Result<Value> {
        call_on_stream(vm, this, "fstat", &[])
    }

    #[php(returns = "bool")]
    fn ftruncate(vm: &mut Vm, this: &Object, size: i64) -> Result<Value> {
        if size < 0 {
            return Err(vm.argument_error(1, "must be greater than or equal to 0"));
        }
        let truncated =
            vm.with_warnings_thrown("LogicException", |vm| call_on_stream(vm, this, "ftruncate", &[size.into()]));
        if vm.unwinding.take_if(|reason| matches!(reason, phpr_engine::Unwind::Exception(_))).is_none() {
            return truncated;
        }
        let path = pathname(vm, this)?;
        Err(vm.throw_new("LogicException", format_args!("Can't truncate file {path}")))
    }

    #[php(returns = "string|array|false")]
    fn current(vm: &mut Vm, this: &Object) -> Result<Value> {
        match with_stream(vm, this, |stream| stream.current.clone())? {
            Some(current) => Ok(current),
            None => Ok(lines::element(vm, this)?.unwrap_or(Value::FALSE)),
        }
    }

    fn key(vm: &mut Vm, this: &Object) -> Result<i64> {
        with_stream(vm, this, |stream| stream.line_number)
    }

    fn next(vm: &mut Vm, this: &Object) -> Result {
        forget_line(vm, this)?;
        if has_flag(this, READ_AHEAD) {
            lines::element(vm, this)?;
        }
        with_stream(vm, this, |stream| stream.line_number += 1)
    }

    fn set_flags(this: &Object, flags: i64) {
        with_entry(this, |entry| entry.flags = flags);
    }

    fn get_flags(this: &Object) -> i64 {
        with_entry(this, |entry| entry.flags & 0xF)
    }

    fn set_max_line_len(vm: &mut Vm, this: &Object, max_length: i64) -> Result {
        if max_length < 0 {
            return Err(vm.argument_error(1, "must be greater than or equal to 0"));
        }
        with_stream(vm, this, |stream| stream.max_line_len = max_length)
    }

    fn get_max_line_len(vm: &mut Vm, this: &Object) -> Result<i64> {
        with_stream(vm, this, |stream| stream.max_line_len)
    }

    #[php(returns = "false")]
    fn has_children(_this: &Object) -> bool {
        false
    }

    #[php(returns = "null")]
    fn get_children(_this: &Object) -> Value {
        Value::NULL
    }

    fn seek(vm: &mut Vm, this: &Object, line: i64) -> Result {
        if line < 0 {
            return Err(vm.argument_error(1, "must be greater than or equal to 0"));
        }
        Self::rewind(vm, this)?;
        for _ in 0..line {
            if lines::element(vm, this)?.is_none() {
                return Ok(());
            }
        }
        if line > 0 && !has_flag(this, READ_AHEAD) { Self::next(vm, this) } else { Ok(()) }
    }

    fn get_current_line(vm: &mut Vm, this: &Object) -> Result<Str> {
        Self::fgets(vm, this)
    }

    fn __to_string(vm: &mut Vm, this: &Object) -> Result<Str> {
        if let Some(line) = with_stream(vm, this, |stream| stream.current.clone())?.and_then(Value::into_str) {
            return Ok(line);
        }
        lines::plain_line(vm, this)?.and_then(Value::into_str).ok_or_else(|| lines::past_the_end(vm, this))
    }
}

pub struct SplTempFileObject;

#[php_class(extends = "SplFileObject")]
impl SplTempFileObject {
    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[optional]
        #[constant("2 * 1024 * 1024")]
        max_memory: Option<i64>,
    ) -> Result {
        let path = match max_memory {
            None => "php://temp".into(),
            Some(..0) => "php://memory".into(),
            Some(bytes) => alloc::format!("php://temp/maxmemory:{bytes}").into(),
        };
        open(vm, this, &path, &static_str!("wb"), false, &Value::NULL)?;
        with_stream(vm, this, |stream| stream.is_temporary = true)
    }
}
