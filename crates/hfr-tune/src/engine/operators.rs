//! ONNX operators in libtorch, for a batch of faces.

use hfr_features::onnx::DataType;
use tch::{Device, Kind, Tensor};

use super::Cause;
use super::layers;
use super::node::Node;

type Result<T> = std::result::Result<T, Cause>;

/// A node with its inputs. An optional input that was left out is `None`.
pub(super) struct Call<'a> {
    pub node: &'a Node,
    pub inputs: Vec<Option<&'a Tensor>>,
    /// The kind of float in use.
    pub kind: Kind,
    pub device: Device,
}

impl Call<'_> {
    pub fn optional(&self, index: usize) -> Option<&Tensor> {
        self.inputs.get(index).copied().flatten()
    }

    pub fn input(&self, index: usize) -> Result<&Tensor> {
        Ok(self.optional(index).ok_or("an input is missing")?)
    }

    /// A list that older versions of ONNX give as an attribute, and newer ones as an input.
    fn list_or_input(&self, name: &str, index: usize) -> Result<Option<Vec<i64>>> {
        match self.optional(index) {
            Some(input) => Ok(Some(input.f_reshape(-1)?.try_into()?)),
            None => Ok(self.node.list(name)),
        }
    }

    fn required_list(&self, name: &str, index: usize) -> Result<Vec<i64>> {
        Ok(self.list_or_input(name, index)?.ok_or_else(|| format!("it has no {name}"))?)
    }

    fn float_or_input(&self, name: &str, index: usize, absent: f32) -> Result<f64> {
        Ok(self
            .optional(index)
            .map_or(Ok(self.node.float(name, absent)), |input| input.f_reshape(1)?.f_double_value(&[0]))?)
    }

    /// The node's outputs.
    pub fn run(&self) -> Result<Vec<Tensor>> {
        let (node, x) = (self.node, self.input(0)?);
        let axis = |absent| self.node.integer("axis", absent);
        let output = match node.operator.as_str() {
            "Conv" => layers::convolution(self)?,
            "BatchNormalization" => layers::batch_norm(self)?,
            "Gemm" => layers::gemm(self)?,
            "MaxPool" | "AveragePool" => layers::pool(self)?,
            "GlobalAveragePool" => x.f_mean_dim(&[2, 3][..], true, None)?,
            "GlobalMaxPool" => x.f_amax([2, 3], true)?,
            "MatMul" => x.f_matmul(self.input(1)?)?,
            "PRelu" => layers::prelu(x, self.input(1)?)?,
            "LeakyRelu" => {
                layers::prelu(x, &x.f_new_full([1], node.float("alpha", 0.01), (x.f_kind()?, x.device()))?)?
            }
            "Relu" => x.f_relu()?,
            "Clip" => {
                let [least, most] =
                    [self.float_or_input("min", 1, -1e38)?, self.float_or_input("max", 2, 1e38)?];
                x.f_clamp(least.max(-1e38), most.min(1e38))?
            }
            "Sigmoid" => x.f_sigmoid()?,
            "HardSigmoid" => {
                let line = x.f_mul_scalar(node.float("alpha", 0.2))?.f_add_scalar(node.float("beta", 0.5))?;
                line.f_clamp(0.0, 1.0)?
            }
            "HardSwish" => x.f_hardswish()?,
            "Tanh" => x.f_tanh()?,
            "Erf" => x.f_erf()?,
            "Sqrt" => x.f_sqrt()?,
            "Reciprocal" => x.f_reciprocal()?,
            "Neg" => x.f_neg()?,
            "Abs" => x.f_abs()?,
            "Add" | "Sum" => self.combine(Tensor::f_add)?,
            "Sub" => self.combine(Tensor::f_sub)?,
            "Mul" => self.combine(Tensor::f_mul)?,
            "Div" if x.f_is_floating_point()? => self.combine(Tensor::f_div)?,
            "Div" => self.combine(|left, right| left.f_div_tensor_mode(right, "trunc"))?,
            "Pow" => self.combine(Tensor::f_pow)?,
            "Max" => self.combine(Tensor::f_maximum)?,
            "Min" => self.combine(Tensor::f_minimum)?,
            "ReduceMean" | "ReduceSum" | "ReduceL2" => self.reduce(x)?,
            "Identity" => x.shallow_clone(),
            "Cast" if self.node.integer("to", 0) == i64::from(DataType::FLOAT.0) => {
                x.f_to_kind(self.kind)?.f_to_device(self.device)?
            }
            "Cast" if !x.f_is_floating_point()? => x.shallow_clone(),
            "Shape" => Tensor::f_from_slice(&x.size())?.f_slice(
                0,
                self.node.integer("start", 0),
                self.node.integer("end", i64::MAX),
                1,
            )?,
            "ConstantOfShape" => {
                let shape = self.required_list("shape", 0)?;
                match node.is_integer("value") {
                    true => Tensor::f_full(shape, node.integer("value", 0), (Kind::Int64, Device::Cpu))?,
                    false => Tensor::f_full(shape, node.float("value", 0.0), (self.kind, self.device))?,
                }
            }
            "Flatten" if axis(1) == 1 => x.f_flatten(1, -1)?,
            "Reshape" => self.reshape(x)?,
            "Transpose" => x.f_permute(self.required_list("perm", 1)?)?,
            "Expand" => {
                x.f_mul(&Tensor::f_ones(self.required_list("shape", 1)?, (x.f_kind()?, x.device()))?)?
            }
            "Squeeze" => {
                let unit_axes = || (1..x.dim() as i64).filter(|&axis| x.size()[axis as usize] == 1).collect();
                x.f_squeeze_dims(self.list_or_input("axes", 1)?.unwrap_or_else(unit_axes))?
            }
            "Unsqueeze" => self.unsqueeze(x)?,
            "Concat" => Tensor::f_cat(&Vec::from_iter(self.inputs.iter().flatten().copied()), axis(0))?,
            "Gather" => self.gather(x)?,
            "Slice" => self.slice(x)?,
            "Pad" => self.pad(x)?,
            "Split" => {
                return Ok(match self.list_or_input("split", 1)? {
                    Some(sizes) => x.f_split_with_sizes(sizes, axis(0))?,
                    None => x.f_chunk(node.outputs.len() as i64, axis(0))?,
                });
            }
            _ => return Err("it is not supported".into()),
        };
        Ok(vec![output])
    }

    fn combine(
        &self,
        pair: fn(&Tensor, &Tensor) -> std::result::Result<Tensor, tch::TchError>,
    ) -> Result<Tensor> {
        let mut rest = self.inputs.iter().flatten().skip(1);
        Ok(rest.try_fold(self.input(0)?.shallow_clone(), |left, right| pair(&left, right))?)
    }

    fn reduce(&self, x: &Tensor) -> Result<Tensor> {
        let (axes, keep) = (self.required_list("axes", 1)?, self.node.integer("keepdims", 1) == 1);
        Ok(match self.node.operator.as_str() {
            "ReduceMean" => x.f_mean_dim(&axes[..], keep, None)?,
            "ReduceSum" => x.f_sum_dim_intlist(&axes[..], keep, None)?,
            _ => x.f_norm_scalaropt_dim(2, &axes, keep)?,
        })
    }

    fn reshape(&self, x: &Tensor) -> Result<Tensor> {
        let mut shape = self.required_list("shape", 1)?;
        for (axis, (size, old)) in shape.iter_mut().zip(x.size()).enumerate() {
            // A graph exported for one face spells out its batch of one.
            if *size == 0 || (axis == 0 && *size == 1 && x.dim() > 1 && x.f_is_floating_point()?) {
                *size = old;
            }
        }
        Ok(x.f_reshape(shape)?)
    }

    fn unsqueeze(&self, x: &Tensor) -> Result<Tensor> {
        let mut axes = self.required_list("axes", 1)?;
        let rank = (x.dim() + axes.len()) as i64;
        axes.iter_mut().for_each(|axis| *axis = axis.rem_euclid(rank));
        axes.sort_unstable();
        Ok(axes.into_iter().try_fold(x.shallow_clone(), |x, axis| x.f_unsqueeze(axis))?)
    }

    fn gather(&self, x: &Tensor) -> Result<Tensor> {
        let (axis, indices) = (self.node.integer("axis", 0), self.input(1)?);
        Ok(match indices.dim() {
            0 => x.f_select(axis, indices.f_int64_value(&[])?)?,
            _ => x.f_index_select(axis, &indices.f_to_device(x.device())?)?,
        })
    }

    fn slice(&self, x: &Tensor) -> Result<Tensor> {
        let (starts, ends) = (self.required_list("starts", 1)?, self.required_list("ends", 2)?);
        let axes = self.list_or_input("axes", 3)?.unwrap_or_else(|| (0..starts.len() as i64).collect());
        let steps = self.list_or_input("steps", 4)?.unwrap_or_else(|| vec![1; starts.len()]);
        let mut sliced = x.shallow_clone();
        for (((start, end), axis), step) in starts.into_iter().zip(ends).zip(axes).zip(steps) {
            // Place `i` from the start is place `-1 - i` of the flipped axis.
            sliced = match step {
                0.. => sliced.f_slice(axis, start, end, step)?,
                _ => sliced.f_flip([axis])?.f_slice(axis, !start, !end, step.saturating_neg())?,
            };
        }
        Ok(sliced)
    }

    fn pad(&self, x: &Tensor) -> Result<Tensor> {
        let pads = self.required_list("pads", 1)?;
        if self.node.text("mode").is_some_and(|mode| mode != "constant")
            || self.float_or_input("value", 2, 0.0)? != 0.0
        {
            return Err("only padding with zeros is supported".into());
        }
        let (before, after) = pads.split_at(pads.len() / 2);
        Ok(x.f_constant_pad_nd(Vec::from_iter(before.iter().zip(after).rev().flat_map(|(&a, &b)| [a, b])))?)
    }
}
