//! Handing the parser's events to a script's handlers, and to the list that `xml_parse_into_struct` makes.

use phpr_engine::prelude::*;
use phpr_ext_libxml::dtd::Dtd;
use phpr_ext_libxml::errors::Level;
use phpr_ext_libxml::options::{LIBXML_PARSEHUGE, Options};
use phpr_ext_libxml::parse::{Event, Name, StartTag};
use phpr_ext_libxml::write::write_declaration;

use crate::state::{Handler, State, with_state};
use crate::structure::Structure;

const XML_ERROR_EXTERNAL_ENTITY_HANDLING: i64 = 21;

struct Dispatch<'a> {
    object: &'a Object,
    structure: Option<&'a mut Structure>,
}

fn written(name: &Name) -> Str {
    name.namespace.as_ref().map_or(name.local.clone(), |namespace| namespace.qualify(&name.local))
}

impl State {
    fn spelled(&self, name: &Name) -> Str {
        let full = match (&name.namespace, &self.separator) {
            (Some(namespace), Some(separator)) => Str::concat(&[&namespace.uri, separator, &name.local]),
            _ => name.local.clone(),
        };
        self.encoded(if self.folds_case { full.to_ascii_uppercase().into() } else { full })
    }

    fn tag_name(&self, name: &Name) -> Str {
        let full = self.spelled(name);
        full.slice(self.skipped_bytes.min(full.len())..full.len())
    }
}

