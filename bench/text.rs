//! `cargo bench --features harness`: the functions that see every byte of what is sent. The text is
//! this crate's own source.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use pi_debrief::harness::bench::{apply_rules, estimate, excerpt, pack, redact};

const CODE: &str = include_str!("../src/reflect/material.rs");

fn measure<T>(criterion: &mut Criterion, name: &str, text: &str, work: impl Fn(&str) -> T) {
    let mut group = criterion.benchmark_group("text");
    group.throughput(Throughput::BytesDecimal(text.len() as u64));
    group.bench_function(name, |bencher| bencher.iter(|| work(black_box(text))));
}

fn text(criterion: &mut Criterion) {
    let code = CODE.repeat(10);
    measure(criterion, "estimate", &code, estimate);
    measure(criterion, "excerpt", &code, |text| excerpt(text, 2000));
    let items = vec![CODE.to_owned(); 10];
    measure(criterion, "pack", &code, |_| pack(black_box(&items), 8000));
    measure(criterion, "redact", &code, redact);
}

fn failure_rules(criterion: &mut Criterion) {
    let log: String =
        (0..4000).map(|number| format!("test invoices::case_{number} ... ok\n")).collect();
    let judge = |output: &str| apply_rules("make test | tail", output);
    measure(criterion, "rules, passing", &log, judge);
    measure(
        criterion,
        "rules, failing",
        &(log + "error[E0425]: cannot find value `rate`\n"),
        judge,
    );
}

criterion_group!(benches, text, failure_rules);
criterion_main!(benches);
