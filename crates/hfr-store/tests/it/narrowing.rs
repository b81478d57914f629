//! Searches narrowed by columns.

use hfr_store::{Condition, Details, Enrollment, Error, Gallery, Key, Matrix, NewImage, Selected};

use crate::{gallery_in, put, template};

fn conditions(texts: &[&str]) -> Vec<Condition> {
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

fn cells(cells: &[(&str, &str)]) -> Details {
    let columns = cells.iter().map(|&(column, text)| (column.into(), text.into())).collect();
    Details { columns, ..Details::default() }
}

fn ranked(gallery: &Gallery, top: usize, texts: &[&str]) -> Vec<(String, f32)> {
    let hits = gallery.search_where(&Matrix::from_rows([template(9999)]), top, &conditions(texts));
    hits.unwrap().remove(0).into_iter().map(|hit| (hit.subject.name, hit.score)).collect()
}

#[test]
fn a_narrowed_search_is_the_whole_search_less_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let mut gallery = gallery_in(folder.path());
    let row = |n: u64| {
        let details = cells(&[
            ("sex", ["F", "m", "x"][n as usize % 3]),
            ("age", &(n % 70).to_string()),
            ("id", &n.to_string()),
        ]);
        (n.to_string(), template(n), details)
    };
    let rows = Vec::from_iter((0..1500).map(row));
    let enrollments = rows.iter().map(|(subject, template, details)| Enrollment {
        image: NewImage { subject, path: "a.png", digest: Key::of(subject), template },
        details,
        replaces: &[],
    });
    Vec::from_iter(enrollments).chunks(400).for_each(|batch| drop(gallery.put(batch).unwrap()));
    gallery.remove(&Vec::from_iter((0..1500).step_by(7).map(|n| n.to_string()))).unwrap();
    gallery.check().unwrap();

    let everyone = ranked(&gallery, 1500, &[]);
    let check = |texts: &[&str], keeps: fn(u64) -> bool| {
        let kept = Vec::from_iter(everyone.iter().filter(|(name, _)| keeps(name.parse().unwrap())).cloned());
        assert_eq!(ranked(&gallery, 20, texts), kept[..kept.len().min(20)], "{texts:?}");
        let selected = gallery.count_where(&conditions(texts)).unwrap();
        assert_eq!(selected, Selected { subjects: kept.len(), lacking: 0 });
        assert_eq!(gallery.sample_where(30, &conditions(texts)).unwrap().rows(), kept.len().min(30));
    };
    check(&["Sex=f"], |n| n.is_multiple_of(3));
    check(&["sex=f", "sex=M", "age=20..35"], |n| n % 3 < 2 && (20..=35).contains(&(n % 70)));
    check(&["age=..3", "age=68.."], |n| !(4..68).contains(&(n % 70)));
    check(&["id=1499"], |n| n == 1499);
    check(&["id=1498"], |_| false);
}

#[test]
fn cells_are_compared_as_people_write_them() {
    let folder = tempfile::tempdir().unwrap();
    let mut gallery = gallery_in(folder.path());
    let rows: [(&str, &[(&str, &str)]); 5] = [
        ("ann", &[("town", "Ze\u{301}  Lin"), ("height", "1,75"), ("code", "007")]),
        ("bob", &[("town", "Oslo"), ("height", "1.8"), ("code", "7.0")]),
        ("bob", &[("town", "Bern"), ("height", "1.6")]),
        ("cat", &[("town", "Oslo"), ("height", "unknown")]),
        ("dan", &[]),
    ];
    for (seed, (subject, row)) in (0..).zip(rows) {
        put(&mut gallery, subject, seed, seed, &cells(row), &[]);
    }
    for (texts, names, lacking) in [
        (&["town=ZÉ lin"][..], "ann", 1),
        (&["height=1.7..1.75"], "ann", 2),
        (&["code=7"], "bob", 2),
        (&["code=007"], "ann", 2),
        (&["town=bern", "height=..1.7"], "bob", 1),
        (&["town=oslo", "height=..1.7"], "", 2),
    ] {
        assert_eq!(
            String::from_iter(ranked(&gallery, 9, texts).into_iter().map(|hit| hit.0)),
            names,
            "{texts:?}"
        );
        assert_eq!(gallery.count_where(&conditions(texts)).unwrap().lacking, lacking, "{texts:?}");
    }
    let unknown = gallery.count_where(&conditions(&["twon=oslo"])).unwrap_err();
    assert!(unknown.to_string().contains(r#"["code", "height", "town"]"#), "{unknown}");
    for text in ["sex", "=f", "sex=", "age>=20", "age==20", "age=old..", "age=30..20"] {
        assert!(matches!(text.parse::<Condition>(), Err(Error::BadCondition { .. })), "{text}");
    }
}
