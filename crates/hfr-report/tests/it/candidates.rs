use hfr_eval::{NonMateRate, StrangerChance};
use hfr_report::{Candidate, CandidateLists, Picture, Search};

use crate::{AWKWARD, assert_inert, flat};

fn lists(name: &str) -> CandidateLists {
    let candidate = |subject: &str, score| Candidate {
        subject: subject.into(),
        path: format!("{subject}.png"),
        score,
        image: Some(flat(4, 5, 90)),
        ..Candidate::default()
    };
    let first = Candidate {
        stranger_chance: Some(StrangerChance::new(0.0312)),
        non_mate_rate: Some(NonMateRate::Below(1.0 / 88.0)),
        other_images: vec![Picture::new(flat(4, 5, 60), name)],
        ..candidate(name, 2.5)
    };
    let candidates = vec![first, candidate("007", -0.25)];
    let searches = vec![
        Search { probe: name.into(), image: Some(flat(4, 5, 200)), candidates, ..Search::default() },
        Search {
            probe: "blank.png".into(),
            failure: Some(format!("no face in {name}")),
            ..Search::default()
        },
    ];
    let (warnings, provenance) = (vec![format!("lacks {name}")], vec![("gallery".into(), name.into())]);
    CandidateLists { searches, subjects: 351, warnings, provenance }
}

#[test]
fn csv_leaves_ordinary_cells_alone() {
    let expected = "probe,rank,subject,path,score,non_mate_rate,non_mate_rate_is,stranger_chance\n\
                    Zoë-1,1,Zoë-1,Zoë-1.png,2.5,0.012,below,0.032\n\
                    Zoë-1,2,007,007.png,-0.25,,,\n";
    assert_eq!(lists("Zoë-1").csv(), expected);
    assert!(lists("@SUM(1)").csv().contains("'@SUM(1),1,'@SUM(1),'@SUM(1).png,2.5"));
}

#[test]
fn json_keeps_names_exact_and_reports_failures() {
    let json: serde_json::Value = serde_json::from_str(&lists(AWKWARD).json()).unwrap();
    let first = &json[0]["candidates"][0];
    assert!(first["rank"] == 1 && first["subject"] == AWKWARD && first["non_mate_rate"] == 0.012);
    assert!(first["stranger_chance"] == 0.032 && json[0]["candidates"][1]["stranger_chance"].is_null());
    assert!(json[0]["error"].is_null() && json[1]["error"].is_string());
}

#[test]
fn people_are_told_to_examine_and_never_of_a_match() {
    let lists = lists(AWKWARD);
    for text in [lists.table().replace("<i>", ""), lists.html()] {
        assert_inert(&text);
        assert!(
            ["for a person to examine", "below 1.2%", "no face in"].iter().all(|words| text.contains(words))
        );
    }
    for text in [lists.table(), lists.html(), lists.csv(), lists.json()] {
        assert!(!text.to_lowercase().contains("match"));
    }
}

#[test]
fn a_list_begins_with_whether_anybody_stands_out() {
    for (chance, subjects, verdict, reason) in [
        (Some(0.1), 351, "ann stands out.", "best of 351 strangers would score as high is about 10%."),
        (Some(0.101), 351, "Nobody stands out.", "about 11%."),
        (None, 3, "not known whether anybody stands out.", "this search had 3."),
        (None, 351, "not known whether anybody stands out.", "scores are equal."),
    ] {
        let mut lists = CandidateLists { subjects, ..lists("ann") };
        lists.searches[0].candidates[0].stranger_chance = chance.map(StrangerChance::new);
        for text in [lists.table(), lists.html()] {
            let (head, _) = text.split_once("2.500").unwrap();
            assert!(head.contains(verdict) && head.contains(reason), "{head}");
        }
    }
}

#[test]
fn fused_probes_are_all_named_and_shown() {
    let mut lists = lists("a.png");
    let pictures = lists.html().matches("<img").count();
    lists.searches[0].other_probes.push(Picture::new(flat(4, 5, 30), "b.png"));
    for text in [lists.table(), lists.html(), lists.csv(), lists.json()] {
        assert!(text.contains("a.png + b.png"));
    }
    assert_eq!(lists.html().matches("<img").count(), pictures + 1);
    let json: serde_json::Value = serde_json::from_str(&lists.json()).unwrap();
    assert_eq!(json[0]["probes"], serde_json::json!(["a.png", "b.png"]));
}

#[test]
fn the_page_shows_warnings_and_counts_the_images_that_it_leaves_out() {
    let mut lists = lists("ann");
    lists.searches[0].candidates[0].other_images = vec![Picture::new(flat(4, 5, 60), "more.png"); 9];
    let page = lists.html();
    assert_eq!(page.matches("alt=\"more.png\"").count(), 6);
    assert!(page.contains("6 of 9") && page.contains("lacks ann") && lists.json().contains("lacks ann"));
}
