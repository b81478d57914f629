//! The PCA between a map and its matcher.

use std::rc::Rc;
use std::sync::Arc;

use hfr_features::Reduction;
use hfr_linalg::Matrix;
use hfr_store::Key;

use crate::Result;
use crate::pipeline::{Row, Runtime};

/// A PCA, and the training features as it leaves them.
pub(crate) struct Reduced {
    pub(super) reduction: Arc<Reduction>,
    pub(super) features: Matrix,
}

impl Reduced {
    pub(super) fn fit(
        runtime: &Runtime,
        features: Matrix,
        rows: &[Row],
        dimensions: usize,
    ) -> Result<Rc<Self>> {
        let groups: Vec<usize> = rows.iter().map(Row::group).collect();
        let key = Key::of_bytes(bytemuck::cast_slice(features.as_slice())).and(&(&groups, dimensions));
        let reduced = match runtime.last_reduced.take().filter(|(last, _)| *last == key) {
            Some((_, reduced)) => reduced,
            None => {
                let (reduction, features) = Reduction::fit(features, &groups, dimensions)?;
                Rc::new(Self { reduction: Arc::new(reduction), features })
            }
        };
        runtime.last_reduced.replace(Some((key, Rc::clone(&reduced))));
        Ok(reduced)
    }
}
