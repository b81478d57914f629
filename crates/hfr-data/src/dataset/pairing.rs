//! Pairs of images of one person in two modalities.

use std::collections::{BTreeMap, HashMap};

use crate::DataSet;

/// How many unpaired files the warning names.
const NAMED_IN_WARNING: usize = 5;

/// The pairs between two modalities, as indices into [`DataSet::entries`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Pairing {
    /// An image of the first modality and one of the second, in the order of [`DataSet::subjects`].
    pub pairs: Vec<(usize, usize)>,
    /// Images whose subject has none of the other modality.
    pub unpaired: Vec<usize>,
}

impl DataSet {
    /// Pairs each image with its subject's image of the same [shot](crate::Entry::shot) in the other modality, or else with the
    /// subject's first one. Unpaired files are also named in a warning.
    pub fn pairs(&self, first: &str, second: &str) -> Pairing {
        let mut subjects = BTreeMap::<&str, [Vec<usize>; 2]>::new();
        for (index, entry) in self.entries.iter().enumerate() {
            if let Some(side) = [first, second].iter().position(|&modality| modality == entry.modality) {
                subjects.entry(&entry.subject).or_default()[side].push(index);
            }
        }

        let mut pairing = Pairing::default();
        for [firsts, seconds] in subjects.into_values() {
            if firsts.is_empty() || seconds.is_empty() {
                pairing.unpaired.extend(firsts.into_iter().chain(seconds));
                continue;
            }
            let mut pairs = self.partners(&firsts, &seconds);
            let mut partnered: Vec<usize> = pairs.iter().map(|&(_, second)| second).collect();
            partnered.sort_unstable();
            let rest: Vec<_> =
                seconds.into_iter().filter(|index| partnered.binary_search(index).is_err()).collect();
            pairs.extend(self.partners(&rest, &firsts).into_iter().map(|(second, first)| (first, second)));
            pairing.pairs.extend(pairs);
        }
        self.warn_of(&pairing.unpaired, first, second);
        pairing
    }

    /// Each of `images` with the one of `others` that has its shot, or else with the first.
    fn partners(&self, images: &[usize], others: &[usize]) -> Vec<(usize, usize)> {
        let name = |index: usize| self.entries[index].shot();
        let by_name: HashMap<_, _> = others.iter().rev().map(|&other| (name(other), other)).collect();
        images.iter().map(|&image| (image, *by_name.get(&name(image)).unwrap_or(&others[0]))).collect()
    }

    fn warn_of(&self, unpaired: &[usize], first: &str, second: &str) {
        if unpaired.is_empty() {
            return;
        }
        let named = unpaired.iter().take(NAMED_IN_WARNING);
        let named: Vec<_> = named.map(|&index| self.entries[index].path.to_string_lossy()).collect();
        let more = if unpaired.len() > named.len() { ", ..." } else { "" };
        tracing::warn!(
            "{} unpaired, as their subjects are not in both {first} and {second}: {}{more}",
            unpaired.len(),
            named.join(", ")
        );
    }
}
