//! The curves and the worst misses of compared methods.

use hfr_eval::{Strangers, mean_curve};
use hfr_report::{Figure, Picture, PictureGrid, Plot};

use super::{ComparedMethod, Comparison};
use crate::Result;
use crate::pipeline::{Face, Test};

const MISSES_SHOWN: usize = 6;
const LAST_CMC_RANK: usize = 50;

impl Comparison<'_> {
    pub(super) fn worst_misses(&self, method: &ComparedMethod) -> Option<Figure> {
        let (test, table) = (self.tests.first()?, method.scores.first()?);
        let gallery = test.gallery();
        let picture =
            |face: Option<&Face>, caption| Picture { image: face.map(|face| (*face.image).clone()), caption };
        let reference = |scored: Option<hfr_eval::Scored>| {
            let Some(scored) = scored else { return picture(None, "no face found".into()) };
            let subject = &table.references()[scored.reference].subject;
            picture(
                gallery.iter().find(|face| face.subject() == subject),
                format!("{subject}: {:.3}", scored.score),
            )
        };
        let row = |miss: hfr_eval::Miss| {
            let probe = &table.probes()[miss.probe];
            let face = test.faces.probes.iter().find(|face| Test::label(&face.entry).key == probe.key);
            let place = miss.rank.map_or("not ranked".into(), |rank| format!("rank {rank}"));
            vec![
                picture(face, format!("{}: {place}", probe.subject)),
                reference(miss.mate),
                reference(miss.top),
            ]
        };
        let rows: Vec<_> = table.worst_misses(MISSES_SHOWN).into_iter().map(row).collect();
        let title = format!("The worst misses of {} on the first split", method.name);
        let columns = ["Probe", "Its mate", "First candidate"].map(String::from).into();
        (!rows.is_empty()).then(|| PictureGrid { title, columns, rows }.into())
    }
}

pub(super) fn curves(methods: &[&ComparedMethod]) -> Result<Vec<Figure>> {
    let (mut cmc, mut roc, mut det, mut open_set) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for ComparedMethod { name, scores, .. } in methods {
        let last = scores.iter().map(|table| table.references().len()).fold(LAST_CMC_RANK, usize::min);
        let splits: Vec<Vec<f64>> = scores.iter().map(|table| table.ranks().cmc(last)).collect();
        let mean = |rank: usize| splits.iter().map(|split| split[rank]).sum::<f64>() / splits.len() as f64;
        cmc.push((name, (0..last).map(mean).collect::<Vec<_>>()));
        let (mut rocs, mut dets, mut open_sets) = (Vec::new(), Vec::new(), Vec::new());
        for table in scores {
            let verification = table.verification()?;
            rocs.push(verification.roc());
            dets.push(verification.det());
            open_sets.push(table.open_set(Strangers::MateRemoved)?.curve());
        }
        roc.push((name, mean_curve(&rocs)));
        det.push((name, mean_curve(&dets)));
        open_set.push((name, mean_curve(&open_sets)));
    }
    let plots = [
        Plot::cmc("Cumulative match characteristic", cmc),
        Plot::roc("Verification (ROC)", roc),
        Plot::det("Detection error trade-off", det),
        Plot::open_set("Open-set identification", open_set),
    ];
    Ok(plots.map(Figure::from).into())
}
