use expect_test::expect;

use crate::{Bound, Estimate, Factor, Measure, PathStep, Sum, rounded_figure};

fn atom(measure: Measure, of: &str) -> Sum {
    Sum::atom(Factor::new(measure, of))
}

#[test]
fn bounds_read_as_a_person_writes_them() {
    let (a, b) = (atom(Measure::Value, "a"), atom(Measure::Value, "b"));
    let length = atom(Measure::Length, "l");
    let element = Sum::atom(Factor { path: vec![PathStep::Element], ..Factor::new(Measure::Value, "l") });
    let bounds = [
        Bound::constant(0),
        Bound::of_input(1, 20_905),
        Bound::of_input(2, 7).max(&Bound::constant(1_000_001)),
        (&length * &(atom(Measure::Steps, "f") + 141) + 308).into(),
        (&(&a * &b) * &b * 157 + &(b * 562) + 394).into(),
        (&length * &element * 9 + &atom(Measure::Cells, "f") + &atom(Measure::Result, "f")).into(),
    ];
    expect![[r#"
        0
        |input| + 20,905
        max(2·|input| + 7, 1,000,001)
        length(l)·(steps(f) + 141) + 308
        157·a·b² + 562·b + 394
        9·length(l)·value(l.*) + cells(f) + result(f)"#]]
    .assert_eq(&bounds.map(|bound| bound.to_string()).join("\n"));
}

#[test]
fn short_figures_round_up() {
    let figures = [9_999, 10_000, 20_905, 392_001, 999_001, 1_230_001, u64::MAX - 1];
    expect!["9,999 10k 21k 393k 1M 1.24M 18.5e18"].assert_eq(&figures.map(rounded_figure).join(" "));
    assert_eq!(Bound::of_input(2, 392_001).short(), "2·|input| + 393k");
}

#[test]
fn json_lists_the_sums() {
    let json = |estimate: Estimate| serde_json::to_string(&estimate).unwrap();
    expect![[r#"{"text":"|input| + 4,301","max":[{"constant":4301,"terms":[{"coefficient":1,"factors":[{"measure":"size","of":"input","path":""}]}]}]}"#]]
        .assert_eq(&json(Bound::of_input(1, 4301).into()));
    expect![[r#"{"unknown":"why"}"#]].assert_eq(&json(Estimate::unknown("why")));
}

#[test]
fn a_covered_sum_is_dropped() {
    assert_eq!(
        Bound::of_input(1, 5).max(&Bound::of_input(2, 5)).max(&Bound::constant(3)),
        Bound::of_input(2, 5)
    );
}

#[test]
fn an_overflow_is_unknown() {
    let huge = Bound::of_input(1 << 40, 1);
    assert_eq!(huge.evaluate(|_| 1 << 40), None);
    assert_eq!(Estimate::from(&huge * &huge).reason(), Some("the figure is too large to count"));
    assert_eq!(Estimate::from(Bound::constant(u64::MAX - 1) + 7).known(), None);
}

#[test]
fn arithmetic_never_loses_height() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let sizes = [(); 4].map(|()| random.u64(..9));
        let at = |bound: &Bound<usize>| bound.evaluate(|atom| sizes[*atom]).unwrap();
        let [a, b] = [(); 2].map(|()| {
            let mut bound = Bound::default();
            for _ in 0..random.usize(..9) {
                let mut sum = Sum::from(random.u64(..20));
                sum.add_term(random.u64(..5), (0..random.usize(..3)).map(|_| random.usize(..4)));
                let least = at(&bound).max(at(&sum.clone().into()));
                bound.include(sum);
                assert!(at(&bound) >= least && bound.sums().len() <= 4);
            }
            bound
        });
        assert!(at(&(&a + &b)) >= at(&a) + at(&b));
        assert!(at(&(&a * &b)) >= at(&a) * at(&b));
        assert!(at(&a.joined().into()) >= at(&a));
        let composed = a.substitute(|_| Ok::<_, ()>(b.clone())).unwrap();
        assert!(at(&composed) >= a.evaluate(|_| at(&b)).unwrap());
    }
}
