//! Writes of several keys, through hooks, and of collections.

use crate::harness::*;
use kvo_core::prelude::*;

#[derive(Observable, Default)]
struct Shelf {
    items: Vec<u32>,
}

#[test]
fn a_computed_key_never_shows_half_an_update() {
    outcomes(&["0>0 0>2", "0>2", "0>2 2>2"], || {
        let (pair, log) = (pair(0), Log::default());
        let _watch = pair.add_observer(key_path!(Pair.sum), both(), log.changes());
        let raise = |pair: &mut Pair| (pair.x, pair.y) = (1, 1);
        race(&[&|| pair.update_x(|_| {}), &|| pair.update(raise).unwrap()]);
        log.text()
    });
}

#[test]
fn updates_stay_atomic_while_a_hook_comes_and_goes() {
    outcomes(&["0>1 1>2 2>3"], || {
        let pair = pair(0);
        let log = watch_x(&pair, Options::empty());
        let hooked = || {
            let _hook = pair.hook(key_path!(Pair.x), |_, x, next| next(x));
            pair.update_x(|x| *x += 1);
        };
        race(&[&hooked, &|| pair.update_x(|x| *x += 1), &|| pair.update(|pair| pair.x += 1).unwrap()]);
        log.text()
    });
}

#[test]
fn a_mirror_that_starts_during_edits_follows_them() {
    for earlier in [Options::empty(), Options::PRIOR] {
        let allowed = &["[] [1] [1, 2]", "[] [2] [2, 1]", "[1] [1, 2]", "[2] [2, 1]", "[1, 2]", "[2, 1]"];
        outcomes(allowed, move || {
            let (shelf, log) = (ShelfRef::new(Shelf::default()), Log::default());
            let _earlier = shelf.add_observer(key_path!(Shelf.items), earlier, |_, _| {});
            let mirror = || {
                let (mut items, log) = (Vec::new(), log.clone());
                let follow = shelf.observe_edits(key_path!(Shelf.items), move |_, edit| {
                    edit.apply_to(&mut items);
                    log.push(format!("{items:?}"));
                });
                follow.detach();
            };
            race(&[&mirror, &|| shelf.items_mut().push(1), &|| batch(|| shelf.items_mut().push(2))]);
            assert!(log.text().ends_with(&format!("{:?}", shelf.items())));
            log.text()
        });
    }
}

#[test]
fn a_path_follows_a_silent_rewire_that_races_a_leaf_write() {
    outcomes(&["10>11 11>12", "11>12"], || {
        let (root, new, log) = (root(&pair(0)), pair(10), Log::default());
        let _watch = root.add_observer(key_path!(Root.pair.x), both(), log.changes());
        race(&[&|| root.write_silently(|root| root.pair = new.clone()), &|| new.set_x(11)]);
        new.set_x(12);
        log.text()
    });
}
