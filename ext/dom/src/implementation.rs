//! `DOMImplementation`.

use std::rc::Rc;

use phpr_engine::prelude::*;
use phpr_ext_libxml::builder::empty_document;
use phpr_ext_libxml::dtd::Dtd;
use phpr_ext_libxml::tree::ExternalId;

use crate::attributes::new_element;
use crate::exception::Refusal;
use crate::objects::{object_of, optional_node};

pub fn has_feature(feature: &Str, version: &Str) -> bool {
    matches!(
        (feature.to_lowercase().as_bytes(), version.as_bytes()),
        (b"xml", b"1.0" | b"2.0" | b"") | (b"core", b"1.0")
    )
}

pub struct DomImplementation;

#[php_class(name = "DOMImplementation")]
impl DomImplementation {
    fn has_feature(_this: &Object, feature: &Str, version: &Str) -> bool {
        has_feature(feature, version)
    }

    #[php(returns = "")]
    fn create_document_type(
        vm: &mut Vm,
        _this: &Object,
        qualified_name: &Str,
        #[default("")] public_id: &Str,
        #[default("")] system_id: &Str,
    ) -> Result<Object> {
        if qualified_name.is_empty() {
            return Err(vm.argument_error(1, "must not be empty"));
        }
        let given = |id: &Str| Some(id.clone()).filter(|id| !id.is_empty());
        let id = ExternalId { public: given(public_id), system: given(system_id) };
        object_of(vm, &Rc::new(Dtd { name: qualified_name.clone(), id, ..Dtd::default() }).into_node())
    }

    #[php(returns = "DOMDocument")]
    fn create_document(
        vm: &mut Vm,
        _this: &Object,
        namespace: Option<&Str>,
        #[default("")] qualified_name: &Str,
        #[ty("?DOMDocumentType")]
        #[default(null)]
        doctype: &Value,
    ) -> Result<Object> {
        let doctype = optional_node(vm, doctype)?;
        if doctype.as_ref().is_some_and(|doctype| doctype.document().is_some()) {
            return Err(Refusal::WrongDocument.throw(vm));
        }
        let root =
            (!qualified_name.is_empty()).then(|| new_element(&namespace.cloned().unwrap_or_default(), qualified_name));
        let (root, document) = (root.transpose().map_err(|refusal| refusal.throw(vm))?, empty_document(None));
        doctype.iter().chain(&root).for_each(|child| document.append(child));
        object_of(vm, &document)
    }
}
