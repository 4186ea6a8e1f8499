//! Composer's autoload rules, read from the constant arrays of the class that it generates.

use hashbrown::HashMap;
use phpr_engine::bytecode::{ClassDecl, Initializer};
use phpr_engine::value::{Array, Value};

pub const RULES_CLASS_PREFIX: &[u8] = b"Composer\\Autoload\\ComposerStaticInit";

struct Prefix {
    namespace: Vec<u8>,
    directories: Vec<Vec<u8>>,
}

pub struct Rules {
    /// Loaded at once.
    pub files: Vec<Vec<u8>>,
    class_map: HashMap<Vec<u8>, Vec<u8>>,
    /// Each list is in the order in which Composer tries it.
    psr4: Vec<Prefix>,
    psr0: Vec<Prefix>,
}

fn text(value: &Value) -> Option<Vec<u8>> {
    value.as_str().map(|text| text.to_vec())
}

fn texts(array: &Array) -> Vec<Vec<u8>> {
    array.values().filter_map(text).collect()
}

fn prefixes(table: &Array) -> impl Iterator<Item = Prefix> {
    table.iter().filter_map(|(namespace, directories)| {
        Some(Prefix { namespace: text(&namespace.to_value())?, directories: texts(directories.as_array()?) })
    })
}

fn with_slashes(name: &[u8], separator: u8) -> Vec<u8> {
    name.iter().map(|&byte| if byte == separator { b'/' } else { byte }).collect()
}

impl Rules {
    pub fn of(class: &ClassDecl) -> Rules {
        let table = |name: &str| {
            let property = class.properties.iter().find(|property| property.name == name);
            match property.and_then(|property| property.default.as_ref()) {
                Some(Initializer::Value(value)) => value.as_array().cloned().unwrap_or_default(),
                _ => Array::new(),
            }
        };
        let fallback = |name| Prefix { namespace: Vec::new(), directories: texts(&table(name)) };
        let mut psr4: Vec<_> = prefixes(&table("prefixDirsPsr4")).chain([fallback("fallbackDirsPsr4")]).collect();
        psr4.sort_by_key(|prefix| std::cmp::Reverse(prefix.namespace.len()));
        let (by_initial, class_map) = (table("prefixesPsr0"), table("classMap"));
        let psr0 = by_initial.values().filter_map(Value::as_array).flat_map(prefixes);
        Rules {
            files: texts(&table("files")),
            class_map: class_map.iter().filter_map(|(name, path)| text(&name.to_value()).zip(text(path))).collect(),
            psr4,
            psr0: psr0.chain([fallback("fallbackDirsPsr0")]).collect(),
        }
    }

    /// The paths that Composer tries for a class, in order.
    pub fn candidates(&self, class: &[u8]) -> Vec<Vec<u8>> {
        if let Some(path) = self.class_map.get(class) {
            return vec![path.clone()];
        }
        let (namespace, name) = class.split_at(memchr::memrchr(b'\\', class).map_or(0, |last| last + 1));
        let psr0_stem = [with_slashes(namespace, b'\\'), with_slashes(name, b'_')].concat();
        let mut paths = Vec::new();
        let mut try_under = |prefix: &Prefix, stem: &[u8]| {
            paths.extend(prefix.directories.iter().map(|directory| [directory, &b"/"[..], stem, b".php"].concat()));
        };
        let applies = |prefix: &&Prefix| class.starts_with(&prefix.namespace);
        for prefix in self.psr4.iter().filter(applies) {
            try_under(prefix, &with_slashes(&class[prefix.namespace.len()..], b'\\'));
        }
        self.psr0.iter().filter(applies).for_each(|prefix| try_under(prefix, &psr0_stem));
        paths
    }
}
