//! Between ONNX's tensors and libtorch's.

use std::cell::RefCell;

use hfr_features::onnx::{DataType, NodeProto, TensorProto};
use tch::{Kind, Tensor};

use super::{Cause, values};

pub(super) fn read_constant(node: &NodeProto) -> Result<Tensor, Cause> {
    let value = node.attribute.first().ok_or("a Constant has no value")?;
    Ok(match (&value.t, value.f, value.i) {
        (Some(tensor), ..) => read_tensor(tensor)?,
        (_, Some(number), _) => Tensor::from(number),
        (.., Some(number)) => Tensor::from(number),
        _ if value.floats.is_empty() => Tensor::f_from_slice(&value.ints)?,
        _ => Tensor::f_from_slice(&value.floats)?,
    })
}

pub(super) fn read_tensor(tensor: &TensorProto) -> Result<Tensor, Cause> {
    let raw = tensor.raw_data.as_ref().map(RefCell::borrow);
    let flat = match (tensor.data_type.unwrap_or(DataType(0)), raw.as_deref()) {
        (DataType::FLOAT, None) => Tensor::f_from_slice(&tensor.float_data),
        (DataType::INT64, None) => Tensor::f_from_slice(&tensor.int64_data),
        (DataType::INT32, None) => Tensor::f_from_slice(&tensor.int32_data),
        (DataType::FLOAT, Some(raw)) => Tensor::f_from_slice(&numbers(raw, f32::from_le_bytes)),
        (DataType::INT64, Some(raw)) => Tensor::f_from_slice(&numbers(raw, i64::from_le_bytes)),
        (DataType::INT32, Some(raw)) => Tensor::f_from_slice(&numbers(raw, i32::from_le_bytes)),
        (DataType::DOUBLE, None) => Tensor::f_from_slice(&tensor.double_data)?.f_to_kind(Kind::Float),
        (DataType::DOUBLE, Some(raw)) => {
            Tensor::f_from_slice(&numbers(raw, |bytes| f64::from_le_bytes(bytes) as f32))
        }
        (other, _) => return Err(format!("it has weights of ONNX type {}", other.0).into()),
    };
    Ok(flat?.f_reshape(&tensor.dims)?)
}

fn numbers<T, const SIZE: usize>(bytes: &[u8], read: fn([u8; SIZE]) -> T) -> Vec<T> {
    bytes.as_chunks().0.iter().copied().map(read).collect()
}

pub(super) fn write_tensor(name: &str, tensor: &Tensor) -> Result<TensorProto, Cause> {
    let named = TensorProto { name: Some(name.into()), dims: tensor.size(), ..TensorProto::default() };
    let flat = tensor.f_reshape(-1)?;
    Ok(match tensor.f_kind()? {
        Kind::Float => TensorProto { data_type: Some(DataType::FLOAT), float_data: values(tensor)?, ..named },
        Kind::Int => TensorProto { data_type: Some(DataType::INT32), int32_data: flat.try_into()?, ..named },
        _ => TensorProto { data_type: Some(DataType::INT64), int64_data: flat.try_into()?, ..named },
    })
}
