//! A text's vector, and the two forms in which it is stored.

pub const DIMENSIONS: usize = 384;
pub(super) const SKETCH_BYTES: usize = DIMENSIONS / 8;

/// Of length 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Vector(Box<[f32]>);

/// A signed byte for each dimension, which moves a cosine by about 0.001. All zeros for no vector.
pub(super) type Packed = [u8; DIMENSIONS];
/// The sign of each dimension, which is enough to pick candidates. All zeros for no vector.
pub(super) type Sketch = [u8; SKETCH_BYTES];

impl Vector {
    /// Keeps the direction of [`DIMENSIONS`] values. `None` if they have none.
    pub fn new(mut values: Vec<f32>) -> Option<Self> {
        let length = dot(&values, &values).sqrt();
        values.iter_mut().for_each(|value| *value /= length);
        (values.len() == DIMENSIONS && length.is_normal()).then(|| Self(values.into()))
    }

    pub(super) fn mean<'a>(vectors: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let mut sum = vec![0.0; DIMENSIONS];
        for vector in vectors {
            sum.iter_mut().zip(&vector.0).for_each(|(sum, value)| *sum += value);
        }
        Self::new(sum)
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0)
    }

    pub(super) fn pack(&self) -> Packed {
        let largest = self.0.iter().fold(0.0, |largest, value| value.abs().max(largest));
        std::array::from_fn(|at| ((self.0[at] * 127.0 / largest).round() as i8).cast_unsigned())
    }

    pub(super) fn unpack(packed: &Packed) -> Option<Self> {
        Self::new(packed.iter().map(|byte| byte.cast_signed().into()).collect())
    }

    pub(super) fn sketch(&self) -> Sketch {
        std::array::from_fn(|at| {
            (0..8).map(|bit| u8::from(self.0[at * 8 + bit] > 0.0) << bit).sum()
        })
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A query's dot product with each value of each byte of a sketch, so that a sketch costs one
/// look-up a byte.
pub(super) struct SketchScorer(Vec<[i16; 256]>);

impl SketchScorer {
    /// Eight components of a unit vector sum to less than 3.
    const SCALE: f32 = 8192.0;

    pub fn new(query: &Vector) -> Self {
        let table = |values: &[f32; 8]| {
            std::array::from_fn(|byte| {
                let signed =
                    (0..8).map(|bit| if byte >> bit & 1 == 1 { values[bit] } else { -values[bit] });
                (signed.sum::<f32>() * Self::SCALE) as i16
            })
        };
        Self(query.0.as_chunks().0.iter().map(table).collect())
    }

    /// Orders sketches roughly as cosines order their vectors. `None` where there is no vector.
    pub fn score(&self, sketch: &Sketch) -> Option<i32> {
        let parts =
            self.0.iter().zip(sketch).map(|(table, &byte)| i32::from(table[usize::from(byte)]));
        (*sketch != [0; SKETCH_BYTES]).then(|| parts.sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn random(random: &mut fastrand::Rng) -> Vector {
        Vector::new((0..DIMENSIONS).map(|_| random.f32() - 0.5).collect()).unwrap()
    }

    #[test]
    fn the_stored_forms_keep_what_is_near() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for _ in 0..50 {
            let [query, far, other] = [(); 3].map(|()| random(rng));
            let near = Vector::mean([&query, &other].into_iter()).unwrap();
            let stored = Vector::unpack(&near.pack()).unwrap();
            assert!((query.cosine(&stored) - query.cosine(&near)).abs() < 0.002);
            let scorer = SketchScorer::new(&query);
            assert!(scorer.score(&near.sketch()) > scorer.score(&far.sketch()));
        }
    }

    #[test]
    fn values_with_no_direction_are_no_vector() {
        for values in [vec![0.0; DIMENSIONS], vec![f32::NAN; DIMENSIONS], vec![1.0; 3]] {
            assert_eq!(Vector::new(values), None);
        }
    }
}
