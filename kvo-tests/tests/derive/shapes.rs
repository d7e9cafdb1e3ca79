//! Structs of unusual size, contents or place.

use crate::heard;
use kvo_core::prelude::*;
use kvo_tests::Log;

#[test]
fn a_struct_may_have_no_fields() {
    #[derive(Observable)]
    struct Unit;

    #[derive(Observable)]
    struct Empty {}

    assert_eq!(UnitRef::new(Unit).class().keys(), [""; 0]);
    assert_eq!(EmptyRef::new(Empty {}).class().keys(), [""; 0]);
    assert_ne!(UnitRef::new(Unit), UnitRef::new(Unit));
}

macro_rules! wide {
    ($($field:ident)*) => {
        #[derive(Clone, Default, Observable)]
        struct Wide { $($field: u32,)* }
    };
}

wide! {
    f0 f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14 f15 f16 f17 f18 f19
    f20 f21 f22 f23 f24 f25 f26 f27 f28 f29 f30 f31 f32 f33 f34 f35 f36 f37 f38 f39
    f40 f41 f42 f43 f44 f45 f46 f47 f48 f49 f50 f51 f52 f53 f54 f55 f56 f57 f58 f59
    f60 f61 f62 f63 f64 f65 f66 f67 f68 f69 f70 f71 f72 f73 f74 f75 f76 f77 f78 f79
    f80 f81 f82 f83 f84 f85 f86 f87 f88 f89 f90 f91 f92 f93 f94 f95 f96 f97 f98 f99
    f100 f101 f102 f103 f104 f105 f106 f107 f108 f109 f110 f111 f112 f113 f114 f115 f116 f117 f118 f119
    f120 f121 f122 f123 f124 f125 f126 f127 f128 f129 f130 f131 f132 f133 f134 f135 f136 f137 f138 f139
    f140 f141 f142 f143 f144 f145 f146 f147 f148 f149 f150 f151 f152 f153 f154 f155 f156 f157 f158 f159
    f160 f161 f162 f163 f164 f165 f166 f167 f168 f169 f170 f171 f172 f173 f174 f175 f176 f177 f178 f179
    f180 f181 f182 f183 f184 f185 f186 f187 f188 f189 f190 f191 f192 f193 f194 f195 f196 f197 f198 f199
}

#[test]
fn each_of_two_hundred_fields_is_a_key_of_its_own() {
    let wide = WideRef::new(Wide::default());
    assert_eq!(wide.class().keys(), Vec::from_iter((0..200).map(|index| format!("f{index}"))));

    // These share their low bits with the observed key.
    let last = heard(&wide, key_path!(Wide.f199), || {
        wide.set_f7(1);
        wide.set_f71(2);
        wide.set_f135(3);
        wide.set_f199(4);
    });
    assert_eq!(last, [4]);

    let log = Log::new();
    let sink = log.clone();
    let _watch = wide.observe_any_key(move |_, key| sink.push(key));
    wide.update(|wide| (wide.f0, wide.f64, wide.f199) = (1, 1, 1)).unwrap();
    assert_eq!(log.take(), ["f0", "f64", "f199"]);
}

#[test]
fn a_field_that_is_not_clone_still_notifies() {
    #[derive(Observable)]
    struct Job {
        run: Box<dyn Fn(u32) -> u32 + Send + Sync>,
    }

    let job = JobRef::new(Job { run: Box::new(|n| n) });
    let log = Log::new();
    let sink = log.clone();
    let _watch = job.add_observer(key_path!(Job.run), Options::empty(), move |job, _| {
        sink.push(job.with_run(|run| run(10)));
    });
    job.set_run(Box::new(|n| n + 1));
    job.update_run(|run| *run = Box::new(|n| n * 2));
    assert_eq!(log.take(), [11, 20]);
}

#[test]
fn a_field_that_is_not_partial_eq_always_notifies() {
    #[derive(Clone)]
    struct Token(u8);

    #[derive(Observable)]
    struct Session {
        token: Token,
    }

    let session = SessionRef::new(Session { token: Token(1) });
    let tokens = heard(&session, key_path!(Session.token), || {
        session.set_token(Token(1));
        session.assign(Session { token: Token(1) }).unwrap();
    });
    assert_eq!(Vec::from_iter(tokens.iter().map(|token| token.0)), [1, 1]);
}

