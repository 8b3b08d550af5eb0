// Something small for rustc to compile while it is profiled.
use std::collections::BTreeMap;
fn main() {
    let mut counts = BTreeMap::new();
    for word in std::env::args().flat_map(|a| a.split(' ').map(String::from).collect::<Vec<_>>()) {
        *counts.entry(word).or_insert(0u32) += 1;
    }
    println!("{:?}", counts);
}
