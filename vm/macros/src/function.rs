//! Functions and methods.
//!
//! A handler checks one tag for each argument and calls the Rust function. When a check fails, shared code in the
//! engine makes coerced copies of the arguments, or throws, and runs the handler again on the copies.

use proc_macro2::{Group, Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, FnArg, Pat, Result, Signature, Token, Visibility};

use crate::options::{Options, modifiers, optional};
use crate::param::Param;
use crate::types::{Return, shape};

/// A `fn` item whose body is left as tokens, which keeps expansion quick.
pub struct Function {
    pub attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: Signature,
    body: Option<Group>,
}

impl Parse for Function {
    fn parse(input: ParseStream) -> Result<Self> {
        let (attributes, visibility, signature) = (Attribute::parse_outer(input)?, input.parse()?, input.parse()?);
        let body = if input.parse::<Option<Token![;]>>()?.is_some() { None } else { Some(input.parse()?) };
        Ok(Self { attributes, visibility, signature, body })
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        if let Self { attributes, visibility, signature, body: Some(body) } = self {
            // PHP decides how many parameters a built-in has.
            tokens.extend(quote!(#(#attributes)* #[allow(clippy::too_many_arguments)] #visibility #signature #body));
        }
    }
}

/// The class that a method belongs to.
pub struct Owner<'a> {
    pub rust_type: &'a syn::Type,
    pub has_firm_returns: bool,
}

fn camel_case(name: &str) -> String {
    let words = name.trim_start_matches('_');
    let mut camel = name[..name.len() - words.len()].to_string();
    for (index, word) in words.split('_').enumerate() {
        let mut letters = word.chars();
        camel.extend(letters.next().map(|first| if index == 0 { first } else { first.to_ascii_uppercase() }));
        camel.extend(letters);
    }
    camel
}

/// Where one argument of the Rust function comes from.
enum Input {
    Vm,
    Frame,
    This,
    Param(usize),
}

impl Function {
    fn inputs(&mut self, is_method: bool) -> Result<(Vec<Input>, Vec<Param>)> {
        let (mut inputs, mut params) = (Vec::new(), Vec::new());
        for input in &mut self.signature.inputs {
            let FnArg::Typed(input) = input else { return Err(Error::new_spanned(input, "use `this: &Object`")) };
            let Pat::Ident(pattern) = &*input.pat else { return Err(Error::new_spanned(input, "needs a name")) };
            let name = pattern.ident.unraw().to_string().trim_matches('_').to_string();
            inputs.push(match shape(&input.ty).0.as_str() {
                "Vm" => Input::Vm,
                "Frame" => Input::Frame,
                _ if name == "this" => Input::This,
                _ => {
                    params.push(Param::parse(input, if is_method { camel_case(&name) } else { name })?);
                    Input::Param(params.len() - 1)
                }
            });
        }
        let required = params.iter().rposition(Param::is_required).unwrap_or(0);
        params[..required].iter_mut().for_each(Param::require);
        Ok((inputs, params))
    }

