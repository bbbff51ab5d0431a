//! The templates, and the assembly of a shader from what each says that it needs and provides.

use std::collections::HashSet;
use std::sync::LazyLock;

use crate::Error;

macro_rules! library {
    ($($folder:ident: $($file:ident)+,)+) => {
        [$($((
            concat!(stringify!($folder), "/", stringify!($file)),
            include_str!(concat!("../../templates/wgsl/", stringify!($folder), "/", stringify!($file), ".wgsl")),
        )),+),+]
    };
}

static LIBRARY: LazyLock<Vec<Fragment>> = LazyLock::new(|| {
    let files = library! {
        buffer: absent alias element read_only table writable writable_halves,
        carry: ballots counts plain restarting run_starts,
        entry: params shared wave,
        function: baseline hooks lanes match memory rake rake_shared rake_wave wave wave_all wave_masked workgroup
            workgroup_reduce workgroup_scan,
        group: column_scan slots teams thread_shared thread_wave wave width workgroup workgroup_shared
            workgroup_wave,
        harness: elements match second_reduce second_scan wave wave_all wave_masked workgroup,
        kernel: blelloch columns ends even_share expand hillis_steele histogram measure multipass ordered parts
            reduce select short_reduce single_pass totals,
        keys: order radix range,
        lookback: chained flags flat prefix tickets tile_state window_flat window_shared window_wave,
        operator: hooks init wide,
        parts: bits columns equality flags keys offsets one_row restarts rows,
        sink: buckets counts every_result packed_counts part_totals result runs selected starts unique,
        sort: alike_shared alike_wave atomic buffers digits entries histogram long_parts multipass onesweep rounds
            short split step store sure sweep teams verdict whole,
        source: candidates element keys order runs single values,
        tile: column count exchange finish finish_direct finish_stripes load_direct load_striped map_blocks
            map_stripes part_ends scan shape store_direct store_striped transpose,
        top: filter lists merge short,
        window: merge offsets rows runs short whole,
    };
    files.map(|(name, text)| Fragment::parse(name, text)).into()
});

/// A fragment is a template, or some declarations that the compiler writes.
#[derive(Clone, Debug)]
pub struct Fragment {
    pub name: String,
    pub needs: Vec<String>,
    pub provides: Vec<String>,
    pub text: String,
}

impl Fragment {
    /// The text starts with lines of `//! needs:` and `//! provides:`, each with some names.
    pub fn parse(name: &str, text: &str) -> Self {
        let header = text.lines().map_while(|line| line.strip_prefix("//! "));
        let listed = |label| {
            header
                .clone()
                .filter_map(|line| line.strip_prefix(label))
                .flat_map(str::split_whitespace)
                .map(String::from)
                .collect()
        };
        Self { name: name.into(), needs: listed("needs:"), provides: listed("provides:"), text: text.into() }
    }

    /// Makes a fragment that provides one name.
    pub fn declaring(name: &str, needs: &[&str], text: String) -> Self {
        Self {
            name: name.into(),
            needs: needs.iter().map(|&need| need.into()).collect(),
            provides: vec![name.into()],
            text: text + "\n",
        }
    }
}

pub fn template(name: &str) -> &'static Fragment {
    LIBRARY.iter().find(|template| template.name == name).unwrap_or_else(|| panic!("there is no template `{name}`"))
}

/// Joins the fragments that give the `wanted` names, and all that those need. A name comes from one of `offered`, or
/// else from the only template that has it. `given` are in the module already.
pub fn assemble(wanted: &[&str], offered: &[&Fragment], given: &[&Fragment]) -> Result<String, Error> {
    let mut provided: HashSet<&str> = given.iter().flat_map(|it| &it.provides).map(String::as_str).collect();
    let mut needs: Vec<_> = wanted.iter().map(|&name| (name, "the plan")).collect();
    let mut text = String::new();
    loop {
        needs.retain(|(name, _)| !provided.contains(name));
        // One of several templates that have a name may yet come in for another.
        let Some(next) = needs.iter().find_map(|(name, _)| provider(name, offered)) else { break };
        provided.extend(next.provides.iter().map(String::as_str));
        needs.extend(next.needs.iter().map(|name| (name.as_str(), next.name.as_str())));
        text += &next.text;
    }
    match needs.first() {
        Some((name, user)) => {
            Err(Error::Internal { message: format!("{user} needs `{name}`, and no one template provides it") })
        }
        None => Ok(text),
    }
}

fn provider<'a>(name: &str, offered: &[&'a Fragment]) -> Option<&'a Fragment> {
    let has_it = |fragment: &&Fragment| fragment.provides.iter().any(|provided| provided == name);
    let mut templates = LIBRARY.iter().filter(has_it);
    offered.iter().copied().find(has_it).or_else(|| templates.next().filter(|_| templates.next().is_none()))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};

    use super::*;
    use crate::lower::prefix::declared_name;

    #[test]
    fn every_header_lists_what_its_template_uses_and_declares() {
        for Fragment { name, needs, provides, text } in LIBRARY.iter() {
            let declared: BTreeSet<_> = text.lines().filter_map(declared_name).collect();
            // A text that starts with a struct would be taken for nothing but that struct.
            let text = &format!(";{text}");
            let spans = crate::syntax::identifiers(text);
            let is_local = |span: &&std::ops::Range<usize>| {
                text[span.end..].starts_with(':')
                    || ["let ", "var ", "@builtin("].iter().any(|it| text[..span.start].ends_with(it))
            };
            let locals: BTreeSet<_> = spans.iter().filter(is_local).map(|span| &text[span.clone()]).collect();
            let is_free = |word: &&str| {
                !(declared.contains(word)
                    || locals.contains(word)
                    || RESERVED.contains(word)
                    || BUILTIN_IDENTIFIERS.contains(word)
                    || *word == "_")
            };
            let free: BTreeSet<_> = spans.iter().map(|span| &text[span.clone()]).filter(is_free).collect();
            assert_eq!(needs.iter().map(String::as_str).collect::<BTreeSet<_>>(), free, "{name}");
            assert!(!provides.is_empty() && provides.iter().all(|it| declared.contains(it.as_str())), "{name}");
        }
    }

    #[test]
    fn every_file_is_in_the_library() {
        let folders = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/templates/wgsl")).unwrap();
        assert_eq!(
            folders.map(|folder| folder.unwrap().path().read_dir().unwrap().count()).sum::<usize>(),
            LIBRARY.len()
        );
    }

    #[test]
    fn a_name_that_no_one_template_provides_is_an_error() {
        let error = assemble(&["placed"], &[], &[]).unwrap_err().to_string();
        assert!(error.contains("source/order needs `REVERSE`"), "{error}");
        assert!(
            assemble(&["Thread"], &[], &[]).is_err()
                && assemble(&["Thread"], &[template("group/thread_wave")], &[]).is_ok()
        );
    }
}