#[test]
fn any_static_type_can_be_a_field() {
    type Lines = Vec<String>;

    #[derive(Observable)]
    #[repr(C, align(128))]
    struct Assorted {
        nothing: (),
        pair: (u8, &'static str),
        trim: for<'a> fn(&'a str) -> &'a str,
        lines: Lines,
    }

    let all = AssortedRef::new(Assorted { nothing: (), pair: (1, "a"), trim: str::trim, lines: Vec::new() });
    assert_eq!(heard(&all, key_path!(Assorted.nothing), || all.set_nothing(())), [()]);
    assert_eq!(heard(&all, key_path!(Assorted.pair), || all.update_pair(|pair| pair.0 = 2)), [(2, "a")]);
    assert_eq!(heard(&all, key_path!(Assorted.lines), || all.lines_mut().push("b".into())), [["b"]]);
    assert_eq!(all.trim()(" c "), "c");
    assert!(all.read(|all| std::ptr::from_ref(all).is_aligned()));
}

#[test]
fn every_primitive_can_be_a_field() {
    macro_rules! primitives {
        ($($type:ident)*) => {
            #[derive(Default, Observable)]
            struct Primitives { $($type: $type,)* }

            let all = PrimitivesRef::new(Primitives::default());
            $(assert_eq!(all.value_for_key_path(stringify!($type)).unwrap(), Value::from(all.$type()));)*
        };
    }
    primitives!(bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
}

#[test]
fn a_field_under_opposite_cfgs_is_whichever_is_compiled() {
    #[derive(Observable)]
    struct Build {
        #[cfg(test)]
        first: u8,
        #[cfg(not(test))]
        first: Missing,
        #[cfg(not(test))]
        #[observable(no_such_option)]
        second: Missing,
        #[cfg(test)]
        #[cfg_attr(test, observable(distinct))]
        second: char,
    }

    let build = BuildRef::new(Build { first: 1, second: 'a' });
    assert_eq!(build.class().keys(), ["first", "second"]);
    assert_eq!(heard(&build, key_path!(Build.first), || build.set_first(2)), [2]);
    assert_eq!(
        heard(&build, key_path!(Build.second), || "abb".chars().for_each(|c| build.set_second(c))),
        ['b']
    );
}

#[test]
fn a_struct_with_drop_is_dropped_once_with_its_last_handle() {
    #[derive(Observable)]
    struct File {
        name: String,
        #[observable(skip)]
        closed: Log<String>,
    }

    impl Drop for File {
        fn drop(&mut self) {
            self.closed.push(self.name.clone());
        }
    }

    let closed = Log::new();
    let file = FileRef::new(File { name: "a".into(), closed: closed.clone() });
    assert_eq!(heard(&file, key_path!(File.name), || file.set_name("b".into())), ["b"]);
    let other = file.clone();
    drop(file);
    assert_eq!(closed.take(), [""; 0]);
    drop(other);
    assert_eq!(closed.take(), ["b"]);
}

#[test]
fn structs_may_hold_each_other() {
    #[derive(Observable)]
    struct Team {
        name: &'static str,
        lead: Option<MemberRef>,
    }

    #[derive(Observable)]
    struct Member {
        team: WeakRef<TeamRef>,
    }

    let team = TeamRef::new(Team { name: "red", lead: None });
    let names = heard(&team, key_path!(Team.lead.team.name), || {
        team.set_lead(Some(MemberRef::new(Member { team: team.downgrade() })));
        team.set_name("blue");
    });
    assert_eq!(names, [Some("red"), Some("blue")]);
}

#[test]
fn a_path_may_have_twenty_links() {
    #[derive(Observable)]
    struct Link {
        n: u32,
        to: Option<LinkRef>,
    }

    let end = LinkRef::new(Link { n: 1, to: None });
    let start = (0..20).fold(end.clone(), |to, _| LinkRef::new(Link { n: 0, to: Some(to) }));
    let path = key_path!(Link.to.to.to.to.to.to.to.to.to.to.to.to.to.to.to.to.to.to.to.to.n);
    let values = heard(&start, path, || {
        start.set(path, 2).unwrap();
        start.set_to(None);
    });
    assert_eq!((values, end.n()), (vec![Some(2), None], 2));
}

#[test]
fn a_handle_is_one_pointer_that_compares_by_identity() {
    #[derive(Observable)]
    struct Cell {
        n: u8,
    }

    let (one, twin) = (CellRef::new(Cell { n: 1 }), CellRef::new(Cell { n: 1 }));
    let hash = |cell: &CellRef| {
        std::hash::BuildHasher::hash_one(
            &std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::new(),
            cell,
        )
    };
    assert_eq!((one == one.clone(), one == twin), (true, false));
    assert_eq!((hash(&one) == hash(&one.clone()), hash(&one) == hash(&twin)), (true, false));
    assert_eq!(size_of::<Option<CellRef>>(), size_of::<usize>());
}