    /// A `BuiltinFunction` expression. Removes the attributes of the parameters.
    pub fn descriptor(&mut self, mut options: Options, owner: Option<&Owner>) -> Result<TokenStream> {
        let ident = self.signature.ident.clone();
        let written = ident.unraw().to_string().trim_end_matches('_').to_string();
        let derived = if owner.is_some() && written != "__set_state" { camel_case(&written) } else { written };
        let name = options.text("name")?.unwrap_or(derived);
        let untyped = matches!(name.as_str(), "__construct" | "__destruct").then(String::new);
        let returns = Return::of(&self.signature.output, options.text("returns")?.or(untyped))?;
        let (inputs, params) = self.inputs(owner.is_some())?;
        let handler = match owner.map(|owner| owner.rust_type) {
            _ if self.body.is_none() => quote!(phpr_engine::builtin::abstract_method),
            Some(class) => handler(quote!(<#class>::#ident), &inputs, &params, &returns),
            None => handler(quote!(self::#ident), &inputs, &params, &returns),
        };
        let is_static = owner.is_some()
            && self.signature.ident != "__construct"
            && !inputs.iter().any(|input| matches!(input, Input::This));
        let is_final = options.flag("final");
        let modifiers = modifiers(&[("STATIC", is_static), ("ABSTRACT", self.body.is_none()), ("FINAL", is_final)]);
        let is_firm = options.flag("firm_return") || is_final || name == "__toString";
        let tentative = owner.is_some_and(|owner| !owner.has_firm_returns) && !is_firm;
        let deprecation = optional(options.take("deprecated").map(deprecation).transpose()?);
        let no_discard = options.take("no_discard").unwrap_or_else(|| quote!(None));
        let (visibility, pure, return_type) = (options.visibility(), options.flag("pure"), returns.php);
        let params = params.iter().map(Param::descriptor);
        options.finish()?;
        Ok(quote!(phpr_engine::builtin::BuiltinFunction {
            name: #name, handler: #handler, params: &[#(#params),*], return_type: #return_type,
            tentative_return: #tentative, visibility: #visibility, modifiers: #modifiers, pure: #pure,
            deprecation: #deprecation, no_discard: #no_discard,
        }))
    }
}

fn deprecation(tokens: TokenStream) -> Result<TokenStream> {
    let mut options = Options::parse(tokens)?;
    let (since, message) = (optional(options.text("since")?), optional(options.text("message")?));
    options.finish()?;
    Ok(quote!(phpr_engine::builtin::Deprecation { since: #since, message: #message }))
}

fn handler(callee: TokenStream, inputs: &[Input], params: &[Param], returns: &Return) -> TokenStream {
    let steps: Vec<_> = params.iter().enumerate().map(|(index, param)| param.extraction(index)).collect();
    let arguments = inputs.iter().map(|input| match input {
        Input::Vm => quote!(vm),
        Input::Frame => quote!(frame),
        Input::This => quote!(this),
        Input::Param(index) => steps[*index].argument.clone(),
    });
    let result = returns.convert(quote!(#callee(#(#arguments),*)));
    let count = params.len();
    let arity = match params.last().is_some_and(Param::is_variadic) {
        true if inputs.iter().any(|input| matches!(input, Input::Frame)) => None,
        true => Some(quote!(phpr_engine::builtin::extract::has_no_unknown_names(frame))),
        false => Some(quote!(args.len() <= #count)),
    };
    let this = inputs.iter().find(|input| matches!(input, Input::This));
    let this = this.map(|_| quote!(let Some(this) = frame.this_object()));
    let conditions = arity.iter().chain(&this).chain(steps.iter().map(|step| &step.condition));
    let (preludes, resolutions) = (steps.iter().map(|step| &step.prelude), steps.iter().map(|step| &step.resolution));
    quote!({
        #[allow(clippy::all)]
        #[cfg_attr(not(target_os = "none"), inline(always))]
        fn __run(
            vm: &mut phpr_engine::Vm, frame: &phpr_engine::Frame, args: &[phpr_engine::value::Value],
        ) -> phpr_engine::Result<phpr_engine::value::Value> {
            #(#preludes)*
            if #(#conditions)&&* {
                #(#resolutions)*
                return #result;
            }
            phpr_engine::builtin::coerce_and_run(vm, frame)
        }
        #[inline(never)]
        extern "C" fn __entry(vm: &mut phpr_engine::Vm, frame: &phpr_engine::Frame) -> phpr_engine::value::Value {
            phpr_engine::builtin::run_as_builtin(vm, frame, __run)
        }
        __entry
    })
}

/// The static that holds a function's descriptor.
pub fn static_name(function: &Ident) -> Ident {
    format_ident!("__php_{}", function.unraw(), span = function.span())
}

pub fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let mut function: Function = syn::parse2(item)?;
    let descriptor = function.descriptor(Options::parse(options)?, None)?;
    let name = static_name(&function.signature.ident);
    Ok(quote! {
        #function
        #[doc(hidden)]
        #[allow(non_upper_case_globals)]
        pub(crate) static #name: phpr_engine::builtin::BuiltinFunction = #descriptor;
    })
}
