//! A line so long that no close walk of the program finishes.

use telomare_base::Cancel;
use telomare_lower::Modules;
use telomare_report::{Analyzer, Tier};

const SEARCH_TREE: &str = r#"-- @caps safe
import Prelude
short = \s -> assert ($800 (\next l -> and (not ($127 left (left l))) (next (right l))) not s) "no"
insert = \key ->
  { id
  , \recur t -> if dMinus (left t) key
                then (left t, (recur (left (right t)), right (right t)))
                else (left t, (left (right t), recur (right (right t))))
  , \t -> (key, (0, 0))
  }
flatten = \tree ->
  { id, \recur t rest -> recur (left (right t)) (left t, recur (right (right t)) rest), \t rest -> rest } tree 0
main = \input -> let line : short = left input in (flatten (foldr insert 0 line), 1)
"#;

#[test]
fn the_quick_tier_bounds_the_turn_by_its_formula_and_says_why_it_bounds_no_call() {
    let modules = Modules::from_sources(&[("tree", SEARCH_TREE)]);
    let report = Analyzer::default().analyze(&modules, Tier::Quick, &Cancel::default()).unwrap();
    assert!(report.program.as_ref().unwrap().any.steps.known().is_some());
    let insert = report.functions.iter().find(|it| it.definition.name == "insert").unwrap();
    let called = insert.called.as_ref().unwrap();
    assert_eq!(called.cost.steps.reason(), Some("the program is too large to follow call by call"));
    assert_eq!(called.iterations, None);
}
