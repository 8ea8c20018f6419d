//! How far the formulas of some algorithms are over the meter, on arguments that make them work hard.

use expect_test::expect;
use telomare_term::Data;

use crate::bench::Bench;
use crate::modules;

#[test]
fn formulas_stay_near_the_meter() {
    let bench = Bench::new(&modules(include_str!("algorithms/Workouts.tel")), || 0);
    let (number, zero) = (Data::number, Data::number(0));
    let list = Data::list([9; 12].map(number));
    let node = |one: &Data, other: &Data| Data::pair(&number(9), &Data::pair(one, other));
    let spine = (0..12).fold(zero.clone(), |tree, _| node(&tree, &zero));
    let chain = (0..12).fold(number(9), |tree, _| Data::pair(&number(9), &Data::list([tree])));
    let cases = [
        ("bubbleSort", vec![Data::list([9; 8].map(number))]),
        ("twoFilterSort", vec![Data::list([9; 8].map(number))]),
        ("pivotSort", vec![Data::list([9; 8].map(number))]),
        ("spanSort", vec![Data::list([9; 8].map(number))]),
        ("filterSort", vec![Data::list([9; 8].map(number))]),
        ("swappingSort", vec![Data::list([9; 8].map(number))]),
        ("rotatingTree", vec![Data::list([1, 2, 3, 4, 5, 6, 7, 8].map(number))]),
        ("halvingSort", vec![Data::list([9; 7].map(number))]),
        ("bottomUpSort", vec![Data::list([9; 7].map(number))]),
        ("bisect", vec![number(10), list.clone()]),
        ("heapSort", vec![Data::list([9; 8].map(number))]),
        ("countUp", vec![number(32)]),
        ("bitLength", vec![number(127)]),
        ("triangle", vec![number(24)]),
        ("readNumber", vec![Data::list([9; 2].map(number))]),
        ("product", vec![Data::list([2; 5].map(number))]),
        ("divisors", vec![number(6)]),
        ("breadthFirst", vec![spine.clone()]),
        ("before", vec![number(8), spine.clone()]),
        ("everyOther", vec![list.clone()]),
        ("sumTree", vec![spine.clone()]),
        ("inOrder", vec![spine]),
        ("fullTree", vec![number(7)]),
        ("unzip", vec![list.clone()]),
        ("intersect", vec![Data::list([9; 8].map(number)); 2]),
        ("crossProduct", vec![list.clone(); 2]),
        ("largest", vec![list.clone()]),
        ("relabel", vec![chain.clone()]),
        ("countLabels", vec![chain]),
        ("readTree", vec![list.clone()]),
        ("backwards", vec![list]),
        ("grid", vec![number(9), number(9)]),
        ("distinct", vec![Data::list((1..=12).rev().map(number))]),
        ("swapAll", vec![Data::list(vec![Data::pair(&zero, &zero); 12])]),
        ("commonDivisor", vec![number(16), number(1)]),
        ("dealSort", vec![Data::list([9; 7].map(number))]),
        ("carriedSort", vec![Data::list([9; 8].map(number))]),
        ("pickingSort", vec![Data::list([9; 8].map(number))]),
        ("pileSort", vec![Data::list([9; 7].map(number))]),
        ("splitSort", vec![Data::list([9; 7].map(number))]),
    ];
    let row = |(name, arguments): (&str, Vec<Data>)| {
        let target = (0..bench.targets.len()).find(|target| bench.name(*target) == name).expect(name);
        let trial = bench.check(target, &arguments, &mut fastrand::Rng::with_seed(0)).expect(name);
        let ratio = |bound: u64, measured: u64| bound as f64 / measured as f64;
        let (steps, cells) =
            (ratio(trial.steps, trial.measured.steps), ratio(trial.cells, trial.measured.cells));
        format!("{name:14} steps {steps:.2}  cells {cells:.2}\n")
    };
    expect![[r#"
        bubbleSort     steps 1.16  cells 1.19
        twoFilterSort  steps 1.14  cells 1.16
        pivotSort      steps 1.10  cells 1.28
        spanSort       steps 1.12  cells 1.12
        filterSort     steps 1.10  cells 1.12
        swappingSort   steps 1.18  cells 1.09
        rotatingTree   steps 1.67  cells 1.26
        halvingSort    steps 1.66  cells 1.50
        bottomUpSort   steps 1.90  cells 1.49
        bisect         steps 2.82  cells 1.93
        heapSort       steps 6.43  cells 1.62
        countUp        steps 1.85  cells 1.83
        bitLength      steps 1.13  cells 1.03
        triangle       steps 1.01  cells 1.01
        readNumber     steps 1.01  cells 1.23
        product        steps 1.34  cells 1.35
        divisors       steps 2.18  cells 1.42
        breadthFirst   steps 2.85  cells 1.46
        before         steps 2.06  cells 1.31
        everyOther     steps 1.08  cells 1.35
        sumTree        steps 4.91  cells 3.12
        inOrder        steps 1.01  cells 1.14
        fullTree       steps 1.00  cells 1.03
        unzip          steps 1.00  cells 1.12
        intersect      steps 1.03  cells 1.09
        crossProduct   steps 1.01  cells 1.09
        largest        steps 1.12  cells 1.08
        relabel        steps 1.16  cells 1.21
        countLabels    steps 1.16  cells 1.29
        readTree       steps 1.01  cells 2.59
        backwards      steps 1.01  cells 1.30
        grid           steps 1.10  cells 1.12
        distinct       steps 1.07  cells 1.17
        swapAll        steps 1.04  cells 1.03
        commonDivisor  steps 1.41  cells 1.29
        dealSort       steps 1.71  cells 1.30
        carriedSort    steps 1.18  cells 1.19
        pickingSort    steps 1.10  cells 1.11
        pileSort       steps 2.32  cells 1.39
        splitSort      steps 1.93  cells 1.51
    "#]]
    .assert_eq(&cases.map(row).concat());
}