impl Dispatch<'_> {
    fn state<T>(&self, vm: &mut Vm, action: impl FnOnce(&mut State) -> T) -> Result<T> {
        with_state(vm, self.object, action)
    }

    fn has(&self, handler: Handler) -> bool {
        self.object.native::<State>().is_some_and(|state| state.handlers[handler as usize].is_some())
    }

    /// `None` if there is no such handler.
    fn call(&self, vm: &mut Vm, handler: Handler, arguments: &[Value]) -> Result<Option<Value>> {
        let callable = self.state(vm, |state| Some(state.handlers[handler as usize].as_ref()?.0.clone()))?;
        callable.map(|callable| vm.call(&callable, &[&[self.object.into()], arguments].concat())).transpose()
    }

    /// What is absent is `false`.
    fn call_with_texts(&self, vm: &mut Vm, handler: Handler, texts: &[Option<Str>]) -> Result<Option<Value>> {
        let encode = |state: &mut State| {
            Vec::from_iter(
                texts.iter().map(|text| text.clone().map_or(Value::FALSE, |text| state.encoded(text).into())),
            )
        };
        let arguments = self.state(vm, encode)?;
        self.call(vm, handler, &arguments)
    }

    fn call_default(&self, vm: &mut Vm, text: impl Into<Str>) -> Result {
        self.call_with_texts(vm, Handler::Default, &[Some(text.into())]).map(drop)
    }

    fn takes_elements(&self) -> bool {
        self.structure.is_some() || self.has(Handler::Start) || self.has(Handler::End)
    }

    fn start(&mut self, vm: &mut Vm, tag: &StartTag) -> Result {
        for namespace in &tag.declarations {
            let prefix = Some(namespace.prefix.clone()).filter(|prefix| !prefix.is_empty());
            self.call_with_texts(vm, Handler::StartNamespace, &[prefix, Some(namespace.uri.clone())])?;
        }
        if !self.takes_elements() {
            let mut markup = StrBuf::new();
            write!(markup, "<{}", written(&tag.name));
            tag.declarations.iter().for_each(|namespace| write_declaration(&mut markup, namespace));
            tag.attributes
                .iter()
                .for_each(|attribute| write!(markup, " {}=\"{}\"", written(&attribute.name), attribute.value));
            markup.push(b'>');
            return self.call_default(vm, markup);
        }
        let (name, attributes) = self.state(vm, |state| {
            let mut attributes = Array::new();
            tag.attributes
                .iter()
                .for_each(|it| attributes.set(&state.spelled(&it.name), state.encoded(it.value.clone())));
            (state.tag_name(&tag.name), attributes)
        })?;
        self.call(vm, Handler::Start, &[name.clone().into(), attributes.clone().into()])?;
        self.structure.iter_mut().for_each(|structure| structure.open(&name, &attributes));
        Ok(())
    }

    fn text(&mut self, vm: &mut Vm, text: &str) -> Result {
        if self.structure.is_none() && !self.has(Handler::Text) {
            return self.call_default(vm, text);
        }
        let (text, skips_blanks) = self.state(vm, |state| (state.encoded(text.into()), state.skips_blanks))?;
        self.call(vm, Handler::Text, &[text.clone().into()])?;
        self.structure.iter_mut().for_each(|structure| structure.text(&text, skips_blanks));
        Ok(())
    }

    fn doctype(&self, vm: &mut Vm, dtd: &Dtd) -> Result {
        for (name, id) in &dtd.notations {
            self.call_with_texts(
                vm,
                Handler::Notation,
                &[Some(name.clone()), None, id.system.clone(), id.public.clone()],
            )?;
        }
        for entity in dtd.entities_in_order().filter(|entity| entity.notation.is_some()).cloned() {
            self.call_with_texts(
                vm,
                Handler::UnparsedEntity,
                &[Some(entity.name), None, entity.id.system, entity.id.public, entity.notation],
            )?;
        }
        Ok(())
    }

    fn entity(&self, vm: &mut Vm, name: &str) -> Result {
        let id = self.state(vm, |state| {
            Some(state.dtd.as_ref()?.entities.get(name)?.1.id.clone()).filter(|id| id.system.is_some())
        })?;
        if let Some(id) = id {
            let answer = self.call_with_texts(
                vm,
                Handler::ExternalEntity,
                &[Some(name.into()), Some(Str::empty()), id.system, id.public],
            )?;
            if answer.is_some_and(|answer| vm.to_int(&answer) == 0) {
                self.state(vm, |state| state.error = XML_ERROR_EXTERNAL_ENTITY_HANDLING)?;
            }
        } else if self.has(Handler::Default) {
            self.state(vm, |state| state.hidden_depth = 1)?;
            self.call_default(vm, format!("&{name};"))?;
        }
        Ok(())
    }

    fn take(&mut self, vm: &mut Vm, event: Event<'_>) -> Result {
        let is_hidden = self.state(vm, |state| state.hidden_depth > 0)?;
        match event {
            Event::Fault(fault) => {
                let (code, level) = (fault.code as i64, fault.level);
                fault.report(vm, phpr_ext_libxml::errors::Style::Silent);
                self.state(vm, |state| {
                    if level == Level::Fatal {
                        state.error = code
                    }
                })
            }
            Event::EntityStart(_) if is_hidden => self.state(vm, |state| state.hidden_depth += 1),
            Event::EntityEnd if is_hidden => self.state(vm, |state| state.hidden_depth -= 1),
            _ if is_hidden => Ok(()),
            Event::EntityStart(name) => self.entity(vm, name),
            Event::Start(tag) => self.start(vm, &tag),
            Event::End(name) if !self.takes_elements() => self.call_default(vm, format!("</{}>", written(&name))),
            Event::End(name) => {
                let name = self.state(vm, |state| state.tag_name(&name))?;
                self.call(vm, Handler::End, &[name.into()])?;
                self.structure.iter_mut().for_each(|structure| structure.close());
                Ok(())
            }
            Event::Text(text, _) => {
                // libxml2 hands over the ASCII at the start of a run by itself.
                let (ascii, rest) = text.split_at(text.bytes().take_while(u8::is_ascii).count());
                [ascii, rest].into_iter().filter(|part| !part.is_empty()).try_for_each(|part| self.text(vm, part))
            }
            Event::Section(text) => self.text(vm, text),
            Event::Character(character) => self.text(vm, character.encode_utf8(&mut [0; 4])),
            Event::Comment(text) => self.call_default(vm, format!("<!--{text}-->")),
            Event::Instruction(target, data) if !self.has(Handler::Instruction) => {
                self.call_default(vm, format!("<?{target} {data}?>"))
            }
            Event::Instruction(target, data) => self
                .call_with_texts(
                    vm,
                    Handler::Instruction,
                    &[Some(target.into()), (!data.is_empty()).then(|| data.into())],
                )
                .map(drop),
            Event::Doctype(dtd) => {
                self.state(vm, |state| state.dtd = Some(dtd.clone()))?;
                self.doctype(vm, &dtd)
            }
            Event::Declaration { .. } | Event::EntityEnd => Ok(()),
        }
    }
}

/// 1 if all is well so far, and 0 otherwise.
pub fn parse(
    vm: &mut Vm,
    object: &Object,
    data: &[u8],
    is_last: bool,
    structure: Option<&mut Structure>,
) -> Result<i64> {
    let (parser, is_huge) = with_state(vm, object, |state| (state.parser.take(), state.is_huge))?;
    let mut parser = parser.ok_or_else(|| vm.error("Parser must not be called recursively"))?;
    parser.options = Options::default().with(LIBXML_PARSEHUGE, is_huge);
    let mut dispatch = Dispatch { object, structure };
    // What is thrown stays pending, and stops the parser.
    let outcome = parser.feed(vm, data, is_last, &mut |vm, event, position| {
        let is_due = |state: &mut State| {
            (state.error == 0 || matches!(event, Event::Fault(_))).then(|| state.position = position)
        };
        if matches!(with_state(vm, object, is_due), Ok(Some(()))) {
            _ = dispatch.take(vm, event);
        }
    });
    let is_sound = with_state(vm, object, |state| {
        if state.error == 0 {
            state.position = parser.position();
        }
        state.parser = Some(parser);
        state.error == 0
    });
    outcome.and(is_sound).map(i64::from)
}
