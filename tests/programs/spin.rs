//! Spins in iterators that are inlined.
#[inline(never)]
fn total(values: &[u64]) -> u64 {
    values.iter().map(|value| value % (value / 3 + 7)).fold(0, |a, b| a ^ b)
}

fn main() {
    let mut values: Vec<u64> = (0..100_000).collect();
    let start = std::time::Instant::now();
    while start.elapsed().as_millis() < 300 {
        values[0] += total(&values) % 2;
    }
    std::process::exit((values[0] == u64::MAX) as i32);
}
