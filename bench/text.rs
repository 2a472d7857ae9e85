//! `cargo bench`: the functions that see every byte of what is sent. The text is this crate's own source.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use pi_debrief::evidence::failure::{Outcome, classify};
use pi_debrief::text::budget::Budget;
use pi_debrief::text::estimate::Estimator;
use pi_debrief::text::excerpt::excerpt;
use pi_debrief::text::pack::{Item, pack};
use pi_debrief::text::redact::redact;

const CODE: &str = include_str!("../src/reflect/material.rs");

fn measure<T>(criterion: &mut Criterion, name: &str, text: &str, work: impl Fn(&str) -> T) {
    let mut group = criterion.benchmark_group("text");
    group.throughput(Throughput::BytesDecimal(text.len() as u64));
    group.bench_function(name, |bencher| bencher.iter(|| work(black_box(text))));
}

fn text(criterion: &mut Criterion) {
    let code = CODE.repeat(10);
    let tokens = |count| Budget::tokens(Estimator::ByteClass, count);
    measure(criterion, "estimate", &code, |text| Estimator::ByteClass.tokens(text));
    measure(criterion, "excerpt", &code, |text| excerpt(text, tokens(2000)).len());
    let items: Vec<Item> = (0..10).map(|id| Item { heading: format!("[{id}]"), text: CODE }).collect();
    measure(criterion, "pack", &code, |_| pack(black_box(&items), tokens(8000)));
    measure(criterion, "redact", &code, redact);
}

fn failure_rules(criterion: &mut Criterion) {
    let log: String = (0..4000).map(|number| format!("test invoices::case_{number} ... ok\n")).collect();
    let judge = |is_error| {
        move |output: &str| classify(&Outcome { tool: "bash", command: Some("make test | tail"), output, is_error })
    };
    measure(criterion, "rules, passing", &log, judge(false));
    measure(criterion, "rules, failing", &(log + "error[E0425]: cannot find value `rate`\n"), judge(true));
}

criterion_group!(benches, text, failure_rules);
criterion_main!(benches);
