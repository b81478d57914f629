//! Training says how well it went, and names what looks wrong in its set.

use hfr::pipeline::Training;
use hfr::{FaceSet, Model, Runtime};
use hfr_data::Look;

use crate::{FUSED, REGIONAL, face, faces, recipe};

fn train(set: &FaceSet, text: &str) -> Model {
    Training::on(set).fit(&Runtime::default(), &recipe(text)).unwrap()
}

#[test]
fn swapped_sketches_are_named_with_their_true_subjects() {
    let swapped = |subject| match subject {
        3 => 9,
        9 => 3,
        other => other,
    };
    for text in [FUSED, REGIONAL] {
        let model = train(&faces(0..60, swapped), text);
        let (review, rank1) = (model.review().unwrap(), model.held_out_rank1().unwrap());
        assert!(rank1.rate > 0.7 && !rank1.is_near_chance() && (rank1.probes, rank1.subjects) == (60, 12));
        let named = |subject: &str| review.mismatches.iter().any(|mismatch| mismatch.subject == subject);
        assert!(named("person-0003") && named("person-0009") && review.mismatches.len() <= 5, "{review:?}");
        assert!(
            review.mismatches.iter().any(|mismatch| mismatch.looks_like.as_deref() == Some("person-0009"))
        );
    }
}

#[test]
fn sketches_numbered_off_by_one_give_chance() {
    let model = train(&faces(0..40, |subject| subject + 1), REGIONAL);
    assert!(model.held_out_rank1().unwrap().is_near_chance());
    assert!(model.review().unwrap().mismatches.len() >= 25);
}

#[test]
fn one_person_under_two_names_is_named() {
    let mut set = faces(0..60, |subject| subject);
    (set.probes[50], set.references[50]) = (face(7, 50, Look::Sketch), face(7, 50, Look::Photo));
    let look_alikes = train(&set, REGIONAL).review().unwrap().look_alikes.clone();
    assert!(
        look_alikes.contains(&["person-0007".into(), "person-0050".into()]) && look_alikes.len() <= 2,
        "{look_alikes:?}"
    );
}
