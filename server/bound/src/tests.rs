use std::sync::Arc;

use expect_test::expect;

use crate::{
    Bound, Coefficient, Each, Estimate, Factor, Growth, Measure, Operation, PathStep, Quantity, Sum,
    rounded_figure,
};

fn measured(measure: Measure, of: &str) -> Quantity {
    Factor::new(measure, of).into()
}

fn computed(operation: Operation, first: &Quantity, second: u64) -> Quantity {
    Quantity::Computed(operation, Arc::new([Sum::atom(first.clone()), second.into()]))
}

fn bound(terms: &[(u64, &[&Quantity])]) -> Bound {
    let mut sum = Sum::default();
    terms.iter().for_each(|(coefficient, factors)| {
        sum.add_term((*coefficient).into(), factors.iter().copied().cloned())
    });
    sum.into()
}

fn total_of_labels() -> Quantity {
    let follows = [vec![PathStep::Right, PathStep::Left], vec![PathStep::Right, PathStep::Right]];
    measured(
        Measure::Total(
            follows.into(),
            Arc::new(Each { path: vec![PathStep::Left], measure: Measure::Value }),
        ),
        "t",
    )
}

#[test]
fn bounds_read_as_a_person_writes_them() {
    let (a, b, length) =
        (&measured(Measure::Value, "a"), &measured(Measure::Value, "b"), &measured(Measure::Length, "l"));
    let element = &Factor { path: vec![PathStep::Element], ..Factor::new(Measure::Value, "l") }.into();
    let [steps, cells, result] =
        &[Measure::Steps, Measure::Cells, Measure::Result].map(|it| measured(it, "f"));
    let bounds = [
        Bound::constant(0),
        Bound::of_input(1, 20_905),
        Bound::of_input(2, 7).max(&Bound::constant(1_000_001)),
        bound(&[(1, &[length, steps]), (141, &[length]), (308, &[])]),
        bound(&[(157, &[a, b, b]), (562, &[b]), (394, &[])]),
        bound(&[(9, &[length, element]), (1, &[cells]), (1, &[result])]),
        bound(&[
            (3, &[a, &computed(Operation::Digits, a, 10)]),
            (2, &[&computed(Operation::Geometric, b, 2)]),
        ]),
        bound(&[(1, &[&total_of_labels()]), (5, &[&computed(Operation::Minus, a, 48)])]),
    ];
    expect![[r#"
        0
        |input| + 20,905
        max(2·|input| + 7, 1,000,001)
        length(l)·(steps(f) + 141) + 308
        157·a·b² + 562·b + 394
        9·length(l)·value(l.*) + cells(f) + result(f)
        2·(2^b − 1) + 3·a·digits(a)
        Σvalue(t.*) + 5·(a ∸ 48)"#]]
    .assert_eq(&bounds.each_ref().map(Bound::to_string).join("\n"));
    expect!["constant linear linear linear cubic quadratic exponential quadratic"]
        .assert_eq(&bounds.map(|bound| Growth::of(&bound).to_string()).join(" "));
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
    assert_eq!(
        Estimate::from(Bound::from(huge.joined() * (1 << 40))).reason(),
        Some("the figure is too large to count")
    );
    assert_eq!(Estimate::from(Bound::constant(u64::MAX - 1) + 7).known(), None);
}

#[test]
fn fractions_and_operations_are_written_and_evaluated() {
    let mut sum = Sum::default();
    sum.add_term(Coefficient::at_least(1, 3), [computed(Operation::Max, &total_of_labels(), 2)]);
    expect![[r#"{"constant":0,"terms":[{"coefficient":0.334,"factors":[{"function":"max","arguments":[{"constant":0,"terms":[{"coefficient":1,"factors":[{"measure":"total","of":"t","path":"","follows":["rl","rr"],"each":{"measure":"value","path":"l"}}]}]},{"constant":2,"terms":[]}]}]}]}"#]]
        .assert_eq(&serde_json::to_string(&sum).unwrap());
    assert_eq!([0, 30].map(|size| sum.evaluate(|_| size)), [Some(1), Some(11)]);
    let at = |operation, second, size| {
        Sum::atom(computed(operation, &measured(Measure::Value, "n"), second)).evaluate(|_| size)
    };
    assert_eq!([0, 9, 10].map(|n| at(Operation::Digits, 10, n)), [Some(0), Some(1), Some(2)]);
    assert_eq!([0, 4, 99].map(|n| at(Operation::Geometric, 3, n)), [Some(0), Some(40), None]);
    assert_eq!([3, 9].map(|n| at(Operation::Minus, 5, n)), [Some(0), Some(4)]);
}

#[test]
fn arithmetic_never_loses_height() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let sizes = [(); 4].map(|()| random.u64(..9));
        let at = |bound: &Bound| bound.evaluate(|factor| sizes[factor.of.len()]).unwrap();
        let [a, b] = [(); 2].map(|()| {
            let mut bound = Bound::default();
            for _ in 0..random.usize(..9) {
                let mut sum = Sum::from(random.u64(..20));
                let coefficient = random.u64(..5).into();
                sum.add_term(
                    coefficient,
                    (0..random.usize(..3)).map(|_| measured(Measure::Value, &"xxx"[random.usize(..4)..])),
                );
                let least = at(&bound).max(at(&sum.clone().into()));
                bound.include(sum);
                assert!(at(&bound) >= least && bound.sums().len() <= 4);
            }
            bound
        });
        assert!(at(&(&a + &b)) >= at(&a) + at(&b));
        assert!(at(&a.joined().into()) >= at(&a));
    }
}

#[test]
fn a_count_of_zeros_is_a_difference_in_json_and_adds_no_growth() {
    let each = Each { path: vec![PathStep::Left], measure: Measure::Zero };
    let zeros = measured(Measure::Total([vec![PathStep::Right]].into(), each.into()), "l");
    let found = bound(&[(9, &[&zeros, &measured(Measure::Zero, "b"), &measured(Measure::Length, "l")])]);
    assert_eq!(Growth::of(&found), Growth::CONSTANT);
    expect![[r#"{"text":"9·[b = 0]·length(l)·Σ[l.* = 0]","max":[{"constant":0,"terms":[{"coefficient":9,"factors":[{"function":"minus","arguments":[{"constant":1,"terms":[]},{"constant":0,"terms":[{"coefficient":1,"factors":[{"measure":"value","of":"b","path":""}]}]}]},{"measure":"length","of":"l","path":""},{"function":"minus","arguments":[{"constant":0,"terms":[{"coefficient":1,"factors":[{"measure":"total","of":"l","path":"","follows":["r"],"each":{"measure":"nodes","path":"","follows":[]}}]}]},{"constant":0,"terms":[{"coefficient":1,"factors":[{"measure":"total","of":"l","path":"","follows":["r"],"each":{"measure":"nodes","path":"l","follows":[]}}]}]}]}]}]}]}"#]].assert_eq(&serde_json::to_string(&found).unwrap());
}

#[test]
fn a_root_is_half_a_degree_and_is_rounded_up_to_a_power_in_json() {
    let number = measured(Measure::Value, "n");
    let found = bound(&[(2, &[&number, &computed(Operation::Root, &number, 2)])]);
    assert_eq!((Growth::of(&found).order().as_str(), found.evaluate(|_| 24)), ("n·√n", Some(192)));
    expect![[r#"{"text":"2·n·√n","max":[{"constant":0,"terms":[{"coefficient":2,"factors":[{"measure":"value","of":"n","path":""},{"function":"geometric","arguments":[{"constant":0,"terms":[{"coefficient":1,"factors":[{"function":"digits","arguments":[{"constant":0,"terms":[{"coefficient":1,"factors":[{"measure":"value","of":"n","path":""}]}]},{"constant":4,"terms":[]}]}]}]},{"constant":2,"terms":[]}]}]}]}]}"#]].assert_eq(&serde_json::to_string(&found).unwrap());
}

#[test]
fn no_letter_is_a_name_in_a_pattern() {
    let zeros = ["(w, h)", "(x, y)"].map(|pattern| measured(Measure::Zero, pattern));
    let legend = crate::Legend::of([&bound(&[(1, &[&zeros[0]]), (1, &[&zeros[1]])])]);
    assert_eq!(Vec::from_iter(legend.definitions()), ["z = [(w, h) = 0]", "z2 = [(x, y) = 0]"]);
}
