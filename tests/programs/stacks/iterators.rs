// The work lies under a chain of iterator adapters, all of which are inlined.
#[inline(never)]
fn mix(mut x: u64) -> u64 {
    for _ in 0..1000 {
        x = x.wrapping_mul(x).wrapping_add(1);
    }
    x
}

#[inline(never)]
fn total(count: u64) -> u64 {
    (0..count).filter(|n| n % 3 != 0).map(mix).fold(0, |a, b| a ^ b)
}

fn main() {
    println!("{}", total(200_000 * std::env::args().count() as u64));
}
