//! What a candidate list says beyond its ranks: chances, rates, fused probes, narrowing and pictures.

use hfr::hfr_data::Image;

use crate::harness::{Row, Scratch, rows, shared};

const SKETCHES: &str = "@faces/test/sketches";
const PROBE: &str = "@faces/test/sketches/person-0025.png";
const EYES: &str = "left_eye_x,left_eye_y,right_eye_x,right_eye_y";

fn search(here: &Scratch, arguments: &str) -> Vec<Row> {
    rows(&here.ok(&format!("search {arguments} --format csv")))
}

fn face(modality: &str, person: usize) -> String {
    shared(&format!("faces/test/{modality}/person-{person:04}.png")).display().to_string()
}

fn score(list: &[Row], subject: &str) -> f32 {
    list.iter().find(|row| row["subject"] == subject).unwrap()["score"].parse().unwrap()
}

/// The data of a page's pictures, in order.
fn pictures(page: &str) -> Vec<&str> {
    page.split("<img src=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect()
}

#[test]
fn mates_stand_out_and_strangers_seldom_do() {
    let here = Scratch::new();
    here.write("sift.toml", "[[branch]]\nfeatures.sift = {}\nmatcher.regional = {}");
    here.ok("train @faces --recipe sift.toml --output sift.hfr");
    here.ok("enroll gallery @faces/test/photos --model sift.hfr");
    here.ok("generate others --subjects 40 --seed 7");
    let standing_out = |probes: &str| {
        let first = search(&here, &format!("gallery {probes} --top 1"));
        let low = first.iter().filter(|row| row["stranger_chance"].parse::<f64>().unwrap() <= 0.1).count();
        let table = here.ok(&format!("search gallery {probes} --top 1"));
        assert_eq!(table.matches("Nobody stands out").count(), first.len() - low);
        low as f64 / first.len() as f64
    };
    let (mates, strangers) = (standing_out(SKETCHES), standing_out("others"));
    assert!(strangers <= 0.2 && mates >= 0.8, "{mates} {strangers}");
    let [short, long] = [1, 99].map(|top| search(&here, &format!("gallery {PROBE} --top {top}")));
    assert_eq!(short[0], long[0]);
}

#[test]
fn a_rate_or_chance_is_given_only_with_enough_strangers_to_go_by() {
    let here = Scratch::enrolled();
    let verify = format!("verify @model.hfr {PROBE} {}", face("photos", 25));
    let first = &search(&here, &format!("gallery {PROBE}"))[0];
    assert_eq!(first["subject"], "person-0025");
    let percent = (first["non_mate_rate"].parse::<f64>().unwrap() * 100.0) as f32;
    let rate = format!("non-mate rate: {} {percent}%", first["non_mate_rate_is"]);
    assert!(here.ok(&format!("{verify} --cohort gallery")).contains(&rate));
    assert!(!here.ok(&verify).contains('%'));

    here.ok("gallery remove gallery person-0039");
    assert!(!here.ok(&format!("{verify} --cohort gallery")).contains('%'));
    let first = &search(&here, &format!("gallery {PROBE}"))[0];
    assert!(first["non_mate_rate"].is_empty() && !first["stranger_chance"].is_empty());

    here.ok("train @faces/test --recipe @small.toml --output other.hfr");
    here.ok(&format!("enroll few {} {} --model other.hfr", face("photos", 25), face("photos", 26)));
    assert!(search(&here, &format!("few {PROBE}"))[0]["stranger_chance"].is_empty());
    here.fails(&format!("{verify} --cohort few"), "another model");
}

#[test]
fn rates_are_the_share_of_the_gallery_that_scores_as_high_whatever_the_probe() {
    let here = Scratch::enrolled();
    here.ok("generate others --subjects 4 --seed 7 --probes nir");
    here.write("nir.png", here.read("others/test/nir/person-0003.png"));
    for row in search(&here, &format!("gallery {PROBE} nir.png --aligned --top 20")) {
        let [rank, rate] = ["rank", "non_mate_rate"].map(|column| row[column].parse::<f64>().unwrap());
        // Twenty subjects give steps of a sixth.
        assert!((-0.11..0.19).contains(&(rate - rank / 20.0)), "{row:?}");
    }
}

#[test]
fn fused_probes_get_one_list_of_their_mean_scores() {
    let here = Scratch::enrolled();
    let [a, b, c] = [25, 26, 27].map(|person| face("sketches", person));
    let [of_a, of_b, fused] = [&a, &b, &format!("{a} {b} --fuse")]
        .map(|probes| search(&here, &format!("gallery {probes} --top 20")));
    assert!(fused.len() == 20 && fused[0]["probe"] == format!("{a} + {b}"));
    for row in &fused {
        let [first, second, both] = [&of_a, &of_b, &fused].map(|list| score(list, &row["subject"]));
        assert!((both - (first + second) / 2.0).abs() < 1e-3 * (1.0 + both.abs()));
    }

    here.write("cut.png", "not an image");
    here.write("cases.csv", format!("path,subject\ncut.png,x\n{a},x\n{c},y\n{b},x\n"));
    let run = here.run("search gallery cases.csv --fuse-by-subject --top 20 --format csv");
    assert!(run.status == Some(3) && run.log.contains("cut.png"), "{}", run.log);
    let lists = rows(&run.out);
    assert!(lists.len() == 40 && lists[..20] == fused && lists[20]["probe"] == c);
}

#[test]
fn a_narrowed_search_is_that_of_a_gallery_of_those_people_alone() {
    let here = Scratch::new();
    let manifest = |people: std::ops::RangeInclusive<usize>| {
        let age = |person| if person == 39 { String::new() } else { format!("{person}") };
        let line = |person| format!("{},{person},{}\n", face("photos", person), age(person));
        format!("path,subject,Age\n{}", String::from_iter(people.map(line)))
    };
    for (name, people) in [("all", 20..=39), ("some", 23..=34)] {
        here.write("list.csv", manifest(people));
        here.ok(&format!("enroll {name} list.csv --model @model.hfr --aligned"));
    }
    let narrowed = here.run(&format!("search all {PROBE} --where age=23..34 --top 99 --format csv"));
    assert_eq!(rows(&narrowed.out), search(&here, &format!("some {PROBE} --top 99")));
    assert!(narrowed.log.contains("lack of a value to test age=23..34: 1"), "{}", narrowed.log);
    here.fails(&format!("search all {PROBE} --where age=90.."), "none of the 20 subjects has age=90..");
    here.fails(&format!("search all {PROBE} --where height=2"), "age");
}

#[test]
fn the_page_shows_the_faces_that_were_scored_and_the_best_image_first() {
    let here = Scratch::new();
    for modality in ["photos", "sketches"] {
        let [left, right] = [30, 25].map(|person| Image::open(face(modality, person)).unwrap());
        let line = left.width() * left.channels();
        let lines = left.pixels().chunks(line).zip(right.pixels().chunks(line));
        let pixels = lines.flat_map(|(left, right)| [left, right].concat()).collect();
        Image::new(400, 250, left.channels(), pixels)
            .save(here.path(&format!("two-{modality}.png")))
            .unwrap();
    }
    let page = |name: &str, photo: &str, sketch: &str, eyes: &str| {
        let other = face("photos", 31);
        here.write(
            "photos.csv",
            format!("path,subject,{EYES}\n{other},ann,63,112,137,112\n{photo},ann,{eyes}\n"),
        );
        here.write("probe.csv", format!("path,subject,{EYES}\n{sketch},x,{eyes}\n"));
        here.ok(&format!("enroll {name} photos.csv --model @model.hfr"));
        assert!(search(&here, &format!("{name} probe.csv --html page.html"))[0]["path"].ends_with(photo));
        here.text("page.html")
    };
    let alone = page("alone", &face("photos", 25), &face("sketches", 25), "63,112,137,112");
    let in_company = page("company", "two-photos.png", "two-sketches.png", "263,112,337,112");
    assert_eq!(pictures(&alone).len(), 3);
    assert!(pictures(&alone) == pictures(&in_company));
}
