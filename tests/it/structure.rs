//! Imports go one way. The order is that of the table in `docs/code.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each module's path, and the paths that its code names.
type Imports = BTreeMap<Vec<String>, Vec<Vec<String>>>;

fn collect(folder: &Path, module: &[String], imports: &mut Imports) {
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = if name == "mod" {
            module.to_vec()
        } else {
            [module, &[name]].concat()
        };
        if path.is_dir() {
            collect(&path, &own, imports);
        } else {
            let text = std::fs::read_to_string(&path).unwrap();
            imports.insert(
                own.clone(),
                named_in(text.split("#[cfg(test)]\nmod tests").next().unwrap(), &own),
            );
        }
    }
}

fn named_in(code: &str, module: &[String]) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    for (root, start) in [
        ("crate::", &[][..]),
        ("super::", &module[..module.len() - 1]),
    ] {
        for rest in code.split(root).skip(1) {
            let stem = rest
                .split(|c: char| !c.is_alphanumeric() && !"_:".contains(c))
                .next()
                .unwrap();
            let group = rest[stem.len()..]
                .strip_prefix('{')
                .map_or("", |group| group.split('}').next().unwrap());
            let path = |last: &str| {
                start
                    .iter()
                    .cloned()
                    .chain(
                        format!("{stem}{}", last.trim())
                            .split("::")
                            .map(str::to_owned),
                    )
                    .collect()
            };
            paths.extend(group.split(',').map(path));
        }
    }
    paths
}

fn imports() -> Imports {
    let mut imports = Imports::new();
    collect(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("src"),
        &[],
        &mut imports,
    );
    imports.retain(|module, _| {
        !["lib", "main", "properties"].contains(&module[0].as_str())
            && module.last().unwrap() != "against_real_programs"
    });
    imports
}

#[test]
fn each_module_imports_only_from_those_above_it() {
    let table = include_str!("../../docs/code.md")
        .split("\n\n")
        .find(|block| block.starts_with("| In `src/`"))
        .unwrap();
    let cells = table
        .lines()
        .skip(2)
        .map(|row| row.split('|').nth(1).unwrap());
    let order: Vec<_> = cells
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .map(|name| name.trim_end_matches('/'))
        .collect();
    let place = |name: &str| {
        order
            .iter()
            .position(|own| *own == name)
            .unwrap_or_else(|| panic!("`{name}` is no module of the table"))
    };
    for (module, paths) in imports() {
        for path in paths {
            assert!(
                place(&path[0]) <= place(&module[0]),
                "{module:?} imports {path:?}"
            );
        }
    }
}

#[test]
fn no_siblings_import_each_other_in_a_circle() {
    let (imports, mut edges) = (imports(), BTreeSet::new());
    for (module, path) in imports
        .iter()
        .flat_map(|(module, paths)| paths.iter().map(move |path| (module, path)))
    {
        let shared = module
            .iter()
            .zip(path)
            .take_while(|(left, right)| left == right)
            .count();
        if shared < module.len().min(path.len()) && imports.contains_key(&path[..=shared]) {
            edges.insert((module[..=shared].join("::"), path[..=shared].join("::")));
        }
    }
    assert!(edges.len() > 100);
    // An edge into a module that imports nothing more is part of no circle.
    while let Some(edge) = edges
        .iter()
        .find(|(_, to)| edges.iter().all(|(from, _)| from != to))
        .cloned()
    {
        edges.remove(&edge);
    }
    assert_eq!(edges, BTreeSet::new());
}
