//! The operators that take a network's time. Some go around backward kernels that are slow on a CPU.

use tch::{Kind, Tensor};

use super::Cause;
use super::operators::Call;

type Result<T> = std::result::Result<T, Cause>;

/// The padding of a window: top, left, bottom, right.
fn padding(call: &Call, x: &Tensor, window: [&[i64]; 3]) -> Result<[i64; 4]> {
    let (_, _, height, width) = x.size4()?;
    let ([&[rows, columns], &[down @ (1..), across @ (1..)], &[tall, wide]], mode) =
        (window, call.node.text("auto_pad"))
    else {
        return Err("its window is not two-dimensional".into());
    };
    let same = |size: i64, kernel: i64, stride: i64, dilation: i64| {
        ((size - 1) / stride * stride + (kernel - 1) * dilation + 1 - size).max(0)
    };
    let (y, x) = (same(height, rows, down, tall), same(width, columns, across, wide));
    Ok(match mode {
        Some("SAME_UPPER") => [y / 2, x / 2, y - y / 2, x - x / 2],
        Some("SAME_LOWER") => [y - y / 2, x - x / 2, y / 2, x / 2],
        _ => call.node.list("pads").unwrap_or(vec![0; 4]).try_into().map_err(|_| "it has not four pads")?,
    })
}

fn steps(call: &Call) -> [Vec<i64>; 2] {
    ["strides", "dilations"].map(|name| call.node.list(name).unwrap_or(vec![1, 1]))
}

pub(super) fn convolution(call: &Call) -> Result<Tensor> {
    let (x, weight, bias) = (call.input(0)?, call.input(1)?, call.optional(2));
    let (outputs, inputs, rows, columns) = weight.size4()?;
    let ([strides, dilations], groups) = (steps(call), call.node.integer("group", 1));
    let (x, pads) = match padding(call, x, [&[rows, columns], &strides, &dilations])? {
        [top, left, bottom, right] if [top, left] == [bottom, right] => (x.shallow_clone(), [top, left]),
        [top, left, bottom, right] => (x.f_constant_pad_nd([left, right, top, bottom])?, [0, 0]),
    };
    let depthwise = inputs == 1 && groups == outputs && groups > 1;
    if depthwise && pads == [0, 0] && x.size()[2..] == [rows, columns] {
        // One window over the whole map is a weighted sum, whose gradient takes a tenth of the time.
        let sums = x.f_mul(&weight.f_transpose(0, 1)?)?.f_sum_dim_intlist(&[2, 3][..], true, None)?;
        return Ok(bias.map_or(Ok(sums.shallow_clone()), |bias| sums.f_add(&bias.f_view([-1, 1, 1])?))?);
    }
    // oneDNN takes thirty times as long over this gradient in bfloat16.
    let kind = if depthwise && strides != [1, 1] && x.requires_grad() { Kind::Float } else { call.kind };
    let bias = bias.map(|bias| bias.f_to_kind(kind)).transpose()?;
    let output =
        x.f_to_kind(kind)?.f_conv2d(&weight.f_to_kind(kind)?, bias, &strides, pads, &dilations, groups)?;
    Ok(output.f_to_kind(call.kind)?)
}

/// The slopes stay fixed. libtorch's own gradient is not vectorised, and would take half of a step.
pub(super) fn prelu(x: &Tensor, slope: &Tensor) -> Result<Tensor> {
    let per_channel = x.dim() > 1 && slope.dim() + 1 >= x.dim() && slope.numel() as i64 == x.size()[1];
    if per_channel && !x.requires_grad() {
        return Ok(x.f_prelu(&slope.f_reshape(-1)?)?);
    }
    let mut gains = x.f_detach()?.f_threshold_backward(&slope.f_neg()?.f_add_scalar(1)?, 0)?;
    Ok(x.f_mul(&gains.f_add_(slope)?)?)
}

/// With its stored statistics, which small batches of one modality could not replace.
pub(super) fn batch_norm(call: &Call) -> Result<Tensor> {
    let x = call.input(0)?;
    let shape = Vec::from_iter((1..x.dim()).map(|axis| if axis == 1 { -1 } else { 1 }));
    let part = |index| -> Result<Tensor> { Ok(call.input(index)?.f_reshape(&shape)?) };
    let scale = part(1)?.f_mul(&part(4)?.f_add_scalar(call.node.float("epsilon", 1e-5))?.f_rsqrt()?)?;
    Ok(part(2)?.f_addcmul(&x.f_sub(&part(3)?)?, &scale)?)
}

pub(super) fn gemm(call: &Call) -> Result<Tensor> {
    let factor = |index, flag| -> Result<Tensor> {
        let matrix = call.input(index)?;
        Ok(if call.node.integer(flag, 0) == 1 { matrix.f_transpose(0, 1)? } else { matrix.shallow_clone() })
    };
    let product =
        factor(0, "transA")?.f_matmul(&factor(1, "transB")?)?.f_mul_scalar(call.node.float("alpha", 1.0))?;
    let Some(bias) = call.optional(2) else { return Ok(product) };
    Ok(product.f_add(&bias.f_mul_scalar(call.node.float("beta", 1.0))?)?)
}

pub(super) fn pool(call: &Call) -> Result<Tensor> {
    let (x, kernel, [strides, dilations]) =
        (call.input(0)?, call.node.list("kernel_shape").unwrap_or_default(), steps(call));
    let [top, left, bottom, right] = padding(call, x, [&kernel, &strides, &dilations])?;
    let (pads, ceil) = ([left, right, top, bottom], call.node.integer("ceil_mode", 0) == 1);
    if call.node.operator == "MaxPool" {
        let padded = x.f_pad(pads, "constant", f64::NEG_INFINITY)?;
        return Ok(padded.f_max_pool2d(&kernel, &strides, [0, 0], &dilations, ceil)?);
    }
    let mean =
        |x: &Tensor| x.f_constant_pad_nd(pads)?.f_avg_pool2d(&kernel, &strides, [0, 0], ceil, true, None);
    Ok(if call.node.integer("count_include_pad", 0) == 1 {
        mean(x)?
    } else {
        mean(x)?.f_div(&mean(&x.f_ones_like()?)?)?
    })
}
