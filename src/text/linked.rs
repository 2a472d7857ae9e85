//! Joins items that have a key in common, even through other items.

use std::hash::Hash;

use foldhash::HashMap;

/// Takes the keys of each item. Gives for each item the position of one that stands for its group.
pub(crate) fn linked<Key: Hash + Eq>(
    items: impl IntoIterator<Item = impl IntoIterator<Item = Key>>,
) -> Vec<usize> {
    let mut parents = Vec::new();
    let mut first_with: HashMap<Key, usize> = HashMap::default();
    for (position, keys) in items.into_iter().enumerate() {
        parents.push(position);
        for key in keys {
            let own = root(&mut parents, position);
            parents[own] = root(&mut parents, *first_with.entry(key).or_insert(position));
        }
    }
    (0..parents.len()).map(|position| root(&mut parents, position)).collect()
}

fn root(parents: &mut [usize], mut at: usize) -> usize {
    while parents[at] != at {
        parents[at] = parents[parents[at]];
        at = parents[at];
    }
    at
}
